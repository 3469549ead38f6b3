"""Which test documents a method got right, kept in its result for McNemar's test."""

import base64

import numpy as np


def pack(right: np.ndarray) -> str:
    """Truth values as text. The last byte is padded with False, which the test passes over."""
    return base64.b64encode(np.packbits(right).tobytes()).decode()


def unpack(text: str) -> np.ndarray:
    return np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8)).astype(bool)
