"""Spans of time, in seconds."""

from collections.abc import Iterable

Span = tuple[float, float]


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, joined where they touch or overlap."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
