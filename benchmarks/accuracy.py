"""The default detector's F-measure on altered footage, and with each of its parts taken out."""

import argparse
import io
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from statistics import mean
from unittest.mock import patch

import av
import cv2
import numpy as np

import whatmoved as wm
from benchmarks.timing import footage, sequences
from whatmoved.background.auto import blob_filter, lighting, maps, method, model


def noisy(frames):
    random = np.random.default_rng(0)
    for frame in frames:
        yield cv2.add(frame, 5 * random.standard_normal(frame.shape, np.float32), dtype=cv2.CV_8U)


def recompressed(frames):
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", 25, options={"crf": "28", "preset": "veryfast"})
        for index, frame in enumerate(frames):
            if not index:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        container.mux(stream.encode())
    file.seek(0)
    with av.open(file) as container:
        yield from (frame.to_ndarray(format="bgr24") for frame in container.decode(video=0))


ALTERATIONS = {
    "as it is": iter,
    "mirrored": lambda frames: (cv2.flip(frame, 1) for frame in frames),
    "upscaled 2×": lambda frames: (cv2.resize(frame, None, fx=2, fy=2) for frame in frames),
    "noise, σ 5": noisy,
    "H.264, CRF 28": recompressed,
    "half the rate": iter,
    "grey": lambda frames: (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames),
}


def even_light(model, measure=lighting.measure):
    light = measure(model)
    return light._replace(gains=np.ones_like(light.gains))


def unguarded(model, *arguments, learn=model.BackgroundModel.learn):
    model.maps[maps.UPDATE_MASK] = 0
    learn(model, *arguments)


def without_clutter(model, *arguments, choose=model.BackgroundModel.choose):
    model.maps[maps.CLUTTER] = 0
    return choose(model, *arguments)


def with_shade(*arguments, has_colour, outline=method.outline):
    outline(*arguments, has_colour=False)


REMOVALS = {
    "no steadying": (method, "find_offset", lambda *_: (0, 0)),
    "no light gain": (method, "measure", even_light),
    "no clutter": (model.BackgroundModel, "choose", without_clutter),
    "no guard": (model.BackgroundModel, "learn", unguarded),
    "no ghosts": (blob_filter.BlobFilter, "find_ghosts", lambda *_: False),
    "no shade": (method, "outline", with_shade),
    "no outlining": (method.AutoMethod, "_finish", lambda self, _: self._model.inner[maps.OBJECT]),
}


def f_measure(trial, path):
    cv2.setNumThreads(1)
    step = 2 if trial == "half the rate" else 1
    first, last = map(int, (path.parent / "temporalROI.txt").read_text().split())
    detector, hits, errors = wm.Detector(fps=25 / step), 0, 0
    with patch.object(*REMOVALS[trial]) if trial in REMOVALS else nullcontext():
        for number, frame in enumerate(ALTERATIONS.get(trial, iter)(footage(path)), 1):
            if (number - 1) % step:
                continue
            mask = detector.update(frame).mask.view(np.uint8) * np.uint8(255)
            file = path.parent / "groundtruth" / f"gt{number:06}.png"
            if first <= number <= last and file.exists():
                truth = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
                mask = cv2.resize(mask, truth.shape[::-1], interpolation=cv2.INTER_AREA) > 127
                mask = mask[:, ::-1] if trial == "mirrored" else mask
                hits += np.count_nonzero(mask & (truth == 255))
                errors += np.count_nonzero(np.where(mask, truth <= 50, truth == 255))
    return 2 * hits / (2 * hits + errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the unaltered footage only")
    trials = ["as it is"] if parser.parse_args().quick else [*ALTERATIONS, *REMOVALS]
    if not (inputs := sequences()):
        print("There is no footage with truth in ../shared/data/masks.")
        return
    print(f"{'':14}{''.join(f'{name[:8]:>9}' for name in inputs)}     mean")
    with ProcessPoolExecutor() as pool:
        for trial in trials:
            scores = list(pool.map(f_measure, [trial] * len(inputs), inputs.values()))
            print(f"{trial:14}{''.join(f'{each:9.3f}' for each in [*scores, mean(scores)])}")


if __name__ == "__main__":
    main()
