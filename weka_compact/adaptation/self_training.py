"""Compact features retrained on the target documents that the sources are surest about.

In neither paper. The variant was chosen on hotel reviews, film snippets, product sentences and
Rhodes's reviews, none of which it is then measured on.
"""

from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import Adapter, Domains, Known, mixed
from weka_compact.adaptation.memo import once
from weka_compact.adaptation.pooled import AllData, pool
from weka_compact.errors import InputError
from weka_compact.models.methods import Supervised
from weka_compact.models.model import Fitted


def surest(
    scores: np.ndarray, positive_share: float, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Call the top `positive_share` positive and the rest negative, and keep the outer `share`
    of each side: their positions, and those labels."""
    order, positives = np.argsort(scores, kind="stable"), round(positive_share * len(scores))
    low, high = int(share * (len(scores) - positives)), int(share * positives)
    return np.append(order[:low], order[len(order) - high :]), np.repeat([0, 1], [low, high])


@dataclass(frozen=True)
class SelfTraining(Adapter):
    """A teacher trained on the sources ranks the unlabelled target text, and a student learns
    from its `surest` and the labelled target documents.

    A ranking survives a change of domain better than a threshold does, so the ranking is cut at
    the share of positives among the target's labels or, with none, among the sources'.
    """

    base: Supervised
    share: float = 0.5
    target_labels = "optional"
    reads_unlabelled = True

    def fit(self, domains: Domains, known: Known) -> Fitted:
        def teach() -> np.ndarray:
            return AllData(self.base).fit(domains, known).predict(domains.target)[1][:, 1]

        def study() -> Fitted:
            scores, others = once(domains, ("teacher", self.base), teach), known.others(size)
            sample = known.labels if len(known) else pool(domains).labels
            chosen, guessed = surest(scores[others], float(sample.mean()), self.share)
            rows, labels = np.append(known.rows, others[chosen]), np.append(known.labels, guessed)
            if len(np.unique(labels)) < 2:
                raise InputError(
                    f"The target's {size:,} documents are too few to pick some of each class "
                    "from. Give more target text."
                )
            return self.base.fit(mixed(domains.labelled(rows, labels)))

        size = len(domains.target)
        return study() if len(known) else once(domains, self, study)
