"""Compact features against a rival on the same folds, as evidence for a claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from weka_compact.formatting import number, p_value
from weka_compact.measures.statistics import PairedTest, mean, paired_t_test
from weka_compact.replication.gaudette.names import METHODS, merit, short_name
from weka_compact.replication.published import Key
from weka_compact.report.document import Cell
from weka_compact.studies.claims import Evidence, Lookup
from weka_compact.studies.result import Result
from weka_compact.studies.run import method_name

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Duel:
    """Both means are over the folds that both methods ran. `winner` is empty for a tie."""

    task: str
    compact: float
    rival: float
    test: PairedTest
    winner: str


def duel(compact: Result, rival: Result, measure: str) -> Duel:
    """Compact features always give probabilities, so their one AUC also meets `fair-auc`."""
    ours = compact.measures[measure.removeprefix("fair-")].per_fold
    theirs = rival.measures[measure].per_fold
    shared = min(len(ours), len(theirs))
    test = paired_t_test(ours, theirs, compact.test_to_train)
    lead = round(merit(measure, test.difference), 12)
    key = compact.key
    name = METHODS.get(rival.key.method, method_name(rival.key))
    return Duel(
        f"{short_name(key)} {key.setting}".strip(),
        mean(ours[:shared]),
        mean(theirs[:shared]),
        test,
        "compact" if lead > 0 else name if lead < 0 else "",
    )


def against_bow(lookup: Lookup, keys: Sequence[Key], measure: str) -> list[Duel]:
    """A duel with bag of words for each key of compact features."""
    rivals = [key._replace(method="bow") for key in keys]
    found = lookup.need([*keys, *rivals])
    lookup.need(keys, measure.removeprefix("fair-"))
    lookup.need(rivals, measure)
    return [duel(found[a], found[b], measure) for a, b in zip(keys, rivals, strict=True)]


def wins(duels: Sequence[Duel], winner: str = "compact") -> int:
    return sum(d.winner == winner for d in duels)


def evidence(holds: bool, duels: Sequence[Duel], side: str = "compact") -> Evidence:
    """The duels as a table, summed up from one side."""
    subject = "Compact features lead" if side == "compact" else f"{side.capitalize()} leads"
    summary = f"{subject} on {wins(duels, side)} of {len(duels)}"
    if lost := [d.task for d in duels if d.winner != side]:
        summary += f" (not on {', '.join(lost)})"
    if tested := [d.test for d in duels if d.winner == side and d.test.folds > 1]:
        plain = sum(test.p < SIGNIFICANT for test in tested)
        corrected = sum(test.p_corrected < SIGNIFICANT for test in tested)
        summary += (
            f". Leads with p < {SIGNIFICANT}: {plain} of {len(tested)} tested, and {corrected} "
            "when the t-test is corrected"
        )
    elif all(d.test.folds == 1 for d in duels):
        summary += ". A single split allows no t-test"
    rows: list[list[Cell]] = [
        [
            *(d.task, d.winner or "tie", number(d.compact), number(d.rival)),
            number(d.test.difference, 4, sign=True),
            *(p_value(d.test.p), p_value(d.test.p_corrected), str(d.test.folds)),
        ]
        for d in duels
    ]
    columns = ["task", "ahead", "compact", "rival", "difference", "p", "corrected p", "folds"]
    return Evidence(holds, f"{summary}.", columns, rows, left=2)
