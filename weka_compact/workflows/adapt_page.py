"""What `adapt` shows of its choice."""

from collections.abc import Mapping

from weka_compact.adaptation.material import Material
from weka_compact.formatting import number, p_value
from weka_compact.models.recipes import Recipe
from weka_compact.report.document import Block, Paragraph, Table
from weka_compact.studies.comparison import compare
from weka_compact.studies.result import Result


def _reads(recipe: Recipe) -> str:
    return "yes" if recipe.method().reads_unlabelled else "no"


def majority_share(material: Material) -> float:
    return float(max(material.known.labels.mean(), 1 - material.known.labels.mean()))


def ranking(
    material: Material,
    recipes: Mapping[str, Recipe],
    ranked: list[Result],
    left_out: dict[str, str],
    chosen: str,
) -> list[Block]:
    best, majority = ranked[0], number(majority_share(material))
    why = f"As the best of {len(ranked)}, its accuracy is optimistic."
    rows = [
        [
            result.key.method,
            _reads(recipes[result.key.method]),
            str(result.measures["accuracy"]),
            "" if result is best else p_value(compare(best, result).p),
            number(result.measures["seconds"].value, 2),
        ]
        for result in ranked
    ]
    notes = [
        *(f"Left out {name}. {reason}" for name, reason in left_out.items()),
        f"Always giving the commoner label scores {majority}. p is McNemar's.",
        f"Recommended: {chosen}. {why if chosen == best.key.method else 'None is clearly better.'}",
    ]
    caption = f"{best.folds}-fold cross-validation on {len(material.known):,} labelled documents"
    columns = ["method", "reads unlabelled", "accuracy", "p against best", "seconds"]
    return [Table(caption, columns, rows, 2, notes=notes)]


def what_applies(material: Material, recipes: Mapping[str, Recipe], chosen: str) -> list[Block]:
    caption = "With no target labels, methods cannot be compared, and these still apply."
    if len(material.known):
        caption = "Methods cannot be compared: that needs two labelled documents of each class."
    recipes = material.in_reach(recipes)
    apply = {name: recipe for name, recipe in recipes.items() if not material.obstacle(recipe)}
    others = ", ".join(name for name in recipes if name not in apply)
    rows = [[name, _reads(recipe)] for name, recipe in apply.items()]
    notes = [f"These need --labelled: {others}."] if others else []
    return [
        Table(caption, ["method", "reads unlabelled"], rows, 2, notes=notes),
        Paragraph(
            f"Using {chosen}; --method picks another. Its accuracy on the target is not measured."
        ),
    ]
