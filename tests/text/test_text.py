import re
import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weka_compact.text import counts as counting
from weka_compact.text.arrays import strings
from weka_compact.text.counts import Analyser
from weka_compact.text.tokens import negated, tokenise

ASCII_TEXTS = st.lists(st.text("abAB1_ '.,-\n\t\x00", max_size=25), max_size=6)
ANY_TEXTS = st.lists(st.text(max_size=25), max_size=6)


def as_counters(counts):
    terms = counts.terms.to_pylist()
    return [
        Counter({terms[j]: n for j, n in enumerate(row) if n}) for row in counts.matrix.toarray()
    ]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("split", "Don't RE-use it_2, café!", "don t re use it_2 caf"),
        ("strip", "Don't RE-use it_2, café!", "dont reuse it_2 caf"),
        ("unicode", "Don’t, l'Été… Straße", "don t l été straße"),
        ("unicode", "cafe\u0301\u00a0ＧＯＯＤ ❤️", "café good"),
        (
            "unicode",
            "बहुत अच्छा Отлично 素晴らしい می\u200cخواهم",
            "बहुत अच्छा отлично 素晴らしい می\u200cخواهم",
        ),
        ("punctuation", "Don’t 'buy' it!! ❤️ É", "don't ' buy ' it ! ! ❤ é"),
    ],
)
def test_tokenisers(name, text, words):
    assert tokenise(strings([text]), name).words() == words.split(" ")


@given(ANY_TEXTS)
def test_the_replication_tokenisers_equal_their_definitions(texts):
    for name, other in (("split", " "), ("strip", "")):
        cleaned = [re.sub(r"[^\w\s]", other, text, flags=re.ASCII).lower() for text in texts]
        assert as_counters(Analyser(name).count(texts)) == [Counter(t.split()) for t in cleaned]


@given(st.lists(st.text("aJ=.  \nΣσé\u0301\u030c\u0338¨\u00a0ﬁ…", max_size=25), max_size=6))
def test_unicode_words_are_those_of_the_whole_normalised_text(texts):
    expected = []
    for text in texts:
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(r"[\x00-\x7f]+|[^\x00-\x7f]+", lambda run: run[0].lower(), text)
        kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
        expected.append(Counter("".join(kept).split()))
    assert as_counters(Analyser("unicode").count(texts)) == expected


@given(ASCII_TEXTS)
def test_ngrams_with_punctuation_never_cross_documents(texts):
    expected = []
    for text in texts:
        words = re.findall(r"\w+(?:'\w+)*|[^\w\s\x00]", text.lower())
        spans = ((i, i + n) for n in (1, 2, 3) for i in range(len(words) - n + 1))
        expected.append(Counter(" ".join(words[a:b]) for a, b in spans))
    assert as_counters(Analyser("punctuation", (1, 2, 3)).count(texts)) == expected


def test_negation_ends_at_punctuation_and_at_the_end_of_a_document():
    tokens = tokenise(strings(["isn't very good, fine", "", "never", "good not"]), "punctuation")
    assert " ".join(negated(tokens).words()) == "isn't NOT_very NOT_good , fine never good not"


def test_counts_do_not_depend_on_chunks(reviews, monkeypatch):
    texts, analyser = [row["text"] for row in reviews[:40]], Analyser("punctuation", (1, 2), True)
    whole = as_counters(analyser.count(texts))
    monkeypatch.setattr(counting, "CHUNK_CHARACTERS", 300)
    assert as_counters(analyser.count(texts)) == whole


def test_counts_move_to_another_vocabulary():
    counts = Analyser().count(["a b b", "c", ""])
    assert counts.over(strings(["z", "b", "a"])).matrix.toarray().tolist() == [
        [0, 2, 1],
        [0, 0, 0],
        [0, 0, 0],
    ]
    assert counts.rows(np.array([1])).trimmed().terms.to_pylist() == ["c"]
