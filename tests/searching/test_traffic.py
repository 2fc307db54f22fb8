import numpy as np
from pytest import approx

import whatmoved as wm
from tests.support.roads import MOTORWAY, VEHICLES, Road
from tests.support.scans import run_command
from tests.support.stage import answered, thing
from tests.support.videos import write_video


def test_speeds_on_a_road_in_perspective_are_within_5_percent(tmp_path, capsys):
    road = Road()
    video = write_video(tmp_path / "road.mp4", road.frames())
    result = wm.scan(video, lines={"road": road.line}, ground=road.ground, output=tmp_path / "out")
    speeds = [abs(each.speed) for each in VEHICLES]
    assert [3.6 * each.speed for each in result.crossings] == approx(speeds, rel=0.05)
    study = {"directions": "road=north,south", "speed_unit": "mph", "interval": 11}
    counts = wm.search(result, **study).to_pandas("counts")
    assert counts[["forward", "backward"]].to_numpy().tolist() == [[2, 1], [1, 2]]
    first = np.array([50, 78]) / 1.609
    assert counts.forward_mean[0] == approx(first.mean(), rel=0.05)
    assert counts.forward_p85[0] == approx(np.percentile(first, 85), rel=0.05)
    ran = run_command(capsys, "search", result.folder, "--directions", "road=north,south")
    (row,) = (line.split() for line in ran.out.splitlines() if line.startswith("road  south"))
    assert (row[2], float(row[3]), row[4]) == ("3", approx(61.7, rel=0.05), "km/h")


def test_no_vehicle_on_the_motorway_has_an_absurd_speed(data):
    lines = {f"y={y}": (0, y, 1280, y) for y in (400, 503, 600)}
    result = wm.scan(data / "clips" / "traffic_camera.mp4", lines=lines, ground=MOTORWAY)
    assert len(result.crossings) > 120
    assert all(0 < 3.6 * each.speed < 200 for each in result.crossings)


def test_the_speed_is_that_at_the_line_and_a_jump_of_the_box_has_no_say():
    def objects(t):
        x = np.interp(t, [0, 4, 7], [20, 60, 300])
        return [thing(1, x + 15 * (5.3 < t < 5.5))]

    result = answered(objects, 7, lines=["slow=40,0,40,240", "fast=160,0,160,240"])
    assert [each.speed for each in result.crossings] == approx([10, 80], rel=0.03)


def test_turning_movements_go_from_line_to_line():
    def objects(t):
        bend = max(60 * t - 140, 0)
        ahead = thing(1, 20 + 60 * t, 120)
        return [ahead, thing(2, 20 + 60 * t - bend, 130 + bend), thing(3, 300 - 60 * t, 110)]

    arms = {"west": (80, 80, 80, 160), "east": (240, 80, 240, 160), "south": (120, 200, 200, 200)}
    result = answered(objects, 4.2, lines=arms)
    assert result.turn_counts == {"west": {"east": 1, "south": 1}, "east": {"west": 1}}
