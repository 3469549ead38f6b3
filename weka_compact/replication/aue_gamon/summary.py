"""Figures computed from the results, which the tables, claims and plots share."""

import numpy as np

from weka_compact.replication.aue_gamon.corpora import GROUPS
from weka_compact.replication.aue_gamon.draws import ADAPTERS, transfer_key
from weka_compact.replication.aue_gamon.grid import CUT_OFFS, FEATURE_SETS, grid_key
from weka_compact.studies.comparison import compare
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.result import Key, Result, Results, done

GROUP_NAMES = {"amazon": "the four Amazon domains", "varied": "the varied mix"}
SIGNIFICANT_DRAW = 0.01  # section 3: McNemar's test at 99%


def short(domain: str) -> str:
    return {"polarity": "films", "twitter": "tweets"}.get(domain, domain.removeprefix("amazon-"))


def key_at(group: str, target: str, method: str, labelled: int) -> Key:
    """The result that stands for a method given so many labels, which it may leave unused."""
    used = 0 if ADAPTERS[method].target_labels == "unused" else labelled
    return transfer_key(group, target, method, used)


def over_targets(results: Results, group: str, method: str, labelled: int) -> Result | None:
    """The mean over a group's targets, with its interval over the draws that all of them ran."""
    keys = [key_at(group, target, method, labelled) for target in GROUPS[group]]
    found = [result for key in keys if (result := done(results, key))]
    if len(found) < len(keys):
        return None
    each = {
        m: zip(*(r.measures[m].per_fold for r in found), strict=False)
        for m in ("accuracy", "seconds")
    }
    means = {
        m: Estimate.over([float(np.mean(draw)) for draw in draws]) for m, draws in each.items()
    }
    return Result(keys[0]._replace(dataset=group), "done", measures=means)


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


def significant_draws(a: Result, b: Result) -> str:
    """In how many draws McNemar's test finds one method better than another, and worse."""
    each = (compare(a, b, fold=draw) for draw in range(min(a.folds, b.folds)))
    leads = [draw.lead for draw in each if draw.p < SIGNIFICANT_DRAW]
    return f"+{sum(lead > 0 for lead in leads)} −{sum(lead < 0 for lead in leads)}"
