"""`whatmoved evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whatmoved.cli.console import complain, print_json, print_table, say, show
from whatmoved.cli.options import ACTIVITY, DETECTION, READING, only, takes_settings
from whatmoved.cli.progress import progress_bar
from whatmoved.errors import SettingsError

if TYPE_CHECKING:
    from whatmoved.errors import InputError
    from whatmoved.evaluation import EventScore, Score
    from whatmoved.settings import Settings

TUNING = {
    **only(DETECTION, "sensitivity", "min_size", "hold", "learn", "morphology"),
    **only(READING, "fps", "background"),
}
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        metavar="NAME,...",
        help="auto, single, gmm, adaptive, morph, contour; OpenCV's mog2, knn, mog2-recipe, "
        "knn-recipe; or all. Repeatable.",
    ),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="NAME=VALUE", help="For the methods that have it. Repeatable."),
]
Truth = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="The input's truth: masks, a mask video or MOT boxes."),
]
Masks = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Masks made elsewhere: a folder or a video.")
]

_PIXELS = {
    **{"Recall": "recall", "Specificity": "specificity", "FPR": "fpr", "FNR": "fnr", "PWC": "pwc"},
    **{"Precision": "precision", "F": "f"},
}
_LIKENESS = {"PSNR": "psnr", "SSIM": "ssim", "Boundary F": "boundary_f", "Frames/s": "fps"}
_OBJECTS = {
    **{"Targets": "targets", "Detected": "detected", "Errors": "errors"},
    **{"Detection rate": "detection_rate", "Error rate": "error_rate"},
    **{"Reported": "reported", "False": "false_objects"},
}
_BOXES = {"Box F1": "box_f1", "MOTA": "mota", "IDF1": "idf1", "Frames/s": "fps"}
_FORMATS = {"fps": ".0f", "psnr": ".2f", "pwc": ".2f", "fpr": ".4f", "specificity": ".4f"}


@takes_settings({**TUNING, **only(ACTIVITY, "zones", "min_event", "merge_gap")})
def evaluate(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A sequence, a tree of them, or an input.")
    ],
    settings: Settings,
    method: Methods = None,
    truth: Truth = None,
    masks: Masks = None,
    events: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Score a scan's events against these starts and ends."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Save the scores as .csv or .json."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    look_ahead: Annotated[
        bool, typer.Option("--look-ahead", help="Let auto learn from later frames, as scan does.")
    ] = False,
    numbered_from: Annotated[
        int | None, typer.Option(metavar="N", help="The first frame's number in the truth's names.")
    ] = None,
    tolerance: Annotated[
        int | None, typer.Option(metavar="PIXELS", help="How near outlines must be to agree.")
    ] = None,
    model: Parameters = None,
) -> None:
    """Score methods against ground truth.

    Reads the layouts of CDnet, the Background Models Challenge and MOTChallenge. With --events,
    PATH is a video or its folder of results.
    """
    from whatmoved import evaluation
    from whatmoved.evaluation.results import table_format
    from whatmoved.evaluation.sequences import check_apart

    if events is not None:
        if truth or masks or output or len(method or ()) > 1:
            raise SettingsError("--events scores one method, and takes no --truth, --masks or -o")
        chosen = settings.changed(method=method[0], model=model or ()) if method else settings
        _print_event_score(evaluation.evaluate_events(path, events, chosen), as_json=as_json)
        return
    if output is not None:
        table_format(output)
        check_apart(output, path, truth, masks)
    failures: list[InputError] = []

    def note(error: InputError) -> None:
        failures.append(error)
        complain(str(error))

    with progress_bar() as bar:
        result = evaluation.evaluate(
            path,
            method,
            truth=truth,
            masks=masks,
            look_ahead=look_ahead,
            numbered_from=numbered_from,
            tolerance=tolerance,
            settings=settings,
            progress=bar,
            on_error=note,
            model=[*settings.model, *(model or ())],
        )
    if result.scores:
        if as_json:
            print_json(result.to_dict())
        else:
            _print_scores(result.rows)
        if output is not None:
            result.save(output)
            say(f"Scores: {output}")
    if failures:
        if result.scores:
            say(f"{len(failures)} sequence(s) could not be scored, and are not in the means.")
        raise typer.Exit(1)


def _print_event_score(score: EventScore, *, as_json: bool) -> None:
    from whatmoved.settings.times import timecode

    if as_json:
        print_json(asdict(score))
        return
    covered = "-" if score.covered is None else f"{score.covered:.1%}"
    figures = {
        **{"Known": score.known, "Missed": len(score.missed), "Covered": covered},
        **{"Events": score.events, "False alarms": len(score.false_alarms)},
        **{
            "An hour": f"{score.false_alarms_an_hour:.1f}",
            "False time": timecode(score.false_time),
        },
    }
    print_table(list(figures), [list(figures.values())], left=())
    for name, spans in ("Missed", score.missed), ("False alarm", score.false_alarms):
        for start, end in spans:
            show(f"{name}: {timecode(start)} to {timecode(end)}")


def _print_scores(scores: Sequence[Score]) -> None:
    _print_columns([score for score in scores if score.pwc is not None], _PIXELS | _LIKENESS)
    _print_columns([score for score in scores if score.box_f1 is not None], _BOXES)
    _print_columns(scores, _OBJECTS)
    show(
        "A target is a true object in one frame. It is detected if at least half of it is covered,"
    )
    show("and an error otherwise. A reported object is false if it touches no target.")


def _print_columns(scores: Sequence[Score], columns: Mapping[str, str]) -> None:
    if scores:
        rows = [
            (score.sequence, score.method, *(_cell(score, name) for name in columns.values()))
            for score in scores
        ]
        print_table(("Sequence", "Method", *columns), rows, left=(0, 1))
        show()


def _cell(score: Score, name: str) -> str:
    value = getattr(score, name)
    if value is None or isinstance(value, int):
        return "-" if value is None else str(value)
    return format(value, ".2%" if name.endswith("_rate") else _FORMATS.get(name, ".3f"))
