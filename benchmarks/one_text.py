"""Prints the median seconds that a loaded model takes for one text, over many different texts.

python -m benchmarks.one_text FILE.csv NAME=MODEL...
"""

import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.peers import PEERS, make, read
from weka_compact import CompactClassifier

TEXTS = 300


def _loaded(name: str, path: str) -> Any:
    if name not in PEERS:
        return CompactClassifier.load(path)
    peer = make(name, {})
    peer.load(Path(path))
    return peer


def main(file: str, *named: str) -> None:
    models = {name: _loaded(name, path) for name, path in (pair.split("=", 1) for pair in named)}
    times: dict[str, list[float]] = {name: [] for name in models}
    for text in read(file)[0][:TEXTS]:
        for name, model in models.items():
            started = time.perf_counter()
            model.predict([text])
            times[name].append(time.perf_counter() - started)
    print(json.dumps({name: median(seconds) for name, seconds in times.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
