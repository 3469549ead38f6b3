"""The values in the two papers' result tables. They are only ever compared with."""

import csv
import functools
from pathlib import Path

from weka_compact.studies.result import Key
from weka_compact.studies.verdicts import Published

THESIS, THESIS_TITLE = "gaudette2009", "Gaudette (2009)"
ADAPTATION_PAPER = "aue-gamon2005"
_QUOTED = frozenset({"blitzer2007", "pang-lee", "thomas2006"})


@functools.cache
def published(source: str) -> tuple[Published, ...]:
    """Every value of one paper, in the order of `published.csv`."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["source"] == source]
    keys = [Key(*(row[field] for field in Key._fields)) for row in rows]
    return tuple(
        Published(key, row["metric"], row["value"], row["ci95"], key.method in _QUOTED)
        for key, row in zip(keys, rows, strict=True)
    )
