"""Matches as a page of crops. It has no script, so it opens wherever it is sent."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import count, repeat
from urllib.parse import quote

from whatmoved.records.archive import Matches
from whatmoved.records.matches import Match
from whatmoved.results.totals import Table, total_tables
from whatmoved.results.wording import describe, describe_gap
from whatmoved.settings.times import show_clock, timecode

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>whatmoved search</title>
"""


def gallery_page(
    found: Matches,
    pictures: Sequence[str],
    question: str,
    links: Iterable[str],
    scenes: Sequence[Sequence[str]],
) -> str:
    """The whole page.

    Args:
        pictures: The address of each match's crop, or "".
        links: Other files in the page's folder.
        scenes: For each match, pictures from before and after what it left or removed.
    """
    total, inputs = len(found), len(found.results)
    title = f"{total:,} object{'s' * (total != 1)} in {inputs:,} recording{'s' * (inputs != 1)}"
    anchors = " ".join(f'<a href="{quote(name)}">{escape(name)}</a>' for name in links)
    header = f"<h1>{title}</h1><p><code>{escape(question)}</code></p><p>{anchors}</p>"
    return (
        f'{_HEAD}<body style="margin:0">{gallery(found, pictures, header, scenes)}</body></html>\n'
    )


def gallery(
    found: Matches, pictures: Sequence[str], header: str, scenes: Sequence[Sequence[str]] = ()
) -> str:
    """What could not be searched, the totals, and a card for each of the pictures."""
    notes = [f"Not scanned: {describe_gap(gap)}" for gap in found.unscanned]
    notes += [failure.message for failure in found.failures]
    notes += [f"{each.source}: {warning}" for each in found.results for warning in each.warnings]
    settings = {each.folder: each.settings for each in found.results}
    cards = (
        _card(number, match, picture, describe(match, settings[match.folder]), own)
        for number, match, picture, own in zip(count(1), found, pictures, scenes or repeat(()))
    )
    tables = map(table_html, total_tables(found.results))
    return framed(header, notes, *tables, '<div class="cards">', *cards, "</div>")


def framed(header: str, notes: Sequence[str], *parts: str) -> str:
    """HTML with a style that holds for it alone. `notes` are plain text."""
    style = files("whatmoved.render").joinpath("gallery.css").read_text("utf-8")
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    body = "\n".join([header, items and f'<ul class="notes">{items}</ul>', *parts])
    return f'<style>{style}</style><div class="whatmoved">{body}</div>'


def table_html(table: Table) -> str:
    def cells(tag: str, row: Sequence[object]) -> Iterator[str]:
        for column, cell in enumerate(row):
            kind = "text" if column < table.names else "number"
            yield f'<{tag} class="{kind}">{escape(str(cell))}</{tag}>'

    rows = [cells("th", table.header), *(cells("td", row) for row in table.rows)]
    return "<table>" + "".join(f"<tr>{''.join(row)}</tr>" for row in rows) + "</table>"


def _card(number: int, match: Match, picture: str, description: str, scenes: Sequence[str]) -> str:
    clock, offset = match.start_clock, timecode(match.start)
    image = f'<img loading="lazy" alt="" src="{picture}">' if picture else "<i>No picture</i>"
    if match.clip:
        image = f'<a href="{quote(match.clip)}">{image}<span>Play</span></a>'
    views = (f'<a href="{each}"><img loading="lazy" alt="" src="{each}"></a>' for each in scenes)
    image += f'<div class="scenes">{"".join(views)}</div>' * bool(scenes)
    place = f"#{number}: object {match.track}, {offset} into {match.source}"
    return (
        f"<figure>{image}<figcaption><b>{show_clock(clock) if clock else offset}</b>"
        f"{escape(description)}<small>{escape(place)}</small></figcaption></figure>"
    )
