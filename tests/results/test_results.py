import csv
import json

import cv2
import numpy as np
import pandas as pd
import pytest

import whatmoved as wm
from tests.support.scans import SPANS
from tests.support.videos import scene, write_images, write_video
from whatmoved.errors import InputError
from whatmoved.evaluation.tracking import read_mot
from whatmoved.results.loading import find_results
from whatmoved.results.summary import summarise
from whatmoved.video import open_source

LINE, ZONE = '=HYPERLINK("x"), é', "@门\nyard"
EVERYTHING = dict.fromkeys(("video", "masks", "clips", "digest", "report"), True)


@pytest.fixture(scope="module")
def result(street, tmp_path_factory):
    return wm.scan(
        street,
        lines={LINE: (80, 0, 80, 120)},
        zones={ZONE: (40, 20, 120, 110)},
        started_at="2025-03-31 23:59:58+02:00",
        interval=2,
        before=0.4,
        after=0.4,
        output=tmp_path_factory.mktemp("out"),
        **EVERYTHING,
    )


def pictures(path):
    with open_source(path) as video:
        return [frame.picture.array() for frame in video.frames()]


def is_drawn_on(marked, plain, box):
    x1, _, x2, y2 = box
    return cv2.absdiff(marked, plain)[y2 : y2 + 2, x1:x2].max(axis=(0, 2)).mean() > 40


@pytest.mark.parametrize("table", ["events", "tracks", "crossings", "visits", "counts", "objects"])
def test_pandas_reads_both_forms_of_a_table_alike(result, table):
    plain = pd.read_csv(result.folder / f"{table}.csv")
    lines = pd.read_json(result.folder / f"{table}.jsonl", lines=True)
    numbers = plain.select_dtypes("number").columns
    assert len(plain) >= 2
    assert list(lines.columns[: len(plain.columns)]) == list(plain.columns)
    np.testing.assert_allclose(plain[numbers], lines[numbers].astype(float))


def test_tables_hold_the_findings(result):
    counts = pd.read_csv(result.folder / "counts.csv")
    assert counts[["start", "forward", "backward"]].to_numpy().tolist() == [
        [0, 1, 0],
        [2, 0, 0],
        [4, 1, 0],
    ]
    clocks = pd.read_csv(result.folder / "crossings.csv").clock
    assert [clock[:19] + clock[-6:] for clock in clocks] == [
        "2025-03-31T23:59:59+02:00",
        "2025-04-01T00:00:02+02:00",
    ]


def test_empty_tables_can_be_read(tmp_path):
    folder = wm.scan(
        write_video(tmp_path / "still.mp4", scene(1)), output=tmp_path, **EVERYTHING
    ).folder
    assert list(pd.read_csv(folder / "events.csv").columns[:3]) == ["id", "start", "end"]
    assert pd.read_json(folder / "events.jsonl", lines=True).empty
    assert (folder / "report.html").exists()


def test_names_stay_text_in_spreadsheets_and_exact_in_json(result):
    path = result.folder / "crossings.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["line"] == "'" + LINE
    assert pd.read_csv(result.folder / "visits.csv").zone[0] == "'" + ZONE
    assert pd.read_json(result.folder / "visits.jsonl", lines=True).zone[0] == ZONE


def test_mot_text_reads_back_as_the_objects(result):
    boxes = read_mot(result.folder / "mot.txt")
    for row in pd.read_csv(result.folder / "objects.csv").itertuples():
        assert boxes[row.frame].tolist() == [[row.id, row.x1, row.y1, row.x2, row.y2]]


def test_a_folder_loads_back_as_the_result(result):
    loaded = wm.load_result(result.folder)
    assert summarise(loaded) == summarise(result)
    assert loaded.settings == result.settings
    assert [track.boxes.tolist() for track in loaded.tracks] == [
        track.boxes.tolist() for track in result.tracks
    ]
    assert [each.line for each in loaded.crossings] == [LINE, LINE]
    assert [each.dwell for each in loaded.visits] == pytest.approx(
        [each.dwell for each in result.visits], abs=0.002
    )
    assert find_results(result.folder.parent) == find_results(result.folder) == [result.folder]


@pytest.mark.parametrize(
    ("content", "message"),
    [(json.dumps({"format": 2}), "of format 2"), ('{"format": 1', "damaged"), ("[]", "damaged")],
)
def test_a_later_or_damaged_summary_is_refused(tmp_path, content, message):
    (tmp_path / "summary.json").write_text(content)
    with pytest.raises(InputError, match=message):
        wm.load_result(tmp_path)


def test_the_video_and_masks_show_the_object(result, street):
    event, plain = result.events[0], pictures(street)
    marked = pictures(result.folder / "annotated.mp4")
    assert len(marked) == len(list((result.folder / "masks").iterdir())) == 150
    assert is_drawn_on(marked[event.best_index], plain[event.best_index], event.best_boxes[0])
    assert not is_drawn_on(marked[75], plain[75], event.best_boxes[0])
    mask = cv2.imread(str(result.folder / f"masks/bin{event.best_index + 1:06}.png"), 0)
    x, y, width, height = cv2.boundingRect(mask)
    assert (x, y, x + width, y + height) == pytest.approx(event.best_boxes[0], abs=1)


def test_clips_hold_their_whole_event_and_the_digest_all_events(result):
    for clip, event in zip(result.clips, result.events, strict=True):
        assert clip.start <= event.start - 0.4
        assert clip.end >= event.end + 0.36
        with open_source(result.folder / clip.file) as video:
            length = video.frame_at(60).time + 1 / 25
        assert length == pytest.approx(clip.end - clip.start, abs=0.1)
    expected = sum(event.duration + 0.8 for event in result.events)
    assert len(pictures(result.folder / "digest.mp4")) / 25 == pytest.approx(expected, abs=0.2)


def test_overlapping_clips_each_get_their_overlay(street, tmp_path):
    result, plain = wm.scan(street, overlay=True, output=tmp_path), pictures(street)
    assert len(result.clips) == len(SPANS)
    for clip, event in zip(result.clips, result.events, strict=True):
        marked = pictures(result.folder / clip.file)[event.best_index - round(clip.start * 25)]
        assert is_drawn_on(marked, plain[event.best_index], event.best_boxes[0])


def test_every_output_takes_odd_sized_deep_grey_frames(tmp_path):
    frames = scene(2, moving=[(0.5, 1.5)], fps=10, size=(161, 121))
    grey = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).astype(np.uint16) * 257 for frame in frames)
    folder = write_images(tmp_path / "frames", grey)
    result = wm.scan(folder, fps=10, output=tmp_path, overlay=True, **EVERYTHING)
    assert len(result.clips) == 1
    assert cv2.imread(str(result.folder / "thumbnails" / "1.jpg")).shape == (121, 161, 3)
