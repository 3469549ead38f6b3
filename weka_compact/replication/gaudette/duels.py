"""Compact features against a rival on the same folds, as evidence for a claim."""

from collections.abc import Sequence

from weka_compact.formatting import number
from weka_compact.replication.gaudette.names import METHOD_NAMES, short_name
from weka_compact.report.document import Cell
from weka_compact.studies.claims import Evidence, Lookup
from weka_compact.studies.comparison import SIGNIFICANT, Comparison, compare
from weka_compact.studies.result import Key


def task_of(duel: Comparison) -> str:
    return f"{short_name(duel.a.key)} {duel.a.key.setting}".strip()


def winner(duel: Comparison) -> str:
    key = (duel.a if duel.lead > 0 else duel.b).key
    return METHOD_NAMES.get(key.method, key.method_name) if duel.lead else "tie"


def against_bow(lookup: Lookup, keys: Sequence[Key], measure: str) -> list[Comparison]:
    """A duel with bag of words for each key of compact features."""
    rivals = [key._replace(method="bow") for key in keys]
    found = lookup.need([*keys, *rivals])
    lookup.need(keys, measure.removeprefix("fair-"))
    lookup.need(rivals, measure)
    return [compare(found[a], found[b], measure) for a, b in zip(keys, rivals, strict=True)]


def wins(duels: Sequence[Comparison], side: str = "compact") -> int:
    return sum(winner(d) == side for d in duels)


def evidence(holds: bool, duels: Sequence[Comparison], side: str = "compact") -> Evidence:
    """The duels as a table, summed up from one side."""
    subject = "Compact features lead" if side == "compact" else f"{side.capitalize()} leads"
    summary = f"{subject} on {wins(duels, side)} of {len(duels)}"
    if lost := [task_of(d) for d in duels if winner(d) != side]:
        summary += f" (not on {', '.join(lost)})"
    if tested := [d for d in duels if winner(d) == side and d.folds > 1]:
        plain = sum(test.p < SIGNIFICANT for test in tested)
        corrected = sum(test.p_corrected < SIGNIFICANT for test in tested)
        summary += (
            f". Leads with p < {SIGNIFICANT}: {plain} of {len(tested)} tested, and {corrected} "
            "when the t-test is corrected"
        )
    elif all(d.folds == 1 for d in duels):
        summary += ". A single split allows no t-test"
    rows: list[list[Cell]] = [
        [
            *(task_of(d), winner(d), number(d.ours), number(d.theirs)),
            number(d.difference, 4, sign=True),
            *(*d.p_values(), str(d.folds)),
        ]
        for d in duels
    ]
    columns = ["task", "ahead", "compact", "rival", "difference", "p", "corrected p", "folds"]
    return Evidence(holds, f"{summary}.", columns, rows, left=2)
