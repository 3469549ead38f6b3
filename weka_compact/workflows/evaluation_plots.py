"""How well each method finds the rarer of two classes, and how true its probabilities are."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from weka_compact.measures.detection import Curve, calibration, share_interval
from weka_compact.report import plots
from weka_compact.report.document import Figure
from weka_compact.workflows.evaluation_measures import RareScores

_STYLES = {
    "compact": (plots.BLUE, "o", "-"),
    "plus": (plots.ORANGE, "s", "--"),
    "general": (plots.GREEN, "^", "-."),
    "bow": (plots.PURPLE, "D", ":"),
}
_BANDS = np.array([0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.98])
_POINTS = 400


def rare_class_figure(rankings: Mapping[str, RareScores], name: str) -> Figure:
    """The rankings are of the class `name`."""
    chances = {method: ranking for method, ranking in rankings.items() if ranking.probabilities}
    curves = f"Precision against recall for {name!r}, by {', '.join(rankings)}."
    bands = (
        f"The share that is {name!r} against its predicted probability, by {', '.join(chances)}."
    )
    return Figure(
        f"Precision-recall curve and calibration plot for {name!r}, on held-out documents",
        [
            plots.plot(partial(_curves, rankings), curves),
            plots.plot(partial(_bands, chances), bands),
        ],
        notes=[
            "Each point of a curve is one threshold, and `train --recall` or `--precision` picks "
            "one. Probabilities that can be taken at their word lie on the diagonal; the bars are "
            "95% intervals."
        ],
    )


def _curves(rankings: Mapping[str, RareScores], axes: Axes) -> None:
    for method, ranking in rankings.items():
        curve = Curve.of(ranking.wanted, ranking.scores)
        steps = np.unique(curve.found.searchsorted(np.linspace(1, curve.found[-1], _POINTS)))
        recall, precision = curve.recall[steps], curve.precision[steps]
        colour, _, line = _STYLES[method]
        axes.step([0, *recall], [precision[0], *precision], line, color=colour, label=method)
    axes.axhline(ranking.wanted.mean(), color=plots.GREY, linewidth=1, label="guessing")
    _frame(axes, "Precision and recall", "recall", "precision")


def _bands(rankings: Mapping[str, RareScores], axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=plots.GREY, linewidth=1)
    for method, ranking in rankings.items():
        said, found, sizes = calibration(ranking.wanted, ranking.scores, _BANDS)
        colour, marker, line = _STYLES[method]
        low, high = share_interval(found, sizes)
        axes.vlines(said, low, high, color=colour, linewidth=1, alpha=0.5)
        axes.plot(said, found / sizes, line + marker, color=colour, label=method)
    _frame(axes, "Calibration", "predicted probability", "observed share")


def _frame(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.legend()
