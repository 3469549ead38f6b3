"""What one experiment gave, and the key that names it."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from weka_compact.studies.estimates import Estimate


class Key(NamedTuple):
    """A method with one setting on one task, in one table of the study named `source`."""

    source: str
    table: str
    dataset: str
    task: str
    method: str
    setting: str = ""

    @property
    def name(self) -> str:
        return " ".join(filter(None, self[1:]))

    @property
    def method_name(self) -> str:
        return f"{self.method} {self.setting}".strip()

    @property
    def task_name(self) -> str:
        return f"{self.dataset} {self.task}"

    @property
    def slug(self) -> str:
        """The name, fit for any file system. Each study has a directory of its own for them."""
        plain = "_".join(self.name.split()).replace("=", "-")
        if re.fullmatch(r"[a-z0-9][a-z0-9 .=+-]{,150}", self.name):
            return plain
        digest = hashlib.sha256(repr(self[1:]).encode(errors="replace")).hexdigest()[:8]
        return f"{re.sub(r'[^A-Za-z0-9_+-]', '-', plain)[:100]}_{digest}"

    @property
    def extended(self) -> "Key":
        """The key of the same experiment with more folds, which are run only to settle a claim."""
        return self._replace(table=f"{self.table}+")

    @property
    def options(self) -> dict[str, str]:
        """The setting's `name=value` pairs."""
        return dict(pair.split("=", 1) for pair in self.setting.split() if "=" in pair)


@dataclass(frozen=True)
class Result:
    """`note` holds the instructions, the failure or the stand-in's name, as the state needs.

    `full_folds` is how many folds the protocol has. `right` says, for each test set of an
    accuracy, which documents were got right. `details` holds whatever else is not a measure.
    """

    key: Key
    state: Literal["done", "no-data", "not-run", "failed"]
    note: str = ""
    other_data: bool = False
    folds: int = 0
    full_folds: int = 0
    test_to_train: float = 0.0
    measures: dict[str, Estimate] = field(default_factory=dict)
    right: dict[str, list[str]] = field(default_factory=dict)
    signature: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def get(self, measure: str) -> Estimate | None:
        """A learner that gives probabilities has one AUC, which is fair already."""
        return self.measures.get(measure) or self.measures.get(measure.removeprefix("fair-"))


Results = Mapping[Key, Result]


def done(results: Results, key: Key) -> Result | None:
    result = results.get(key)
    return result if result and result.state == "done" else None


def caveats(results: Iterable[Result]) -> list[str]:
    """Each stand-in, failure and reason for not running among those results, once."""
    notes = []
    for result in results:
        if result.state == "failed":
            notes.append(f"failed ({result.key.name}): {result.note}")
        elif result.state != "done":
            notes.append(f"{result.state}: {result.note}")
        elif result.other_data:
            notes.append(f"Stand-in: {result.note}")
    return list(dict.fromkeys(notes))


def pack(right: np.ndarray) -> str:
    """Truth values as text. The last byte is padded with False, which McNemar's test ignores."""
    return base64.b64encode(np.packbits(right).tobytes()).decode()


def unpack(text: str) -> np.ndarray:
    return np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8)).astype(bool)
