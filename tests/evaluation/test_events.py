import json

import pytest

import whatmoved as wm
from tests.support.scans import run_command
from whatmoved.errors import InputError
from whatmoved.evaluation import evaluate_events
from whatmoved.evaluation.events import read_spans, score_events


def scored(events, known):
    result = wm.ScanResult("a", (1, 1), 25, wm.Settings(), end=1800.0)
    result.events = [wm.Event(number, *span) for number, span in enumerate(events)]
    return score_events(result, known)


def test_misses_false_alarms_and_cover():
    score = scored(
        [(10, 15), (100, 104), (200.5, 201)], [(10, 20), (50, 60), (199, 200), (2e3, 3e3)]
    )
    assert (score.known, score.missed, score.false_alarms) == (3, ((50, 60),), ((100, 104),))
    assert (score.false_alarms_an_hour, score.false_time) == (2, 4)
    assert score.covered == pytest.approx(5 / 21)


def test_an_endless_event_shows_as_false_time():
    score = scored([(0, 1800)], [(10, 20)])
    assert (score.false_alarms, score.false_time) == ((), 1788)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,3\n90,125",
        "\ufeffStart,End\r\n1.5,3\r\n1:30,2:05\r\n,\r\n",
        'note;end;start\n"a; b";3;1,5\nc;0:02:05;1m30s\n',
        "# The yard\n\n 1.5\t3\tcat\n90\t125\n",
    ],
)
def test_spans_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_spans(tmp_path / "a.csv") == [(1.5, 3), (90, 125)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1,2\n5", "a start and an end"), ("1,2\n5,4", "before"), ("1,2\na,b", "time")],
)
def test_a_wrong_line_is_named(text, cause, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        read_spans(tmp_path / "a.csv")


def test_a_video_and_its_results_score_alike(street, tmp_path, capsys):
    (spans := tmp_path / "a.csv").write_text("1,2\n")
    score = json.loads(run_command(capsys, "evaluate", street, "--events", spans, "--json").out)
    assert (score["missed"], len(score["false_alarms"]), score["false_alarms_an_hour"]) == (
        [],
        1,
        600,
    )
    folder = wm.scan(street, output=tmp_path).folder
    assert evaluate_events(folder, [(1, 2)]).false_alarms_an_hour == 600
    assert "False alarm: 0:00:04" in run_command(capsys, "evaluate", folder, "--events", spans).out
