"""Video that a browser can play: the file itself, or short pieces made as they are needed."""

from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.video import Recording
from whatmoved.video.clips import WrittenClip, encode_clip, playable_clip, plays_in_browser
from whatmoved.web.entries import Entry
from whatmoved.web.previews import Json
from whatmoved.web.served_files import ServedFiles

PIECE = 4.0
"""Seconds. The viewer waits for the first piece only; the next is made while it plays."""


class Playback:
    """For one thread at a time."""

    def __init__(self, files: ServedFiles) -> None:
        self._files = files
        self._made: dict[tuple[Recording, float | None, bool], tuple[Path, Json]] = {}

    def piece(self, entry: Entry, time: float, *, encode: bool) -> Json:
        """A video's `url`, the source times of its `start` and `end`, and if it is the `last`.

        Args:
            encode: The browser failed on a copy of the source's own stream.
        """
        source, clip = entry.footage_at(time)
        if clip is None or entry.findings is None:
            return self._piece(source, time, encode)
        piece = self._piece(source, max(time - clip.start, 0), encode)
        is_its_end = piece["last"] or piece["end"] > (source.duration or 0) - 0.5 / source.fps
        end = clip.end if is_its_end else clip.start + piece["end"]
        is_last = entry.findings.clip_at(end) is None
        return piece | {"start": clip.start + piece["start"], "end": end, "last": is_last}

    def _piece(self, source: Recording, time: float, encode: bool) -> Json:
        whole = not encode and plays_in_browser(source)
        key = source, None if whole else round(time, 3), encode
        self._made = {key: made for key, made in self._made.items() if made[0].exists()}
        if key not in self._made:
            if whole:
                path, facts = source.path, {"start": 0.0, "last": True}
            else:
                path, start, end = self._cut(source, time, encode)
                facts = {"start": start, "end": end, "last": end <= time + 0.001}
            self._made[key] = path, {"url": self._files.offer(path), **facts}
        return self._made[key][1]

    def _cut(self, source: Recording, time: float, encode: bool) -> WrittenClip:
        def cut(start: float) -> WrittenClip:
            path = self._files.new_path(".mp4")
            if encode:
                return encode_clip(source, [(start, start + PIECE)], path)
            return playable_clip(source, start, start + PIECE, path)

        try:
            return cut(time)
        except InputError:  # The time lies in a gap, or past the end.
            return cut(source.frame_at(time).time)
