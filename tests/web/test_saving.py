import os
import random
from pathlib import Path

import pytest

from tests.support.pages import GATE
from whatmoved.errors import OutputError
from whatmoved.settings import Settings
from whatmoved.settings.file import read_settings
from whatmoved.web.saving import SettingsFile, camera_settings

TYPED = """\
# The yard, since März.
sensitivity = 0.7  # The hedge.
hold = inf
output = "results"
mqtt = "mqtt://me:hunter2@127.0.0.1"
zones = ["door=0,0,50,50"]

[[lines]]
name = "path"  # By the bins.
start = [10, 0]
end = [10, 100]

[[cameras]]
name = "porch"
url = "rtsp://admin:hunter2@127.0.0.1/one"

[[cameras]]
name = "drive"
url = "rtsp://admin:hunter2@127.0.0.1/two"
sensitivity = 0.2"""


@pytest.fixture
def config(here):
    (here / "yard.toml").write_text(TYPED, "utf-8")
    return here / "yard.toml"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_the_rest_of_the_file_stays_as_typed(config, encoding, newline):
    config.write_text(TYPED, encoding, newline=newline)
    before = read_settings(config)
    after = before.changed(sensitivity=0.3, min_size=9, lines=[*before.lines, GATE])
    SettingsFile(config, "yard").save(after)
    assert read_settings(config) == after
    lines = config.read_bytes().decode().split(newline)
    assert set(TYPED.replace("0.7", "0.3").splitlines()) <= set(lines)


@pytest.mark.parametrize("camera", [None, "porch", "drive"])
def test_any_run_of_edits_reads_back(config, camera):
    def read(name):
        return camera_settings(name, read_settings(config))[1] if name else read_settings(config)

    chance, file, settings = random.Random(1), SettingsFile(config, "yard", camera), read(camera)
    neighbour = {"porch": "drive", "drive": "porch"}.get(camera)
    untouched = read(neighbour)
    for _ in range(25):
        names = chance.sample(['a "b"', "é]]", "#\\", "=1"], chance.randrange(4))
        corner = [chance.randrange(1, 99), chance.randrange(1, 99)]
        edits = {
            "lines": [{"name": name, "start": [0, 0], "end": corner} for name in names],
            "zones": [{"name": name, "points": [[0, 0], corner]} for name in names],
            "ignore": [[[0, 0], corner] for _ in names],
            "ignore_names": names,
            "sensitivity": chance.choice([0.5, 0.7, 1]),
            "min_size": chance.choice([None, 7]),
            "method": chance.choice(["auto", "gmm"]),
        }
        settings = settings.changed(**dict(chance.sample(sorted(edits.items()), 3)))
        file.save(settings)
        assert read(camera) == settings
        assert file.holds(settings)
    assert not camera or read(neighbour) == untouched


def test_a_file_that_was_not_named_is_never_replaced(config):
    file = SettingsFile(None, "yard")
    assert (file.path, file.beside) == (Path("yard-2.toml"), Path("yard.toml"))
    file.path.write_text("# Made meanwhile.")
    file.save(Settings(lines=[GATE]))
    file.save(Settings(method="gmm"))
    assert config.read_text("utf-8") == TYPED
    assert Path("yard-2.toml").read_text() == "# Made meanwhile."
    assert read_settings("yard-3.toml") == Settings(method="gmm")


def test_edits_made_elsewhere_are_kept_or_asked_about(config):
    file, settings = SettingsFile(config, "yard"), read_settings(config)
    config.write_text(TYPED.replace("hold = inf", "hold = 5").replace("0.7", "0.9"), "utf-8")
    file.save(settings.changed(min_size=9))
    assert (read_settings(config).hold, read_settings(config).sensitivity) == (5, 0.9)
    with pytest.raises(OutputError, match="has changed sensitivity"):
        file.save(settings.changed(sensitivity=0.1))
    assert read_settings(config).sensitivity == 0.9
    file.save(settings.changed(sensitivity=0.1))
    assert (read_settings(config).hold, read_settings(config).sensitivity) == (5, 0.1)


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_links_and_permissions_survive(config):
    config.chmod(0o600)
    link = config.with_name("link.toml")
    link.symlink_to(config)
    SettingsFile(link, "yard").save(read_settings(link).changed(min_size=9))
    assert link.is_symlink()
    assert read_settings(config).min_size == 9
    assert config.stat().st_mode & 0o777 == 0o600
