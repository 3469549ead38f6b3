"""`evaluate` as a study: each method on a user's documents, all on the same folds."""

import dataclasses
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.errors import WekaCompactError
from weka_compact.measures.splits import Fold
from weka_compact.models.coverage import known_words, mostly_unknown
from weka_compact.models.recipes import METHODS, PRESETS, RARE, Recipe
from weka_compact.parallel import memory
from weka_compact.studies.designs import Design
from weka_compact.studies.result import Result
from weka_compact.studies.study import Study, grid, run_study
from weka_compact.text.arrays import strings, take, to_arrow, to_numpy
from weka_compact.workflows.file_dataset import FileDataset
from weka_compact.workflows.training_set import sampling_note

_PLUS_BYTES = 45  # of memory for each byte of text, as measured on the hotel reviews


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`predictions` are those of the study's subject, with their texts, worst mistakes first."""

    dataset: FileDataset
    study: Study
    results: dict[str, Result]
    predictions: pa.Table
    notes: list[str]
    warnings: list[str]


def evaluation_study(
    dataset: FileDataset, chosen: Recipe, design: Design, bow: bool, alone: bool
) -> Study:
    """The chosen preset with the user's changes, the other as it comes, and the baselines."""
    others = PRESETS.values() if dataset.training.ordered and not alone else ()
    presets = {name: METHODS[name] for name in others} | {chosen.name: chosen}
    named: dict = {(dataset.parts[0].file.path.name, dataset.training.task.kind): dataset}
    experiments = grid("evaluate", named, presets, design)
    if bow:
        words = METHODS["bow"].changed(**chosen.options.given(*RARE, "tokeniser"))
        sampled = dataclasses.replace(design, sample_scores=True)
        experiments += grid("evaluate", named, {"bow": words}, sampled)
    majority = METHODS["majority"].changed(tokeniser=chosen.options.tokeniser)
    whole = dataclasses.replace(design, learner_rows=0)
    experiments += grid("evaluate", named, {"majority": majority}, whole)
    files = ", ".join(examples.file.path.name for examples in dataset.training.examples)
    return Study("evaluate", f"Evaluation of {files}", experiments, subject=chosen.name)


def evaluate(dataset: FileDataset, study: Study) -> Evaluation:
    """A method that cannot run stops it."""
    results = {}
    for result, table in run_study(study, dataset.runner):
        if table is None:
            raise WekaCompactError(result.note)
        results[result.key.method] = result
        if result.key.method == study.subject:
            predictions = _worst_first(table, dataset)
    [main] = [experiment for experiment in study.experiments if experiment.key[4] == study.subject]
    data = dataset.load(main.recipe)
    splits, fold = main.design.split(data)[: main.design.folds], main.design.folds_of(data)[0]
    notes = []
    if repeated := sum(map(len, dataset.training.extra)) - len(dataset.extra):
        notes.append(f"Left out {repeated:,} --score-from documents that are also being evaluated.")
    if len(fold.train) < len(splits[0].train):
        notes.append(sampling_note(len(fold.train)))
    scoring = fold.train if fold.scoring is None else fold.scoring
    encoder = main.recipe.method().features.fit(data.documents, scoring)
    unknown = mostly_unknown(*known_words(encoder, data.documents.counts.rows(fold.test)))
    warnings = dataset.training.imbalance(), _repeats(dataset.prints, splits), unknown
    return Evaluation(dataset, study, results, predictions, notes, [*filter(None, warnings)])


def positions(table: pa.Table, classes: tuple[str, ...]) -> list[np.ndarray]:
    """The true and the predicted class of each row of predictions."""
    columns = (table[name].combine_chunks() for name in ("label", "prediction"))
    return [to_numpy(pc.index_in(column, value_set=strings(classes))) for column in columns]


def _worst_first(table: pa.Table, dataset: FileDataset) -> pa.Table:
    classes = dataset.training.task.classes
    truth, predicted = positions(table, classes)
    chances = np.array([to_numpy(table[f"p_{name}"].combine_chunks()) for name in classes])
    distance = np.abs(truth - predicted) if dataset.training.ordered else truth != predicted
    order = np.lexsort((chances[truth, np.arange(len(truth))], -distance.astype(int)))
    documents = to_numpy(table["document"].combine_chunks())
    rows = np.concatenate([examples.rows + 1 for examples in dataset.parts])
    texts = strings(text for examples in dataset.parts for text in examples.texts())
    table = table.drop_columns("document").add_column(0, "row", to_arrow(rows[documents]))
    return table.append_column("text", take(texts, documents)).take(to_arrow(order))


def memory_warning(dataset: FileDataset, study: Study) -> str | None:
    """A warning, if plus's counts may not fit. The system would then kill the run unexplained."""
    parts, most = [*dataset.parts, *dataset.training.extra], memory()
    needed = _PLUS_BYTES * sum(part.file.text_bytes for part in parts)
    if all(e.key.method != "plus" for e in study.experiments) or not most or 2 * needed < most:
        return None
    advice = (
        "If this run is killed, evaluate a part of the text; `train` needs far less."
        if study.subject == "plus"
        else "Add --alone to leave plus out, which is also far quicker."
    )
    return (
        f"Evaluating plus on so much text may take {needed / 1e9:.0f} GB of memory, and this "
        f"machine has {most / 1e9:.0f}. {advice}"
    )


def _repeats(prints: np.ndarray, folds: list[Fold]) -> str | None:
    count = sum(int(np.isin(prints[fold.test], prints[fold.train]).sum()) for fold in folds)
    if not count:
        return None
    return (
        f"Texts repeat across {'folds' if len(folds) > 1 else 'the files'}: {count:,} test "
        "documents have the same words as a training document, which flatters every method. "
        "Remove duplicates for a fair figure."
    )
