"""The names in a folder of results. A new table or file is added here."""

from whatmoved.records.activity import (
    Change,
    Crossing,
    Event,
    IntervalCount,
    LabelCount,
    SetAside,
    Track,
    Turn,
    ZoneVisit,
)
from whatmoved.records.animals import Animal, Bout, IntervalMeasure, Measure

SUMMARY = "summary.json"
"""Arrives last and leaves first, so a folder that has one is not half replaced."""

STORE = "tracks.sqlite"
IMPORTED = ".imported.sqlite"
"""The store that a search made from the tables of a folder that has none."""

UNFINISHED = "unfinished"
PIECES = ".pieces"
"""The finished pieces of a long scan, until its results are in place."""
REPORT = "report.html"
BATCH_TABLE = "summary.csv"
BATCH_HEADER = ("source", "folder", "started_at")
OWNER = ".whatmoved-input"
STATE = ".whatmoved"
"""The folder, beside the results folders, that holds their locks and the list of the batch."""

FINDINGS: dict[type, str] = {
    Event: "events",
    Track: "tracks",
    Crossing: "crossings",
    ZoneVisit: "visits",
    Change: "changes",
}
"""The tables of what a scan finds. Each is named as its list in `ScanResult`."""

STUDIES: dict[type, str] = {
    Animal: "animals",
    Bout: "bouts",
    Measure: "measures",
    IntervalMeasure: "interval_measures",
}
"""The tables that only an animal study has, named likewise."""

TABLES = FINDINGS | STUDIES | {Turn: "turns", IntervalCount: "counts", SetAside: "set_aside"}
TABLES[LabelCount] = "label_counts"
TABLE_NAMES = (*TABLES.values(), "objects")
TABLE_ENDINGS = (".csv", ".jsonl")

RESULTS = (
    *(SUMMARY, STORE, IMPORTED, "positions.csv"),
    *(table + ending for table in TABLE_NAMES for ending in TABLE_ENDINGS),
    *("mot.txt", "annotated.mp4", "digest.mp4", "masks", "clips", "changes", REPORT),
    *("thumbnails", "background.jpg", "heat.jpg", "paths.jpg", "activity.json"),
)
"""The files and folders that a new scan replaces, whether or not it writes them again."""

ORIGINAL_TABLES = ("events", "tracks", "crossings", "visits", "counts", "objects")
"""Those that every folder has. One added since is empty in folders written before it."""


def change_picture(change: int, when: str) -> str:
    """The path in the folder of the picture from "before" or "after" a change."""
    return f"changes/{change}-{when}.jpg"
