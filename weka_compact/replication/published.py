"""The values in the two papers' result tables. They are only ever compared with."""

import csv
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

THESIS = "gaudette2009"
ADAPTATION_PAPER = "aue-gamon2005"
QUOTED_METHODS = frozenset({"blitzer2007", "pang-lee", "thomas2006"})


class Key(NamedTuple):
    """Names one cell of a table: a method with one setting on one task."""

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
    def slug(self) -> str:
        """The name, fit for a file."""
        return "_".join(self.name.split()).replace("=", "-")

    @property
    def options(self) -> dict[str, str]:
        """The setting's `name=value` pairs."""
        return dict(pair.split("=") for pair in self.setting.split() if "=" in pair)


@dataclass(frozen=True)
class Published:
    """One value and its 95% half-width, as printed; the half-width may be empty."""

    key: Key
    metric: str
    value: str
    ci95: str

    @property
    def rounding(self) -> float:
        """Half of the last printed digit."""
        return 0.5 * 10 ** -len(self.value.partition(".")[2])


@functools.cache
def published() -> tuple[Published, ...]:
    """Every published value, in the order of `published.csv`."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Published(Key(*(row[f] for f in Key._fields)), row["metric"], row["value"], row["ci95"])
            for row in csv.DictReader(file)
        )
