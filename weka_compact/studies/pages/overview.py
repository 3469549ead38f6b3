"""All the verdicts at a glance: their counts, and measured against published values."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from weka_compact.report.document import Block, Cell, Figure, Paragraph, Section, Table, Tiles
from weka_compact.report.plots import GREEN, GREY, ORANGE, RED, Draw, plot, png
from weka_compact.studies.estimates import shown
from weka_compact.studies.pages.tables import VALUE_COLUMNS, badge, task_names, value_cells
from weka_compact.studies.run import Run
from weka_compact.studies.study import Study
from weka_compact.studies.verdicts import COMPARED, VERDICTS, Judged, comparable, count_verdicts

IMAGE = "overview.png"
_PLOTTED = ("accuracy", "auc", "mse")
_COLOURS = dict(zip(COMPARED, (GREEN, ORANGE, RED), strict=True))
_MARKERS = dict(zip(COMPARED, "osX", strict=True))
_MEANINGS = {
    "agrees": "The gap is within the published 95% half-width plus half of the last printed digit. "
    "Where none is published, within our own half-width. A vocabulary size agrees within 2%.",
    "close": "The gap is within both half-widths added, or twice ours where none is published.",
    "differs": "The gap is larger, in either direction.",
    "other-data": "Measured on a stand-in, so no agreement is claimed.",
    "no-data": "The corpus is not at hand.",
    "not-run": "Outside this run, or too slow for its profile.",
    "failed": "The method could not run. The table gives the reason.",
    "quoted": "Someone else's result, which the paper only cites.",
    "timing": "A time on the paper's hardware. Compare the ratios in its place.",
}


def verdict_section(studies: Sequence[Study], run: Run) -> Section:
    counts = Counter(row.verdict for row in run.judged)
    tiled = [verdict for verdict in VERDICTS if counts[verdict] or verdict in COMPARED]
    shares = []
    for with_interval, words in ((True, "with"), (False, "without")):
        found = comparable(run.judged, with_interval)
        shares.append([f"{words} a published interval", *(str(found[v]) for v in COMPARED)])
    majority = Counter(r.verdict for r in run.judged if r.published.key.method == "majority")
    shares.append(["majority rows, counted apart", *(str(majority[v]) for v in COMPARED)])
    columns = ["values", *COMPARED]
    meanings: list[list[Cell]] = [[badge(verdict), _MEANINGS[verdict]] for verdict in VERDICTS]
    key = Table("The verdicts", ["verdict", "meaning"], meanings, left=2, prose=True)
    rows = {s.title: [r for r in run.judged if r.published.key.source == s.name] for s in studies}
    by_study = (Paragraph(f"{count_verdicts(each)}.", f"{name}:") for name, each in rows.items())
    return Section(
        "Verdicts",
        [
            Paragraph(f"Each of the {len(run.judged)} published values has one verdict."),
            Tiles([(str(counts[verdict]), badge(verdict)) for verdict in tiled]),
            Table("Values measured on the papers' own data", columns, shares, prose=True),
            *by_study,
            Section("What the verdicts mean", [key], folded=True),
        ],
    )


def _compared(run: Run, metric: str) -> list[Judged]:
    return [
        row
        for row in run.judged
        if row.verdict in COMPARED
        and row.published.metric == metric
        and row.published.key.method != "majority"
    ]


def _title(metric: str) -> str:
    return shown(metric).replace("accuracy", "Accuracy")


def _scatter(metric: str, rows: list[Judged], axes: Axes) -> None:
    axes.set(title=_title(metric), xlabel="published", ylabel="measured", box_aspect=1)
    if not rows:
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "no results yet", ha="center", color=GREY)
        return
    legend = []
    for verdict in COMPARED:
        some = [row for row in rows if row.verdict == verdict]
        style: dict = {"color": _COLOURS[verdict], "marker": _MARKERS[verdict], "linestyle": ""}
        legend.append(Line2D([], [], label=f"{verdict} ({len(some)})", markersize=6.5, **style))
        axes.errorbar(
            [float(row.published.value) for row in some],
            [row.measured for row in some],
            xerr=[float(row.published.ci95 or 0) for row in some],
            yerr=np.nan_to_num([row.ci95 for row in some]),
            markersize=6,
            markeredgecolor="white",
            markeredgewidth=0.5,
            elinewidth=0.9,
            **style,
        )
    axes.locator_params(nbins=7, steps=[1, 2, 5, 10])
    if metric == "mse":  # one task's errors can be five times another's
        axes.set(xscale="log", yscale="log", title="MSE (log scale)")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
            axis.set_major_formatter(FormatStrFormatter("%g"))
            axis.set_minor_locator(NullLocator())
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    span = min(ends), max(ends)
    axes.plot(span, span, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    axes.set(xlim=span, ylim=span)
    axes.legend(handles=legend, loc="upper left", handletextpad=0.2)


def _gaps(metric: str, rows: list[Judged], axes: Axes) -> None:
    for y, row in enumerate(rows):
        axes.barh(y, 2 * row.tolerance, left=-row.tolerance, height=0.7, color="#dde2e7")
        colour, marker = _COLOURS[row.verdict], _MARKERS[row.verdict]
        axes.errorbar(row.gap, y, xerr=row.ci95, color=colour, marker=marker, elinewidth=1)
    tasks = task_names(row.published.key for row in rows)
    labels = [f"{tasks[(p := row.published).key]}{p.mark}, {p.key.method}" for row in rows]
    axes.set_yticks(range(len(rows)), labels, fontsize=8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(title=_title(metric), xlabel="measured less published", ylim=(len(rows) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="y", visible=False)


def _panels(run: Run) -> dict[str, Draw]:
    return {metric: partial(_scatter, metric, _compared(run, metric)) for metric in _PLOTTED}


def overview_image(run: Run) -> bytes:
    title = "Measured against published values, with 95% intervals"
    return png(list(_panels(run).values()), (3.8, 4.3), title)


def overview(run: Run) -> Section:
    def alt(metric: str, rows: list[Judged]) -> str:
        counts = count_verdicts(rows) or "no results yet"
        return f"{_title(metric)}, measured against published: {counts}."

    scatters = [
        plot(draw, alt(m, _compared(run, m)), (3.4, 3.6)) for m, draw in _panels(run).items()
    ]
    note = "The dashed line is equality. Stand-ins and majority rows are left out."
    caption = "Each comparable value, with both 95% intervals"
    blocks: list[Block] = [Figure(caption, scatters, notes=[note], file=IMAGE)]
    gaps = [
        plot(partial(_gaps, metric, rows), alt(metric, rows), (4.4, 0.9 + 0.19 * len(rows)))
        for metric in _PLOTTED
        if (rows := [row for row in _compared(run, metric) if row.published.ci95])
    ]
    if gaps:
        note = "A point agrees within its grey bar, the published interval. Whiskers are ours."
        marked = dict.fromkeys(f"† {row.caveat}" for row in run.published if row.caveat)
        blocks.append(
            Figure("The gaps, where an interval is published", gaps, notes=[note, *marked])
        )
    if odd := [row for row in run.judged if row.verdict in ("differs", "failed")]:
        lines = [
            [
                f"{(k := r.published.key).table} {k.dataset}",
                k.method_name,
                shown(r.published.metric),
                *value_cells(r),
            ]
            for r in odd
        ]
        columns = ["table and task", "method", "measure", *VALUE_COLUMNS]
        blocks.append(Table("Every value that differs or failed", columns, lines, left=4))
    return Section("Measured against published", blocks)
