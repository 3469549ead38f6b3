"""Every number of a summary: each group's level, over time, and whether it changed."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weka_compact.summary.changes import LEVEL, allowing_for_all, likeliest_step
from weka_compact.summary.likelihood import Gauge, likelihood_ratios, overall_mix
from weka_compact.summary.ranking import against_the_rest, worst_first
from weka_compact.summary.sides import Sides

EVERYONE = -1


class Span(NamedTuple):
    value: float
    low: float
    high: float


class Level(NamedTuple):
    documents: int
    share: Span
    rating: Span | None

    @property
    def headline(self) -> Span:
        """What is ranked, tested and drawn."""
        return self.rating or self.share


@dataclass(frozen=True)
class Change:
    """`period` is the first after the change. `p` allows for all times and all series."""

    period: int
    before: Level
    after: Level
    z: float
    p: float

    @property
    def worse(self) -> bool:
        return self.z > 0

    @property
    def clear(self) -> bool:
        return self.p <= LEVEL


@dataclass(frozen=True)
class Series:
    """A group, or `EVERYONE`. `standing` is 1 if it is clearly worse than the rest, and −1 if it is
    clearly better. `change` is its likeliest, which may well be chance."""

    group: int
    total: Level
    periods: dict[int, Level]
    change: Change | None
    standing: int = 0

    @property
    def changed(self) -> Change | None:
        return self.change if self.change and self.change.clear else None


def measure_levels(
    probabilities: np.ndarray, sides: Sides, groups: np.ndarray, periods: np.ndarray
) -> list[Series]:
    """Everyone, and then the groups from worst to best. A document's group or period may be −1."""
    ratios = likelihood_ratios(probabilities, sides.trained_mix)
    mix = overall_mix(ratios, sides.trained_mix)
    gauges = [Gauge(ratios, mix, sides.negative.astype(float), is_share=True)]
    if sides.ratings is not None:
        gauges.append(Gauge(ratios, mix, sides.ratings, is_share=False))
    order = np.argsort(groups, kind="stable")
    numbers, starts = np.unique(groups[order], return_index=True)
    members = dict(zip(numbers.tolist(), np.split(order, starts[1:]), strict=True))
    members = {EVERYONE: order} | {g: rows for g, rows in members.items() if g != EVERYONE}
    found = [_series(group, rows, periods[rows], gauges) for group, rows in members.items()]
    everyone, *others = _allowing_for_each_other([series for series, _ in found])
    if not others:
        return [everyone]
    curves = np.array([curve for _, curve in found[1:]])
    standings = against_the_rest(curves)
    ranked = worst_first(curves, np.array([one.total.documents for one in others]), standings)
    return [everyone, *(dataclasses.replace(others[i], standing=int(standings[i])) for i in ranked)]


def _series(
    group: int, rows: np.ndarray, periods: np.ndarray, gauges: list[Gauge]
) -> tuple[Series, np.ndarray]:
    """With the curve of its headline measure."""
    met, cells, sizes = np.unique(periods, return_inverse=True, return_counts=True)
    curves = [gauge.curves(rows, cells, len(met)) for gauge in gauges]
    curves = [c / g.dispersion(rows, c.sum(axis=0)) for g, c in zip(gauges, curves, strict=True)]
    dated = met >= 0
    step = likeliest_step(curves[-1][dated], sizes[dated])
    cut = met[dated][step.at] if step else 0
    parts = np.array([np.ones(len(met)), dated & (met < cut), met >= cut])

    def each(values: np.ndarray) -> np.ndarray:
        return np.concatenate([parts @ values, values[dated]])

    spans = [
        [Span(*row) for row in np.column_stack(gauge.spans(each(own))).tolist()]
        for gauge, own in zip(gauges, curves, strict=True)
    ]
    total, before, after, *over_time = (
        Level(int(size), share, rating[0] if rating else None)
        for size, share, *rating in zip(each(sizes), *spans, strict=True)
    )
    change = Change(int(cut), before, after, step.z, step.p) if step else None
    by_period = dict(zip(met[dated].tolist(), over_time, strict=True))
    return Series(group, total, by_period, change), curves[-1].sum(axis=0)


def _allowing_for_each_other(series: list[Series]) -> list[Series]:
    tested = {place: one.change for place, one in enumerate(series) if one.change}
    adjusted = allowing_for_all(np.array([change.p for change in tested.values()]))
    for (place, change), p in zip(tested.items(), adjusted.tolist(), strict=True):
        series[place] = dataclasses.replace(series[place], change=dataclasses.replace(change, p=p))
    return series
