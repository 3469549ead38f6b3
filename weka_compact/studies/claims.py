"""A paper's conclusions, each judged from results by a stated rule."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from weka_compact.replication.published import Key
from weka_compact.report.document import (
    Badge,
    Block,
    Cell,
    Command,
    Paragraph,
    Section,
    Table,
    Tone,
)
from weka_compact.studies.result import Result
from weka_compact.studies.run import Run, caveats

Status = Literal["holds", "fails", "untested"]
TONES: dict[Status, Tone] = {"holds": "good", "fails": "bad", "untested": "muted"}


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
            if name not in result.measures or math.isnan(result.measures[name].value):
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


def finding_section(finding: Finding) -> Section:
    claim, evidence = finding.claim, finding.evidence
    blocks: list[Block] = [Paragraph(claim.rule, "Rule.")]
    if evidence:
        columns, rows, left = evidence.columns, evidence.rows, evidence.left
        caption = f"Evidence: {claim.statement}"
        blocks.append(Table(caption, columns, rows, left, finding.command, finding.notes))
    else:
        blocks += map(Paragraph, finding.notes)
        blocks += [Command(finding.command)] if finding.command else []
    source = "On a stand-in, not the paper's data. " if finding.stand_in else ""
    return Section(
        claim.statement,
        blocks,
        folded=True,
        badge=Badge(finding.status, TONES[finding.status]),
        summary=f"Section {claim.where}. {source}{finding.summary}",
    )


def yes_no(met: bool) -> Badge:
    return Badge("yes", "good") if met else Badge("no", "bad")
