"""Figures 6.1 to 6.6, and the learning curves of Tables 6.2 to 6.7, from our results."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from weka_compact.formatting import number
from weka_compact.replication import charts
from weka_compact.replication.charts import COLOURS, Line, Panel, figure, lines
from weka_compact.replication.gaudette.experiments import CURVE_TABLES, thesis_keys
from weka_compact.replication.gaudette.names import BOOK_CURVES, METHOD_NAMES, yardstick
from weka_compact.replication.published import THESIS, published
from weka_compact.report.document import Section
from weka_compact.report.plots import GREY
from weka_compact.studies.estimates import shown
from weka_compact.studies.pages.tables import measured_values
from weka_compact.studies.result import Key
from weka_compact.studies.run import Run

_TASKS = ("binary", "ordinal")
_PALE = 0.4


def _curve(run: Run, table: str, measure: str | None = None) -> Panel:
    """Our curves, over the thesis's own in dashes."""
    rows = [row for row in published(THESIS) if row.key.table == table]
    dataset, task = rows[0].key[2:4]
    drawn = measure or yardstick(task)
    theirs = {m: [r for r in rows if (r.key.method, r.metric) == (m, drawn)] for m in METHOD_NAMES}

    def thesis(axes: Axes) -> None:
        for method, some in theirs.items():
            sizes = [int(row.key.options["train"]) for row in some]
            values, label = [float(row.value) for row in some], f"{METHOD_NAMES[method]}, thesis"
            axes.plot(sizes, values, "--", color=COLOURS[method], linewidth=1, label=label)

    series = [
        Line(METHOD_NAMES[m], [row.key for row in some], COLOURS[m]) for m, some in theirs.items()
    ]
    return lines(run, f"{dataset} {task}", series, "train", drawn, thesis)


def _size(key: Key) -> int:
    return int(key.options["train"])


def _slow(key: Key) -> bool:
    return _size(key) > (2000 if key.method == "bow" else 10_000)


def _repeated(
    run: Run, task: str, measures: Sequence[str], wanted: Callable[[Key], bool] = lambda key: True
) -> list[Panel]:
    """For each corpus, a row per method and size: a point for a score, stacked bars for times."""
    keys = [key for key in thesis_keys() if key.table == "repeats" and key.task == task]
    return [
        _rows(run, f"{name} {task}", [k for k in keys if k.dataset == name and wanted(k)], measures)
        for name in dict.fromkeys(key.dataset for key in keys)
    ]


def _rows(run: Run, title: str, keys: list[Key], measures: Sequence[str]) -> Panel:
    results = run.finished(sorted(keys, key=_size))
    labels = [f"{METHOD_NAMES[r.key.method]}, {_size(r.key):,}" for r in results]
    timed = measures[0].endswith("seconds")

    def draw(axes: Axes) -> None:
        for y, result in enumerate(results):
            first, *rest = (result.measures[name] for name in measures)
            colour = COLOURS[result.key.method]
            if rest:
                axes.barh(y, first.value, 0.6, color=colour)
                axes.barh(y, rest[0].value, 0.6, first.value, color=colour, alpha=_PALE)
            elif timed:
                axes.barh(y, first.value, 0.6, color=colour, xerr=first.ci95, capsize=3)
            else:
                axes.errorbar(first.value, y, xerr=first.ci95, fmt="o", color=colour, capsize=3)
        axes.set_yticks(range(len(results)), labels)
        axes.set(ylim=(len(results) - 0.5, -0.5), xlabel=shown(measures[0]))
        axes.grid(axis="y", visible=False)
        axes.locator_params(axis="x", nbins=5)
        if len(measures) > 1:
            axes.set_xlabel("seconds")
            parts = (
                Patch(color=GREY, label="set-up"),
                Patch(color=GREY, alpha=_PALE, label="classifier"),
            )
            axes.figure.legend(handles=parts, loc="outside lower center", ncols=2)

    def alt() -> str:
        values = (" and ".join(number(r.measures[m].value) for m in measures) for r in results)
        listed = "; ".join(f"{label}: {value}" for label, value in zip(labels, values, strict=True))
        return f"Mean {' and '.join(shown(m) for m in measures)}. {listed}."

    return charts.panel(
        run, title, keys, draw, alt, 0.85 + 0.25 * len(measures) + 0.33 * len(results)
    )


def curve_figures(run: Run) -> Section:
    def scores(task: str) -> list[Panel]:
        return [p for m in ("accuracy", yardstick(task)) for p in _repeated(run, task, [m])]

    def times(measures: Sequence[str], wanted: Callable[[Key], bool]) -> list[Panel]:
        return [p for task in _TASKS for p in _repeated(run, task, measures, wanted)]

    both = ("setup_seconds", "learner_seconds")
    intervals = "Whiskers are 95% intervals over the repeated runs."
    figures = [
        (
            "Run time against training size",
            [_curve(run, table, "seconds") for table in BOOK_CURVES.values()],
            "The thesis's times are from 2009 hardware: compare the slopes, not the heights.",
        ),
        (
            "Repeated runs, binary tasks",
            scores("binary"),
            f"{intervals} The AUC of bag of words is computed as in the thesis.",
        ),
        ("Repeated runs, ordinal tasks", scores("ordinal"), intervals),
        ("Set-up time", times(["setup_seconds"], lambda key: True), intervals),
        ("Time of the faster runs", times(both, lambda key: not _slow(key)), ""),
        ("Time of the slower runs", times(both, _slow), ""),
    ]
    return Section(
        "Figures of chapter 6",
        [
            *charts.numbered(run, 6, figures),
            figure(
                run,
                "The learning curves of Tables 6.2 to 6.7",
                [_curve(run, table) for table in CURVE_TABLES],
                "The AUC of bag of words is computed as in the thesis.",
            ),
            measured_values(
                "The values behind Figures 6.2 to 6.6",
                run.of_tables(THESIS, "repeats"),
                ("accuracy", "auc", "fair-auc", "mse", *both),
                run.command("repeats"),
            ),
        ],
    )
