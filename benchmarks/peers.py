"""The other classifiers. Each has `fit`, `predict` and `save`, and imports only what it needs.

As a program, it is one peer's whole process:

    python -m benchmarks.peers train NAME TRAIN.csv MODEL
    python -m benchmarks.peers predict NAME MODEL TEST.csv OUT.csv
"""

import csv
import pickle
import string
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

Texts = Sequence[str]


class Pickled:
    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(vars(self)))

    def load(self, path: Path) -> None:
        vars(self).update(pickle.loads(path.read_bytes()))


class TfIdf(Pickled):
    """scikit-learn's TF-IDF and LinearSVC, by default with their default settings."""

    def __init__(self, **options: Any) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        self.pipeline = make_pipeline(TfidfVectorizer(**options), LinearSVC(random_state=0))

    def fit(self, texts: Texts, labels: np.ndarray) -> None:
        self.pipeline.fit(texts, labels)

    def predict(self, texts: Texts) -> np.ndarray:
        return self.pipeline.predict(texts)


class Nbsvm(Pickled):
    """Wang and Manning (2012), with bigrams and their settings: α = 1, C = 1, β = 0.25."""

    def fit(self, texts: Texts, labels: np.ndarray) -> None:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.svm import LinearSVC

        pattern = r"\w+(?:'\w+)*|[^\w\s]"
        self.words = CountVectorizer(token_pattern=pattern, ngram_range=(1, 2), binary=True)
        presence = self.words.fit_transform(texts)
        p, q = (1 + presence.T @ (labels == side).astype(float) for side in (1, 0))
        ratios = np.log(p / p.sum()) - np.log(q / q.sum())
        svm = LinearSVC(C=1, random_state=0).fit(presence.multiply(ratios).tocsr(), labels)
        weights = svm.coef_[0]
        self.weights = (0.75 * np.abs(weights).mean() + 0.25 * weights) * ratios
        self.bias = 0.25 * svm.intercept_[0]

    def predict(self, texts: Texts) -> np.ndarray:
        return (self.words.transform(texts) @ self.weights + self.bias > 0).astype(int)


class FastText:
    """fastText on lower-cased text, by default with its default settings, on all cores."""

    _BLANKS = bytes.maketrans(f"\r\n{string.punctuation}".encode(), b" " * 34)

    def __init__(self, **options: Any) -> None:
        from weka_compact.parallel import cores

        self.options = {"thread": cores(), "verbose": 0, **options}

    def _line(self, text: str) -> bytes:
        return text.lower().encode().translate(self._BLANKS)

    def fit(self, texts: Texts, labels: np.ndarray) -> None:
        import fasttext

        with tempfile.NamedTemporaryFile() as file:
            for text, label in zip(texts, labels, strict=True):
                file.write(b"__label__%d %s\n" % (label, self._line(text)))
            file.flush()
            self.model = fasttext.train_supervised(file.name, **self.options)

    def predict(self, texts: Texts) -> np.ndarray:
        labels, _ = self.model.predict([self._line(text).decode() for text in texts])
        return np.array([int(label.removeprefix("__label__")) for [label] in labels])

    def save(self, path: Path) -> None:
        self.model.save_model(str(path))

    def load(self, path: Path) -> None:
        import fasttext

        self.model = fasttext.load_model(str(path))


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


def main(action: str, name: str, *paths: str) -> None:
    peer = PEERS[name]()
    if action == "train":
        peer.fit(*read(paths[0]))
        peer.save(Path(paths[1]))
        return
    peer.load(Path(paths[0]))
    predicted = peer.predict(read(paths[1])[0])
    Path(paths[2]).write_text("prediction\n" + "".join(f"{label}\n" for label in predicted))


if __name__ == "__main__":
    main(*sys.argv[1:])
