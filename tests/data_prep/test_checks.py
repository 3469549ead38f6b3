import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.checks import canonical, tokens
from data_prep.corpus import Document

DOCUMENTS = [Document(f"well…take {i // 2}", i % 2, i % 2 == 1, i < 4) for i in range(12)]


@pytest.mark.parametrize(
    ("tokeniser", "expected"),
    [
        ("split", "it s a_1 caf na ve"),
        ("strip", "its a_1 cafnave"),
        ("unicode", "it s a_1 café naïve"),
    ],
)
def test_tokens(tokeniser, expected):
    assert tokens("It's - A_1\tCafé\xa0naïve!", tokeniser) == expected.encode().split()


@given(st.permutations(DOCUMENTS))
def test_order_and_digest_ignore_the_order_of_reading(shuffled):
    assert canonical(shuffled, "strip") == canonical(DOCUMENTS, "strip")


def test_digest_ignores_what_the_tokeniser_ignores():
    shouted = [x._replace(text=f" {x.text.upper()} !\r") for x in DOCUMENTS]
    assert canonical(shouted, "strip")[1] == canonical(DOCUMENTS, "strip")[1]


@pytest.mark.parametrize(
    "change", [{"text": "welltake 9"}, {"label": 1}, {"positive": True}, {"test": False}]
)
def test_digest_sees_one_changed_document(change):
    changed = [DOCUMENTS[0]._replace(**change), *DOCUMENTS[1:]]
    assert canonical(changed, "strip")[1] != canonical(DOCUMENTS, "strip")[1]


def test_other_word_breaks_change_the_digest_but_not_the_order():
    def respace(documents):
        return [x._replace(text=x.text.replace("…", " ")) for x in documents]

    ordered, digest = canonical(DOCUMENTS, "strip")
    other_order, other_digest = canonical(respace(DOCUMENTS), "strip")
    assert other_order == respace(ordered)
    assert other_digest != digest
