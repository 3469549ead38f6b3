"""A study's conclusions, each judged from results by a stated rule."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from weka_compact.formatting import number
from weka_compact.report.document import Badge, Cell
from weka_compact.studies.comparison import Comparison
from weka_compact.studies.result import Key, Result, caveats
from weka_compact.studies.run import Run

Status = Literal["holds", "fails", "untested"]


class Untested(Exception):
    """A claim cannot be judged. The message says what is missing."""


@dataclass
class Lookup:
    """Hands a rule its results, all or none, and remembers which it was asked for."""

    run: Run
    asked: dict[Key, None] = field(default_factory=dict)

    def need(self, keys: Iterable[Key], *measures: str) -> dict[Key, Result]:
        """Those results, each finished and with those measures defined."""
        keys = list(dict.fromkeys(keys))
        self.asked |= dict.fromkeys(keys)
        gaps = [f"{key.name} ({gap})" for key in keys if (gap := self._gap(key, measures))]
        if gaps:
            more = f" and {len(gaps) - 1} more" if len(gaps) > 1 else ""
            raise Untested(f"Missing: {gaps[0]}{more}.")
        return {key: self.run.results[key] for key in keys}

    def _gap(self, key: Key, measures: Sequence[str]) -> str:
        result = self.run.results.get(key)
        if result is None or result.state != "done":
            return result.state if result else "not-run"
        for name in measures:
            if not (found := result.measures.get(name)) or math.isnan(found.value):
                return f"no {name}"
        return ""


@dataclass(frozen=True)
class Evidence:
    """A rule's outcome, its gist, and its figures. The first `left` columns are text."""

    holds: bool
    summary: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    left: int = 1


@dataclass(frozen=True)
class Claim:
    """`where` is the paper's section, and `rule` says in words what `check` computes."""

    where: str
    statement: str
    rule: str
    check: Callable[[Lookup], Evidence]


@dataclass(frozen=True)
class Finding:
    claim: Claim
    status: Status
    summary: str
    evidence: Evidence | None
    stand_in: bool
    notes: list[str]
    command: str


def assess(claim: Claim, run: Run) -> Finding:
    """A claim with any result missing is untested, whatever the rest would say."""
    lookup = Lookup(run)
    status: Status
    try:
        evidence = claim.check(lookup)
        status, summary = "holds" if evidence.holds else "fails", evidence.summary
    except Untested as gap:
        evidence, status, summary = None, "untested", str(gap)
    used = [run.results[key] for key in lookup.asked if key in run.results]
    stand_in = evidence is not None and any(result.other_data for result in used)
    tables = dict.fromkeys(key.table for key in lookup.asked)
    command = run.command(*tables) if tables else ""
    return Finding(claim, status, summary, evidence, stand_in, caveats(used), command)


def yes_no(met: bool) -> Badge:
    return Badge("yes", "good") if met else Badge("no", "bad")


def ahead(duels: Iterable[Comparison]) -> int:
    """In how many of them the first result is the better."""
    return sum(duel.lead > 0 for duel in duels)


def by_duels(holds: bool, summary: str, duels: Mapping[str, Comparison], *sides: str) -> Evidence:
    """Evidence from named comparisons, whose two `sides` head their columns."""
    rows: list[list[Cell]] = [
        [
            *(name, yes_no(d.lead > 0), number(d.ours), number(d.theirs)),
            *(number(d.difference, 4, sign=True), *d.p_values(), str(d.folds)),
        ]
        for name, d in duels.items()
    ]
    columns = ["case", f"{sides[0]} leads", *sides, "difference", "p", "corrected p", "folds"]
    return Evidence(holds, summary, columns, rows, left=2)
