"""The peers of the speed benchmark. Each has `fit`, `predict`, `save` and `load`.

As a program, it is one peer's whole process:

    python -m benchmarks.peers train NAME TRAIN.csv MODEL [SETTINGS as JSON]
    python -m benchmarks.peers predict NAME MODEL TEST.csv OUT.csv
"""

import csv
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from studies.peers import FastText, Nbsvm, Texts, TfIdf


class StockWeka:
    """WEKA's own StringToWordVector, on word presence, under its default SMO."""

    def __init__(self, words: int = 1_000_000) -> None:
        self.words = words

    def _instances(self, texts: Texts, labels: Sequence[int] | np.ndarray) -> Any:
        from weka_compact.bridge.jvm import java_class

        header = "@relation r\n@attribute @text string\n@attribute @class {0,1}\n@data\n"
        data = java_class("weka.core.Instances")(java_class("java.io.StringReader")(header))
        data.setClassIndex(1)
        row, strings = java_class("weka.core.DenseInstance"), data.attribute(0)
        for text, label in zip(texts, labels, strict=True):
            data.add(row(1.0, [float(strings.addStringValue(text)), float(label)]))
        return data

    def fit(self, texts: Texts, labels: np.ndarray) -> None:
        from weka_compact.bridge.learners import SMO, Learner
        from weka_compact.bridge.training import create

        words = f"weka.filters.unsupervised.attribute.StringToWordVector -L -O -M 5 -W {self.words}"
        self.model = create(
            Learner(f'weka.classifiers.meta.FilteredClassifier -F "{words}" -W {SMO}')
        )
        self.model.buildClassifier(self._instances(texts, labels))

    def predict(self, texts: Texts) -> np.ndarray:
        data = self._instances(texts, [0] * len(texts))
        return np.array([int(self.model.classifyInstance(row)) for row in data])

    def save(self, path: Path) -> None:
        from weka_compact.bridge.jvm import java_class

        java_class("weka.core.SerializationHelper").write(str(path), self.model)

    def load(self, path: Path) -> None:
        from weka_compact.bridge.jvm import java_class

        self.model = java_class("weka.core.SerializationHelper").read(str(path))


PEERS: dict[str, Any] = {"tfidf": TfIdf, "nbsvm": Nbsvm, "fasttext": FastText, "weka": StockWeka}


def read(path: str | Path) -> tuple[Texts, np.ndarray]:
    """A CSV file whose columns are a label of 0 or 1, and a text."""
    csv.field_size_limit(2**30)
    with Path(path).open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return [row[1] for row in rows], np.array([int(row[0]) for row in rows])


def make(name: str, settings: dict[str, Any]) -> Any:
    """JSON has lists where scikit-learn wants tuples."""
    return PEERS[name](**{k: tuple(v) if isinstance(v, list) else v for k, v in settings.items()})


def train(name: str, file: str, model: str, settings: str = "{}") -> None:
    peer = make(name, json.loads(settings))
    peer.fit(*read(file))
    peer.save(Path(model))


def predict(name: str, model: str, file: str, out: str) -> None:
    peer = make(name, {})
    peer.load(Path(model))
    predicted = peer.predict(read(file)[0])
    Path(out).write_text("prediction\n" + "".join(f"{label}\n" for label in predicted))


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
