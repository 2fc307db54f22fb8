"""Whole scans with a scripted model."""

import csv

import numpy as np
import pytest

import whatmoved as wm
from tests.support.toys import BLUE, GATE, PINK, RED, YELLOW, Scripted, block, film
from whatmoved.errors import SettingsError
from whatmoved.labels.boxes import overlap

ZONE = "middle=120,0,200,240"


def labels(records):
    return [each.label for each in records]


def fit(track, thing):
    """The mean overlap of a track with a block, over the block's frames."""
    boxes = dict(zip(track.times.round(2), track.boxes, strict=True))
    truth = {time: at[1] for time in np.arange(0, 20, 0.1).round(2) if (at := thing(time))}
    return np.mean([overlap(box, boxes.get(time, (0, 0, 0, 0))) for time, box in truth.items()])


def test_lone_objects_are_named_from_a_few_looks_and_otherwise_left_as_they_are(parade):
    model = Scripted()
    plain, named = wm.scan(parade, lines=[GATE]), wm.scan(parade, lines=[GATE], labels=model)
    assert labels(plain.tracks) == [None] * 3
    assert labels(named.tracks) == labels(named.crossings) == ["person", "car", "other"]
    assert [event.labels for event in named.events] == [("person",), ("car",), ("other",)]
    assert (named.frames, named.counts) == (plain.frames, plain.counts)
    for ours, theirs in zip(named.tracks, plain.tracks, strict=True):
        assert np.array_equal(ours.boxes, theirs.boxes)
    assert model.calls <= 8


def test_nothing_is_asked_while_the_scene_is_quiet(tmp_path):
    model = Scripted()
    assert wm.scan(film(tmp_path / "quiet.mp4", 5, []), labels=model).tracks == []
    assert model.calls == 0


def test_a_named_object_is_not_asked_about_again(tmp_path):
    model = Scripted()
    result = wm.scan(film(tmp_path / "slow.mp4", 21, [block(RED, 1, 20)]), labels=model)
    assert labels(result.tracks) == ["person"]
    assert model.calls <= 3


def test_two_who_were_never_apart_get_a_track_each(tmp_path):
    pair = block(RED, 1, 7, way=(4, 260)), block(PINK, 1, 7, top=100, way=(24, 280))
    video, model = film(tmp_path / "pair.mp4", 8, pair), Scripted()
    assert len(wm.scan(video).tracks) == 1
    result = wm.scan(video, lines=[GATE], labels=model)
    assert labels(result.tracks) == ["person", "person"]
    assert result.counts["gate"] == {"forward": 2, "backward": 0}
    assert all(max(fit(track, each) for track in result.tracks) > 0.7 for each in pair)
    assert model.calls <= 6 * 4 + 2


def test_two_who_pass_each_other_keep_their_ids_and_names(tmp_path):
    pair = block(RED, 1, 7), block(BLUE, 1, 7, top=105, size=(60, 34), way=(250, 4))
    result = wm.scan(film(tmp_path / "pass.mp4", 8, pair), labels=Scripted())
    car, person = sorted(result.tracks, key=lambda track: track.label)
    assert (person.label, car.label) == ("person", "car")
    assert fit(person, pair[0]) > 0.75 and fit(car, pair[1]) > 0.75


def test_one_who_was_hidden_behind_another_at_the_line_is_counted(tmp_path):
    behind = block(PINK, 1, 7, top=96, size=(24, 54), way=(0, 280))
    wide = block(RED, 1, 7, size=(36, 64), way=(0, 240))
    result = wm.scan(film(tmp_path / "hid.mp4", 8, [behind, wide]), lines=[GATE], labels=Scripted())
    assert result.counts["gate"] == {"forward": 2, "backward": 0}


def test_something_unknown_that_leaves_a_crowd_is_not_dropped(tmp_path):
    crowd = [
        block(RED, 1, 9, way=(30, 260)),
        block(PINK, 1, 9, top=100, way=(50, 280)),
        block(YELLOW, 1, 9, top=120, size=(30, 24), way=(4, 90)),
    ]
    result = wm.scan(film(tmp_path / "crowd.mp4", 10, crowd), labels=Scripted())
    assert sorted(labels(result.tracks)) == ["other", "person", "person"]


def test_a_parked_car_that_people_pass_gets_no_track(tmp_path):
    parked = block(BLUE, 0, 8, top=70, size=(70, 40), way=(130, 130))
    pair = block(RED, 1, 7, way=(4, 260)), block(PINK, 1, 7, top=100, way=(24, 280))
    result = wm.scan(film(tmp_path / "parked.mp4", 8, [parked, *pair]), labels=Scripted())
    assert labels(result.tracks) == ["person", "person"]


def test_a_crowd_that_the_model_stops_seeing_is_still_followed(tmp_path):
    pair = block(RED, 1, 9, way=(4, 260)), block(PINK, 1, 9, top=100, way=(24, 280))
    model = Scripted()
    result = wm.scan(
        film(tmp_path / "pair.mp4", 10, pair),
        labels=lambda image: model(image) if model.calls < 6 else [],
    )
    seen = np.unique(np.concatenate([track.times for track in result.tracks]))
    assert seen[-1] > 8.5 and np.diff(seen).max() < 0.5


def test_photographs_far_apart_are_named(tmp_path):
    video = film(tmp_path / "lapse.mp4", 30, [block(RED, 10, 24)], fps=1)
    assert set(labels(wm.scan(video, labels=Scripted()).tracks)) == {"person"}


def test_only_limits_events_and_keeps_every_track(parade):
    result = wm.scan(parade, labels=Scripted(), only="vehicle", lines=[GATE])
    assert [(round(event.start), event.labels) for event in result.events] == [(6, ("car",))]
    assert len(result.tracks) == result.counts["gate"]["forward"] == 3


def test_labels_reach_the_tables_and_a_search(parade, tmp_path):
    shapes = {"lines": [GATE, "exit=240,0,240,240"], "zones": [ZONE]}
    result = wm.scan(parade, labels=Scripted(), output=tmp_path, **shapes)
    for table in "tracks", "crossings", "visits", "turns", "events":
        with (result.folder / f"{table}.csv").open(encoding="utf-8-sig") as file:
            found = [row.get("label", row.get("labels")) for row in csv.DictReader(file)]
        assert sorted(set(found)) == ["car", "other", "person"], table
    assert wm.load_result(result.folder).events[1].labels == ("car",)
    assert labels(wm.search(tmp_path, label="Vehicle")) == ["car"]
    with pytest.raises(SettingsError, match="'persn' is no label"):
        wm.search(tmp_path, label="persn")


def test_results_are_not_reused_across_models(parade, tmp_path):
    wm.scan(parade, output=tmp_path)
    assert wm.scan(parade, output=tmp_path, labels=Scripted()).tracks[0].label == "person"
    assert wm.scan(parade, output=tmp_path, labels=lambda image: None).tracks[0].label == "other"


def test_watch_yields_every_frame_in_order(parade):
    moments = list(wm.watch(parade, labels=Scripted()))
    assert [moment.index for moment in moments] == list(range(150))
    assert labels(moments[25].confirmed) == ["person"]


@pytest.mark.parametrize(
    "answer", ["person", [("person", 0.9)], [((0, 0, 9, 9), 1, 0.9)], [((0, 0, 9, 9), "car", 90)]]
)
def test_a_wrong_answer_is_explained(parade, answer):
    with pytest.raises(SettingsError, match=r"must return \(\(x1, y1, x2, y2\), class name"):
        wm.scan(parade, labels=lambda image: answer)
