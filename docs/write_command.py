"""Writes command.md from the command's own declarations: python docs/write_command.py"""

import inspect
from pathlib import Path

from typer.main import get_command

from whatmoved.cli.app import app

PAGE = Path(__file__).with_name("command.md")
INTRODUCTION = """\
# The command

<!-- Written by docs/write_command.py. Edit the declarations in src/whatmoved/cli/ instead. -->

Results go to standard output; progress, warnings and errors go to standard error.
`python -m whatmoved` is the same command. [Settings](settings.md) explains the values that options
take, and [Outputs](outputs.md) the files that they write.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | An input could not be read, or a result written. Other inputs were still scanned |
| 2 | An option or setting is wrong |
| 130 | Interrupted with Ctrl-C |

An error is one line. Set `WHATMOVED_DEBUG=1` to get the traceback of an unexpected one.
"""


def reference() -> str:
    lines = [INTRODUCTION]
    for name, command in get_command(app).commands.items():
        lines += [f"## whatmoved {name}\n", inspect.cleandoc(command.help) + "\n"]
        lines += ["| Argument or option | Meaning |", "|---|---|"]
        context = command.context_class(command)
        for parameter in command.params:
            if record := parameter.get_help_record(context):
                usage, meaning = (text.replace("|", r"\|") for text in record)
                usage = usage.partition(" <")[0] if usage[0] != "-" else usage
                lines.append(f"| `{usage}` | {' '.join(meaning.split())} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
