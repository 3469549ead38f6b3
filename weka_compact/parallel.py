"""Work on threads. Arrow, SciPy and the JVM all release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]  # a name, how much is done, and of how much or 0


def cores() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def memory() -> int | None:
    """The machine's memory in bytes, where the system tells it."""
    if not hasattr(os, "sysconf"):
        return None
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def in_order(
    work: Callable[[T], R], items: Iterable[T], threads: int | None = None, ahead: int = 1
) -> Iterator[R]:
    """Map `work` over `items`, holding at most `ahead` of them beyond those being worked on.

    The calling thread only waits, so Ctrl-C reaches it even while Java is busy.
    """
    threads = threads or cores()
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) >= threads + ahead or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def interruptibly(work: Callable[[], R]) -> R:
    """Do one long piece of work where Ctrl-C need not wait for it."""
    [result] = in_order(lambda _: work(), [None], threads=1)
    return result
