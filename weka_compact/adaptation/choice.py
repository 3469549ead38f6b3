"""Choosing a method by cross-validation on the target's labelled documents."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.material import Material
from weka_compact.adaptation.methods import DEFAULT, WITHOUT_LABELS, Recipe
from weka_compact.errors import InputError
from weka_compact.measures.splits import Fold, cross_validation
from weka_compact.measures.statistics import bootstrap_half_width
from weka_compact.studies.jobs import Job
from weka_compact.studies.runner import Runner

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """Whether each labelled document was got right when held out, and CPU seconds for one fit."""

    name: str
    right: np.ndarray
    seconds: float
    capped: bool

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def ci95(self) -> float:
        return bootstrap_half_width(lambda rows: self.right[rows].mean(), len(self.right))


@dataclass(frozen=True)
class Comparison:
    """`trials` run from best to worst. `left_out` says why each other method could not run."""

    trials: list[Trial]
    left_out: dict[str, str]
    folds: int


def choose(
    material: Material, recipes: Mapping[str, Recipe], runner: Runner, folds: int, seed: int
) -> tuple[str, Comparison | None]:
    """The recommended method, and the comparison behind it where the labels allow one."""
    if not _can_compare(material):
        return WITHOUT_LABELS, None
    comparison = compare(material, recipes, runner, folds, seed)
    return comparison.trials[0].name, comparison


def _can_compare(material: Material) -> bool:
    """Every training fold needs both classes, so each needs two labelled documents."""
    return bool(np.bincount(material.known.labels, minlength=2).min() >= 2)


def compare(
    material: Material, recipes: Mapping[str, Recipe], runner: Runner, folds: int, seed: int
) -> Comparison:
    """A held-out document stays in the target as unlabelled text. A tie goes to `DEFAULT`."""
    known, trials, left_out = material.known, [], {}
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    splits = cross_validation(len(known), min(folds, len(known)), 1, seed, strata=known.labels)
    truth = np.concatenate([known.labels[fold.test] for fold in splits])
    for name, recipe in recipes.items():
        if obstacle := material.obstacle(recipe):
            left_out[name] = obstacle
            continue
        method = material.method(recipe)
        rows = method.target[0] + known.rows
        placed = [Fold(rows[fold.train], rows[fold.test]) for fold in splits]
        try:
            job = Job(name, material.documents(recipe.analyser), method, placed)
            [(_, outcomes)] = runner.outcomes([job])
        except InputError as error:
            left_out[name] = str(error)
            continue
        right = np.concatenate([outcome.predicted for outcome in outcomes]) == truth
        seconds = float(np.mean([outcome.facts["seconds"] for outcome in outcomes]))
        capped = any(outcome.facts.get("capped") for outcome in outcomes)
        trials.append(Trial(name, right, seconds, capped))
    if not trials:
        raise InputError(f"No method applies. {' '.join(dict.fromkeys(left_out.values()))}")
    trials.sort(key=lambda trial: (-trial.accuracy, trial.name != DEFAULT))
    return Comparison(trials, left_out, len(splits))
