"""Short queues that let decoding and encoding run beside the analysis."""

from collections.abc import Generator
from contextlib import closing
from queue import SimpleQueue
from threading import Event, Thread

from whatmoved.records.picture import Size

QUEUED_PIXELS = 16_000_000


def queue_depth(size: Size) -> int:
    """How many pictures of this size may wait between two threads."""
    return max(2, min(16, QUEUED_PIXELS // (size[0] * size[1])))


def read_ahead[Item](items: Generator[Item], *, depth: int) -> Generator[Item]:
    """Yield `items`, made on another thread at most `depth` ahead. Its errors are raised here."""
    ready: SimpleQueue[tuple[Item] | BaseException | None] = SimpleQueue()
    room: SimpleQueue[None] = SimpleQueue()  # Tokens: several times cheaper than a bounded Queue.
    stopped = Event()

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    ready.put((item,))
                    room.get()
                    if stopped.is_set():
                        break
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    for _ in range(depth - 1):
        room.put(None)
    thread = Thread(target=produce, name="whatmoved-decode", daemon=True)
    thread.start()
    try:
        while (message := ready.get()) is not None:
            if isinstance(message, BaseException):
                raise message
            room.put(None)
            yield message[0]
    finally:
        stopped.set()
        room.put(None)
        thread.join(timeout=5)  # A stalled disk must not hold up Ctrl-C.
