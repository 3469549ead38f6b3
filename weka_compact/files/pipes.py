"""Reading a pipe whose writer may wait for an answer before it writes more."""

import queue
import threading
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TypeVar

from weka_compact.files.cells import BATCH_BYTES, too_large
from weka_compact.files.streams import MAX_ROW_BYTES

T = TypeVar("T")

_PIPE_BYTES = 1 << 16  # what a pipe holds


def read_ahead(items: Iterable[T], most: int) -> Iterator[list[T]]:
    """Fetch items on a thread, at most `most` ahead. Each list is all that has come, never none."""
    come: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(most)

    def fetch() -> None:
        try:
            for item in items:
                come.put((item,))
            come.put(None)
        except BaseException as error:
            come.put(error)

    threading.Thread(target=fetch, daemon=True).start()
    while True:
        taken = [come.get(), *(come.get() for _ in range(come.qsize()))]
        if ready := [entry[0] for entry in taken if isinstance(entry, tuple)]:
            yield ready
        if isinstance(taken[-1], BaseException):
            raise taken[-1]
        if taken[-1] is None:
            return


def arrivals(stream: BinaryIO) -> Iterator[bytes]:
    """Whatever has arrived since the last piece, so a fast writer's pieces are large ones."""
    raw = getattr(stream, "raw", stream)  # a buffer would wait to be full
    reads = iter(lambda: raw.read(_PIPE_BYTES), b"")
    return map(b"".join, read_ahead(reads, BATCH_BYTES // _PIPE_BYTES))


def ended_lines(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Blocks of whole lines, each as soon as its last line ends, be that a blank one."""
    held: list[bytes] = []
    size, has_feeds, after_return = 0, False, False
    for piece in filter(None, pieces):
        has_feeds = has_feeds or b"\n" in piece
        if after_return:
            piece = piece.removeprefix(b"\n")
        # Where lines end in CRLF, a last CR is half of an end.
        cut = max(piece.rfind(b"\n"), piece.rfind(b"\r", 0, len(piece) - has_feeds)) + 1
        after_return = piece.endswith(b"\r") and not has_feeds
        if cut:
            yield b"".join([*held, piece[:cut]])
            held, size = [], 0
        held.append(piece[cut:])
        if (size := size + len(piece) - cut) > MAX_ROW_BYTES:
            raise too_large(name)
    if size:
        yield b"".join(held)
