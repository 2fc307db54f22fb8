"""The kernel cache serves code only while all that went into it is unchanged."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from whatmoved.simd.compiler import kernel
{imported}

@kernel
def answer():
    return {value}
"""


@pytest.mark.parametrize(
    ("imported", "value"),
    [
        ("from toy.relay import VALUE", "VALUE"),
        ("from toy.far import (\n    constants,\n)", "constants.VALUE"),
    ],
)
def test_a_constant_changed_in_another_folder_is_compiled_anew(tmp_path, imported, value):
    package, cache = tmp_path / "toy", tmp_path / "cache"
    (package / "far").mkdir(parents=True)
    for folder in package, package / "far":
        (folder / "__init__.py").touch()
    (package / "relay.py").write_text("from toy.far.constants import VALUE\n")
    (package / "loop.py").write_text(KERNEL.format(imported=imported, value=value))

    def answer(constant):
        (package / "far" / "constants.py").write_text(f"VALUE = {constant}\n")
        program = (
            "import sys; sys.path.append(sys.argv[1]); from toy.loop import *; print(answer())"
        )
        command = [sys.executable, "-B", "-c", program, tmp_path]
        return int(
            subprocess.check_output(command, env=os.environ | {"WHATMOVED_CACHE": str(cache)})
        )

    assert [answer(3), answer(3), answer(4)] == [3, 3, 4]
    assert len(list(cache.iterdir())) == 2
