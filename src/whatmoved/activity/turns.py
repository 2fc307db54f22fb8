"""Turning movements: which line an object crossed next."""

from collections.abc import Iterable

from whatmoved.records.activity import Crossing, Turn


def find_turns(crossings: Iterable[Crossing]) -> list[Turn]:
    """One for each two lines that an object crossed in a row. `crossings` are in time order."""
    turns: list[Turn] = []
    latest: dict[int, Crossing] = {}
    for crossing in crossings:
        last = latest.get(crossing.track)
        if last and last.line != crossing.line:
            times = last.time, crossing.time
            turns.append(Turn(crossing.track, last.line, crossing.line, *times, crossing.label))
        latest[crossing.track] = crossing
    return sorted(turns, key=lambda turn: turn.start)
