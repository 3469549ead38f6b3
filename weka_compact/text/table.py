"""A hash table from keys to numbers that takes whole arrays at a time."""

import numpy as np

_SPARE = 2  # bits: at most a quarter of the slots are in use, so most keys need one probe
_ORDER_BITS = np.uint64(2)


class KeyTable:
    """Numbers keys from 0 as they are added. Other threads may `find` while one adds."""

    def __init__(self, keys: np.ndarray) -> None:
        self._size = 0
        self._arrays = self._empty(len(keys))
        self.add(keys)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> np.ndarray:
        size = self._size
        return self._arrays[1][:size]

    @staticmethod
    def _empty(room: int) -> tuple[np.ndarray, np.ndarray, np.uint64]:
        bits = max(room.bit_length(), 4)
        slots = np.full(1 << (bits + _SPARE), -1, np.int32)
        return slots, np.zeros(1 << bits, np.uint64), np.uint64(64 - bits - _SPARE)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, or −1."""
        slots, held, shift = self._arrays
        at = _homes(keys, shift)
        numbers = slots.take(at, mode="wrap")  # NumPy's quickest mode, even where nothing wraps
        other = ((held.take(numbers, mode="wrap") != keys) & (numbers >= 0)).nonzero()[0]
        at, keys = at.take(other), keys.take(other)
        while len(other):
            at += 1
            found = numbers[other] = slots.take(at, mode="wrap")
            again = ((held.take(found, mode="wrap") != keys) & (found >= 0)).nonzero()[0]
            other, at, keys = other.take(again), at.take(again), keys.take(again)
        return numbers

    def add(self, keys: np.ndarray) -> None:
        """The keys must be new."""
        first, size, arrays = self._size, self._size + len(keys), self._arrays
        if size >= len(arrays[1]):
            first, keys, arrays = 0, np.append(self.keys, keys), self._empty(size)
        slots, held, shift = arrays
        held[first:size] = keys
        # Backwards, so that the earlier of two keys, which is mostly the commoner, gets its home.
        at, numbers = _homes(keys[::-1], shift), np.arange(size - 1, first - 1, -1, dtype=np.int32)
        while len(at):
            free = (slots.take(at) < 0).nonzero()[0]
            slots[at.take(free)] = numbers.take(free)
            left = (slots.take(at) != numbers).nonzero()[0]
            at, numbers = (at.take(left) + 1) & (len(slots) - 1), numbers.take(left)
        self._arrays, self._size = arrays, size


def _homes(keys: np.ndarray, shift: np.uint64) -> np.ndarray:
    homes = keys << _ORDER_BITS
    homes >>= shift
    return homes.view(np.int64)
