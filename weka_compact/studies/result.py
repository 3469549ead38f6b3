"""What one experiment gave, as it is kept in a result folder."""

import dataclasses
import json
import math
from dataclasses import dataclass, field
from typing import Any, Literal

from weka_compact.formatting import without_nan
from weka_compact.replication.published import Key
from weka_compact.studies.estimates import Estimate


@dataclass(frozen=True)
class Result:
    """`note` holds the instructions, WEKA's message or the stand-in's name, as the state needs.

    `paper_folds` is how many folds the paper ran, and `details` holds whatever is not a measure.
    """

    key: Key
    state: Literal["done", "no-data", "not-run", "failed"]
    note: str = ""
    other_data: bool = False
    folds: int = 0
    paper_folds: int = 0
    test_to_train: float = 0.0
    measures: dict[str, Estimate] = field(default_factory=dict)
    signature: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        plain = {**dataclasses.asdict(self), "key": self.key._asdict()}
        return json.dumps(without_nan(plain))

    @classmethod
    def from_json(cls, text: str) -> "Result":
        plain = json.loads(text)
        measures = {
            name: Estimate(_nan(m["value"]), _nan(m["ci95"]), [_nan(v) for v in m["per_fold"]])
            for name, m in plain["measures"].items()
        }
        return cls(**{**plain, "key": Key(**plain["key"]), "measures": measures})


def _nan(value: float | None) -> float:
    return math.nan if value is None else value
