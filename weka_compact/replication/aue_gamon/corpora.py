"""The public domains on which the paper's protocol is run, joined into one set of documents."""

from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import columns, recounted, term_orders
from weka_compact.adaptation.folds import Span, spans
from weka_compact.adaptation.memo import once
from weka_compact.adaptation.pooled import MIN_COUNT
from weka_compact.measures.splits import shuffled
from weka_compact.replication.library import Library
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents, join

GROUPS = {
    "amazon": ("amazon-books", "amazon-dvd", "amazon-electronics", "amazon-kitchen"),
    "varied": ("polarity", "amazon-books", "amazon-kitchen", "twitter"),
}
DOMAINS = tuple(dict.fromkeys(name for group in GROUPS.values() for name in group))
OTHER_DATA = "Public domains stand in for the paper's three unreleased corpora."
DOMAIN_SIZE = 2000  # section 5.1
# Domains share features only if they share a tokeniser, and all but polarity have this one.
TOKENISER = "split"
_CLASSES = ("negative", "positive")


@dataclass(frozen=True)
class Joined:
    documents: Documents
    spans: dict[str, Span]


def joined(library: Library, analyser: Analyser, rare: int = 1) -> Joined:
    """Every domain, less the longer n-grams that occur under `rare` times in all of them."""

    def build() -> Joined:
        parts = [_domain(library, name, analyser) for name in DOMAINS]
        data = join(parts)
        often = data.counts.matrix.sum(axis=0) >= rare
        kept = np.flatnonzero(often | (term_orders(data.counts) == 1))
        where = dict(zip(DOMAINS, spans([len(part) for part in parts]), strict=True))
        return Joined(recounted(data, columns(data.counts, kept)), where)

    return once(library, (analyser, rare), build)


def never_kept(library: Library) -> int:
    """No rare-word rule keeps a term that is rarer than this, so it need not be carried."""
    return min(MIN_COUNT, library.settings.min_count)


def _domain(library: Library, name: str, analyser: Analyser) -> Documents:
    """A corpus as two classes; of one with a fixed split, a balanced draw of training rows."""
    corpus = library.corpus(name)
    rows = np.arange(len(corpus.texts))
    if corpus.test is not None:
        order = shuffled(len(rows), library.settings.seed)
        order = order[~corpus.test[order]]
        sides = [order[corpus.positive[order] == side] for side in (False, True)]
        rows = np.sort(np.concatenate([side[: DOMAIN_SIZE // 2] for side in sides]))
    positive = corpus.positive[rows]
    counts = analyser.count([corpus.texts[row] for row in rows])
    return Documents(counts, positive.astype(int), _CLASSES, positive)
