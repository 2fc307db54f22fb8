"""Each layout holds the same sequence, on which `gmm` is exact if frames and truth pair up."""

import shutil

import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.datasets import COUNT, frames, masks, write_cdnet, write_pictures
from tests.support.videos import write_video
from whatmoved.errors import InputError, SettingsError

LOSSLESS = {"codec": "ffv1", "pix_fmt": "bgr0"}


def outcome(path, method="gmm", **options):
    (score,) = wm.evaluate(path, method, **options).scores
    return score.frames, score.f


def as_video(pictures):
    return [cv2.cvtColor(each, cv2.COLOR_GRAY2BGR) for each in pictures]


@pytest.mark.parametrize("frames_from", [0, 1, "video"])
@pytest.mark.parametrize("truth_from", [0, 1])
def test_numbering_from_0_or_1(frames_from, truth_from, tmp_path):
    if frames_from == "video":
        write_video(tmp_path / "input.mkv", frames(), **LOSSLESS)
    else:
        write_pictures(tmp_path / "input", frames(), "cam2_{}.png", frames_from)
    write_pictures(tmp_path / "GT", masks(), "{:04}_v1.bmp", truth_from)
    assert outcome(tmp_path) == (COUNT, 1)


def test_truth_for_some_frames(tmp_path, caplog):
    write_pictures(tmp_path / "a/input", frames(), "in{}.png", 997)
    write_pictures(tmp_path / "a/groundtruth", masks(), "gt{}.png", 997, only=[2, 5])
    assert outcome(tmp_path / "a") == (2, 1)
    video = write_video(tmp_path / "b.mkv", frames(), **LOSSLESS)
    truth = write_pictures(tmp_path / "labels", masks(), "{}.png", 0, only=[2, 5])
    assert outcome(video, truth=truth, numbered_from=0) == (2, 1) and not caplog.text
    assert outcome(video, truth=truth) == (2, 0) and "numbered from 0" in caplog.text


@pytest.mark.parametrize("text", [b"3 6", b"3 6\r\n", b"\xef\xbb\xbf 3\t6 ", b"3\n6\n", b"3, 6"])
def test_the_temporal_region(text, tmp_path):
    truth = masks()
    truth[[0, 1, 6, 7]] = 255
    (write_cdnet(tmp_path, truth) / "temporalROI.txt").write_bytes(text)
    assert outcome(tmp_path) == outcome(tmp_path / "input") == (4, 1)


@pytest.mark.parametrize("shape", [(48, 64), (24, 32), (100, 128)])
def test_the_spatial_region_at_any_size(shape, tmp_path):
    truth, region = masks(), np.full(shape, 255, np.uint8)
    truth[..., 32:], region[:, shape[1] // 2 :] = 255, 0
    assert outcome(write_cdnet(tmp_path, truth))[1] < 0.5
    cv2.imwrite(str(tmp_path / "ROI.bmp"), region)
    assert outcome(tmp_path) == (COUNT, 1)


def test_a_video_with_a_video_or_a_folder_of_masks(tmp_path):
    for name in "111.mkv", "112.mkv", "real/Video_001/Video_001.mkv":
        write_video(tmp_path / name, frames(), **LOSSLESS)
    write_video(tmp_path / "111_gt.mp4", as_video(masks()))
    write_pictures(tmp_path / "112_gt", masks(), "{}.png")
    write_pictures(tmp_path / "real/Video_001/private_truth", masks(), "Img_{:05}.bmp", only=[3])
    found = [(s.sequence, s.frames, s.f) for s in wm.evaluate(tmp_path, "gmm").scores]
    assert found == [("111", COUNT, 1), ("112", COUNT, 1), ("real/Video_001", 1, 1)]
    assert outcome(tmp_path / "111.mkv") == (COUNT, 1)


def test_motchallenge_boxes(tmp_path):
    write_pictures(tmp_path / "img1", frames(), "{:06}.png")
    (tmp_path / "gt").mkdir()
    boxes = [(n, cv2.boundingRect(mask)) for n, mask in enumerate(masks(), 1) if mask.any()]
    lines = [f"{n},{n},{x + 1},{y + 1},{w},{h},1,1,1" for n, (x, y, w, h) in boxes[1:]]
    (tmp_path / "gt/gt.txt").write_text("\n".join([*lines, "8,99,1,1,4,4,1,1,1"]))
    ready = write_pictures(tmp_path / "theirs", masks(), "{}.png")
    (score,) = wm.evaluate(tmp_path, masks=ready).scores
    assert (score.targets, score.detected, score.reported, score.false_objects) == (7, 6, 7, 1)
    assert (score.box_f1, score.mota, score.f) == (pytest.approx(6 / 7), None, None)
    (ours,) = wm.evaluate(tmp_path, "gmm").scores
    assert ours.targets == 7 and ours.mota is not None and ours.idf1 is not None
    (tmp_path / "gt/gt.txt").write_text("9,1,1,1,4,4")
    with pytest.raises(InputError, match=r"boxes in frame 9, but .* has 8"):
        wm.evaluate(tmp_path, "gmm")


def test_a_tree_with_masks_made_elsewhere(tmp_path):
    for name, result, first in ("baseline/a", masks(), 1), ("shadow/b", masks() * 0, 0):
        write_cdnet(tmp_path / "set" / name)
        write_pictures(tmp_path / "results" / name, result, "bin{:06}.png", first)
    result = wm.evaluate(tmp_path / "set", "gmm,mog2", masks=tmp_path / "results")
    assert [(s.sequence, s.f) for s in result.scores if s.method == "masks"] == [
        ("baseline/a", 1),
        ("shadow/b", 0),
    ]
    assert [result.means[name].f for name in ("gmm", "masks")] == [1, 0.5]
    assert result.means["mog2"].fps > 0 and result.means["masks"].fps is None
    shutil.rmtree(tmp_path / "set/baseline/a/input")
    assert wm.evaluate(tmp_path / "set", masks=tmp_path / "results").means["masks"].f == 0.5


@pytest.mark.parametrize(
    ("truth_from", "first", "only"), [(1, 0, range(8)), (0, 1, range(8)), (0, 0, range(2, 8))]
)
def test_ready_masks_of_a_video_have_their_own_numbering(truth_from, first, only, tmp_path):
    write_video(tmp_path / "s/input.mkv", frames(), **LOSSLESS)
    write_pictures(tmp_path / "s/groundtruth", masks(), "{}.png", truth_from)
    (tmp_path / "s/temporalROI.txt").write_text("3 7")
    ready = write_pictures(tmp_path / "ready", masks(), "{}.png", first, only)
    assert outcome(tmp_path / "s", None, masks=ready) == (5, 1)


def test_the_masks_that_scan_writes_score_as_the_method_does(tmp_path):
    video = write_video(tmp_path / "s/input.mkv", frames(), **LOSSLESS)
    write_pictures(tmp_path / "s/groundtruth", masks(), "{}.png")
    folder = wm.scan(video, method="gmm", masks=True, output=tmp_path / "out").folder
    assert outcome(tmp_path / "s", None, masks=folder) == (COUNT, 1)


def spoil(path, content):
    return lambda folder: (folder / path).write_bytes(content)


PNG = cv2.imencode(".png", masks()[0])[1].tobytes()
SMALL = cv2.imencode(".png", masks()[0, :20, :30])[1].tobytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (spoil("groundtruth/gt000009.png", PNG), "gt000009.png has no frame: the 8 frames run"),
        (spoil("groundtruth/gt3.png", PNG), "have the same frame number"),
        (spoil("groundtruth/gt000004.png", SMALL), "truth is 30×20, but the frame is 64×48"),
        (spoil("input/in000004.png", b"broken"), "frame 4 of .* cannot be decoded"),
        (spoil("temporalROI.txt", b"from 3"), "first and the last scored frame"),
        (spoil("temporalROI.txt", b"30 40"), "range of temporalROI"),
        (lambda folder: shutil.rmtree(folder / "input"), "no input"),
        (lambda folder: shutil.rmtree(folder / "groundtruth"), "no truth"),
        (lambda folder: [file.unlink() for file in folder.glob("groundtruth/*")], "holds no masks"),
    ],
)
def test_what_does_not_pair_up_is_explained(damage, message, tmp_path):
    damage(write_cdnet(tmp_path))
    with pytest.raises(InputError, match=message):
        wm.evaluate(tmp_path, "gmm")


def test_a_video_of_another_length_than_its_masks(tmp_path):
    video = write_video(tmp_path / "a.mkv", frames()[:6], **LOSSLESS)
    folder = write_pictures(tmp_path / "all", masks(), "{}.png")
    for truth, message in [
        (folder, r"8\.png is for frame 8, but .* has 6"),
        (write_video(tmp_path / "long.mp4", as_video(masks())), "has 8 frames, but .* has 6"),
        (write_video(tmp_path / "short.mp4", as_video(masks()[:4])), "has 4 frames, but .* has 6"),
    ]:
        with pytest.raises(InputError, match=message):
            wm.evaluate(video, "gmm", truth=truth)
    with pytest.raises(InputError, match="no mask for frame 5"):
        wm.evaluate(video, truth=folder, masks=tmp_path / "short.mp4")


def test_options_reach_the_methods_that_have_them(tmp_path):
    write_cdnet(tmp_path)
    means = wm.evaluate(tmp_path, ["gmm", "single"], model={"components": 1}).means
    assert means["gmm"].f < means["single"].f == 1
    assert outcome(tmp_path, morphology="area:500") == (COUNT, 0)
    for wrong in {"method": "mog"}, {"model": "threshold=2"}, {"tolerance": -1}, {"start": 2}:
        with pytest.raises(SettingsError):
            wm.evaluate(tmp_path, **wrong)


def test_frames_are_looked_ahead_at_only_on_request(tmp_path, monkeypatch):
    primed = []
    monkeypatch.setattr(wm.Detector, "prime", lambda self, pictures: primed.append(len(pictures)))
    wm.evaluate(write_cdnet(tmp_path))
    assert not primed
    wm.evaluate(tmp_path, look_ahead=True)
    assert len(primed) == 1 and primed[0] > 1


def test_real_footage_gives_the_known_figures(data):
    means = wm.evaluate(data / "masks/Board", "mog2,mog2-recipe,gmm,morph,contour").means
    assert [means[name].f for name in ("mog2", "mog2-recipe")] == pytest.approx(
        [0.58, 0.43], abs=0.01
    )
    assert means["morph"].f > means["gmm"].f
    assert means["contour"].boundary_f > means["morph"].boundary_f
