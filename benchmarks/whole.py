"""`whatmoved scan` as a whole process, beside decoding alone and DVR-Scan."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time

from benchmarks.recordings import DECODE, Camera, still, traffic
from benchmarks.timing import BUILD

OURS = [sys.executable, "-m", "whatmoved"]
TRANSCODE = """import av, sys
from whatmoved.video.write.writer import ENCODER, OPTIONS
given, written = av.open(sys.argv[1]), av.open(sys.argv[2], "w")
source = given.streams.video[0]
source.codec_context.thread_type = "AUTO"
stream = written.add_stream(ENCODER, 25, OPTIONS, width=source.width, height=source.height)
stream.codec_context.thread_type = "AUTO"
for frame in given.decode(source):
    frame.pict_type = 0
    written.mux(stream.encode(frame))
written.mux(stream.encode())
written.close()"""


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


def annotated(path):
    with tempfile.TemporaryDirectory() as folder:
        ours = seconds_of(*OURS, "scan", path, "-o", folder, "--video", "--no-resume", tries=2)
        alone = seconds_of(sys.executable, "-c", TRANSCODE, path, f"{folder}/plain.mp4", tries=2)
    print(f"--video: {ours:.1f} s, {ours / alone:.2f}× decoding and encoding alone (target 1.2×)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="short inputs")
    parser.add_argument("--dvr-scan", action="store_true", help="install DVR-Scan, and time it too")
    options = parser.parse_args()
    seconds = 20 if options.quick else 120
    cameras = [Camera(1080, codec=codec) for codec in ("h264", "hevc")]
    start_up(still(cameras[0], 20))
    print(f"{'':44}decoding      scan   ratio  target    --fast")
    for make, target in (still, 1.15), (traffic, 1.4):
        for path in (make(camera, seconds) for camera in cameras):
            decoding = seconds_of(sys.executable, "-c", DECODE, path)
            ours, fast = (seconds_of(*OURS, "scan", path, *more) for more in ([], ["--fast"]))
            line = f"{path.stem:44}{decoding:6.2f} s{ours:8.2f} s{ours / decoding:7.2f}×"
            line += f"{target:7.2f}×{fast:8.2f} s"
            if options.dvr_scan:
                line += f"  DVR-Scan {seconds_of(dvr_scan(), '-i', path, '-so', tries=1):.1f} s"
            print(line, flush=True)
    annotated(traffic(cameras[0], 60 if seconds > 20 else 20))
    outputs(traffic(cameras[0], 20))


if __name__ == "__main__":
    main()
