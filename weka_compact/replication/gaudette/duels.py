"""Compact features against a rival on the same folds, as evidence for a claim."""

import math
from collections.abc import Sequence

from weka_compact.replication.gaudette.names import METHOD_NAMES
from weka_compact.studies.claims import Evidence, Lookup, by_duels
from weka_compact.studies.comparison import SIGNIFICANT, Comparison, compare
from weka_compact.studies.result import Key


def task_of(duel: Comparison) -> str:
    key = duel.a.key  # of the main tables' datasets, only the product reviews are two tasks
    return f"{key.task_name if key.dataset == 'products' else key.dataset} {key.setting}".strip()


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
    if tested := [d for d in duels if winner(d) == side and not math.isnan(d.p)]:
        plain, strict = sum(d.p < SIGNIFICANT for d in tested), sum(d.clear for d in tested)
        summary += f". Leads with p < {SIGNIFICANT}: {plain} of {len(tested)} tested, and {strict} "
        summary += "when the t-test is corrected"
    return by_duels(holds, f"{summary}.", {task_of(d): d for d in duels}, "compact", "rival")
