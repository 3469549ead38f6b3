"""The chosen topics in people's own words: a name, what is said of it, and two sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from weka_compact.summary.choice import Pick
from weka_compact.summary.clauses import Passage
from weka_compact.summary.scopes import Scope, Scopes
from weka_compact.text.arrays import take, text_bytes

QUOTES = 2
LONGEST_QUOTE = 200  # characters
_KEPT = 4  # sentences for each topic, so that two topics need not share one
_NAMING = 2 / 3  # the share of a topic's documents at which "soup" becomes "cold soup"
_DESCRIBING = {True: 0.03, False: 0.15}  # the share that a quality needs, by whether it is listed
_CONTRARY = 0.3  # a score; "comfortable" does not describe a complaint, even in a sentence of one


@dataclass(frozen=True)
class Topic:
    """`documents` have it in a clause of its side. `compared` is its share of the other groups'
    documents, or of those before a change."""

    name: str
    documents: int
    share: float
    compared: float | None
    particular: bool
    qualities: tuple[str, ...]
    quotes: tuple[str, ...]


class _Evidence:
    """For each pick, its best sentences so far, and counts of its spellings and qualities."""

    def __init__(self, scopes: Scopes, picks: list[Pick]) -> None:
        self.scopes, self.glossary = scopes, scopes.candidates.glossary
        keys = np.array([scopes.numbers[p.scope] * scopes.width + p.column for p in picks])
        self._order = keys.argsort()
        self._keys = np.append(keys[self._order], np.iinfo(np.int64).max)
        self._wanted = np.zeros(scopes.width, bool)
        self._wanted[[pick.column for pick in picks]] = True
        self._bar = np.full(len(picks), -np.inf)
        self.sentences: list[dict[str, float]] = [{} for _ in picks]
        none = sp.csr_array((len(picks), len(self.glossary.words)), dtype=np.int32)
        self.qualities = self.forms = self.first_forms = none

    def add(self, passage: Passage) -> None:
        at, columns, documents = self.scopes.columns(passage)
        crowd = np.bincount(passage.mentions.clause[at])
        kept = self._wanted[columns].nonzero()[0]
        at, columns, documents = at[kept], columns[kept], documents[kept]
        word, before, after, aptness, clause = (values[at] for values in passage.mentions)
        pair = columns < 2 * len(self.scopes.candidates.pairs)
        quality = np.append(self.glossary.quality, False)
        opening = np.where(pair, passage.mentions.before[at - 1], before)
        said = np.where(quality[opening], opening, np.where(quality[after], after, -1))
        said[self.glossary.score[said] * (2 * (columns % 2) - 1) < -_CONTRARY] = -1
        merit = _merit(passage, clause, crowd[clause], said >= 0) + aptness

        # A document counts once, by its best mention.
        key = documents.astype(np.int64) * self.scopes.width + columns
        order = np.lexsort((-merit, key))
        best = order[np.diff(key[order], prepend=-1) > 0]
        keys = self.scopes.of_document[:, documents[best]].astype(np.int64) * self.scopes.width
        keys += columns[best]
        places = self._keys.searchsorted(keys)
        found = self._keys[places] == keys
        picks, rows = self._order[places[found]], np.broadcast_to(best, keys.shape)[found]
        self.qualities = _counted(self.qualities, picks, said[rows])
        self.forms = _counted(self.forms, picks, word[rows])
        self.first_forms = _counted(self.first_forms, picks, np.where(pair, before, -1)[rows])
        self._keep_best(passage, picks, merit[rows], clause[rows])

    def _keep_best(
        self, passage: Passage, picks: np.ndarray, merit: np.ndarray, clause: np.ndarray
    ) -> None:
        rows = (merit > self._bar[picks]).nonzero()[0]
        rows = rows[np.lexsort((-merit[rows], picks[rows]))]
        rows = rows[np.arange(len(rows)) - picks[rows].searchsorted(picks[rows]) < 2 * _KEPT]
        texts = take(passage.sentences, passage.clauses.sentence[clause[rows]]).to_pylist()
        for pick, value, text in zip(
            picks[rows].tolist(), merit[rows].tolist(), texts, strict=True
        ):
            kept = self.sentences[pick]
            kept.setdefault(" ".join(text.split()).removesuffix(";"), value)
            if len(kept) > _KEPT:
                del kept[min(reversed(kept), key=kept.__getitem__)]
                self._bar[pick] = min(kept.values())


def _counted(counts: sp.csr_array, picks: np.ndarray, words: np.ndarray) -> sp.csr_array:
    kept = words >= 0
    ones = np.ones(kept.sum(), np.int32)
    return counts + sp.csr_array((ones, (picks[kept], words[kept])), counts.shape)


def _merit(
    passage: Passage, clause: np.ndarray, crowd: np.ndarray, described: np.ndarray
) -> np.ndarray:
    """A good quotation is short but whole, plain in its tone, and about little else."""
    lengths = np.diff(text_bytes(passage.sentences)[0])[passage.clauses.sentence[clause]]
    awkward = (45 - lengths).clip(0) / 25 + (lengths - 110).clip(0) / 50
    return passage.clauses.plainness[clause] + described / 2 - awkward - crowd / 5


def describe(
    passages: Iterable[Passage], scopes: Scopes, picks: list[Pick]
) -> dict[tuple[Scope, int], list[Topic]]:
    """The topics of each scope and side."""
    topics = defaultdict[tuple[Scope, int], list[Topic]](list)
    if not picks:
        return {}
    evidence = _Evidence(scopes, picks)
    for passage in passages:
        evidence.add(passage)
    glossary, quoted = evidence.glossary, Counter[tuple[Scope, str]]()

    def commonest(counts: sp.csr_array, row: int) -> list[tuple[str, int]]:
        own = slice(*counts.indptr[row : row + 2])
        words = (glossary.words[word] for word in counts.indices[own].tolist())
        return sorted(zip(words, counts.data[own].tolist(), strict=True), key=lambda w: (-w[1], w))

    for row, pick in enumerate(picks):
        forms = [word.removesuffix("'s") for word, _ in commonest(evidence.forms, row)]
        first = [word for word, _ in commonest(evidence.first_forms, row)[:1]]
        event = glossary.names.get(int(scopes.candidates.last[pick.column // 2]))
        name = " ".join([*first, forms[0] if first else event or forms[0]])
        said = [
            (word, count)
            for word, count in commonest(evidence.qualities, row)
            if count >= max(2, _DESCRIBING[word in glossary.lists.roles] * pick.documents)
        ][:3]
        if (
            glossary.lists.english
            and not event
            and said
            and said[0][1] >= max(3, _NAMING * pick.documents)
        ):
            name = f"{said.pop(0)[0]} {name}"
        merits = evidence.sentences[row]
        quotes = sorted(merits, key=lambda text: quoted[pick.scope, text] - merits[text])[:QUOTES]
        quoted.update((pick.scope, text) for text in quotes)
        shown = tuple(_shortened(text, forms) for text in quotes)
        numbers = pick.documents, pick.share, pick.compared, pick.particular
        topic = Topic(name, *numbers, tuple(word for word, _ in said), shown)
        topics[pick.scope, pick.column % 2].append(topic)
    return dict(topics)


def _shortened(sentence: str, forms: list[str]) -> str:
    """The part around the topic, if the sentence is long."""
    if len(sentence) <= LONGEST_QUOTE:
        return sentence
    found = re.search(rf"\b({'|'.join(map(re.escape, forms))})", sentence, re.IGNORECASE)
    start = (found.start() if found else 0) - LONGEST_QUOTE // 2
    start = max(0, min(start, len(sentence) - LONGEST_QUOTE))
    part, cut = sentence[start : start + LONGEST_QUOTE], start + LONGEST_QUOTE < len(sentence)
    part = part.split(" ", 1)[-1] if start else part
    return "…" * (start > 0) + (part.rsplit(" ", 1)[0] + "…" if cut else part)
