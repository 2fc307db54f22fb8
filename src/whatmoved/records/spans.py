"""Spans of time, in seconds."""

from collections.abc import Iterable
from math import inf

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


def common_spans(first: Iterable[Span], second: Iterable[Span]) -> list[Span]:
    """The time that lies in both."""
    a, b = merge_spans(first), merge_spans(second)
    common, i, j = [], 0, 0
    while i < len(a) and j < len(b):
        start, end = max(a[i][0], b[j][0]), min(a[i][1], b[j][1])
        if start < end:
            common.append((start, end))
        i, j = (i + 1, j) if a[i][1] < b[j][1] else (i, j + 1)
    return common


def spans_without(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """The time that lies in `spans` and in none of the `holes`."""
    ends = [-inf, *(time for hole in merge_spans(holes) for time in hole), inf]
    return common_spans(spans, zip(ends[::2], ends[1::2], strict=True))
