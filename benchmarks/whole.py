"""`whatmoved scan` as a whole process, beside decoding alone and DVR-Scan."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import chain, islice, repeat

import av

from benchmarks.archives import DECODE
from benchmarks.timing import BUILD, clips, footage

OURS = [sys.executable, "-m", "whatmoved"]
FPS = 25


def recording(clip, height, seconds):
    """The clip, repeated, as a camera would encode it: 4 Mbit/s at 1080p, a keyframe in 2 s."""
    path = BUILD / f"{clip.stem if clip else 'demo'}-{height}p-{seconds}s.mp4"
    if not path.exists():
        size, partial = (height * 16 // 9, height), path.with_suffix(".part")
        frames = chain.from_iterable(footage(clip, size) for _ in repeat(None))
        with av.open(str(partial), "w", format="mp4") as container:
            stream = container.add_stream("libx264", FPS, options={"preset": "veryfast", "g": "50"})
            codec = stream.codec_context
            codec.width, codec.height = size
            codec.bit_rate = round(4e6 * (height / 1080) ** 1.5)
            for frame in islice(frames, seconds * FPS):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
            container.mux(stream.encode())
        partial.rename(path)
    return path


def seconds_of(*command, tries=3, **options):
    """The least of several runs."""

    def once():
        began = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)
        return time.perf_counter() - began

    return min(once() for _ in range(tries))


def dvr_scan():
    """DVR-Scan's command, in an environment of its own, since it brings another OpenCV."""
    home = BUILD / "dvr-scan"
    if not (command := shutil.which("dvr-scan", path=home / "bin")):
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        pip = [home / "bin" / "pip", "-q"]
        subprocess.run([*pip, "install", "dvr-scan"], check=True)
        subprocess.run([*pip, "uninstall", "-y", "opencv-python", "opencv-contrib-python"])
        subprocess.run([*pip, "install", "opencv-contrib-python-headless<5"], check=True)
    return command or home / "bin" / "dvr-scan"


def start_up(path):
    print(f"--help: {seconds_of(*OURS, '--help'):.2f} s (target 0.3)")
    with tempfile.TemporaryDirectory() as empty:
        fresh = os.environ | {"WHATMOVED_CACHE": empty}
        cold, warm = (
            seconds_of(*OURS, "scan", path, "--end", "1", tries=1, env=fresh) for _ in range(2)
        )
    print(f"The first run's compilation: {cold - warm:.1f} s (target 15)")


def outputs(path):
    print(f"With each output, on {path.name}:")
    for options in ["", "--report", "--clips", "--masks", "--video", "--digest --overlay"]:
        with tempfile.TemporaryDirectory() as folder:
            seconds = seconds_of(*OURS, "scan", path, "-o", folder, *options.split(), tries=1)
        print(f"  -o {options:20}{seconds:6.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="short inputs, and no DVR-Scan")
    quick = parser.parse_args().quick
    BUILD.mkdir(parents=True, exist_ok=True)
    chosen = [clip for clip in clips() if not clip or clip.stem.endswith(("camera", "n-detection"))]
    paths = [recording(c, height, 5 if quick else 60) for c in chosen for height in (720, 1080)]
    start_up(paths[0])
    print(f"{'':44}scan  decoding (target 2×)  dvr-scan -so (4×)")
    for path in paths:
        ours, decoding = (
            seconds_of(*OURS, "scan", path),
            seconds_of(sys.executable, "-c", DECODE, path),
        )
        line = f"{path.name:42}{ours:6.2f} s{decoding:8.2f} s{ours / decoding:6.2f}×"
        if not quick:
            theirs = seconds_of(dvr_scan(), "-i", path, "-so", tries=1)
            line += f"{theirs:12.1f} s{theirs / ours:6.1f}×"
        print(line)
    outputs(paths[-2])


if __name__ == "__main__":
    main()
