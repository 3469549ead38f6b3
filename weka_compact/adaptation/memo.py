"""Work that many fits share is done once, and still charged to each of them."""

import threading
import time
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Entry:
    turn: threading.Lock = field(default_factory=threading.Lock)
    seconds: float | None = None
    value: Any = None


class _Spared(threading.local):
    seconds = 0.0


_entries: weakref.WeakKeyDictionary[Any, dict[Hashable, _Entry]] = weakref.WeakKeyDictionary()
_looking = threading.Lock()
_spared = _Spared()


def clock() -> float:
    """This thread's CPU seconds, as they would stand had `once` spared it nothing."""
    return time.thread_time() + _spared.seconds


def once(owner: object, key: Hashable, make: Callable[[], T]) -> T:
    """`make()`, kept under `key` for as long as `owner` lives."""
    with _looking:
        entry = _entries.setdefault(owner, {}).setdefault(key, _Entry())
    with entry.turn:
        if entry.seconds is None:
            started = clock()
            entry.value = make()
            entry.seconds = clock() - started
        else:
            _spared.seconds += entry.seconds
        return entry.value
