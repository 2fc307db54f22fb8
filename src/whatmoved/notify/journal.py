"""Messages as JSON Lines in a file or a pipe."""

import json
from errno import EINVAL
from io import SEEK_END, FileIO
from pathlib import Path
from typing import Self

from whatmoved.errors import OutputError
from whatmoved.notify.outbox import DeliveryError
from whatmoved.results.rows import Row


class Journal:
    """A `Recipient`. It has no buffer, so each line is out at once and a stuck write holds no lock.

    Attributes:
        is_abandoned: It is a pipe, and its reader has left.
    """

    def __init__(self, file: FileIO, name: str) -> None:
        self.name = name
        self.is_abandoned = False
        self._file = file
        self._rest = b""

    @classmethod
    def appending_to(cls, path: Path) -> Self:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = FileIO(path, "a+")
            # A power cut or a full disk may have left half a line, which must not spoil the next.
            if path.is_file() and file.tell():
                file.seek(-1, SEEK_END)
                if file.read(1) != b"\n":
                    file.write(b"\n")
            return cls(file, str(path))
        except OSError as error:
            raise OutputError(f"cannot write {path}: {error.strerror or error}") from None

    def deliver(self, message: Row) -> None:
        # After a full disk, the retry finishes the line that was begun.
        self._rest = self._rest or json.dumps(message).encode() + b"\n"
        try:
            while self._rest:
                if (written := self._file.write(self._rest)) is None:
                    raise DeliveryError("its reader is busy")
                self._rest = self._rest[written:]
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            if not isinstance(error, BrokenPipeError) and error.errno != EINVAL:
                raise DeliveryError((error.strerror or "cannot write").lower()) from None
            self.is_abandoned, self._rest = True, b""

    def close(self) -> None:
        self._file.close()
