"""Every experiment of the thesis, as declarations."""

from collections.abc import Iterator

from weka_compact.features.scores import SCORES
from weka_compact.replication.gaudette.word_ratios import WordRatios
from weka_compact.replication.published import QUOTED_METHODS, THESIS, Key, published
from weka_compact.studies.designs import CrossValidation, GivenSplit, Holdout, TwoSamples
from weka_compact.studies.estimates import ORDINAL_MEASURES
from weka_compact.studies.experiment import Cell, Experiment

MAIN_TABLES = ("6.1", "6.8", "6.9", "6.10", "6.11", "6.12", "6.13", "6.14", "6.15")
CURVE_TABLES = ("6.2", "6.3", "6.4", "6.5", "6.6", "6.7")
SELECTION_TABLES = ("6.16", "6.17", "6.18")
AMAZON_DOMAINS = ("amazon-electronics", "amazon-dvd", "amazon-books", "amazon-kitchen")
SCALE_AUTHORS = ("scale-schwartz", "scale-berardinelli", "scale-renshaw", "scale-rhodes")

# Rounds of ten folds that bag of words gets outside --full: one on the three large corpora.
BOW_REPEATS = 2
LARGE_CORPORA = ("amazon-all", "snippets", "subjectivity")
LARGEST_DEFAULT_BOW = 5000
STOOD_IN_FOR = "amazon-large-books"

# The thesis's figures do not all print their bin counts, so these are ours.
BIN_COUNTS = (5, 10, 20, 25, 32, 50, 100)
FIVE_FOLDS = CrossValidation(folds=5, repeats=1)
STUDY_LEARNERS = ("smo-plain", "j48", "ordinal-smo", "ordinal-j48")

# The rare-word rule was chosen on the first eleven tasks, and then met the last two unchanged.
CALIBRATED_TASKS = (
    *((name, "binary") for name in (*AMAZON_DOMAINS, "polarity", "products")),
    *((name, "ordinal") for name in ("products", *SCALE_AUTHORS)),
)
CORE_TASKS = (*CALIBRATED_TASKS, ("snippets", "binary"), ("subjectivity", "binary"))
VARIATIONS = (
    "",
    "min-count=1 min-documents=1",
    "min-count=3 min-documents=2",
    "min-count=10 min-documents=5",
    "tokeniser=other",
    "stratified=yes",
)


def _published_keys(*tables: str) -> list[Key]:
    keys = dict.fromkeys(row.key for row in published() if row.key.source == THESIS)
    return [key for key in keys if key.table in tables and key.method not in QUOTED_METHODS]


def _main_tables() -> Iterator[Cell]:
    for key in _published_keys(*MAIN_TABLES):
        bow = key.method == "bow"
        if key.dataset == "amazon-average":
            continue  # derived from the four domains
        if key.dataset == "twitter" or key.dataset.startswith("congress"):
            yield Cell(key, GivenSplit(), 0 if bow and key.dataset == "twitter" else None)
        elif bow:
            design = CrossValidation(repeats=2 if key.dataset == "amazon-all" else 10)
            yield Cell(key, design, 1 if key.dataset in LARGE_CORPORA else BOW_REPEATS)
        else:
            yield Cell(key, CrossValidation())


def _measure_study() -> Iterator[Cell]:
    """Section 4.4."""
    for learner in STUDY_LEARNERS:
        setting = f"learner={learner}"
        key = Key(THESIS, "4.1", "amazon-dvd-unlabeled", "ordinal", "polar-words", setting)
        yield Cell(key, TwoSamples(), stand_in=True, ordinal_measures=tuple(ORDINAL_MEASURES))


def _parameters() -> Iterator[Cell]:
    """Chapter 5: Table 5.1, the grid behind Figures 5.1 to 5.7, and Figure 5.8's timed runs."""

    def cell(table: str, dataset: str, task: str, setting: str, repeats: int = 1) -> Cell:
        key = Key(THESIS, table, dataset, task, "compact", setting)
        return Cell(key, CrossValidation(5, repeats), time_all_folds=True)

    for key in _published_keys("5.1"):
        yield Cell(key, FIVE_FOLDS, time_all_folds=True)
    timed = {
        ("amazon-electronics", "binary"): (10, 25),
        ("scale-rhodes", "ordinal"): (5, 32),
    }
    for dataset in ("amazon-electronics", "scale-rhodes"):
        for task in ("binary", "ordinal"):
            runs = [("smo-poly", score) for score in SCORES] + [("bayesnet", "precision")]
            if (dataset, task) in timed:
                runs.append(("smo-puk", "precision"))
            for learner, score in runs:
                for bins in BIN_COUNTS:
                    yield cell(
                        "bins", dataset, task, f"bins={bins} learner={learner} score={score}"
                    )
    for (dataset, task), smo_bins in timed.items():
        for learner, counts in (("smo-poly", smo_bins), ("bayesnet", (10, 20, 25))):
            for bins in counts:
                yield cell("speed", dataset, task, f"bins={bins} learner={learner}", repeats=3)


def _large_cell(key: Key, repeats: int = 1) -> Cell:
    """The stand-in gives one binary and one ordinal curve, in the place of the books."""
    size = int(key.options.get("train", LARGEST_DEFAULT_BOW))
    slow = key.method == "bow" and size > LARGEST_DEFAULT_BOW
    stand_in = key.dataset == STOOD_IN_FOR and not slow
    return Cell(key, Holdout(size, repeats), 0 if slow else None, stand_in)


def _curves() -> Iterator[Cell]:
    """Section 6.1.2: the learning curves, then the four repeated runs."""
    keys = _published_keys(*CURVE_TABLES)
    yield from map(_large_cell, keys)
    for dataset, task in dict.fromkeys((key.dataset, key.task) for key in keys):
        middle = 5000 if task == "ordinal" else 10_000
        for method, sizes in (("compact", (2000, middle, 100_000)), ("bow", (2000, middle))):
            for size in sizes:
                yield _large_cell(Key(THESIS, "repeats", dataset, task, method, f"train={size}"), 4)


def _sensitivity() -> Iterator[Cell]:
    for dataset, task in CORE_TASKS:
        for setting in VARIATIONS:
            key = Key(THESIS, "sensitivity", dataset, task, "compact", setting)
            yield Cell(key, CrossValidation(), default_repeats=2)


def thesis_experiments() -> list[Experiment]:
    """All of them, the main tables first."""
    return [
        *_main_tables(),
        *_parameters(),
        *(Cell(key, FIVE_FOLDS) for key in _published_keys(*SELECTION_TABLES)),
        *_curves(),
        *_measure_study(),
        WordRatios(Key(THESIS, "7.2.2", "amazon-books", "binary", "word-ratios"), AMAZON_DOMAINS),
        *_sensitivity(),
    ]
