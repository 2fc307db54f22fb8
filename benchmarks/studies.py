"""Speeds on a generated road and a motorway, and a mouse's measures beside idTracker's."""

import math
from itertools import product

import numpy as np

import whatmoved as wm
from benchmarks.timing import BUILD, DATA
from tests.support.mouse import CENTRE, beside_idtracker
from tests.support.roads import LINE_AT, MOTORWAY, VEHICLES, Road
from tests.support.videos import write_video

OUTPUT = {"output": BUILD / "studies", "config": wm.Settings(resume=False)}


def generated_road(aside):
    road, errors = Road(aside), []
    scanned = wm.scan(write_video(BUILD / f"road-{aside}.mp4", road.frames()), **OUTPUT)
    for anchor, along in product(("centre", "bottom"), (18, 22, 26, 30)):
        asked = {"lines": {"road": road.line_at(along)}, "ground": road.ground, "anchor": anchor}
        for crossing in wm.search(scanned, **asked).crossings:
            vehicle = min(VEHICLES, key=lambda each: abs(each.time - crossing.time))
            errors.append(3.6 * (crossing.speed or 0) / abs(vehicle.speed) - 1)
    print(
        f"Generated road, from {math.degrees(math.atan(aside / LINE_AT)):.0f}° to the side:",
        f"{(np.abs(errors) <= 0.05).sum()} of {len(errors)} speeds within 5%;",
        f"median error {np.median(errors):+.1%}, largest {max(errors, key=abs):+.1%}",
    )


def motorway():
    lines = {f"y={y}": (0, y, 1280, y) for y in (400, 503, 600)}
    result = wm.scan(DATA / "clips" / "traffic_camera.mp4", lines=lines, ground=MOTORWAY)
    speeds = [3.6 * each.speed for each in result.crossings if each.speed is not None]
    span = f"{min(speeds):.0f} to {max(speeds):.0f} km/h (target under 200)"
    print(f"Motorway: {len(speeds)} of {len(result.crossings)} crossings have speeds, {span}")


def mouse():
    scanned = wm.scan(DATA / "animals" / "mouse.mp4", **OUTPUT)
    for anchor in "body", "centroid":
        (result,) = wm.search(scanned, animals=1, zones=[CENTRE], anchor=anchor).results
        distance, seconds = np.subtract(beside_idtracker(result, DATA), 1)
        print(f"Mouse, {anchor}: distance {distance:+.1%}, centre {seconds:+.1%} (target 5%)")


if __name__ == "__main__":
    for metres in 0, 8, 20:
        generated_road(metres)
    if DATA.is_dir():
        motorway()
        mouse()
