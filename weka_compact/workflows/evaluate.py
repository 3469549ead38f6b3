"""How well each method does on a user's documents, all on the same folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from weka_compact.files.labelled import Examples, unseen_labels
from weka_compact.measures.quality import confusion
from weka_compact.measures.splits import Fold, cross_validation, learner_sample, shuffled
from weka_compact.measures.statistics import mcnemar, paired_t_test
from weka_compact.models.coverage import fingerprints, known_words, mostly_unknown
from weka_compact.models.methods import Outcome, Supervised, bag_of_words, majority
from weka_compact.models.presets import PRESETS, Recipe
from weka_compact.parallel import memory
from weka_compact.studies.estimates import Estimate, estimate
from weka_compact.studies.jobs import Job
from weka_compact.studies.predictions import prediction_table
from weka_compact.studies.runner import Runner
from weka_compact.text.arrays import strings, take, to_arrow
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents, join
from weka_compact.workflows.training_set import Study, sampling_note

METHOD_OF_PRESET = {"thesis": "compact", "plus": "plus"}
_PLUS_BYTES = 45  # of memory for each byte of text, as measured on the hotel reviews


@dataclass(frozen=True)
class Difference:
    """The main method less another. A single test set has McNemar's p, and no corrected one."""

    against: str
    metric: str
    difference: float
    p: float
    p_corrected: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`main` names the chosen preset's method, which the details are about."""

    study: Study
    test: Examples | None
    main: str
    runs: dict[str, tuple[Job, list[Outcome]]]
    estimates: dict[str, dict[str, Estimate]]
    notes: list[str]
    warnings: list[str]

    @property
    def folds(self) -> list[Fold]:
        return self.runs[self.main][0].folds

    def _answers(self, method: str) -> tuple[np.ndarray, np.ndarray]:
        job, outcomes = self.runs[method]
        truth = np.concatenate([job.data.labels[fold.test] for fold in job.folds])
        return truth, np.concatenate([outcome.predicted for outcome in outcomes])

    def confusion(self) -> np.ndarray:
        """True classes by predicted ones, over all test documents."""
        size = len(self.study.task.classes)
        return confusion(*self._answers(self.main), size, size)

    def differences(self) -> Iterator[Difference]:
        ours, ratio = self.estimates[self.main], self.runs[self.main][0].test_to_train
        for name, theirs in self.estimates.items():
            if name == self.main:
                continue
            if len(self.folds) == 1:
                p = mcnemar(np.equal(*self._answers(self.main)), np.equal(*self._answers(name)))
                gap = ours["accuracy"].value - theirs["accuracy"].value
                yield Difference(name, "accuracy", gap, p, np.nan)
                continue
            for metric in ours:
                test = paired_t_test(ours[metric].per_fold, theirs[metric].per_fold, ratio)
                yield Difference(name, metric, test.difference, test.p, test.p_corrected)

    def predictions(self) -> pa.Table:
        """The main method's predictions with their texts, worst mistakes first."""
        job, outcomes = self.runs[self.main]
        tested = [self.test] if self.test else self.study.examples
        documents = np.concatenate([fold.test for fold in job.folds])
        documents -= len(self.study.labels) if self.test else 0
        truth, predicted = self._answers(self.main)
        probabilities = np.concatenate([outcome.probabilities for outcome in outcomes])
        distance = np.abs(truth - predicted) if self.study.ordered else truth != predicted
        order = np.lexsort((probabilities[np.arange(len(truth)), truth], -distance.astype(int)))
        rows = np.concatenate([examples.rows + 1 for examples in tested])
        texts = strings(text for examples in tested for text in examples.texts())
        table = prediction_table(job, outcomes).drop_columns("document")
        table = table.add_column(0, "row", to_arrow(rows[documents]))
        return table.append_column("text", take(texts, documents)).take(to_arrow(order))


def evaluate(
    study: Study,
    runner: Runner,
    test: Examples | None = None,
    *,
    bow: bool = False,
    alone: bool = False,
    folds: int = 10,
    repeats: int = 1,
) -> Evaluation:
    """Cross-validate, or with `test`, train on the study's documents and test on those."""
    labels, size = study.labels, len(study.labels)
    parts = [*study.examples, *filter(None, [test])]
    own = sum(map(len, parts))
    if test:
        if unseen := [study.task.classes[c] for c in np.setdiff1d(test.labels, labels)]:
            seen = [study.task.classes[c] for c in np.unique(labels)]
            raise unseen_labels(test.file.name, unseen, seen)
        splits = [Fold(shuffled(size, study.seed), np.arange(size, own))]
    else:
        splits = cross_validation(size, folds, repeats, study.seed, strata=labels)

    counted: dict[Analyser, Documents] = {}

    def documents(analyser: Analyser) -> Documents:
        if analyser not in counted:
            runner.progress("Counting words", 0, 0)
            each = [part.documents(analyser, runner.threads) for part in [*parts, *study.extra]]
            counted[analyser] = each[0] if len(each) == 1 else join(each)
        return counted[analyser]

    recipes = _recipes(study, alone)
    words = documents(Analyser(study.recipe.tokeniser or "unicode"))
    prints = fingerprints(words.counts)
    extra = own + np.flatnonzero(~np.isin(prints[own:], prints[:own]))
    notes = []
    if repeated := len(prints) - own - len(extra):
        notes.append(f"Left out {repeated:,} --score-from documents that are also being evaluated.")
    scored = [
        Fold(
            learner_sample(fold.train, labels, study.learner_rows),
            fold.test,
            np.append(fold.train, extra),
        )
        for fold in splits
    ]
    if len(scored[0].train) < len(splits[0].train):
        notes.append(sampling_note(len(scored[0].train)))

    def jobs() -> Iterator[Job]:
        for name, recipe in recipes.items():
            yield Job(name, documents(recipe.analyser()), study.method(recipe), scored)
        if bow:
            sampled = [Fold(fold.train, fold.test) for fold in scored]
            yield Job("bow", words, bag_of_words(study.recipe.rare()), sampled)
        yield Job("majority", words, majority(), splits)

    runs = {job.name: (job, outcomes) for job, outcomes in runner.outcomes(jobs())}
    estimates = {name: estimate(*run, ordinal=("mse", "mae")) for name, run in runs.items()}
    for measures in estimates.values():
        if "fair-auc" in measures:
            measures["auc"] = measures.pop("fair-auc")
    main = METHOD_OF_PRESET[study.recipe.preset]
    warnings = [study.imbalance(), _repeats(prints, splits[:folds]), _unknown(runs[main][0])]
    return Evaluation(study, test, main, runs, estimates, notes, list(filter(None, warnings)))


def memory_warning(study: Study, test: Examples | None, alone: bool) -> str | None:
    """A warning, if plus's counts may not fit. The system would then kill the run unexplained."""
    parts = [*study.examples, *study.extra, *filter(None, [test])]
    needed = _PLUS_BYTES * sum(part.file.text_bytes for part in parts)
    most = memory()
    if "plus" not in _recipes(study, alone) or not most or 2 * needed < most:
        return None
    advice = (
        "If this run is killed, evaluate a part of the text; `train` needs far less."
        if study.recipe.preset == "plus"
        else "Add --alone to leave plus out, which is also far quicker."
    )
    return (
        f"Evaluating plus on so much text may take {needed / 1e9:.0f} GB of memory, and this "
        f"machine has {most / 1e9:.0f}. {advice}"
    )


def _recipes(study: Study, alone: bool) -> dict[str, Recipe]:
    """The chosen preset with the user's changes, and unless `alone`, the other as it comes."""
    presets = PRESETS if study.ordered and not alone else ()
    recipes = {METHOD_OF_PRESET[preset]: Recipe(preset) for preset in presets}
    return recipes | {METHOD_OF_PRESET[study.recipe.preset]: study.recipe}


def _repeats(prints: np.ndarray, folds: list[Fold]) -> str | None:
    count = sum(int(np.isin(prints[fold.test], prints[fold.train]).sum()) for fold in folds)
    if not count:
        return None
    return (
        f"Texts repeat across {'folds' if len(folds) > 1 else 'the files'}: {count:,} test "
        "documents have the same words as a training document, which flatters every method. "
        "Remove duplicates for a fair figure."
    )


def _unknown(job: Job) -> str | None:
    fold = job.folds[0]
    assert isinstance(job.method, Supervised) and fold.scoring is not None
    encoder = job.method.features.fit(job.data, fold.scoring)
    return mostly_unknown(*known_words(encoder, job.data.counts.rows(fold.test)))
