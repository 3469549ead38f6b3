"""From a job's outcomes to its measures, each with an interval."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from weka_compact.measures import quality as measures
from weka_compact.measures.statistics import bootstrap_half_width, half_width, mean
from weka_compact.models.methods import Outcome
from weka_compact.studies.jobs import Job

Measure = Callable[[np.ndarray, np.ndarray], float]

ORDINAL_MEASURES: dict[str, Measure] = {
    "mae": measures.mae,
    "mse": measures.mse,
    "correlation": measures.correlation,
    "ndpm": measures.ndpm,
    "accuracy+correlation": measures.accuracy_plus_correlation,
    "accuracy": measures.accuracy,
    **{f"within{n}": partial(measures.accuracy_within, n=n) for n in (1, 2, 3)},
}


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% half-width: over folds, or by a bootstrap of a lone fold's documents."""

    value: float
    ci95: float
    per_fold: list[float]

    @classmethod
    def over(cls, per_fold: list[float]) -> "Estimate":
        return cls(mean(per_fold), half_width(per_fold), per_fold)


def estimate(
    job: Job, outcomes: list[Outcome], ordinal: tuple[str, ...] = ("mse",)
) -> dict[str, Estimate]:
    """Accuracy, then AUC for two classes or the named `ordinal` measures for ratings.

    `auc` ranks by the learner's probabilities. SMO without a logistic fit gives only 0 and 1, so
    there `fair-auc` ranks by its margins.
    """
    predicted = [outcome.predicted for outcome in outcomes]
    wanted: dict[str, tuple[Measure, list]] = {"accuracy": (measures.accuracy, predicted)}
    if len(job.data.classes) == 2:
        wanted["auc"] = measures.auc, [outcome.probabilities[:, 1] for outcome in outcomes]
        if all(outcome.margins is not None for outcome in outcomes):
            wanted["fair-auc"] = measures.auc, [outcome.margins for outcome in outcomes]
    elif job.data.ordered:
        wanted |= {name: (ORDINAL_MEASURES[name], predicted) for name in ordinal}
    truths = [job.data.labels[fold.test] for fold in job.folds]
    return {name: _estimate(measure, truths, said) for name, (measure, said) in wanted.items()}


def _estimate(measure: Measure, truths: list[np.ndarray], outputs: list[np.ndarray]) -> Estimate:
    values = [measure(truth, output) for truth, output in zip(truths, outputs, strict=True)]
    if len(values) > 1:
        return Estimate.over(values)
    [truth], [output] = truths, outputs
    spread = bootstrap_half_width(lambda rows: measure(truth[rows], output[rows]), len(truth))
    return Estimate(values[0], spread, values)


def facts(outcomes: list[Outcome]) -> dict[str, Estimate]:
    """What the fits recorded about themselves, such as their times."""
    return {name: Estimate.over([o.facts[name] for o in outcomes]) for name in outcomes[0].facts}
