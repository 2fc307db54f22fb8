"""Giving stored results their labels afterwards."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.pipeline.concluding import conclude, sum_up
from whatmoved.pipeline.reuse import share_file
from whatmoved.records.activity import LabelCount
from whatmoved.render.overview import write_overview
from whatmoved.results.batch import Member
from whatmoved.results.layout import STORE, TABLES
from whatmoved.results.loading import load_scan
from whatmoved.results.locks import locked_folder
from whatmoved.results.manifest import peek_summary
from whatmoved.results.publishing import drafting, publish
from whatmoved.results.store import edited_store


def write_labels(folder: Path, labels: Mapping[int, str | None]) -> None:
    """Set the labels of these tracks in one input's store, tables and summary, all or nothing."""
    folder = folder.absolute()
    with locked_folder(folder):
        result = load_scan(folder, tables=False)
        if not (folder / STORE).exists():
            raise InputError(f"{folder} holds no store of tracks: scan its input again")
        with drafting(folder) as draft:
            for path in (folder / Path(name).name for name in peek_summary(folder)["files"]):
                if path.is_dir():
                    shutil.copytree(path, draft / path.name, copy_function=share_file)
                elif path.exists() and path.stem != TABLES[LabelCount]:
                    share_file(path, draft / path.name)
            with edited_store(draft / STORE) as store:
                store.set_labels(labels)
                conclude(store, result, draft, keep=False)
            sum_up(result, draft)
        publish(folder)
    members = [Member(result.source, folder.name)]
    write_overview(folder.parent, members, report=result.settings.report)
