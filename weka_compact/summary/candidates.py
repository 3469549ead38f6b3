"""The words and pairs that can be topics, and the one that each mention is of."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from weka_compact.summary.clauses import Passage
from weka_compact.summary.glossary import Glossary
from weka_compact.summary.mentions import Mentions
from weka_compact.summary.spool import Spool

MAX_TOPICS = 20_000  # of one word, and as many of two
_MOST_PAIRS = 500_000  # counted at once; beyond that the rarest are forgotten
_FEWEST = 3  # uses of a pair
_TOGETHER = 0.2  # the share of its rarer word's uses that a pair needs to be one thing


@dataclass(frozen=True, eq=False)
class Candidates:
    """Topic i is the root `last[i]`, after the root `first[i]` unless that is −1. `pairs` has the
    ascending keys of the topics of two words, which come first."""

    glossary: Glossary
    first: np.ndarray
    last: np.ndarray
    pairs: np.ndarray
    of_word: np.ndarray

    def __len__(self) -> int:
        return len(self.last)

    @property
    def doubtful(self) -> np.ndarray:
        return (self.first < 0) & self.glossary.doubtful[self.last]

    @classmethod
    def of(cls, spool: Spool, glossary: Glossary) -> "Candidates":
        size = len(glossary.words)

        def count(passage: Passage) -> tuple[np.ndarray, sp.csr_array]:
            _, keys = _pairs(passage.mentions, glossary)
            pairs = sp.csr_array(
                (np.ones(len(keys), np.int32), np.divmod(keys, size)), (size, size)
            )
            return np.bincount(glossary.root.take(passage.mentions.word), minlength=size), pairs

        uses, together = np.zeros(size), sp.csr_array((size, size), dtype=np.int32)
        for words, pairs in spool.each(count):
            uses += words
            together += pairs
            if together.nnz > _MOST_PAIRS:
                together.data[np.argsort(-together.data, kind="stable")[_MOST_PAIRS // 2 :]] = 0
                together.eliminate_zeros()
        together.sort_indices()
        (first, last), counts = together.nonzero(), together.data
        keys = first.astype(np.int64) * size + last
        # A vague word is common in every sense, so the other must be the one that is bound to it.
        first_uses, last_uses = (
            np.where(glossary.vague[w], np.inf, uses[w]) for w in (first, last)
        )
        bound = counts >= np.maximum(_FEWEST, _TOGETHER * np.minimum(first_uses, last_uses))
        pairs = _commonest(counts * bound, MAX_TOPICS)
        words = _commonest(uses * (glossary.thing | glossary.doubtful), MAX_TOPICS)
        of_root = np.full(size, -1, np.int32)
        of_root[words] = len(pairs) + np.arange(len(words))
        first, last = (
            np.append(first[pairs], np.full(len(words), -1)),
            np.append(last[pairs], words),
        )
        return cls(glossary, first, last, keys[pairs], of_root[glossary.root])

    def topics(self, mentions: Mentions) -> np.ndarray:
        """Each mention's topic, or −1. The first word of a pair has none of its own."""
        topics = self.of_word[mentions.word]
        if len(self.pairs):
            at, keys = _pairs(mentions, self.glossary)
            place = self.pairs.searchsorted(keys).clip(max=len(self.pairs) - 1)
            found = self.pairs[place] == keys
            topics[at[found] - 1] = -1
            topics[at[found]] = place[found]
        return topics

    def naming(self, name: str) -> np.ndarray:
        """The topics that hold a word of that name."""
        numbers = self.glossary.numbers
        forms = (
            form for word in name.split() for form in (word, f"{word}s", word.removesuffix("s"))
        )
        roots = self.glossary.root[[numbers[form] for form in forms if form in numbers]]
        return np.flatnonzero(np.isin(self.first, roots) | np.isin(self.last, roots))


def _pairs(mentions: Mentions, glossary: Glossary) -> tuple[np.ndarray, np.ndarray]:
    """The places and keys of the mentions that could end a name of two words."""
    at = (mentions.before >= 0).nonzero()[0]
    first, last = mentions.before[at], mentions.word[at]
    noun = glossary.thing[last] | glossary.doubtful[last] | glossary.vague[last]
    fits = glossary.part[first] & noun
    first, last = glossary.root[first[fits]], glossary.root[last[fits]]
    return at[fits], first.astype(np.int64) * len(glossary.words) + last


def _commonest(counts: np.ndarray, most: int) -> np.ndarray:
    """The ascending places of the largest counts that are not 0."""
    top = np.argsort(-counts, kind="stable")[:most]
    return np.sort(top[counts[top] > 0])
