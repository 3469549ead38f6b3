"""Figures 5.1 to 5.8, from our results."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from weka_compact.formatting import number
from weka_compact.replication import charts
from weka_compact.replication.charts import COLOURS, MARKERS, Line, Panel, lines
from weka_compact.replication.gaudette.experiments import BIN_COUNTS, thesis_keys
from weka_compact.replication.gaudette.names import (
    BINARY_TUNING,
    LEARNERS,
    ORDINAL_TUNING,
    SCORE_NAMES,
    TUNING_TASKS,
    DatasetTask,
    grid_key,
    yardstick,
)
from weka_compact.replication.published import THESIS
from weka_compact.report.document import Paragraph, Section
from weka_compact.studies.estimates import shown
from weka_compact.studies.pages.tables import measured_values
from weka_compact.studies.result import Key
from weka_compact.studies.run import Run

_ELECTRONICS, _RHODES = BINARY_TUNING[0], ORDINAL_TUNING[1]
_SAME_SCORES = "NPP and ND put every word in the same bin, so their lines coincide."
_BAND = "The band is SMO's 95% interval."


def _over_bins(task: DatasetTask, learner: str = "smo-poly", score: str = "precision") -> list[Key]:
    return [grid_key(task, bins, learner, score) for bins in BIN_COUNTS]


def _times(run: Run) -> list[Panel]:
    series = [
        Line(" ".join(task), _over_bins(task), colour)
        for task, colour in zip(TUNING_TASKS, MARKERS, strict=True)
    ]
    return [lines(run, "SMO, five folds", series, "bins", "seconds")]


def _scores(run: Run, tasks: Sequence[DatasetTask]) -> list[Panel]:
    def series(task: DatasetTask) -> list[Line]:
        return [
            Line(name, _over_bins(task, score=s), COLOURS[s], style=":" if s == "nd" else "-")
            for s, name in SCORE_NAMES.items()
        ]

    return [lines(run, " ".join(t), series(t), "bins", yardstick(t[1])) for t in tasks]


def _alternatives(run: Run, task: DatasetTask, bins: int) -> list[Panel]:
    series = [Line(LEARNERS[n], _over_bins(task, n), COLOURS[n]) for n in ("bayesnet", "smo-puk")]
    smo, label = grid_key(task, bins), f"SMO, {bins} bins"
    return [
        lines(run, " ".join(task), series, "bins", m, charts.baseline(run, smo, m, label))
        for m in (yardstick(task[1]), "seconds")
    ]


def _bayes_net(run: Run, tasks: Sequence[DatasetTask]) -> list[Panel]:
    def series(task: DatasetTask) -> list[Line]:
        return [
            Line(LEARNERS[n], _over_bins(task, n), COLOURS[n], band=n == "smo-poly")
            for n in ("smo-poly", "bayesnet")
        ]

    return [lines(run, " ".join(t), series(t), "bins", yardstick(t[1])) for t in tasks]


def _speed(run: Run, task: DatasetTask) -> Panel:
    keys = [key for key in thesis_keys() if key[1:4] == ("speed", *task)]
    measure = yardstick(task[1])
    points = [
        (
            r.key.options["learner"],
            r.key.options["bins"],
            r.measures["seconds"],
            r.measures[measure],
        )
        for r in run.finished(keys)
    ]

    def draw(axes: Axes) -> None:
        for learner, bins, time, error in points:
            colour, label = COLOURS[learner], f"{LEARNERS[learner]}, {bins} bins"
            marker = "os^"[[p[1] for p in points if p[0] == learner].index(bins)]
            style: dict = {"fmt": marker, "color": colour, "markersize": 6, "elinewidth": 0.8}
            axes.errorbar(time.value, error.value, error.ci95, time.ci95, label=label, **style)
        axes.set(xlabel="seconds for five folds", ylabel=shown(measure))
        axes.set_xlim(left=0)
        charts.legend(axes)

    def alt() -> str:
        return " ".join(
            f"{LEARNERS[learner]} with {bins} bins has an {shown(measure)} of "
            f"{number(error.value)} in {number(time.value, 2)} s."
            for learner, bins, time, error in points
        )

    return charts.panel(run, " ".join(task), keys, draw, alt, height=3.6)


def parameter_figures(run: Run) -> Section:
    figures = [
        ("Time against the number of bins", _times(run), ""),
        ("AUC by word score and bins", _scores(run, BINARY_TUNING), _SAME_SCORES),
        ("MSE by word score and bins", _scores(run, ORDINAL_TUNING), _SAME_SCORES),
        ("BayesNet and PUK on a binary task", _alternatives(run, _ELECTRONICS, 25), ""),
        ("BayesNet and PUK on an ordinal task", _alternatives(run, _RHODES, 50), ""),
        ("BayesNet against SMO, binary tasks", _bayes_net(run, BINARY_TUNING), _BAND),
        ("BayesNet against SMO, ordinal tasks", _bayes_net(run, ORDINAL_TUNING), _BAND),
        (
            "Speed and error",
            [_speed(run, _RHODES), _speed(run, _ELECTRONICS)],
            "Bars are 95% intervals.",
        ),
    ]
    return Section(
        "Figures of chapter 5",
        [
            Paragraph(
                "These are drawn from our results, at bin counts of our choosing. The thesis "
                "prints no values for its figures, so they get no verdict. Its “Pang dataset” is "
                "scale-rhodes."
            ),
            *charts.numbered(run, 5, figures),
            measured_values(
                "The values behind Figures 5.1 to 5.8",
                run.of_tables(THESIS, "bins", "speed"),
                ("auc", "mse", "seconds"),
                run.command("bins", "speed"),
            ),
        ],
    )
