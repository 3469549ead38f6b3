"""Published values that are computed from other experiments' results."""

import dataclasses

from weka_compact.measures.quality import correlation
from weka_compact.measures.statistics import mean
from weka_compact.replication.gaudette.experiments import AMAZON_DOMAINS, STUDY_LEARNERS
from weka_compact.replication.published import THESIS, published
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.result import Key, Result, Results


def parts_of(key: Key) -> list[Key]:
    """The experiments that a published cell is computed from: usually just itself."""
    if key.dataset == "amazon-average":
        return [key._replace(dataset=domain) for domain in AMAZON_DOMAINS]
    if key.method == "measure-study":
        return [key._replace(method="polar-words", setting=f"learner={n}") for n in STUDY_LEARNERS]
    return [key]


def derived(results: Results) -> dict[Key, Result]:
    """Each derived result whose parts are at hand."""
    everything = {}
    for key in dict.fromkeys(row.key for row in published(THESIS)):
        keys = parts_of(key)
        if keys == [key] or not all(part in results for part in keys):
            continue
        parts = [results[part] for part in keys]
        unfinished = [part for part in parts if part.state != "done"]
        if unfinished:
            everything[key] = dataclasses.replace(unfinished[0], key=key)
            continue
        study = key.method == "measure-study"
        everything[key] = dataclasses.replace(
            max(parts, key=lambda part: part.other_data),
            key=key,
            folds=min(part.folds for part in parts),
            measures=_correlation(parts, *key.setting.split("~")) if study else _average(parts),
            right={},
            signature={},
        )
    return everything


def _average(parts: list[Result]) -> dict[str, Estimate]:
    """Table 6.1's average: the mean of the values and of the half-widths, but the total time."""
    averaged = {}
    for name in parts[0].measures:
        found = [part.measures[name] for part in parts]
        scale = len(parts) if name.endswith("seconds") else 1
        value, ci95 = mean([e.value for e in found]), mean([e.ci95 for e in found])
        averaged[name] = Estimate(scale * value, scale * ci95, [])
    return averaged


def _correlation(parts: list[Result], a: str, b: str) -> dict[str, Estimate]:
    """Table 4.1: two measures' correlation over folds, averaged over learners, without its sign.

    The sign goes last, since a mean of four absolute values could hardly be the table's 0.006.
    The interval is over the four learners.
    """
    each = [correlation(part.measures[a].per_fold, part.measures[b].per_fold) for part in parts]
    estimate = Estimate.over(each)
    return {"abs-correlation": Estimate(abs(estimate.value), estimate.ci95, [])}
