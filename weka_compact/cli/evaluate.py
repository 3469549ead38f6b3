"""`evaluate`: how well the methods do on a user's own text."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from weka_compact.cli import data_options, options
from weka_compact.cli.console import progress, say, show, show_line, warn
from weka_compact.cli.models import csv_output, write_rows
from weka_compact.storage import check_outputs, write_text

if TYPE_CHECKING:
    from weka_compact.files.options import Labelling, Reading


@data_options.with_training
def evaluate(
    files: data_options.Files,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Test on this file, in place of cross-validation.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    bow: Annotated[bool, Option("--bow", help="Add bag of words, which is slow.")] = False,
    alone: Annotated[
        bool, Option("--alone", help="Leave out the other preset, to save time and memory.")
    ] = False,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each prediction, worst mistakes first.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write a report: HTML, .md or .tex.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write a result folder, for `report` and `compare`."),
    ] = None,
    drop_duplicates: Annotated[
        bool, Option("--drop-duplicates", help="Leave out copies and near copies of other texts.")
    ] = False,
    folds: Annotated[int, Option(min=2, help="Folds of cross-validation.")] = 10,
    repeats: Annotated[int, Option(min=1, help="Rounds of folds.")] = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    *,
    reading: "Reading",
    labelling: "Labelling",
    learning: data_options.Learning,
) -> None:
    """Measure how well each method does on your labelled text."""
    learning.start_java()
    from weka_compact.files.labelled import open_labelled
    from weka_compact.files.output import PREDICTIONS_FILE
    from weka_compact.studies.cluster import runner_on
    from weka_compact.studies.designs import CrossValidation, GivenSplit
    from weka_compact.studies.folder import ResultFolder, check_folder
    from weka_compact.studies.store import FoldStore
    from weka_compact.workflows import evaluate as evaluating
    from weka_compact.workflows import evaluation_page as summary
    from weka_compact.workflows.file_dataset import FileDataset

    inputs = [*files, test, *(learning.score_from or ())]
    outputs = [csv_output(predictions, PREDICTIONS_FILE)]
    if report:
        from weka_compact.studies.pages.files import REPORT_FILE, renderer_for

        outputs.append((report, REPORT_FILE))
    if out:
        check_folder(out, inputs, outputs)
    else:
        check_outputs(outputs, inputs)
    shared: dict = {"seed": learning.seed, "learner_rows": learning.rows}
    rounds = CrossValidation(folds=folds, repeats=repeats, stratified=True, **shared)
    design = GivenSplit(**shared) if test else rounds
    training, recipe = learning.prepare(
        open_labelled(files, reading), labelling, test, drop_duplicates
    )
    store = FoldStore.within(out) if out else None
    with progress() as bar, runner_on(scheduler, jobs, store, bar) as runner:
        dataset = FileDataset(training, runner, evaluating.trained_share(training, folds))
        study, signature = evaluating.evaluation_study(dataset, recipe, design, bow, alone)
        if warning := evaluating.memory_warning(dataset, study):
            warn(warning)
        folder = ResultFolder.create(out, signature, warn) if out else None
        found = evaluating.evaluate(dataset, study, signature, folder, not drop_duplicates)
    for note in found.notes:
        say(note)
    for warning in found.warnings:
        warn(warning)
    if as_json:
        show_line(json.dumps(summary.as_json(found)))
    else:
        show(*summary.tables(found))
    if predictions:
        write_rows(predictions, found.predictions.to_batches())
    if report:
        write_text(report, renderer_for(report)(summary.page(found)))
        say(f"Wrote {report}.")
    if out:
        say(f"Wrote {out / 'measures.csv'}. `weka-compact report {out}` draws the report.")
