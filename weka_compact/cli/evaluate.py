"""`evaluate`: how well the methods do on a user's own text."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from weka_compact.cli import data_options, options
from weka_compact.cli.console import progress, say, show, warn
from weka_compact.cli.models import check_csv_output, write_rows
from weka_compact.storage import check_output, write_text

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
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")] = None,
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
    from weka_compact.files.labelled import open_labelled, read_examples
    from weka_compact.studies.cluster import runner_on
    from weka_compact.studies.designs import CrossValidation, Design, GivenSplit
    from weka_compact.text.counts import Analyser
    from weka_compact.workflows import evaluate as evaluating
    from weka_compact.workflows import evaluation_page as summary
    from weka_compact.workflows.file_dataset import FileDataset

    inputs = [*files, test, *(learning.score_from or ())]
    check_csv_output(predictions, inputs)
    check_output(report, inputs)
    training, recipe = learning.prepare(open_labelled(files, reading), labelling)
    tested = None
    shared: dict = {"seed": learning.seed, "learner_rows": learning.rows}
    design: Design = CrossValidation(folds=folds, repeats=repeats, stratified=True, **shared)
    if test:
        [tested] = read_examples([training.examples[0].file.sibling(test)], training.task, say)
        design = GivenSplit(**shared)
    with progress() as bar, runner_on(scheduler, jobs, None, bar) as runner:
        dataset = FileDataset(training, tested, runner, Analyser(learning.tokeniser or "unicode"))
        study = evaluating.evaluation_study(dataset, recipe, design, bow, alone)
        if warning := evaluating.memory_warning(dataset, study):
            warn(warning)
        found = evaluating.evaluate(dataset, study)
    for note in found.notes:
        say(note)
    for warning in found.warnings:
        warn(warning)
    if as_json:
        print(json.dumps(summary.as_json(found)))
    else:
        show(*summary.tables(found))
    if predictions:
        write_rows(predictions, found.predictions.to_batches())
    if report:
        from weka_compact.report.html import to_html

        write_text(report, to_html(summary.page(found)))
        say(f"Wrote {report}.")
