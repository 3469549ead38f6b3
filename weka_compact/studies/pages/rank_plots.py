"""A study's figures: the critical-difference plot, and learning curves."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from weka_compact.formatting import number
from weka_compact.report.document import Figure
from weka_compact.report.plots import BLUE, GREY, plot
from weka_compact.studies.outline import Outline
from weka_compact.studies.pages.grid import title
from weka_compact.studies.ranking import FEWEST, Ranking
from weka_compact.studies.run import Run


def size_of(ranking: Ranking) -> tuple[float, float]:
    return 6.0, 1.5 + 0.3 * len(ranking.ranks)


def draw_ranks(ranking: Ranking, axes: Axes) -> None:
    """Each bar is one critical difference wide, so two methods differ if their bars do not meet."""
    names = sorted(ranking.ranks, key=ranking.ranks.__getitem__)
    ranks, width = [ranking.ranks[name] for name in names], ranking.critical_difference
    places = range(len(names))
    axes.errorbar(ranks, places, xerr=width / 2, fmt="o", color=BLUE, ecolor=GREY, capsize=3)
    axes.axvspan(ranks[0] - width / 2, ranks[0] + width / 2, color=BLUE, alpha=0.08, linewidth=0)
    axes.set_yticks(places, [f"{name[:40]} ({number(ranking.ranks[name], 2)})" for name in names])
    axes.set_xticks(range(1, len(names) + 1, 1 + len(names) // 15))
    axes.set(
        ylim=(len(names) - 0.5, -0.5), xlabel=f"mean rank over {len(ranking.datasets)} datasets"
    )
    axes.set_title(f"{title(ranking.measure)}: critical difference {number(width, 2)}")
    axes.grid(axis="y", visible=False)


def image_name(ranking: Ranking) -> str:
    return f"ranks-{title(ranking.measure).lower()}.png"


def critical_difference(ranking: Ranking) -> Figure:
    alt = "Mean ranks: " + ", ".join(f"{name} {number(r, 2)}" for name, r in ranking.ranks.items())
    note = (
        "Each bar is one critical difference wide, so two methods differ at 5% by Nemenyi's test "
        "if their bars do not overlap. The band is the best method's bar."
    )
    note += " So few datasets show only the order." * (len(ranking.datasets) < FEWEST)
    drawn = plot(partial(draw_ranks, ranking), f"{alt}.", size_of(ranking))
    caption = f"Critical difference in {title(ranking.measure).replace('Acc', 'acc')}"
    return Figure(caption, [drawn], notes=[note], file=image_name(ranking))


def learning_curves(outline: Outline, run: Run) -> list[Figure]:
    def draw(dataset: str, axes: Axes) -> None:
        sizes, lines = [*map("{:,}".format, outline.datasets[dataset].curve), "all"], {}
        for method in outline.datasets[dataset].methods:
            found = map(run.done, outline.curve(outline.key(dataset, method)))
            values = [result.measures["accuracy"].value if result else np.nan for result in found]
            [lines[method]] = axes.plot(sizes, values, "o-")
        axes.set(title=dataset[:40], xlabel="training documents", ylabel="accuracy")
        axes.figure.legend(
            [*lines.values()],
            [f" {name[:30]}" for name in lines],
            loc="outside lower center",
            ncols=2,
        )

    plots = [
        plot(
            partial(draw, name),
            f"Accuracy on {name} by training size.",
            (4.4, 3.3 + 0.1 * len(d.methods)),
        )
        for name, d in outline.datasets.items()
        if d.curve
    ]
    return [Figure("Learning curves", plots)] if plots else []
