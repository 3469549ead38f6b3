"""`reproduce`: the papers' experiments, with a verdict on each published value."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from weka_compact.cli import options
from weka_compact.cli.console import progress, say, warn
from weka_compact.cli.settings import Full, Methods, Repeats, check_learners, with_settings

if TYPE_CHECKING:
    from weka_compact.replication.settings import Settings

Names = Annotated[
    list[str] | None,
    Argument(
        metavar="[DATASET|TABLE]...",
        help="Datasets (polarity), families (amazon), tables (6.1) or groups (main-tables, "
        "chapter-4, chapter-5, curves, selection, word-ratios, sensitivity, adaptation). "
        "Default: the whole thesis.",
    ),
]


@with_settings
def reproduce(
    names: Names = None,
    methods: Methods = None,
    full: Full = False,
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="The result folder.")] = Path("results"),
    dry_run: Annotated[bool, Option("--dry-run", help="List the work left, and stop.")] = False,
    repeats: Repeats = None,
    scheduler: options.Scheduler = None,
    *,
    settings: "Settings",
) -> None:
    """Run the papers' experiments, and give each published value a verdict."""
    from weka_compact.bridge.runtime import find_java
    from weka_compact.cli import verdicts
    from weka_compact.replication.catalogue import select
    from weka_compact.replication.library import Library
    from weka_compact.studies import study as replication
    from weka_compact.studies.cluster import runner_on
    from weka_compact.studies.experiment import Effort
    from weka_compact.studies.folder import ResultFolder, fold_store

    experiments = select(names or [], methods or [])
    library, effort, store = Library(settings, warn), Effort(full, repeats), fold_store(out)
    if dry_run:
        verdicts.print_work_left(list(replication.work_left(experiments, library, effort, store)))
        return
    check_learners(settings)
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
