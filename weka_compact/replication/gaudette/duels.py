"""Compact features against a rival on the same folds, as evidence for a claim."""

from collections.abc import Sequence

from weka_compact.studies.claims import Evidence, Lookup, by_duels, record
from weka_compact.studies.comparison import Comparison, compare
from weka_compact.studies.result import Key


def task_of(duel: Comparison) -> str:
    key = duel.a.key  # of the main tables' datasets, only the product reviews are two tasks
    return f"{key.task_name if key.dataset == 'products' else key.dataset} {key.setting}".strip()


def against(
    lookup: Lookup, keys: Sequence[Key], measure: str, rival: str = "bow"
) -> list[Comparison]:
    """A duel for each key, with the rival method on the same task."""
    rivals = [key._replace(method=rival) for key in keys]
    found = lookup.need([*keys, *rivals])
    lookup.need(keys, measure.removeprefix("fair-"))
    lookup.need(rivals, measure)
    return [compare(found[a], found[b], measure) for a, b in zip(keys, rivals, strict=True)]


def evidence(truth: int, duels: Sequence[Comparison], subject: str = "compact") -> Evidence:
    summary = f"{subject.capitalize()} leads {record(duels)}"
    if 0 < len(lost := [task_of(d) for d in duels if d.lead <= 0]) < len(duels):
        summary += f"; not on {', '.join(lost)}"
    return by_duels(truth, f"{summary}.", {task_of(d): d for d in duels}, subject, "rival")
