"""The clauses of some reviews, each with a tone, and the words in them that may be topics.

A learner knows only whole reviews, so a clause's tone is from its terms' scores in a lexicon. Its
review's tone counts too: "we waited an hour" is a complaint in an angry review.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.features.base import Scored
from weka_compact.models.model import Model
from weka_compact.summary.mentions import Mentions, Sighted, Wording, mentions_in
from weka_compact.summary.roles import WordLists, WordRole, word_lists
from weka_compact.summary.sentences import sentences_of
from weka_compact.text.arrays import strings, to_numpy, where
from weka_compact.text.terms import Terms
from weka_compact.text.tokens import Tokens, Words, tokenise

REVIEW_WEIGHT = 0.6
CLEAR_TONE = 0.75
_ENGLISH_SHARE = 0.3  # of words are on the English lists; English reviews have about 0.75
_WORD = r"^\pL[\pL\pM\pN']{1,29}$|^\pL[\pL\pM]*[-/]\pL+$|^[\p{Han}\p{Katakana}\p{Hangul}]$|^mp3$"
_ADVERB = r"^[a-z]{3,}([^bfplo]|[au]l|[ai]b)ly$"  # but not "assembly", "supply" or "belly"
_JOINED = "check-in", "check-out", "wi-fi", "set-up", "a/c", "check in", "check out"


class Clauses(NamedTuple):
    """`plainness` is high where the tone is strong, needs no negation, and is shared by the rest of
    the sentence and of the review."""

    praises: np.ndarray
    plainness: np.ndarray
    sentence: np.ndarray
    document: np.ndarray


class Passage(NamedTuple):
    """What is kept of a chunk of reviews."""

    mentions: Mentions
    clauses: Clauses
    sentences: pa.StringArray


def is_english(texts: pa.StringArray) -> bool:
    tokens = tokenise(pc.utf8_slice_codeunits(texts[:1000], 0, 500), "unicode")
    words = [word for word in tokens.words() if not word.isdigit()]
    listed = word_lists(english=True).roles
    return sum(word in listed for word in words) >= _ENGLISH_SHARE * len(words)


@dataclass(frozen=True, eq=False)
class ClauseReader:
    """`scores` has a last entry of 0, for terms that the lexicon lacks."""

    model: Model
    scores: np.ndarray
    lists: WordLists
    listed: pa.StringArray
    roles: np.ndarray

    @classmethod
    def of(cls, model: Model, english: bool) -> "ClauseReader":
        encoder, leanings = model.encoder, np.zeros(len(model.encoder.index))
        if isinstance(encoder, Scored):  # otherwise a clause has only its review's tone
            leanings = encoder.leanings(0)[1]
        # Squaring quietens the many small leanings of words such as "the".
        scores = np.append(12 * leanings * np.abs(leanings), 0).astype(np.float32)
        lists = word_lists(english)
        roles = np.array([*lists.roles.values()], np.int8)
        return cls(model, scores, lists, strings(lists.roles), roles)

    def read(self, texts: pa.StringArray, tones: np.ndarray) -> tuple[Passage, Sighted]:
        """`tones` run from −1 for a surely negative review to 1 for a surely positive one."""
        sentences, documents = sentences_of(texts)
        words = self.model.analyser.words(sentences)
        ids, spellings = _with_joined_words(words.tokens())
        word_roles = self._roles(spellings)
        roles = word_roles.take(ids)

        opens = np.append(roles == WordRole.CONTRAST, True)
        opens[words.offsets] = True
        starts = opens.nonzero()[0]
        sentence = words.offsets.searchsorted(starts[:-1], "right") - 1
        review = tones[documents[sentence]]
        running = np.append(0, self._scores(words, starts).cumsum(dtype=float))
        tone = np.diff(running[starts]) / np.sqrt(np.diff(starts).clip(4)) + REVIEW_WEIGHT * review
        side = np.sign(tone) * (np.abs(tone) >= CLEAR_TONE)

        mixed = np.abs(np.bincount(sentence, np.sign(tone))) < np.bincount(sentence)
        negated = np.diff(words.negated.searchsorted(starts)) > 0
        plainness = np.abs(tone).clip(max=2) + side * review / 2 - mixed[sentence] - negated / 2
        clauses = Clauses(side > 0, plainness.astype(np.float32), sentence, documents[sentence])
        mentions, sighted = mentions_in(
            Wording(ids, roles, running, starts), side, spellings, word_roles
        )
        return Passage(mentions, clauses, sentences), sighted

    def word_scores(self, words: list[str]) -> np.ndarray:
        return self.scores.take(self.model.encoder.index.find(Terms.of(strings(words))))

    def _roles(self, spellings: pa.StringArray) -> np.ndarray:
        roles = np.full(len(spellings), WordRole.SIGN, np.int8)
        roles[where(pc.match_substring_regex(spellings, _WORD))] = WordRole.CONTENT
        roles[where(pc.match_substring_regex(spellings, _ADVERB))] = WordRole.DEGREE
        found = pc.index_in(spellings, value_set=self.listed)
        roles[where(found.is_valid())] = self.roles[to_numpy(found.drop_null())]
        return roles

    def _scores(self, words: Words, starts: np.ndarray) -> np.ndarray:
        """The score of each word, plus that of the pair that it starts within its clause."""
        scores = np.zeros(len(words.hashes), np.float32)
        for order in {1, 2} & set(self.model.analyser.orders):
            keys = words.keys(order)
            own = self.scores.take(self.model.encoder.index.find(Terms(keys, keys, words)))
            if order == 2:
                own[starts[1:-1] - 1] = 0
            scores[: len(own)] += own
        return scores


def _with_joined_words(tokens: Tokens) -> tuple[np.ndarray, pa.StringArray]:
    """Each token's word, without its mark of negation, and with "check in" as one."""
    bare = pc.replace_substring_regex(tokens.terms, r"^NOT_", "")
    spellings = pa.concat_arrays([strings(_JOINED), bare]).dictionary_encode()
    ids = to_numpy(spellings.indices)[len(_JOINED) :].take(tokens.ids)
    for joined in _JOINED:
        parts = joined.replace("-", " - ").replace("/", " / ").split()
        wanted = pc.index_in(strings(parts), value_set=spellings.dictionary).to_pylist()
        if None in wanted:
            continue
        at = (ids[: max(len(ids) - len(parts) + 1, 0)] == wanted[0]).nonzero()[0]
        for step, part in enumerate(wanted[1:], 1):
            at = at[ids[at + step] == part]
        ids[at] = _JOINED.index(joined.replace(" ", "-"))
    return ids, spellings.dictionary
