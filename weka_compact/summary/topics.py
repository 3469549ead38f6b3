"""The chosen topics in people's own words: a name, what is said of it, and two sentences."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import scipy.sparse as sp

from weka_compact.summary.choice import Pick
from weka_compact.summary.evidence import TopicEvidence
from weka_compact.summary.scopes import Scope, Scopes
from weka_compact.summary.spool import Spool

QUOTES = 2
LONGEST_QUOTE = 200  # characters
_NAMING = 2 / 3  # the share of a topic's documents at which "soup" becomes "cold soup"
_DESCRIBING = {True: 0.03, False: 0.15}  # the share that a quality needs, by whether it is listed


@dataclass(frozen=True)
class Topic:
    """`documents` have it in a clause of its side. `compared` is its share of the other groups'
    documents, or of those before a change. `Pick` explains the `margin`."""

    name: str
    documents: int
    share: float
    compared: float | None
    particular: bool
    margin: float
    qualities: tuple[str, ...]
    quotes: tuple[str, ...]


def describe(
    spool: Spool, scopes: Scopes, picks: list[Pick]
) -> dict[tuple[Scope, int], list[Topic]]:
    """The topics of each scope and side."""
    topics = defaultdict[tuple[Scope, int], list[Topic]](list)
    if not picks:
        return {}
    evidence = TopicEvidence(spool, scopes, picks)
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
        numbers = pick.documents, pick.share, pick.compared, pick.particular, pick.margin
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
