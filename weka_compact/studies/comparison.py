"""Two results on the same documents, under the test that suits how they were measured."""

import math
from dataclasses import dataclass

import numpy as np

from weka_compact.formatting import p_value
from weka_compact.measures.statistics import mcnemar, mean, paired_t_test
from weka_compact.studies.estimates import merit
from weka_compact.studies.result import Result, unpack

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Comparison:
    """`ours` is `a`'s mean and `theirs` is `b`'s, both over the folds that both ran."""

    a: Result
    b: Result
    measure: str
    ours: float
    theirs: float
    difference: float
    folds: int
    p: float
    p_corrected: float = math.nan

    @property
    def lead(self) -> float:
        """Above 0 where `a` is the better."""
        return round(merit(self.measure, self.difference), 12)

    @property
    def p_strict(self) -> float:
        """The p to judge by: the corrected one, where there is one."""
        return self.p if math.isnan(self.p_corrected) else self.p_corrected

    @property
    def clear(self) -> bool:
        return self.p_strict < SIGNIFICANT

    @property
    def times_faster(self) -> float:
        a, b = self.a.get("seconds"), self.b.get("seconds")
        return b.value / a.value if a and b and a.value else math.nan

    def p_values(self) -> list[str]:
        return [p_value(self.p), p_value(self.p_corrected)]


def compare(a: Result, b: Result, measure: str = "accuracy", fold: int | None = None) -> Comparison:
    """McNemar's test for an accuracy on one test set, or on one `fold`. Else paired t-tests."""
    found = a.get(measure), b.get(measure)
    assert found[0] and found[1], f"{a.key.name} and {b.key.name} need {measure}"
    part = slice(None) if fold is None else slice(fold, fold + 1)
    shared = min(len(found[0].per_fold), len(found[1].per_fold))
    ours, theirs = found[0].per_fold[:shared][part], found[1].per_fold[:shared][part]
    gaps = np.subtract(ours, theirs)
    right = [result.right.get(measure, [])[part] for result in (a, b)]
    p: tuple[float, ...] = paired_t_test(gaps), paired_t_test(gaps, a.test_to_train)
    if len(right[0]) == len(right[1]) == 1:
        p = (mcnemar(unpack(right[0][0]), unpack(right[1][0])),)
    return Comparison(a, b, measure, mean(ours), mean(theirs), mean(gaps.tolist()), len(gaps), *p)
