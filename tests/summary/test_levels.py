"""The numbers, on documents judged by an imagined model whose probabilities are exactly right."""

import numpy as np
import pytest
from scipy.stats import binom, chi2

from weka_compact.summary.changes import _chance_of_largest, allowing_for_all
from weka_compact.summary.levels import measure_levels
from weka_compact.summary.periods import periods_of
from weka_compact.summary.sides import Sides

TWO = Sides(np.array([True, False]), None, np.array([0.2, 0.8]), "")
FIVE = Sides(np.arange(5) < 2, np.arange(1.0, 6), np.array([0.1, 0.1, 0.1, 0.3, 0.4]), "")


def judged(labels, sides, random, apart=3.0):
    evidence = random.normal(apart * labels)[:, None] - apart * np.arange(len(sides.negative))
    joint = sides.trained_mix * np.exp(-(evidence**2) / 2)
    return joint / joint.sum(axis=1, keepdims=True)


def levels(shares, random, groups=None, periods=None):
    probabilities = judged(random.rand(len(shares)) >= shares, TWO, random)
    none = np.full(len(shares), -1)
    return measure_levels(
        probabilities, TWO, *(none if x is None else x for x in (groups, periods))
    )


def whole(probabilities, sides):
    none = np.full(len(probabilities), -1)
    return measure_levels(probabilities, sides, none, none)[0].total


@pytest.mark.parametrize("share", [0.05, 0.6, 0.9])
def test_a_share_is_what_em_converges_to(share):
    probabilities = judged(np.arange(20_000) >= share * 20_000, TWO, np.random.RandomState(1), 1.5)
    mix = TWO.trained_mix
    for _ in range(500):
        joint = probabilities * mix / TWO.trained_mix
        mix = (joint / joint.sum(axis=1, keepdims=True)).mean(axis=0)
    found = whole(probabilities, TWO).share
    assert found.value == pytest.approx(mix[0], abs=2e-4)
    assert abs(found.value - share) < 0.02 < abs(probabilities[:, 0].mean() - share)


@pytest.mark.parametrize(("negative", "size"), [(0, 5), (3, 3), (7, 40), (300, 5000)])
def test_sure_labels_give_the_binomial_interval(negative, size):
    found = whole(np.eye(2)[(np.arange(size) >= negative).astype(int)], TWO).share
    grid = np.linspace(0, 1, 100_001)
    fit = binom.logpmf(negative, size, grid)
    inside = grid[2 * (fit.max() - fit) <= chi2.ppf(0.95, 1)]
    assert found == pytest.approx((negative / size, inside[0], inside[-1]), abs=1e-3)


def test_intervals_hold_the_true_share_19_times_in_20():
    groups = np.arange(1000).repeat(60)
    _, *found = levels(np.full(len(groups), 0.4), np.random.RandomState(1), groups)
    held = np.mean([one.total.share.low <= 0.4 <= one.total.share.high for one in found])
    assert 0.93 < held < 0.97


def test_ratings_are_corrected_too():
    random = np.random.RandomState(1)
    labels = random.choice(5, 10_000, p=[0.4, 0.2, 0.1, 0.1, 0.2])
    total = whole(judged(labels, FIVE, random, apart=1), FIVE)
    assert total.rating.low < total.rating.value < total.rating.high
    assert total.rating.value == pytest.approx(labels.mean() + 1, abs=0.04)
    assert total.share.value == pytest.approx(0.6, abs=0.02)


def test_ratings_at_both_extremes_get_a_wider_interval():
    random = np.random.RandomState(1)
    labels = np.append(random.choice([0, 4], 400), random.choice([1, 2, 3], 8000))
    groups = (np.arange(len(labels)) >= 400).astype(int)
    found = measure_levels(np.eye(5)[labels], FIVE, groups, np.full(len(labels), -1))
    [split] = [one.total.rating for one in found if one.group == 0]
    assert split.high - split.low == pytest.approx(2 * 1.96 * 2 / 400**0.5, rel=0.15)


def test_chance_is_seldom_called_a_change():
    groups, alarms = np.arange(20).repeat(100), 0
    for random in map(np.random.RandomState, range(100)):
        found = levels(np.full(2000, 0.2), random, groups, random.randint(12, size=2000))
        alarms += any(one.changed for one in found)
    assert alarms <= 9  # a rate of 5% passes this 97 times in 100


def test_a_real_change_is_found_and_dated():
    random = np.random.RandomState(1)
    groups, months = np.arange(100).repeat(200), random.randint(-1, 12, size=20_000)
    found = levels(np.where((groups == 7) & (months >= 6), 0.6, 0.2), random, groups, months)
    [changed] = [one for one in found if one.changed]
    assert (changed.group, changed.change.period, changed.change.worse) == (7, 6, True)
    dated = changed.change.before.documents + changed.change.after.documents
    assert dated == ((groups == 7) & (months >= 0)).sum() < changed.total.documents


def test_the_bound_on_the_largest_z_is_close_above_its_real_chance():
    walks = np.random.RandomState(1).normal(size=(200_000, 12)).cumsum(axis=1)
    part = np.arange(1, 12) / 12
    z = (walks[:, :-1] - part * walks[:, -1:]) / np.sqrt(12 * part * (1 - part))
    odds, real = part / (1 - part), (np.abs(z).max(axis=1) > 3).mean()
    assert real < _chance_of_largest(3, np.sqrt(odds[:-1] / odds[1:])) < 1.2 * real


def test_holm():
    assert allowing_for_all(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("small", [1, 200])
def test_a_small_group_does_not_top_the_ranking_by_chance(small):
    groups = np.repeat(np.arange(2 + small), [300, 300, *[3] * small])
    shares = np.select([groups == 0, groups == 2], [0.35, 1.0], 0.2)
    _, first, *rest = levels(shares, np.random.RandomState(1), groups)
    assert first.group == 0
    assert max(one.total.share.value for one in rest) == 1


@pytest.mark.parametrize("seed", range(3))
def test_among_groups_that_are_all_alike_the_tiny_ones_do_not_lead(seed):
    random = np.random.RandomState(seed)
    groups = np.repeat(np.arange(120), [*[40] * 20, *random.randint(1, 8, 100)])
    _, *ranked = levels(np.full(len(groups), 0.2), random, groups)
    assert all(one.total.documents == 40 or one.standing > 0 for one in ranked[:10])


def test_a_small_group_leads_when_it_is_clearly_worse():
    groups = np.repeat(np.arange(4), [300, 300, 300, 15])
    _, first, *_ = levels(np.where(groups == 3, 1, 0.2), np.random.RandomState(1), groups)
    assert (first.group, first.standing) == (3, 1)


@pytest.mark.parametrize(
    ("first", "last", "step", "codes"),
    [
        ("2024-03-01", "2024-03-10", "D", ("2024-03-01", "2024-03-09")),
        ("2024-03-01", "2024-05-01", "D", ("2024-02-26", "2024-04-29")),
        ("2024-03", "2024-06", "M", ("2024-03", "2024-05")),
        ("2023-12-31", "2025-01-01", "D", ("2023-12", "2024-12")),
        ("2015-01-01", "2025-01-01", "D", ("2015-Q1", "2024-Q4")),
        ("1960-01-01", "2025-01-01", "D", ("1960", "2024")),
        ("2020", "2025", "Y", ("2020", "2024")),
    ],
)
def test_the_period_suits_the_dates(first, last, step, codes):
    days = np.arange(first, last, dtype=f"datetime64[{step}]").astype("datetime64[D]")
    periods = periods_of(days.astype(int))
    assert (periods.code(0), periods.code(len(periods) - 1)) == codes
