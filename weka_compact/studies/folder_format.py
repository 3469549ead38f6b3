"""A result as JSON, and the steps from each earlier format of a result folder."""

import dataclasses
import json
import math
from collections.abc import Callable
from typing import Any

from weka_compact.formatting import without_nan
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.result import Key, Result


def _to_format_2(result: dict[str, Any]) -> None:
    """Format 1 had which documents were right among the details, by draw or by domain."""
    result["full_folds"] = result.pop("paper_folds")
    right = result["details"].pop("right", {})
    by_draw = isinstance(right, list)
    result["right"] = {"accuracy": right} if by_draw else {k: [v] for k, v in right.items()}


# Step n rewrites a result of format n + 1 as one of the next. A folder may hold several formats.
MIGRATIONS: list[Callable[[dict[str, Any]], None]] = [_to_format_2]
FORMAT = 1 + len(MIGRATIONS)


def to_json(result: Result) -> str:
    plain = {"format": FORMAT, **dataclasses.asdict(result), "key": result.key._asdict()}
    return json.dumps(without_nan(plain))


def from_json(text: str) -> Result:
    plain = json.loads(text)
    for step in MIGRATIONS[plain.pop("format", 1) - 1 :]:
        step(plain)
    measures = {
        name: Estimate(_nan(m["value"]), _nan(m["ci95"]), [_nan(v) for v in m["per_fold"]])
        for name, m in plain["measures"].items()
    }
    return Result(**{**plain, "key": Key(**plain["key"]), "measures": measures})


def _nan(value: float | None) -> float:
    return math.nan if value is None else value
