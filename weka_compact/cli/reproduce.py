"""`reproduce`: the papers' experiments, with a verdict on each published value."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from weka_compact.cli import options
from weka_compact.cli.console import progress, say, warn

Names = Annotated[
    list[str] | None,
    Argument(
        metavar="[DATASET|TABLE]...",
        help="Datasets (polarity), families (amazon), tables (6.1) or groups (main-tables, "
        "chapter-4, chapter-5, curves, selection, word-ratios, sensitivity, adaptation). "
        "Default: the whole thesis.",
    ),
]
Methods = Annotated[
    list[str] | None, Option("--method", help="Only this method: compact, bow, majority, ...")
]
Full = Annotated[bool, Option("--full", help="Run as many folds as the paper did, however slow.")]
Repeats = Annotated[int | None, Option(min=1, help="Rounds of folds, for every method.")]
Weka = Annotated[str, Option(help="WEKA generation: 3.9, or the thesis's 3.6.")]
WekaJar = Annotated[Path | None, Option(help="Use the WEKA in this jar.")]
Tokeniser = Annotated[
    str | None, Option(help="split, strip or unicode. Default: the corpus's own.")
]
Stratified = Annotated[bool, Option("--stratified", help="Keep class shares equal across folds.")]
StandIn = Annotated[
    Path | None, Option(metavar="FILE", help="A rated file to stand in for the large Amazon sets.")
]


def chosen_weka(weka: str, jar: Path | None) -> str:
    """The name of the WEKA to use. A jar that is not WEKA is refused here."""
    from weka_compact.bridge.releases import find_release
    from weka_compact.errors import unknown_name

    if weka not in ("3.9", "3.6"):
        raise unknown_name("WEKA generation", weka, ("3.9", "3.6"))
    name = str(jar.absolute()) if jar else weka
    find_release(name)
    return name


def reproduce(
    names: Names = None,
    methods: Methods = None,
    full: Full = False,
    seed: options.Seed = 1,
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="The result folder.")] = Path("results"),
    dry_run: Annotated[bool, Option("--dry-run", help="List the work left, and stop.")] = False,
    repeats: Repeats = None,
    weka: Weka = "3.9",
    weka_jar: WekaJar = None,
    score: options.Score = "precision",
    bins: options.Bins = 25,
    learner: options.Learner = None,
    min_count: options.MinCount = 5,
    min_documents: options.MinDocuments = 3,
    tokeniser: Tokeniser = None,
    stratified: Stratified = False,
    scoring_share: Annotated[
        float | None,
        Option(help="Score words on this share of each training fold, and learn on the rest."),
    ] = None,
    positive_from: Annotated[
        int | None,
        Option(help="Score ratings from this class position (0 is the lowest) as positive."),
    ] = None,
    close_gaps: Annotated[
        bool, Option("--close-gaps", help="Leave empty classes out of an ordinal scale.")
    ] = False,
    bow_learner: Annotated[str, Option(help="The learner for bag of words.")] = "smo-plain",
    bow_counts: Annotated[
        bool, Option("--bow-counts", help="Give bag of words counts in place of presence.")
    ] = False,
    stand_in: StandIn = None,
    scheduler: options.Scheduler = None,
    heap: options.Heap = None,
) -> None:
    """Run the papers' experiments, and give each published value a verdict."""
    from weka_compact.bridge.runtime import find_java
    from weka_compact.bridge.training import create
    from weka_compact.cli import verdicts
    from weka_compact.experiments.cluster import runner_on
    from weka_compact.replication import reproduce as replication
    from weka_compact.replication.catalogue import select
    from weka_compact.replication.experiment import Effort
    from weka_compact.replication.folder import ResultFolder, fold_store
    from weka_compact.replication.library import Library
    from weka_compact.replication.settings import Settings

    experiments = select(names or [], methods or [])
    settings = Settings(
        seed=seed,
        weka=chosen_weka(weka, weka_jar),
        score=score,
        bins=bins,
        learner=learner,
        min_count=min_count,
        min_documents=min_documents,
        tokeniser=tokeniser,
        stratified=stratified,
        scoring_share=scoring_share,
        positive_from=positive_from,
        close_gaps=close_gaps,
        bow_learner=bow_learner,
        bow_counts=bow_counts,
        stand_in=str(stand_in) if stand_in else None,
    )
    settings.check()
    library, effort, store = Library(settings, warn), Effort(full, repeats), fold_store(out)
    if dry_run:
        verdicts.print_work_left(list(replication.work_left(experiments, library, effort, store)))
        return
    for name in filter(None, (learner, bow_learner)):
        create(settings.named_learner(name))
    with progress() as report, runner_on(scheduler, jobs, store, report) as runner:
        folder = ResultFolder.create(out, settings, find_java().version)
        replication.reproduce(experiments, library, effort, runner, folder)
    results = folder.results()
    keys = [experiment.key for experiment in experiments]
    verdicts.print_results(keys, results, folder.signature)
    say(f"Wrote {out / 'results.csv'}. `weka-compact report {out}` draws the report.")
    if any(results[key].state == "failed" for key in keys):
        say("Error: a learner failed. Its rows give WEKA's message.")
        raise typer.Exit(1)
