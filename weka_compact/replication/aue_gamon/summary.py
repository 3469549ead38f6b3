"""Figures computed from the results, which the tables, claims and plots share."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.methods import Options, recipes
from weka_compact.measures.statistics import mcnemar
from weka_compact.replication.aue_gamon.answers import unpack
from weka_compact.replication.aue_gamon.corpora import GROUPS
from weka_compact.replication.aue_gamon.draws import transfer_key
from weka_compact.replication.aue_gamon.grid import CUT_OFFS, FEATURE_SETS, grid_key
from weka_compact.replication.published import Key
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.result import Result

Results = Mapping[Key, Result]

METHODS = {name: recipe.adapter for name, recipe in recipes(Options()).items()}
GROUP_NAMES = {"amazon": "the four Amazon domains", "varied": "the varied mix"}
SIGNIFICANT = 0.01  # section 3: McNemar's test at 99%


def short(domain: str) -> str:
    return {"polarity": "films", "twitter": "tweets"}.get(domain, domain.removeprefix("amazon-"))


def done(results: Results, key: Key) -> Result | None:
    result = results.get(key)
    return result if result and result.state == "done" else None


def key_at(group: str, target: str, method: str, labelled: int) -> Key:
    """The result that stands for a method given so many labels, which it may leave unused."""
    used = 0 if METHODS[method].target_labels == "unused" else labelled
    return transfer_key(group, target, method, used)


def over_targets(
    results: Results, group: str, method: str, labelled: int, measure: str = "accuracy"
) -> Estimate | None:
    """The mean over a group's targets, with its interval over the draws that all of them ran."""
    found = [done(results, key_at(group, target, method, labelled)) for target in GROUPS[group]]
    if not all(found):
        return None
    each = [result.measures[measure].per_fold for result in filter(None, found)]
    return Estimate.over([float(np.mean(draw)) for draw in zip(*each, strict=False)])


def grid_keys(train: str) -> list[Key]:
    """The 24 settings, smallest cut-off first: a tie goes to the fewest features."""
    return [grid_key(train, ngrams, top) for top in CUT_OFFS[::-1] for ngrams in FEATURE_SETS]


def best_setting(results: Results, train: str, test: str) -> Result | None:
    """The best of the 24 on the test documents, as the paper picks it; None if any is missing."""
    found = [done(results, key) for key in grid_keys(train)]
    if not all(found):
        return None
    return max(filter(None, found), key=lambda result: round(result.measures[test].value, 9))


def setting_name(key: Key) -> str:
    ngrams, top = key.options["ngrams"], key.options["top"]
    cut_off = "no cut-off" if top == "all" else f"top {int(top) // 1000}k"
    return f"{ngrams.replace('-', ' to ')}-grams, {cut_off}"


@dataclass(frozen=True)
class Tally:
    """In how many draws one method was significantly better than another, and worse."""

    better: int
    worse: int
    draws: int

    def __str__(self) -> str:
        return f"+{self.better} −{self.worse}"


def significant_draws(a: Result, b: Result) -> Tally:
    """McNemar's test on each draw's test documents."""
    pairs = [
        (unpack(ours), unpack(theirs))
        for ours, theirs in zip(a.details["right"], b.details["right"], strict=False)
    ]
    leads = [int(x.sum()) - int(y.sum()) for x, y in pairs if mcnemar(x, y) < SIGNIFICANT]
    return Tally(sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads), len(pairs))
