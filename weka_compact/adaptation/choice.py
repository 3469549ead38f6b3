"""Choosing a method, by a study of the target's labelled documents."""

from collections.abc import Mapping

import numpy as np

from weka_compact.adaptation.material import Material
from weka_compact.adaptation.recipes import DEFAULT, WITHOUT_LABELS, WITHOUT_SOURCES
from weka_compact.errors import InputError
from weka_compact.models.recipes import Recipe
from weka_compact.studies.comparison import compare
from weka_compact.studies.designs import CrossValidation
from weka_compact.studies.result import Result
from weka_compact.studies.runner import Runner
from weka_compact.studies.study import Study, grid, run_study


def choose(
    material: Material, recipes: Mapping[str, Recipe], runner: Runner, folds: int, seed: int
) -> tuple[str, list[Result], dict[str, str]]:
    """The recommended method, the results behind it from best to worst, and why others have none.

    A held-out document stays in the target as unlabelled text. A tie goes to `DEFAULT`. Every
    training fold needs both classes, so without two labels of each, nothing is compared. With
    no source, `WITHOUT_SOURCES` is recommended unless another is clearly better: on a few labels,
    a far worse method often comes first by luck.
    """
    if np.bincount(material.known.labels, minlength=2).min() < 2:
        return WITHOUT_LABELS if material.sources else WITHOUT_SOURCES, [], {}
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    recipes = material.in_reach(recipes)
    left_out = {n: why for n, recipe in recipes.items() if (why := material.obstacle(recipe))}
    tried = {n: material.moved(recipe) for n, recipe in recipes.items() if n not in left_out}
    folds = min(folds, len(material.known))
    design = CrossValidation(folds=folds, seed=seed, stratified=True, pooled=True)
    study = Study("adapt", "Adaptation", grid("adapt", {("", ""): material}, tried, design, ()))
    results = [result for result, _ in run_study(study, runner)]
    left_out |= {r.key.method: r.note for r in results if r.state != "done"}
    ranked = sorted(
        (result for result in results if result.state == "done"),
        key=lambda result: (-result.measures["accuracy"].value, result.key.method != DEFAULT),
    )
    if not ranked:
        raise InputError(f"No method applies. {' '.join(dict.fromkeys(left_out.values()))}")
    usual = (r for r in ranked if r.key.method == WITHOUT_SOURCES and not material.sources)
    best = next((r for r in usual if compare(ranked[0], r).verdict != "better"), ranked[0])
    return best.key.method, ranked, left_out
