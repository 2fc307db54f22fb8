import os
import random
import shlex
from difflib import ndiff
from pathlib import Path

import pytest

from tests.support.pages import GATE, as_shape
from whatmoved.errors import OutputError, SettingsError
from whatmoved.settings import Settings
from whatmoved.settings.file import gather_settings, read_settings
from whatmoved.web.draft import Draft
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


TABLES = """\
# The road.
ignore = [
  [0, 0, 20, 3],    # the clock
  [9, 9, 30, 30],   # a tree
]

# Agreed with the council
[[lines]]
name = "north"
start = [4, 5]  # the marker
end = [6, 5]

# The shoulder
[[zones]]
name = "side"
points = [0, 5, 2, 7]  # a rectangle

# Provisional
[[lines]]
name = "south"
start = [8, 5]  # the drain
end = [7, 5]

# The verge
[[zones]]
name = "verge"
points = [
  [10, 4],  # a post
  [12, 4],  # a sign
  [12, 6]
]
"""
TEXTS = """\
lines = [
  "north=4,5,6,5",  # agreed
  # Provisional
  "south=8,5,7,5",
]
zones = ['0,0,5,5', '1,1,9,9']  # unnamed
ignore = [0, 0, 20, 3]  # alone
"""
KEYS = """\
method = "gmm"

[lines]
north = [4, 5, 6, 5]  # agreed
"south" = "8,5,7,5"  # provisional

# The door
[zones.door]  # ours
points = [[1, 1], [5, 5]]

# Tuning
[model]
components = 5 # five
"""
DOTTED = """\
lines.north = { start = [4, 5], end = [6, 5] }  # agreed
zones = { name = "door", points = [1, 1, 5, 5] }

[[inputs]]  # the porch
match = "porch"
lines = [{ name = "step", start = [1, 1], end = [2, 2] }]
"""
INLINE = """\
min_size = 12
ignore = [[0, 0, 9, 9]]
ignore_names = ["clock"]
cameras = [
  { name = "porch", url = "rtsp://127.0.0.1/one" },  # by the door
  { name = "drive", url = "rtsp://127.0.0.1/two", lines = ["kerb=1,1,5,5"] },
]
"""


@pytest.fixture
def config(here):
    (here / "yard.toml").write_text(TYPED, "utf-8")
    return here / "yard.toml"


def read(config, camera=None):
    return camera_settings(camera, read_settings(config))[1] if camera else read_settings(config)


def opened(config, camera=None):
    return Draft(read(config, camera), SettingsFile(config, "yard", camera), ["scan", "yard.mp4"])


def shapes_in(draft):
    return draft.describe()["settings"]["shapes"]


def edit(draft, **values):
    draft.edit(draft.describe()["revision"], values)


def save(draft, **values):
    edit(draft, **values)
    draft.save(draft.revision)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_the_rest_of_the_file_stays_as_typed(config, encoding, newline):
    config.write_text(TYPED, encoding, newline=newline)
    before, draft = read_settings(config), opened(config)
    save(draft, sensitivity=0.3, min_size=9, shapes=[*shapes_in(draft), as_shape(GATE)])
    lines = [*before.lines, GATE]
    assert read_settings(config) == before.changed(sensitivity=0.3, min_size=9, lines=lines)
    written = config.read_bytes().decode(encoding).split(newline)
    assert set(TYPED.replace("0.7", "0.3").splitlines()) <= set(written)


MOVED = {"points": [[1, 2], [3, 4]]}
NEW = {"id": "new", "kind": "line", "name": "new one"} | MOVED


@pytest.mark.parametrize(
    ("text", "name", "change", "expected"),
    [
        (
            TABLES,
            "north",
            MOVED | {"name": "n"},
            ['+ name = "n"', "+ start = [1, 2]  # the marker"],
        ),
        (TABLES, "north", None, ["- # Agreed with the council", "- start = [4, 5]  # the marker"]),
        (TABLES, "side", MOVED, ["+ points = [1, 2, 3, 4]  # a rectangle"]),
        (TABLES, "ignore 1", None, ["-   [0, 0, 20, 3],    # the clock"]),
        (TABLES, "verge", {"points": [[10, 4], [11, 1], [12, 4], [12, 6]]}, ["+   [11, 1],"]),
        (TABLES, None, NEW, ["+ [[lines]]", '+ name = "new one"']),
        (TEXTS, "north", MOVED, ['+   "north=1,2,3,4",  # agreed']),
        (TEXTS, "south", None, ["-   # Provisional", '-   "south=8,5,7,5",']),
        (TEXTS, "zone 1", None, ['+ zones = ["zone 2=1,1,9,9"]  # unnamed']),
        (TEXTS, None, NEW, ['+   "new one=1,2,3,4",']),
        (KEYS, "north", MOVED | {"name": "n 1"}, ['+ "n 1" = [1, 2, 3, 4]  # agreed']),
        (KEYS, "door", {"name": "exit"}, ["+ [zones.exit]  # ours"]),
        (KEYS, "door", None, ["- # The door", "- [zones.door]  # ours"]),
        (KEYS, None, NEW, ['+ "new one" = "1,2,3,4"']),
    ],
    ids=lambda value: str(value)[:12],
)
def test_one_shape_changes_and_each_comment_stays_with_its_owner(
    config, text, name, change, expected
):
    config.write_text(text)
    draft = opened(config)
    shapes = [s | change if s["name"] == name else s for s in shapes_in(draft) if change]
    shapes = shapes or [shape for shape in shapes_in(draft) if shape["name"] != name]
    save(draft, shapes=shapes if name else [*shapes, change])
    lines = ndiff(text.splitlines(), config.read_text().splitlines())
    changed = [line for line in lines if line[0] in "+-"]
    assert set(expected) <= set(changed)
    assert len(changed) <= 6

    def comments(lines):
        return {line.partition("#")[2] for line in lines} - {""}

    assert comments(changed) == comments(expected)


def test_a_cameras_keys_go_in_its_own_table_and_may_clear_shared_ones(config):
    text = "min_size = 9\n" + TYPED.replace(
        '[[cameras]]\nname = "d', '# Cars\n[[cameras]]\nname = "d'
    )
    config.write_text(text, "utf-8")
    save(opened(config, "porch"), min_size=None, shapes=[as_shape(GATE)])
    gate = '[[cameras.lines]]\nname = "gate"\nstart = [80, 0]\nend = [80, 120]\n'
    added = f'/one"\nmin_size = "auto"\nzones = []\n\n{gate}'
    assert config.read_text("utf-8") == text.replace('/one"\n', added) + "\n"


@pytest.mark.parametrize(
    ("text", "camera"),
    [
        *[(text, None) for text in ("", TYPED, TABLES, TEXTS, KEYS, DOTTED, INLINE)],
        *[(text, camera) for text in (TYPED, INLINE) for camera in ("porch", "drive")],
    ],
    ids=lambda value: str(value)[:8],
)
def test_any_run_of_edits_reads_back(config, text, camera):
    config.write_text(text, "utf-8")
    chance, draft = random.Random(len(text)), opened(config, camera)
    neighbour = {"porch": "drive", "drive": "porch"}.get(camera)
    untouched = read(config, neighbour)
    for step in range(30):
        shapes = [shape for shape in shapes_in(draft) if chance.random() > 0.15]
        for number in range(chance.randrange(3)):
            kind, owner = (
                chance.choice(["line", "zone", "ignore"]),
                chance.choice(["", "", "porch"]),
            )
            new = {"id": f"{step}-{number}", "kind": kind, "owner": "" if camera else owner}
            shapes.append(NEW | new | {"name": chance.choice(['a "b"', "é]]", "#\\"]) + new["id"]})
        for shape in chance.sample(shapes, len(shapes) // 2):
            corners = 2 if shape["kind"] == "line" else chance.randrange(2, 6)
            shape["points"] = [[chance.uniform(0, 99), 10 * n] for n in range(corners)]
        if len(lines := [s for s in shapes if (s["kind"], s["owner"]) == ("line", "")]) > 1:
            lines[0]["name"], lines[-1]["name"] = lines[-1]["name"], lines[0]["name"]
        method, min_size = chance.choice(["auto", "gmm"]), chance.choice([None, 7])
        save(draft, shapes=shapes, method=method, min_size=min_size)
        wanted, stored = (
            s.for_input("porch") for s in (draft.version.settings, read(config, camera))
        )
        assert stored.model_dump(exclude={"ignore_names"}) == wanted.model_dump(
            exclude={"ignore_names"}
        )
        assert draft.describe()["file"]["saved"]
    assert not camera or read(config, neighbour) == untouched


def test_a_file_that_was_not_named_is_never_replaced(config):
    draft = Draft(Settings(), file := SettingsFile(None, "yard"), ["scan"])
    assert (file.path, file.beside) == (Path("yard-2.toml"), Path("yard.toml"))
    file.path.write_text("# Made meanwhile.")
    save(draft, shapes=[as_shape(GATE)])
    save(draft, shapes=[], method="gmm")
    assert config.read_text("utf-8") == TYPED
    assert Path("yard-2.toml").read_text() == "# Made meanwhile."
    assert read_settings("yard-3.toml") == Settings(method="gmm")


def test_edits_made_elsewhere_are_merged_or_asked_about(config):
    draft = opened(config)
    edit(draft, sensitivity=0.1, shapes=[*shapes_in(draft), as_shape(GATE)])
    by_hand = TYPED.replace("hold = inf", "hold = 5").replace("0.7", "0.9")
    config.write_text(by_hand.replace("[10, 100]", "[11, 99]"), "utf-8")
    with pytest.raises(OutputError, match="has changed sensitivity in"):
        save(draft)
    assert read_settings(config).sensitivity == 0.9
    save(draft)
    stored = read_settings(config)
    assert (stored.hold, stored.sensitivity) == (5, 0.1)
    assert [line.end for line in stored.lines] == [(11, 99), (80, 120)]


def test_a_file_that_breaks_or_goes_is_not_called_saved(config):
    draft = opened(config)
    config.write_text("sensitivity = ")
    assert not draft.describe()["file"]["saved"]
    with pytest.raises(SettingsError, match=r"Not saved: .* not valid TOML"):
        save(draft)
    config.unlink()
    assert not draft.describe()["file"]["saved"]
    config.write_text(TYPED, "utf-8")
    assert draft.describe()["file"]["saved"]


def test_unsaved_edits_make_a_command_that_gives_the_same(config):
    config.write_text(KEYS + '[[inputs]]\nmatch = "a"\nignore = [0, 0, 5, 5]', "utf-8")
    draft = opened(config)
    edit(draft, method="auto", shapes=[as_shape(GATE) | {"owner": "y*.mp4"}])
    words, options = shlex.split(draft.unsaved), {}
    assert words[:5] == ["whatmoved", "scan", "yard.mp4", "--config", str(config)]
    for flag, value in zip(words[5::2], words[6::2], strict=True):
        options[flag[2:] + "s" * (flag in ("--line", "--zone"))] = [value]
    options["method"] = options["method"][0]
    given = gather_settings(config, **options).for_input("a/yard.mp4")
    assert given.model_dump() == Settings(lines=[GATE]).model_dump()


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_links_and_permissions_survive(config):
    config.chmod(0o600)
    link = config.with_name("link.toml")
    link.symlink_to(config)
    save(opened(link), min_size=9)
    assert link.is_symlink()
    assert read_settings(config).min_size == 9
    assert config.stat().st_mode & 0o777 == 0o600
