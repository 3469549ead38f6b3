"""The settings that the thesis does not state, and how far they move the results."""

import dataclasses
from functools import partial

from matplotlib.axes import Axes

from weka_compact.formatting import number
from weka_compact.replication.gaudette.experiments import (
    BIN_COUNTS,
    CALIBRATED_TASKS,
    CORE_TASKS,
    VARIATIONS,
)
from weka_compact.replication.gaudette.names import CALIBRATED_NOTE, calibration_mark, yardstick
from weka_compact.replication.published import THESIS
from weka_compact.replication.settings import Settings
from weka_compact.report.document import Block, Figure, Paragraph, Section, Table
from weka_compact.report.plots import BLUE, GREY, ORANGE, plot
from weka_compact.studies.estimates import shown
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import Key, caveats
from weka_compact.studies.run import Run

_BASES = [Key(THESIS, "sensitivity", *task, "compact") for task in CORE_TASKS]
_CHANGES = [setting for setting in VARIATIONS if setting]


def _label(setting: str) -> str:
    options = _BASES[0]._replace(setting=setting).options
    if "min-count" in options:
        return f"rare words {options['min-count']}/{options['min-documents']}"
    return {"tokeniser=other": "other tokeniser", "stratified=yes": "stratified"}.get(
        setting, setting
    )


def _shifts(run: Run, setting: str, measure: str) -> dict[Key, float]:
    """For each task on which both ran, the varied result less the baseline."""
    return {
        key: varied.measures[measure].value - base.measures[measure].value
        for key in _BASES
        if (base := run.done(key)) and measure in base.measures
        if (varied := run.done(key._replace(setting=setting)))
    }


def _draw(shifts: dict[str, dict[Key, float]], axes: Axes) -> None:
    for calibrated, label, colour, marker in (
        (True, "calibrated task †", BLUE, "o"),
        (False, "other task", ORANGE, "D"),
    ):
        points = [
            (shift, y)
            for y, found in enumerate(shifts.values())
            for key, shift in found.items()
            if bool(calibration_mark(key)) == calibrated
        ]
        xs, ys = [x for x, _ in points], [y for _, y in points]
        axes.plot(xs, ys, marker, color=colour, alpha=0.7, label=label)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(shifts)), [*map(_label, shifts)])
    axes.set(xlabel="change in accuracy", ylim=(len(shifts) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=5)
    axes.figure.legend(loc="outside lower center", ncols=2)


def sensitivity(run: Run) -> Section:
    command, results = run.command("sensitivity"), run.of_tables(THESIS, "sensitivity")
    shifts = {m: {s: _shifts(run, s, m) for s in _CHANGES} for m in ("accuracy", "auc", "mse")}
    if not any(shifts["accuracy"].values()):
        return Section("Sensitivity", not_run(command, results))

    def largest(found: dict[Key, float]) -> str:
        return number(max(found.values(), key=abs), sign=True) if found else ""

    summary = [
        [_label(s), *(largest(shifts[m][s]) for m in shifts), str(len(shifts["accuracy"][s]))]
        for s in _CHANGES
    ]
    rows = [
        [
            key.task_name + calibration_mark(key),
            shown(m),
            str(base.measures[m]),
            *(
                number(shifts[m][s][key], sign=True) if key in shifts[m][s] else ""
                for s in _CHANGES
            ),
            str(base.folds),
        ]
        for key in _BASES
        if (base := run.done(key))
        for m in ("accuracy", yardstick(key.task))
    ]
    alt = (
        "Largest change in accuracy: " + "; ".join(f"{r[0]} {r[1]}" for r in summary if r[1]) + "."
    )
    blocks: list[Block] = [
        Paragraph(
            "Each assumed setting is varied alone, with compact features. “Rare words 3/2” scores "
            "a word that occurs 3 times in 2 documents. The other tokeniser deletes punctuation "
            "where the corpus's own splits at it, or the reverse. Stratifying also redraws the "
            "folds."
        ),
        Table(
            "The largest change on any task",
            ["variation", *(shown(m) for m in shifts), "tasks"],
            summary,
        ),
        Figure(
            "How far each variation moves each task",
            [plot(partial(_draw, shifts["accuracy"]), alt)],
        ),
        Table(
            "Each variation's change from the baseline",
            ["task", "measure", "baseline", *map(_label, _CHANGES), "folds"],
            rows,
            2,
            command,
            [f"† {CALIBRATED_NOTE}", *caveats(results)],
        ),
    ]
    return Section("Sensitivity", blocks)


def assumed_settings(run: Run) -> Section:
    s = dataclasses.asdict(Settings()) | run.signature["overrides"]
    share, split = s["scoring_share"], s["positive_from"]
    rows = [
        (
            "Rare words",
            f"A word needs {s['min_count']} occurrences in {s['min_documents']} documents.",
            f"The default was chosen to match {len(CALIBRATED_TASKS)} published tasks, marked †. "
            "The vocabulary sizes of Tables 6.16 to 6.18 are a check on it.",
        ),
        (
            "Scoring documents",
            f"{share:.0%} of each training fold; the learner gets the rest."
            if share
            else "The training fold that the learner sees.",
            "The default reproduces the published results.",
        ),
        (
            "Folds",
            f"Shuffled with seed {s['seed']}, {'' if s['stratified'] else 'not '}stratified.",
            "A majority accuracy of 0.474 on balanced data (Table 6.1) rules out stratified folds.",
        ),
        (
            "Tokens",
            f"The {s['tokeniser']} tokeniser."
            if s["tokeniser"]
            else "Lower-case ASCII words. Each corpus either splits at punctuation or deletes it.",
            "The word counts of Table 2.1.",
        ),
        (
            "Bag of words",
            f"{'Counts' if s['bow_counts'] else 'Presence'}, under the same rare-word rule, learnt "
            f"by {s['bow_learner']}.",
            "On balanced data its published AUC equals its accuracy, so SMO had no logistic fit.",
        ),
        (
            "Ordinal scale",
            f"MSE is over class positions. Empty classes {'go' if s['close_gaps'] else 'stay'}.",
            "Section 5.1 for Amazon, and the majority MSE of Table 6.12 for products.",
        ),
        (
            "Positive ratings",
            "Over 3 stars, over 0.51 on the scale corpus, and over 0 for products."
            if split is None
            else f"On ordinal tasks, class position {split} and above.",
            "The class shares of Table 2.1.",
        ),
        ("Neutral tweets", "They count as positive.", "The majority accuracy of Table 6.11."),
        (
            "Bins",
            "A score on an edge goes to the upper bin, and a document with no scored word is all "
            f"zeros. Chapter 5 tries {', '.join(map(str, BIN_COUNTS))} bins.",
            "Our choice.",
        ),
    ]
    columns = ["setting", "in this run", "grounds for the default"]
    caption = "What the thesis leaves open, and what this run assumed"
    return Section("Assumed settings", [Table(caption, columns, rows, left=3, prose=True)])
