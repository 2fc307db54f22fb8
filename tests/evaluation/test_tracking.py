import numpy as np
import pytest
from pytest import approx

import whatmoved as wm
from tests.support.videos import write_images
from whatmoved.errors import InputError
from whatmoved.evaluation.tracking import read_mot, score_tracks


def frames(*rows):
    """Each row is one frame's {id: x} for 10 × 10 boxes."""
    return {
        index: np.array([(i, x, 0, x + 10, 10) for i, x in row.items()], float).reshape(-1, 5)
        for index, row in enumerate(rows)
    }


def test_a_worked_example():
    truth = frames(*[{1: 0, 2: 50}] * 4)
    found = frames({7: 0, 8: 50}, {7: 0, 8: 54}, {7: 3, 9: 50}, {7: 0, 9: 50, 5: 99})
    scores = score_tracks(truth, found)
    # One miss, two false boxes and one switch; ids 7 and 9 explain six boxes.
    assert (scores.precision, scores.recall, scores.f1) == approx((7 / 9, 7 / 8, 14 / 17))
    assert (scores.id_switches, scores.mota, scores.idf1) == (1, approx(4 / 8), approx(12 / 17))


def test_a_match_that_still_holds_is_kept_against_a_closer_box():
    scores = score_tracks(frames({1: 0}, {1: 0}), frames({7: 0}, {7: 3, 8: 0}))
    assert scores.id_switches == 0


def test_nothing_found_scores_zero():
    scores = score_tracks(frames({1: 0}), {})
    assert (scores.f1, scores.mota, scores.idf1) == (0, 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "2,5,11,21,30,40,1,-1,-1,-1\n2,6,1,1,5,5,0,-1,-1,-1\n",
        "\ufeff2, 5, 11, 21, 30, 40\r\n\r\n",
        "# frame id\n2.0 5.0\t11 21 30 40.0 0.9",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "gt.txt").write_bytes(text.encode())
    boxes = read_mot(tmp_path / "gt.txt")
    assert {i: rows.tolist() for i, rows in boxes.items()} == {1: [[5, 10, 20, 40, 60]]}


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"1,1,1,1,1,1\n1,2,3", "line 2: expected frame, id"),
        (b"1,1,nan,1,1,1", "line 1: expected"),
        (b"0,1,1,1,1,1", "numbered 1, 2, 3"),
        (b"1,1,1,1,-4,1", "negative"),
        (b"1,1,1,1,1,1\n1,1,5,5,1,1", "id 1 is in frame 1 twice"),
        ("1,1,1,1,1,1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "gt.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_mot(tmp_path / "gt.txt")


@pytest.mark.parametrize(
    ("second", "reported"),
    [
        *((f"41,1,10,10,0,{kind},1", 1) for kind in (2, 7, 8, 12)),
        ("41,1,10,10,0,3,1", 2),  # A box on a car is false.
        ("47,1,10,10,0,7,1", 2),  # It overlaps the distractor too little.
        ("41,1,10,10,0,7,1,1", 2),  # MOT15 has a position in that column.
        ("3,1,10,10,0,7,1", 2),  # The box beside this distractor is the pedestrian's.
    ],
)
def test_a_box_on_a_distractor_is_left_out(tmp_path, second, reported):
    (tmp_path / "gt.txt").write_text(f"1,1,1,1,10,10,1,1,1\n1,2,{second}\n")
    mask = np.zeros((40, 80), np.uint8)
    mask[:10, :10] = mask[:10, 40:50] = 255
    masks = write_images(tmp_path / "masks", [mask])
    [score] = wm.evaluate(masks, truth=tmp_path / "gt.txt", masks=masks, min_size=4).scores
    assert (score.targets, score.reported, score.false_objects) == (1, reported, reported - 1)
    assert score.box_f1 == approx(2 / (1 + reported))
