"""Compact features against bag of words on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass

from weka_compact.measures.statistics import PairedTest, mean, paired_t_test
from weka_compact.replication.published import Key
from weka_compact.studies.result import Result

# The measure of compact features that each measure of bag of words is set against.
_AGAINST = {"accuracy": "accuracy", "mse": "mse", "auc": "auc", "fair-auc": "auc"}


@dataclass(frozen=True)
class Comparison:
    """Means over the folds that both ran, tested as compact less bow. `key` is compact's."""

    key: Key
    metric: str
    compact: float
    bow: float
    test: PairedTest
    times_faster: float


def comparisons(results: Mapping[Key, Result]) -> list[Comparison]:
    """One for each measure of each task on which both methods ran."""
    found = []
    for key, compact in results.items():
        bow = results.get(key._replace(method="bow"))
        if key.method != "compact" or bow is None or not compact.state == bow.state == "done":
            continue
        speed = bow.measures["seconds"].value / compact.measures["seconds"].value
        for metric, against in _AGAINST.items():
            if metric in bow.measures and bow.measures[metric].per_fold:
                ours, theirs = compact.measures[against], bow.measures[metric]
                test = paired_t_test(ours.per_fold, theirs.per_fold, compact.test_to_train)
                shared = min(len(ours.per_fold), len(theirs.per_fold))
                means = mean(ours.per_fold[:shared]), mean(theirs.per_fold[:shared])
                found.append(Comparison(key, metric, *means, test, speed))
    return found
