"""Whole scans of generated scenes give the answers that a person watching would."""

import csv
import math

import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.scenes import SIZE, film, with_box, yard
from tests.support.videos import write_video

YARD = yard()


def scan(folder, frames, fps=25, *, crf=18, **options):
    video = write_video(folder / "a.mp4", frames, fps=fps, options={"crf": str(crf)})
    return wm.scan(video, **options)


def spans(result):
    return np.array([(event.start, event.end) for event in result.events]).reshape(-1, 2)


def street(seed):
    """Three travellers pass one by one, beside a balloon that sways. Also gives their spans."""
    random, ground, trips = np.random.default_rng(seed), yard(seed=seed), []
    for start in 4, 10, 16:
        size, seconds = tuple(random.integers(18, 50, 2).tolist()), random.uniform(1.5, 3.5)
        colour = random.integers(0, 50, 3) + random.choice([0, 200])
        trips.append(
            (start, seconds, random.integers(80, 180), size, colour, random.random() < 0.5)
        )

    def picture(t):
        image = with_box(ground, 250 + 5 * math.sin(4 * t), 20, (24, 26), (30, 120, 240))
        for start, seconds, y, size, colour, goes_right in trips:
            share = (t - start) / seconds
            x = (share if goes_right else 1 - share) * (SIZE[0] + size[0]) - size[0]
            image = with_box(image, x, y, size, colour) if 0 < share < 1 else image
        return image

    forward = sum(trip[-1] for trip in trips)
    known = [(start, start + seconds) for start, seconds, *_ in trips]
    return picture, np.array(known), {"forward": forward, "backward": 3 - forward}


def dimmed(picture):
    return np.repeat(picture.mean(axis=2, keepdims=True) * 0.35 + 12, 3, axis=2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "way", ["as it is", "re-encoded", "resized", "dim", "hazy", "slow", "later"]
)
def test_events_and_counts_survive(way, seed, tmp_path):
    picture, known, counts = street(seed)
    fps, scale = 5 if way == "slow" else 15, 0.6 if way == "resized" else 1
    alter = {
        "resized": lambda image: cv2.resize(image, None, fx=scale, fy=scale, interpolation=3),
        "dim": dimmed,
        "hazy": lambda image: image * 0.4 + 120,
    }.get(way, lambda image: image)
    frames = film(lambda t: alter(picture(t)), 21, fps, noise=4 if way == "dim" else 1.5)
    gate = wm.Line("gate", (160 * scale, 0), (160 * scale, 240 * scale))
    options = {"crf": 32 if way == "re-encoded" else 20, "start": 2.3 if way == "later" else 0}
    result = scan(tmp_path, frames, fps, lines=[gate], **options)
    assert spans(result) == pytest.approx(known, abs=0.5)
    assert result.counts["gate"] == counts
    assert [event.objects for event in result.events] == [(track.id,) for track in result.tracks]


def test_the_tables_hold_confirmed_objects_from_their_first_sighting(tmp_path):
    result = scan(tmp_path, film(street(0)[0], 9, 15), 15, output=tmp_path / "out")
    with (result.folder / "objects.csv").open() as table:
        rows = [(int(row["id"]), float(row["time"])) for row in csv.DictReader(table)]
    (track,) = result.tracks
    assert rows == [(track.id, time) for time in track.times.round(3).tolist()]
    with (result.folder / "set_aside.csv").open() as table:
        balloons = [row for row in csv.DictReader(table) if int(row["y2"]) < 50]
    assert balloons and len(balloons) <= sum(result.set_aside.values())
    assert wm.load_result(result.folder).set_aside == result.set_aside


@pytest.mark.parametrize("share", [0.15, 0.5], ids=["a pool", "a floodlight"])
def test_light_with_shadows_of_its_own_is_learned_and_hides_nothing(share, tmp_path):
    rows, columns = np.indices(SIZE[::-1])
    lit = (columns < 60 + 400 * share) & (columns > 60) & (rows > 70) & (rows < 100 + 280 * share)
    lamp = (1.1 + lit * (0.5 + 0.3 * np.sign(np.sin(columns / 5 + rows / 9))))[..., None]

    def picture(t):
        return with_box(YARD * 0.6, 80 * (t - 5) - 24, colour=(20, 20, 20)) * (lamp if t > 3 else 1)

    result = scan(tmp_path, film(picture, 11), look_ahead=False)
    (track,) = result.tracks
    assert spans(result) == pytest.approx(np.array([(5, 9.3)]), abs=0.3)
    assert np.median(track.boxes[:, 2:] - track.boxes[:, :2], axis=0) == pytest.approx(
        (24, 40), abs=4
    )
    assert result.changes == []


@pytest.mark.parametrize(("zoom", "pan"), [(0.08, 0), (0, 25)], ids=["zoom", "pan"])
def test_a_moving_camera_gives_no_objects_and_is_named(zoom, pan, tmp_path):
    def picture(t):
        seconds = np.clip(t - 3, 0, 4)
        move = cv2.getRotationMatrix2D((160, 120), 0, 1 + zoom * seconds)
        move[0, 2] -= pan * seconds
        view = cv2.warpAffine(YARD, move, SIZE, borderMode=cv2.BORDER_REFLECT)
        return with_box(view, 120 * (t - 8) - 24)

    result = scan(tmp_path, film(picture, 12))
    assert spans(result) == pytest.approx(np.array([(8, 10.9)]), abs=0.2)
    assert len(result.tracks) == 1
    (start, _), (_, end) = result.unscanned[0], result.unscanned[-1]
    assert 3 <= start < 4.5 and 7 <= end <= 8
    assert any("was not scanned" in warning for warning in result.warnings)


def test_one_photograph_with_somebody_in_it_is_an_event(tmp_path):
    frames = film(lambda t: with_box(YARD, 100, 60, (50, 120)) if t in (6, 11) else YARD, 16, 1)
    assert spans(scan(tmp_path, frames, 1)).tolist() == [[6, 7], [11, 12]]


def test_a_dash_of_five_frames_is_an_event_and_a_flash_of_one_is_set_aside(tmp_path):
    def picture(t):
        if round(25 * t) == 100:
            return with_box(YARD, 100)
        return with_box(YARD, 20 + 1200 * (t - 2), 60, (50, 120)) if 2 <= t < 2.19 else YARD

    result = scan(tmp_path, film(picture, 7))
    assert spans(result) == pytest.approx(np.array([(2, 2.2)]))
    assert result.set_aside == {"brief": 1}


def test_what_is_passing_in_the_first_frame_is_not_removed(tmp_path):
    def picture(t):
        first = with_box(YARD, 100 + 90 * t, size=(40, 30))
        return with_box(first, 20 + 90 * t, 90, (60, 50), (200, 60, 40))

    result = scan(tmp_path, film(picture, 9))
    assert len(result.tracks) == 2
    assert result.changes == []


def test_a_shaking_camera_is_scanned_all_the_same(tmp_path):
    random = np.random.default_rng(0)

    def picture(t):
        jolt = cv2.getRotationMatrix2D((160, 120), 3 * (3 < t < 3.15), 1)
        jolt[:, 2] += random.normal(0, 3, 2)
        view = with_box(YARD, 100 * (t - 5) - 24)
        return cv2.warpAffine(view, jolt, SIZE, borderMode=cv2.BORDER_REFLECT)

    result = scan(tmp_path, film(picture, 9))
    assert result.unscanned == []
    assert spans(result) == pytest.approx(np.array([(5, 8.4)]), abs=0.4)


@pytest.mark.parametrize(("options", "seconds"), [({}, 600), ({"hold": 90}, 90)])
def test_a_time_lapse_holds_what_has_stopped_for_longer(options, seconds):
    detector = wm.Detector(fps=0.25, **options)
    frames = film(lambda t: with_box(YARD, 100, 60, (50, 90)) if t >= 40 else YARD, 720, 0.25)
    seen = [moment.time for moment in map(detector.update, frames) if moment.objects]
    assert seen[-1] - seen[0] == pytest.approx(seconds, abs=10)
