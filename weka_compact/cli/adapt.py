"""`adapt`: from labelled sources and a target's text to a model for the target."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from weka_compact.cli import data_options, options
from weka_compact.cli.console import print_table, progress, say, warn
from weka_compact.formatting import interval, number, p_value
from weka_compact.storage import check_output

if TYPE_CHECKING:
    from weka_compact.adaptation.choice import Comparison
    from weka_compact.adaptation.material import Material
    from weka_compact.adaptation.methods import Options, Recipe
    from weka_compact.files.options import Reading

Sources = Annotated[
    list[Path],
    Option("--source", metavar="FILE", help="Labelled text of another domain. Repeat it per file."),
]
Target = Annotated[Path, Option(metavar="FILE", help="Text of the new domain. It needs no labels.")]
Labelled = Annotated[Path | None, Option(metavar="FILE", help="Labelled text of the new domain.")]
Method = Annotated[
    str | None,
    Option(help="Skip the comparison and use this: self-training, ensemble, nb-em, limit, ..."),
]


def method_options(
    em_lambda: Annotated[float, Option(help="nb-em: the weight of unlabelled text.")] = 1.0,
    em_epsilon: Annotated[float, Option(help="nb-em: stop at a gain below this.")] = 0.01,
    em_iterations: Annotated[int, Option(help="nb-em: stop after so many iterations.")] = 500,
    min_domains: Annotated[
        int, Option(help="lexicon-transfer: keep words seen in so many sources (d).")
    ] = 2,
    flip: Annotated[
        float, Option(help="lexicon-transfer: drop words whose polarity flips by more (t).")
    ] = 0.1,
    target_weight: Annotated[
        int, Option(help="lexicon-transfer: the weight of the target's counts (w).")
    ] = 5,
) -> "Options":
    from weka_compact.adaptation.methods import Options
    from weka_compact.adaptation.naive_bayes import NaiveBayesEM

    em = NaiveBayesEM(em_lambda, em_epsilon, em_iterations)
    return Options(em=em, min_domains=min_domains, flip=flip, target_weight=target_weight)


@options.grouped(reading=data_options.reading, settings=method_options)
def adapt(
    sources: Sources,
    target: Target,
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    labelled: Labelled = None,
    method: Method = None,
    positive: data_options.Positive = None,
    folds: Annotated[int, Option(min=2, help="Folds over the labelled target text.")] = 5,
    source_rows: Annotated[
        int, Option(min=0, metavar="N", help="Use a sample of N from each source; 0 for all.")
    ] = 2000,
    target_rows: Annotated[
        int, Option(min=0, metavar="N", help="Use a sample of N from --target; 0 for all.")
    ] = 10_000,
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    heap: options.Heap = None,
    *,
    reading: "Reading",
    settings: "Options",
) -> None:
    """Move a two-class classifier to a domain that has few labels, or none."""
    from weka_compact.adaptation import material as adapting
    from weka_compact.adaptation.choice import choose
    from weka_compact.adaptation.methods import recipe_named, recipes
    from weka_compact.bridge.warm_up import warm_up
    from weka_compact.models.file import save
    from weka_compact.parallel import interruptibly
    from weka_compact.studies.runner import Runner
    from weka_compact.workflows.adapt_files import Samples, read_material

    check_output(out, [*sources, target, *filter(None, [labelled])])
    known = {method: recipe_named(method, settings)} if method else recipes(settings)
    warm_up("smo")
    samples = Samples(source_rows, target_rows, seed)
    material = read_material(sources, target, labelled, reading, positive or (), samples, say, warn)
    shared, words = material.shared_words()
    if 2 * shared < words:
        warn(f"{1 - shared / words:.0%} of the target's words occur in no source.")
    if not method:
        with progress() as report:
            method, comparison = choose(material, known, Runner(jobs, progress=report), folds, seed)
        if comparison:
            _print_comparison(comparison, material, known)
        elif not material.obstacle(known[method]):
            _print_what_applies(method, material, known)
    name, recipe = method, known[method]
    model = interruptibly(lambda: adapting.adapt(material, name, recipe))
    if warning := adapting.cap_warning(model):
        warn(f"{warning} See --em-iterations and --em-epsilon.")
    if assumption := adapting.assumption(material, recipe):
        warn(assumption)
    save(model, out)
    reads = ", which read the unlabelled target text" if recipe.adapter.reads_unlabelled else ""
    say(f"Wrote {out}: {name}{reads}.")


def _reads(recipe: "Recipe") -> str:
    return "yes" if recipe.adapter.reads_unlabelled else "no"


def _print_comparison(
    comparison: "Comparison", material: "Material", recipes: "Mapping[str, Recipe]"
) -> None:
    from weka_compact.measures.statistics import mcnemar

    best, labels = comparison.trials[0], material.known.labels
    print(f"{comparison.folds}-fold cross-validation on {len(labels):,} labelled target documents")
    rows = [
        [
            trial.name,
            _reads(recipes[trial.name]),
            interval(trial.accuracy, trial.ci95),
            "" if trial is best else p_value(mcnemar(best.right, trial.right)),
            number(trial.seconds, 2),
        ]
        for trial in comparison.trials
    ]
    print_table(["method", "reads unlabelled", "accuracy", "p against best", "seconds"], rows, 2)
    for name, reason in comparison.left_out.items():
        print(f"Left out {name}. {reason}")
    if any(trial.capped for trial in comparison.trials):
        warn("EM reached its cap of iterations in some folds. See --em-iterations.")
    majority = max(labels.mean(), 1 - labels.mean())
    print(f"Always giving the commoner label scores {number(majority)}. p is McNemar's.")
    print(f"Recommended: {best.name}. As the best of {len(rows)}, its accuracy is optimistic.")
    if best.accuracy <= majority:
        warn("No method beats always giving the commoner label. Label more target documents.")


def _print_what_applies(chosen: str, material: "Material", recipes: "Mapping[str, Recipe]") -> None:
    if len(material.known):
        print("Methods cannot be compared: that needs two labelled target documents of each class.")
    else:
        print("With no target labels, methods cannot be compared, and these still apply.")
    apply = {name: recipe for name, recipe in recipes.items() if not material.obstacle(recipe)}
    print_table(["method", "reads unlabelled"], ([n, _reads(r)] for n, r in apply.items()), 2)
    if others := [name for name in recipes if name not in apply]:
        print(f"These need --labelled: {', '.join(others)}.")
    print(f"Using {chosen}; --method picks another. Its accuracy on the target is not measured.")
