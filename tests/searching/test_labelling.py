import pytest

import whatmoved as wm
from tests.support.scans import contents
from tests.support.toys import GATE, Scripted, parade
from whatmoved.errors import InputError
from whatmoved.render.drawing import Pen


@pytest.fixture
def scanned(tmp_path):
    video = parade(tmp_path / "parade.mp4")
    result = wm.scan(video, lines=[GATE], output=tmp_path / "out")
    video.unlink()
    return result.folder


def test_stored_results_are_labelled_without_their_video(scanned):
    model = Scripted()
    (result,) = wm.label(scanned.parent, model)
    assert [track.label for track in result.tracks] == ["person", "car", "other"]
    assert {each.label: each.forward for each in result.label_counts}["car"] == 1
    assert [match.track for match in wm.search(scanned, label="person")] == [result.tracks[0].id]
    assert model.calls < 3 * 3  # A track that has its name needs no third look.


def test_a_failing_model_leaves_the_results_as_they_were(scanned):
    before = contents(scanned)
    with pytest.raises(ZeroDivisionError):
        wm.label(scanned, lambda image: 1 / 0)
    assert contents(scanned) == before


def test_results_without_crops_are_named_as_such(scanned):
    (scanned / "tracks.sqlite").unlink()
    with pytest.raises(InputError, match="holds no pictures of its tracks"):
        wm.label(scanned, Scripted())


def test_labels_given_afterwards_are_drawn_in_clips(tmp_path, monkeypatch):
    video, out = parade(tmp_path / "parade.mp4"), tmp_path / "out"
    wm.label(wm.scan(video, output=out), Scripted())
    written = []
    monkeypatch.setattr(Pen, "label", lambda pen, text, *_, **__: written.append(text))
    wm.search(out, label="car", clips=True, overlay=True, output=tmp_path / "found")
    assert "2 car" in written
    wm.scan(video, output=out, clips=True, overlay=True)
    assert "1 person" in written
