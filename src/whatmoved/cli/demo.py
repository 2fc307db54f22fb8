"""`whatmoved demo`."""

from pathlib import Path
from typing import Annotated

import typer

from whatmoved.cli.console import complain, print_table, say, show
from whatmoved.cli.progress import progress_bar


def demo(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="Where to put everything.")
    ] = Path("whatmoved-demo"),
) -> None:
    """Make a short scene with known answers, scan it and check the result."""
    say("Filming a street with shadows, swaying trees, a passing cloud and sensor noise...")
    from whatmoved.cli.results import print_result
    from whatmoved.demo import checks, film, scene
    from whatmoved.pipeline import scan
    from whatmoved.settings import Settings
    from whatmoved.settings.command import command_line

    settings = Settings.checked(lines=scene.LINES, video=True, report=True, output=output)
    with progress_bar() as bar:
        video = film(output, lambda time: bar(time, 2 * scene.DURATION, "Filming"))
        result = scan(
            video,
            settings,
            progress=lambda time, _: bar(scene.DURATION + time, 2 * scene.DURATION, "Scanning"),
        )
    print_result(result)
    show()
    verdicts = list(checks(result))
    rows = [(*check[:3], "right" if check.is_right else "WRONG") for check in verdicts]
    print_table(("Check", "Known", "Found", ""), rows, left=range(4))
    show()
    for label, name in ("Video: ", "annotated.mp4"), ("Report:", "report.html"), ("Tables:", ""):
        show(f"{label} {Path(result.folder or output, name)}")
    show()
    show("The same scan as a command, to try on a video of your own:")
    show(f"  {command_line([video], settings)}")
    if not all(check.is_right for check in verdicts):
        complain("the scan did not find the known answers")
        raise typer.Exit(1)
