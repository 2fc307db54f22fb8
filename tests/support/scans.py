"""A short clip with known answers, and the command run in this process."""

from typing import NamedTuple

from tests.support.videos import scene, write_video
from whatmoved.cli.app import run

SPANS = [(1.0, 2.0), (4.0, 5.0)]
GATE = "gate=80,0,80,120"
COUNTS = {"gate": {"forward": 2, "backward": 0}}


def write_street(path, **options):
    """Six seconds at 160×120, in which a square crosses `GATE` during each of `SPANS`."""
    return write_video(path, scene(6, moving=SPANS), **options)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run_command(capsys, *arguments):
    status = run([str(argument) for argument in arguments])
    out, err = capsys.readouterr()
    lines = [line for line in err.splitlines(keepends=True) if not line.startswith("Compiling")]
    return Ran(status, out, "".join(lines))


def contents(folder):
    """Every file under a folder, with its bytes."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
