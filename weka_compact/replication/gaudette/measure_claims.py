"""Chapter 4: which measures suit ordinal tasks."""

import itertools
from collections.abc import Sequence

import numpy as np

from weka_compact.formatting import number
from weka_compact.replication.gaudette.derived import parts_of
from weka_compact.replication.published import THESIS
from weka_compact.studies.claims import REDRAWS, Claim, Evidence, Lookup, Untested, nearly_always
from weka_compact.studies.estimates import merit, shown
from weka_compact.studies.result import Key, Result

ERRORS = ("mse", "mae")
RIVALS = ("correlation", "ndpm", "accuracy+correlation")
WITHIN = ("within1", "within2", "within3")
FOLLOWS = 0.5
_LEARNERS = parts_of(Key(THESIS, "4.1", "amazon-dvd-unlabeled", "ordinal", "measure-study"))


def _correlations(results: Sequence[Result], measures: Sequence[str]) -> np.ndarray:
    """As in Table 4.1, by draw, measure and n. Draw 0 has the folds that ran, and the others
    resample them. An accuracy that never varies has no correlation, and is left out."""
    each = []
    for result in results:
        values = np.array([result.measures[m].per_fold for m in (*measures, *WITHIN)])
        n = values.shape[1]
        drawn = values[
            :, np.vstack([np.arange(n), np.random.RandomState(0).randint(n, size=(REDRAWS, n))])
        ]
        centred = (drawn - drawn.mean(axis=2, keepdims=True)).round(12)
        with np.errstate(invalid="ignore"):
            units = centred / np.linalg.norm(centred, axis=2, keepdims=True)
        each.append(np.einsum("mdf,ndf->dmn", units[: len(measures)], units[len(measures) :]))
    found = np.ma.masked_invalid(each).mean(axis=0)
    if min(result.folds for result in results) < 5 or not found[0].count():
        raise Untested("It needs five folds or more, over which the accuracies vary.")
    return np.abs(found.filled(np.nan))


def _evidence(met: np.ndarray, gist: str, measures: Sequence[str], found: np.ndarray) -> Evidence:
    rows = [[shown(m), *map(number, values)] for m, values in zip(measures, found[0], strict=True)]
    summary = f"{gist} The rule is met in {met[1:].mean():.0%} of resamples of the folds."
    truth = nearly_always(met[1:])
    agreed = truth if (truth > 0) == met[0] else 0
    return Evidence(agreed, summary, ["measure", "within 1", "within 2", "within 3"], rows)


def errors_follow(results: Sequence[Result]) -> Evidence:
    found = _correlations(results, ERRORS)
    gist = f"The weakest correlation is {number(np.nanmin(found[0]))}."
    return _evidence((found < FOLLOWS).sum(axis=(1, 2)) == 0, gist, ERRORS, found)


def _learners(lookup: Lookup) -> list[Result]:
    return [*lookup.need(_LEARNERS, "accuracy", *WITHIN, *ERRORS, *RIVALS).values()]


def _rivals_lag(lookup: Lookup) -> Evidence:
    found = _correlations(_learners(lookup), (*ERRORS, *RIVALS))
    level = found[:, len(ERRORS) :] >= found[:, : len(ERRORS)].min(axis=1, keepdims=True)
    gist = f"They are behind both in {(~level[0]).sum()} of {level[0].size} cases."
    return _evidence(~level.any(axis=(1, 2)), gist, (*ERRORS, *RIVALS), found)


def _rivals_mislead(lookup: Lookup) -> Evidence:
    accuracies, judges = ("accuracy", *WITHIN), (*ERRORS, *RIVALS)
    pairs, wrong = 0, dict.fromkeys(judges, 0)
    for a, b in itertools.permutations(_learners(lookup), 2):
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
        -1 if any(wrong[m] for m in ERRORS) else int(all(wrong[m] for m in RIVALS)),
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
        lambda lookup: errors_follow(_learners(lookup)),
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
        "and MSE and MAE never do. To find no case in a few dozen pairs refutes nothing.",
        _rivals_mislead,
    ),
)
