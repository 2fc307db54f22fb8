"""The scenes that make other motion detectors cry wolf, or go blind."""

import math

import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.scenes import SIZE, film, ripples, run, with_box, yard
from tests.support.videos import write_video

YARD = yard()
ROWS, COLUMNS = np.indices(SIZE[::-1], np.float32)


def walker(start, speed=60):
    """The box of something that comes in from the left at a time."""
    return lambda t: (x := round(speed * (t - start)) - 24, 100, x + 24, 140)


def infrared(picture):
    return np.repeat(np.float32(250 - 0.8 * picture[..., 2:] - 0.3 * picture[..., :1]), 3, axis=2)


def shifted(picture, dx, dy):
    move = np.float32([[1, 0, dx], [0, 1, dy]])
    return cv2.warpAffine(picture, move, SIZE, borderMode=cv2.BORDER_REFLECT)


def cloud(t):
    return 1 - 0.4 / (1 + np.exp((COLUMNS[..., None] - 150 * (t - 2.5)) / 25))


def lamp(t):
    return 1 + (t > 3) * 0.7 * np.exp(-(((COLUMNS - 120) / 110) ** 2))[..., None]


LIGHTS = {
    "steady": lambda t: 1,
    "exposure up": lambda t: 1.35 if t > 3 else 1,
    "exposure down": lambda t: 0.6 if t > 3 else 1,
    "light off": lambda t: 0.3 if t > 3 else 1,
    "dusk": lambda t: 1 - t / 10,
    "flicker": lambda t: 1 + 0.1 * math.sin(40 * t),
    "cloud": cloud,
    "lamp": lamp,
}


@pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)
def test_light_alone_raises_no_event(light):
    assert run(film(lambda t: YARD * light(t), 6)).events == []


@pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)
def test_an_object_is_followed_through_a_change_of_light(light):
    box = walker(1.5)
    found = run(film(lambda t: with_box(YARD, box(t)[0]) * light(t), 6))
    assert found.follows(box, 2) > 0.95
    assert len(found.events) == 1


CHANGES = {
    "infrared": infrared(YARD),
    "turned away": yard(seed=5),
    "knocked": shifted(YARD, 14, -9),
    "turned a little": shifted(YARD, 70, 20),
}


@pytest.mark.parametrize("fps", [5, 25])
@pytest.mark.parametrize("after", CHANGES.values(), ids=CHANGES)
def test_a_new_scene_is_announced_and_learned_without_an_event(after, fps):
    box, colour = walker(5), (10, 10, 10)
    frames = film(lambda t: with_box(after if t > 3 else YARD, box(t)[0], colour=colour), 8, fps)
    found = run(frames, fps=fps)
    assert len(found.changes) == 1
    assert 3 < found.changes[0] < 5
    assert [event.start > 5 for event in found.events] == [True]
    assert found.follows(box, 5.6) > 0.9


def test_colour_coming_back_is_a_new_scene():
    found = run(film(lambda t: YARD if t > 2 else infrared(YARD), 5))
    assert (len(found.changes), found.events) == (1, [])


def test_a_large_bright_object_on_plain_ground_is_no_new_scene():
    ground = np.full_like(YARD, 110) + ripples(np.random.default_rng(0), SIZE, 1)[..., None] * 4

    def picture(t):  # The camera's exposure falls as it comes in.
        return with_box(ground, 80 * t - 280, 60, (120, 110)) * np.interp(t, (2, 3.5), (1, 0.6))

    found = run(film(picture, 5))
    assert found.changes == []
    assert all(len(boxes) == 1 for boxes in found.between(3))


@pytest.mark.parametrize("spoilt", [0, 255, yard(seed=9)], ids=["black", "white", "other"])
def test_one_corrupt_frame_shows_nothing(spoilt):
    found = run(film(lambda t: YARD * 0 + spoilt if t == 2 else YARD, 4))
    assert not any(found.boxes)
    assert found.changes == []


def test_keyframe_pulses_raise_no_event():
    def pulsing(t):
        quality = [cv2.IMWRITE_JPEG_QUALITY, 60 if round(25 * t) % 25 < 3 else 18]
        return cv2.imdecode(cv2.imencode(".jpg", YARD.astype(np.uint8), quality)[1], 1)

    assert run(film(pulsing, 5, noise=0)).events == []


def test_night_noise_raises_no_event_and_hides_no_object():
    box = walker(3)
    frames = film(lambda t: with_box(YARD * 0.3, box(t)[0], colour=(110,) * 3), 6, noise=10)
    found = run(frames)
    assert not any(found.between(0, 3))
    assert found.follows(box, 3.6) > 0.9


def tree(t):
    sway = 3 * np.sin(5 * t + ROWS / 17) * np.sin(1.3 * t + COLUMNS / 40)
    leaves = cv2.remap(LEAVES, COLUMNS + sway, ROWS + sway / 2, cv2.INTER_LINEAR)
    return np.where((ROWS < 90)[..., None], leaves, YARD)


def water(t):
    waves = sum(layer * math.sin(t * (3 + index) + index) for index, layer in enumerate(WAVES))
    return np.where((ROWS > 60)[..., None], (135, 120, 100) + 9 * waves[..., None], YARD)


def rain(t):
    streaks, random = np.zeros(SIZE[::-1], np.float32), np.random.default_rng(round(100 * t))
    for x, y in random.integers(0, 320, (150, 2)).tolist():
        cv2.line(streaks, (x, y), (x + 2, y + 12), 0.25)
    return YARD + streaks[..., None] * (230 - YARD)


def clock(t):
    picture = YARD.astype(np.uint8)
    picture[4:22, 4:120] = 0
    return cv2.putText(picture, f"12:00:{int(t):02}", (8, 18), 0, 0.5, (255,) * 3)


def shaking(t):
    return shifted(YARD, 4 * math.sin(11 * t), 3 * math.sin(17 * t))


RANDOM = np.random.default_rng(3)
LEAVES = np.float32((50, 110, 60)) + 30 * np.tanh(2 * ripples(RANDOM, SIZE, 2))[..., None]
WAVES = [ripples(RANDOM, SIZE, (6, 1.3)) for _ in range(6)]


@pytest.mark.parametrize("scene", [tree, water, rain, clock, shaking])
def test_a_restless_scene_is_quiet_once_learned_and_hides_no_object(scene):
    box = walker(22)
    found = run(film(lambda t: with_box(scene(t), box(t)[0]), 25, fps=12), fps=12)
    assert [event.start > 22 for event in found.events if event.end > 11] == [True]
    assert found.follows(box, 22.6) > 0.9
    assert found.changes == []


@pytest.mark.parametrize("height", [240, 720])
@pytest.mark.parametrize("style", ["boxed", "outlined", "bare"])
def test_a_clock_whose_minutes_turn_over_raises_no_event(style, height, tmp_path):
    ground = yard((height * 4 // 3, height)).astype(np.uint8)

    def stamped(t):
        picture, scale = ground.copy(), height / 450
        text = f"2027-01-04 12:{9 + int(t + 45) // 60:02}:{int(t + 45) % 60:02}"
        if style == "boxed":
            picture[-height // 12 :] = 0
        for ink, weight in [(0, 3), (255, 1)][style != "outlined" :]:
            where = 10, height - height // 40
            cv2.putText(picture, text, where, 0, scale, (ink,) * 3, weight * height // 240)
        return picture

    path = write_video(tmp_path / "clock.mp4", (stamped(i / 8) for i in range(240)), fps=8)
    for look_ahead in False, True:
        assert wm.scan(path, look_ahead=look_ahead).events == []


@pytest.mark.parametrize("leaves_at", [0.0, 2.0, 20.0])
def test_the_ghost_of_an_object_in_the_first_frame_is_no_object_and_clears(leaves_at):
    def x(t):
        return 60 + 100 * max(t - leaves_at, 0)

    detector = wm.Detector(fps=10)
    found = run(film(lambda t: with_box(YARD, x(t)), leaves_at + 1.6, fps=10), detector)
    assert found.follows(lambda t: (x(t), 100, x(t) + 24, 140), leaves_at + 0.55) == 1
    assert np.abs(detector.background - YARD)[100:140, 60:84].mean() < 6


@pytest.mark.parametrize("fps", [5, 60])
def test_an_object_that_stops_is_held_for_the_hold_time(fps):
    box = walker(1)
    found = run(film(lambda t: with_box(YARD, box(min(t, 3))[0]), 9, fps), fps=fps, hold=4)
    assert found.follows(lambda t: box(3), 3, 6.5) == 1
    assert not any(found.between(7.7))


def test_an_object_is_held_for_good_on_request_and_leaves_no_ghost():
    def picture(t):
        return with_box(YARD, 100) if 5 < t < 400 else YARD

    found = run(film(picture, 405, fps=2), fps=2, hold=math.inf)
    assert found.follows(lambda t: (100, 100, 124, 140), 5.1, 400) == 1
    assert not any(found.between(400))


@pytest.mark.parametrize("shade", [50, 80, 105])
@pytest.mark.parametrize("floor", [YARD + 35, np.full_like(YARD, 160)], ids=["textured", "plain"])
def test_a_dark_grey_object_on_a_lighter_floor_is_no_shadow(floor, shade):
    box = walker(1)
    found = run(film(lambda t: with_box(floor, box(t)[0], colour=(shade,) * 3), 4))
    assert found.follows(box, 1.6) > 0.95


@pytest.mark.parametrize("side", [30, 60])
def test_a_grey_object_that_comes_in_over_a_plain_tinted_floor_is_counted(side, tmp_path):
    floor = np.full_like(YARD, (190, 200, 205))
    frames = film(
        lambda t: with_box(floor, 75 * (t - 1) - side, 100, (side, side), floor[0, 0] * 0.6), 5
    )
    result = wm.scan(write_video(tmp_path / "grey.mp4", frames), lines=["gate=160,0,160,240"])
    assert [event.start < 1.4 for event in result.events] == [True]
    assert result.counts["gate"] == {"forward": 1, "backward": 0}


@pytest.mark.parametrize(
    "gain", [0.4, 1.5, np.linspace(1, 1.6, 320)[:, None]], ids=["down", "up", "lamp"]
)
def test_light_on_a_blank_wall_is_neither_an_object_nor_a_moved_camera(gain):
    found = run(film(lambda t: np.full_like(YARD, 128) * (gain if t > 2.5 else 1), 6, noise=2))
    assert (found.events, found.changes) == ([], [])


@pytest.mark.parametrize("later", [infrared(YARD), YARD * 0.4], ids=["infrared", "dark"])
def test_looking_ahead_does_not_bring_a_later_light_to_the_start(later, tmp_path):
    frames = film(lambda t: later if t > 3 else YARD, 12, fps=10)
    assert wm.scan(write_video(tmp_path / "yard.mp4", frames, fps=10, gop=10)).events == []


def test_what_fidgets_on_the_spot_is_let_go_in_the_end():
    def picture(t):
        return with_box(YARD, 100, size=(60, 60), colour=(20, 20, 120 + 100 * (round(4 * t) % 2)))

    found = run(film(lambda t: picture(t) if t > 3 else YARD, 50, fps=4), fps=4, hold=5)
    assert all(found.between(4, 8))
    assert not any(found.between(45))


def test_a_cast_shadow_is_left_out_of_the_box():
    box = walker(1)

    def picture(t):
        x, shaded = box(t)[0], YARD.copy()
        shaded[122:140, max(x, 0) : max(x + 70, 0)] *= 0.6
        return with_box(shaded, x)

    assert run(film(picture, 4)).follows(box, 1.6) > 0.9


@pytest.mark.parametrize(
    ("width", "colour"), [(12, (40, 40, 200)), (5, (30, 30, 30)), (8, (45,) * 3), (6, (220,) * 3)]
)
def test_an_object_twelve_pixels_tall_is_found_at_1080p(width, colour):
    ground = yard((1920, 1080)).astype(np.uint8)

    def box(t):
        return (x := round(900 + 50 * t), 501, x + width, 513)

    def picture(t):
        return with_box(ground, *box(t)[:2], (width, 12), colour) if t > 0.5 else ground

    found = run(picture(index / 25) for index in range(60))
    assert found.follows(box, 0.9, slack=6) > 0.9
    assert len(found.events) == 1


@pytest.mark.parametrize(("scale", "fps"), [(1, 5), (1, 60), (4, 10), (9, 5)])
def test_frame_rate_and_size_leave_an_event_where_it_is(scale, fps):
    box, ground = walker(1, speed=160), yard((320 * scale, 240 * scale)).astype(np.uint8)
    sides = 24 * scale, 40 * scale
    frames = (with_box(ground, box(i / fps)[0] * scale, 100 * scale, sides) for i in range(4 * fps))
    (event,) = run(frames, fps=fps).events
    assert (event.start, event.end) == pytest.approx((1.1, 3.1), abs=0.25)


def test_sensitivity_decides_whether_a_faint_object_is_found():
    def faint(t):
        picture = YARD.copy()
        picture[100:140, round(60 * t) : round(60 * t) + 24] += np.float32([-7, 0, 7]) * (t > 1)
        return picture

    frames = list(film(faint, 3))
    assert [len(run(frames, sensitivity=value).events) for value in (0.1, 1)] == [0, 1]


def test_what_changed_during_a_gap_is_no_event():
    detector = wm.Detector()
    run(film(lambda t: YARD, 2), detector)
    detector.resume()
    assert not any(run(film(lambda t: with_box(YARD, 100), 2), detector).boxes)


def test_looking_ahead_finds_an_object_that_stands_for_most_of_the_video():
    frames = list(film(lambda t: with_box(YARD, 60 + 100 * max(t - 4, 0)), 6))
    detector = wm.Detector()
    detector.prime(frames[::10])
    assert run(frames, detector).follows(lambda t: (60, 100, 84, 140), 0, 4) == 1


def test_the_real_change_of_exposure_raises_no_event(data):
    for look_ahead in True, False:
        assert not wm.scan(data / "clips" / "brightness_change.avi", look_ahead=look_ahead).events
