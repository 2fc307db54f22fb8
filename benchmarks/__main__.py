"""Run the benchmarks, each of which prints our figures beside a peer's or a target."""

import argparse
import subprocess
import sys

PARTS = [
    *("dropin", "detector", "methods", "whole"),
    *("accuracy", "tracking", "archives", "pieces", "search", "studies", "live", "view", "labels"),
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
parser.add_argument("--quick", action="store_true", help="minutes instead of an hour")
options, failed = parser.parse_args(), False
for part in options.parts or PARTS:
    print(f"\n== {part} ==", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{part}", *["--quick"] * options.quick]
    failed |= bool(subprocess.run(command).returncode)
sys.exit(failed)
