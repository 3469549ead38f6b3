"""Chapter 4: which measures suit ordinal tasks."""

import itertools
from collections.abc import Mapping

from weka_compact.formatting import number
from weka_compact.replication.gaudette.derived import parts_of
from weka_compact.replication.published import THESIS
from weka_compact.studies.claims import Claim, Evidence, Lookup, Untested
from weka_compact.studies.estimates import merit, shown
from weka_compact.studies.result import Key

ERRORS = ("mse", "mae")
RIVALS = ("correlation", "ndpm", "accuracy+correlation")
WITHIN = ("within1", "within2", "within3")
FOLLOWS = 0.5


def _key(measure: str, within: str) -> Key:
    pair = f"{measure}~{within}"
    return Key(THESIS, "4.1", "amazon-dvd-unlabeled", "ordinal", "measure-study", pair)


def _correlations(lookup: Lookup, measures: tuple[str, ...]) -> dict[str, list[float]]:
    found = lookup.need((_key(m, n) for m in measures for n in WITHIN), "abs-correlation")
    return {
        m: [found[_key(m, n)].measures["abs-correlation"].value for n in WITHIN] for m in measures
    }


def _evidence(holds: bool, summary: str, found: Mapping[str, list[float]]) -> Evidence:
    rows = [[shown(m), *map(number, values)] for m, values in found.items()]
    return Evidence(holds, summary, ["measure", "within 1", "within 2", "within 3"], rows)


def _errors_follow(lookup: Lookup) -> Evidence:
    found = _correlations(lookup, ERRORS)
    weakest = min(map(min, found.values()))
    return _evidence(weakest >= FOLLOWS, f"The weakest correlation is {number(weakest)}.", found)


def _rivals_lag(lookup: Lookup) -> Evidence:
    found = _correlations(lookup, (*ERRORS, *RIVALS))
    behind = [
        found[rival][n] < min(found[error][n] for error in ERRORS)
        for rival in RIVALS
        for n in range(len(WITHIN))
    ]
    return _evidence(
        all(behind), f"They are behind both in {sum(behind)} of {len(behind)} cases.", found
    )


def _rivals_mislead(lookup: Lookup) -> Evidence:
    accuracies, judges = ("accuracy", *WITHIN), (*ERRORS, *RIVALS)
    learners = lookup.need(parts_of(_key("mse", "within1")), *accuracies, *judges).values()
    pairs, wrong = 0, dict.fromkeys(judges, 0)
    for a, b in itertools.permutations(learners, 2):
        for fold in range(min(a.folds, b.folds)):
            lead = {
                m: round(merit(m, a.measures[m].per_fold[fold] - b.measures[m].per_fold[fold]), 12)
                for m in (*accuracies, *judges)
            }
            if min(lead[m] for m in accuracies) >= 0 < max(lead[m] for m in accuracies):
                pairs += 1
                for m in judges:
                    wrong[m] += lead[m] < 0
    if not pairs:
        raise Untested("In no fold is one learner ahead of another by every accuracy.")
    counts = ", ".join(f"{shown(m)} {wrong[m]}" for m in judges)
    return Evidence(
        all(wrong[m] for m in RIVALS) and not any(wrong[m] for m in ERRORS),
        f"Wrong choices in {pairs} pairs: {counts}.",
        ["measure", "prefers the worse learner", "pairs"],
        [[shown(m), str(wrong[m]), str(pairs)] for m in judges],
    )


CLAIMS = (
    Claim(
        "4.4",
        "MSE and MAE follow the accuracies within n",
        "Over folds, each has an absolute correlation of at least 0.5 with the accuracy within 1, "
        "2 and 3 classes.",
        _errors_follow,
    ),
    Claim(
        "4.4",
        "Correlation, NDPM and A+C follow those accuracies less closely",
        "For each n from 1 to 3, each of the three correlates less strongly with the accuracy "
        "within n than MSE and MAE both do.",
        _rivals_lag,
    ),
    Claim(
        "4.4, 4.5",
        "On real folds, correlation, NDPM and A+C each misrank learners",
        "Take each fold and pair of learners where one leads by some accuracy within 0 to 3 "
        "classes and trails by none. Each of the three prefers the other learner at least once, "
        "and MSE and MAE never do.",
        _rivals_mislead,
    ),
)
