"""Which topics to show: the commonest, those particular to a group, and those behind a change."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from weka_compact.summary.changes import LEVEL
from weka_compact.summary.levels import EVERYONE, Series
from weka_compact.summary.likelihood import Z95
from weka_compact.summary.scopes import COMPLAINT, PRAISE, Scope, Scopes

SHOWN = 12  # complaints, and as many of praise
REASONS = 6
_FEWEST = 2  # documents, so that there are two to quote
_FEWEST_TESTED = 3
_LEANING = 0.8
_DOUBT = 2  # taken from the z of a word that may be no noun
_PARTICULAR = 7  # at most, so that the commonest are there too


class Pick(NamedTuple):
    """`compared` is the topic's share of the other documents, or of those before the change.

    A particular topic's `margin` is above 0 if it is so even after allowing for all the groups.
    """

    scope: Scope
    column: int
    documents: int
    share: float
    compared: float | None
    particular: bool
    margin: float = -np.inf


def pick_topics(scopes: Scopes, counts: sp.csr_array, series: list[Series]) -> Iterator[Pick]:
    """Each scope's topics of each side, in the order to show them."""
    sizes, sure = scopes.sizes(), ~scopes.candidates.doubtful

    def of(scope: Scope) -> tuple[np.ndarray, int]:
        number = scopes.numbers[scope]
        return counts[number : number + 1].toarray().reshape(-1, 2).T, int(sizes[number])

    everyone, population = of(Scope(EVERYONE))
    for one in series:
        if (scope := Scope(one.group)) not in scopes.numbers:
            continue
        own, size = of(scope)
        for side in (COMPLAINT, PRAISE):
            rest = everyone[side] - own[side]
            sides = own[side], own[1 - side]
            special = _particular(*sides, rest, (size, population - size), sure, len(series))
            usual = _commonest(own[side] * sure, own[1 - side], [*special])
            for topic in [*special, *usual]:
                elsewhere = float(rest[topic] / (population - size)) if population > size else None
                found = int(own[side, topic])
                standing = topic in special, special.get(topic, -np.inf)
                yield Pick(scope, 2 * topic + side, found, found / size, elsewhere, *standing)
        if change := one.changed:
            side, scope = COMPLAINT if change.worse else PRAISE, Scope(one.group, "after")
            (before, earlier), (after, later) = of(Scope(one.group, "before")), of(scope)
            tested = np.flatnonzero((after[side] >= _FEWEST_TESTED) & sure)
            z = _excess(after[side, tested], later, before[side, tested], earlier)
            bar = np.sqrt(2 * np.log(max(len(tested), 8)))  # about the largest z that chance gives
            for topic in tested[_top(z, bar, REASONS)].tolist():
                found, was = int(after[side, topic]), float(before[side, topic] / earlier)
                yield Pick(scope, 2 * topic + side, found, found / later, was, False)


def _commonest(own: np.ndarray, opposite: np.ndarray, taken: list[int]) -> list[int]:
    """A topic that is mostly on the other side needs more documents to be listed on this one."""
    topics = np.setdiff1d(np.flatnonzero(own >= _FEWEST), taken).astype(int)
    weight = own[topics] * np.sqrt(own[topics] / (own[topics] + opposite[topics]))
    chosen = topics[_top(weight, 0, SHOWN - len(taken))]
    return chosen[np.argsort(-own[chosen], kind="stable")].tolist()


def _particular(
    own: np.ndarray,
    opposite: np.ndarray,
    rest: np.ndarray,
    sizes: tuple[int, int],
    sure: np.ndarray,
    groups: int,
) -> dict[int, float]:
    """Topics in more of a group's documents than of the others', which have those `sizes`, and
    their margins.

    A topic must also make up more of its complaints, or a group would get every topic merely for
    having more of them. The bar allows for the number of topics tried.
    """
    # What a group is known for comes up on both sides, and belongs on the one that it leans to.
    leans = (own >= opposite) | (own * float(opposite.sum()) >= _LEANING * opposite * own.sum())
    tested = np.flatnonzero((own >= _FEWEST_TESTED) & leans)
    if not len(tested) or not rest.any():
        return {}
    z = _excess(own[tested], own.sum(), rest[tested], rest.sum()) - _DOUBT * ~sure[tested]
    by_documents = _excess(own[tested], sizes[0], rest[tested], sizes[1])
    z *= by_documents >= Z95
    bar, among_all = (-NormalDist().inv_cdf(LEVEL / np.count_nonzero(own) / n) for n in (1, groups))
    margins = np.minimum(z, by_documents) - among_all
    return {int(tested[at]): float(margins[at]) for at in _top(z, bar, _PARTICULAR)}


def _excess(found: np.ndarray, size: int, others: np.ndarray, other_size: int) -> np.ndarray:
    """The signed root of Dunning's log-likelihood ratio, which suits small counts."""
    rate = (found + others) / (size + other_size)
    cells = [(found, size * rate), (others, other_size * rate)]
    cells += [(size - found, size * (1 - rate)), (other_size - others, other_size * (1 - rate))]
    ratio = sum(seen * np.log(seen.clip(1e-9) / expected.clip(1e-9)) for seen, expected in cells)
    return np.sign(found - size * rate) * np.sqrt(2 * np.maximum(ratio, 0))


def _top(values: np.ndarray, least: float, most: int) -> np.ndarray:
    order = np.argsort(-values, kind="stable")[:most]
    return order[values[order] >= least]
