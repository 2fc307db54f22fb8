"""Results as Jupyter shows them."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape

from whatmoved.geometry import Polygon
from whatmoved.records.archive import Matches
from whatmoved.records.picture import Size
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import Span, merge_spans
from whatmoved.render.gallery import framed, gallery, table_html
from whatmoved.results.totals import total_tables
from whatmoved.settings.times import show_clock, timecode

MAX_CARDS, MAX_PATHS = 24, 300
_POINTS = 20_000
"""Shared among the paths, so that a notebook stays small."""

_WIDTH = 720
_COLOURS = ("#00e676", "#ffd600", "#40d6ff", "#ff6eab", "#ffa040", "#c896ff")


def matches_html(found: Matches) -> str:
    crops = (match.crop for match in found[:MAX_CARDS])
    pictures = [
        f"data:image/jpeg;base64,{b64encode(crop).decode()}" if crop else "" for crop in crops
    ]
    more = f"<p>The first {MAX_CARDS} are shown.</p>" * (len(found) > MAX_CARDS)
    return gallery(found, pictures, f"<p><b>{escape(repr(found)[1:-1])}</b></p>{more}")


def result_html(result: ScanResult) -> str:
    """Its timeline, its paths and its totals."""
    facts = (
        f"{timecode(result.duration)}, events: {len(result.events)}, tracks: {result.track_count}"
    )
    header = f"<p><b>{escape(result.source)}</b>: {facts}</p>"
    more = f"<p>The first {MAX_PATHS} paths are shown.</p>" * (len(result.tracks) > MAX_PATHS)
    tables = map(table_html, total_tables([result]))
    return framed(header, result.warnings, _timeline(result), _paths(result), more, *tables)


def _timeline(result: ScanResult) -> str:
    scale, clock = _WIDTH / max(result.duration, 1e-3), result.clock

    def bars(spans: Iterable[Span], colour: str) -> Iterator[str]:
        places = ([(time - result.start) * scale for time in span] for span in spans)
        for left, right in merge_spans((a, max(b, a + 1)) for a, b in places):
            yield f'<rect x="{left:.1f}" width="{right - left:.1f}" height="24" fill="{colour}"/>'

    first, last = (
        show_clock(clock.at(time)) if clock else timecode(time)
        for time in (result.start, result.end)
    )
    parts = [
        *bars([(result.start, result.end)], "#dfe3e8"),
        *bars(result.unscanned, "#d9730d"),
        *bars(((event.start, event.end) for event in result.events), "#0b7f6b"),
        f'<g font-size="12" fill="#5f6b7a"><text y="39">{first}</text>',
        f'<text x="{_WIDTH}" y="39" text-anchor="end">{last}</text></g>',
    ]
    return _svg((_WIDTH, 44), "timeline", parts)


def _paths(result: ScanResult) -> str:
    def stroke(points: Iterable[Iterable[float]], colour: str) -> str:
        text = " ".join("{:.0f},{:.0f}".format(*point) for point in points)
        return f'<polyline points="{text}" stroke="{colour}" vector-effect="non-scaling-stroke"/>'

    settings, tracks = result.settings, result.tracks[:MAX_PATHS]
    stride = 1 + sum(len(track.times) for track in tracks) // _POINTS
    shapes: list[tuple[str, Polygon]] = [
        (line.name, (line.start, line.end)) for line in settings.lines
    ]
    shapes += [(zone.name, (*zone.points, zone.points[0])) for zone in settings.zones]
    size = max(result.size) / 50
    parts = ['<rect width="100%" height="100%" fill="#1a2029"/><g fill="none">']
    parts += [stroke(each.path[::stride], _COLOURS[each.id % len(_COLOURS)]) for each in tracks]
    parts += [*(stroke(points, "#fff") for _, points in shapes), "</g>"]
    for name, points in shapes:
        x, y = min(points, key=lambda point: point[::-1])
        place = f'x="{x + size / 3:.0f}" y="{max(y - size / 3, size):.0f}"'
        parts.append(f'<text {place} font-size="{size:.0f}" fill="#fff">{escape(name)}</text>')
    return _svg(result.size, "paths", parts)


def _svg(size: Size, name: str, parts: Iterable[str]) -> str:
    box = "0 0 {} {}".format(*size)
    return f'<svg viewBox="{box}" role="img" aria-label="{name}">{"".join(parts)}</svg>'
