"""The model beside a stream that comes in real time."""

import threading
import time
from dataclasses import replace

import pytest

import whatmoved as wm
from tests.support import toys
from tests.support.streams import Publisher
from tests.support.toys import BLUE, GATE, RED, Scripted, block
from whatmoved.labels.labeller import Labeller
from whatmoved.live import Session, plan_cameras


@pytest.fixture
def moments(parade):
    return list(wm.watch(parade, end=10))


@pytest.mark.parametrize(("needs_names", "most_held"), [(False, 11), (True, 31)])
def test_a_model_that_hangs_holds_up_no_frame_for_long(moments, needs_names, most_held):
    free, calls = threading.Event(), []
    labeller = Labeller(
        lambda image: calls.append(1) or (free.wait(60) and []), needs_names=needs_names
    )
    out = []
    for number, moment in enumerate(moments, 1):
        out += labeller.add(moment, live=True)
        assert number - len(out) <= most_held
    assert len(calls) <= 1
    assert {found.label for moment in out for found in moment.confirmed} == {None}
    free.set()
    assert [moment.index for moment in out + labeller.flush()] == list(range(100))


def test_a_late_answer_still_names_the_object(moments):
    free, scripted = threading.Event(), Scripted()
    labeller, out = Labeller(lambda image: free.wait(60) and scripted(image)), []
    for moment in moments[:40]:
        if moment.index == 30:
            free.set()
            labeller._question.answer.result(60)
        out += labeller.add(replace(moment), live=True)
    out += labeller.flush()
    assert [each.confirmed[0].label for each in (out[28], out[35])] == [None, "person"]


def test_a_failing_model_is_not_silent(moments):
    labeller = Labeller(lambda image: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        for moment in moments:
            labeller.add(moment, live=True)
        labeller.flush()


class Inbox(list):
    name = "the test"
    deliver = list.append

    def close(self):
        pass


def test_only_limits_a_cameras_messages(tmp_path, rtsp_server):
    blocks = block(BLUE, 2, 4, size=(60, 34)), block(RED, 4.5, 6.5)
    video, url = toys.film(tmp_path / "camera.mp4", 8.5, blocks), f"rtsp://{rtsp_server}/cam-labels"
    settings = wm.Settings.checked(labels=Scripted(), only="person", lines=[GATE], merge_gap=0.5)
    wm.scan(video, end=1)  # Compiles, before the stream runs.
    inbox, deadline = Inbox(), time.monotonic() + 60
    with Publisher(url, video):
        Session(plan_cameras([url], settings), settings, [inbox]).run(
            lambda: any(m["kind"] == "event_ended" for m in inbox) or time.monotonic() > deadline
        )
    told = [
        (m["kind"], m.get("label") or m["labels"]) for m in inbox if "start" in m or "line" in m
    ]
    assert told == [(kind, "person") for kind in ("event_started", "crossing", "event_ended")]
