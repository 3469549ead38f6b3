"""The real corpora against Tables 2.1 and 2.2 of the thesis. docs/corpora.md gives the causes."""

import csv
import re
from importlib.resources import files

import numpy as np
import pytest

from data_prep import NAMES, tweets
from data_prep.checks import tokens
from data_prep.corpus import Document

TABLE = {
    (row["dataset"], row["part"]): row
    for row in csv.DictReader(files("data_prep").joinpath("datasets.csv").read_text().splitlines())
}
AS_PUBLISHED = [name for name, _ in TABLE if re.match("amazon-(?!large)|scale|products", name)]
PARTS = ["train", "test"]


def chosen(corpus, part):
    return corpus.test == (part == "test") if part else np.ones(len(corpus.texts), bool)


def word_counts(corpus, part="", empty_words=lambda text: 0):
    counts = [len(tokens(text, corpus.tokeniser)) + empty_words(text) for text in corpus.texts]
    return np.array(counts)[chosen(corpus, part)]


def prints_as(values, printed, digits):
    """Equal within the rounding of the thesis's last digit."""
    return values == pytest.approx([float(x) for x in printed], abs=0.50001 * 10**-digits)


def assert_word_counts(counts, row, statistics=("min", "max", "median", "mean")):
    measured = [getattr(np, name)(counts) for name in statistics]
    assert prints_as(measured, [row[f"{name}_words"] for name in statistics], 1)


@pytest.mark.parametrize("name", [x for x in NAMES if not re.search("large|unlabeled", x)])
def test_the_copy_at_hand_is_intact(corpus, name):
    assert corpus(name).intact
    if name != "twitter":  # That depends on whether its training file was supplied.
        assert (corpus(name).stand_in is not None) == (name in ("french", "hotel-reviews"))


@pytest.mark.parametrize(
    ("name", "part"),
    [(name, "") for name in (*AS_PUBLISHED, "polarity", "snippets", "subjectivity")]
    + [("congress-segment", "train"), ("congress-segment", "test"), ("twitter", "train")],
)
def test_documents_and_negative_share(corpus, name, part):
    row, positive = TABLE[name, part], corpus(name).positive[chosen(corpus(name), part)]
    assert len(positive) == int(row["documents"])
    assert prints_as([1 - positive.mean()], [row["negative_share"]], 3)


@pytest.mark.parametrize("name", AS_PUBLISHED)
def test_class_shares(corpus, name):
    row, labelled = TABLE[name, ""], np.array(corpus(name).classes)[corpus(name).labels]
    shares = [np.mean(labelled == label) for label in row["classes"].split()]
    assert prints_as(shares, row["class_shares"].split(), 3)


@pytest.mark.parametrize("name", [*AS_PUBLISHED, "snippets"])
def test_word_counts(corpus, name):
    assert_word_counts(word_counts(corpus(name)), TABLE[name, ""])


@pytest.mark.parametrize("name", ["polarity", "subjectivity", "snippets"])
def test_the_thesis_counts_an_empty_word_where_a_line_opens_with_punctuation(corpus, name):
    def empty_words(text):
        return sum(not tokens(line.lstrip().split(" ")[0], "strip") for line in text.split("\n"))

    assert_word_counts(word_counts(corpus(name), "", empty_words), TABLE[name, ""])


def sentence_breaks(text):
    return len(re.findall(r"(?:\s\s+|\n)\S", text))


@pytest.mark.parametrize("part", PARTS)
def test_the_thesis_counts_an_empty_word_between_congress_sentences(corpus, part):
    counts = word_counts(corpus("congress-segment"), part, sentence_breaks)
    assert_word_counts(counts, TABLE["congress-segment", part], ("min", "max", "mean"))


@pytest.mark.parametrize(("part", "lost_vote_is_no"), [("train", 1), ("test", 0)])
def test_the_thesis_has_one_speaker_fewer(corpus, part, lost_vote_is_no):
    speakers, row = corpus("congress-speaker"), TABLE["congress-speaker", part]
    against = ~speakers.positive[chosen(speakers, part)]
    assert len(against) - 1 == int(row["documents"])
    share = (against.sum() - lost_vote_is_no) / (len(against) - 1)
    assert prints_as([share], [row["negative_share"]], 3)
    assert_word_counts(word_counts(speakers, part, sentence_breaks), row, ("min", "max"))


def test_twitter_test_set_counts_33_neutral_tweets_as_positive(corpus):
    twitter, row = corpus("twitter"), TABLE["twitter", "test"]
    if "later test set" in (twitter.stand_in or ""):
        pytest.skip("needs the thesis's test tweets, which are in sentiment140-sample.zip")
    negative = ~twitter.positive[twitter.test]
    assert len(negative) == int(row["documents"])
    assert (negative.sum() + 33) / len(negative) == float(row["negative_share"])
    assert_word_counts(word_counts(twitter, "test"), row)


def test_the_stand_in_has_the_thesis_test_tweets_but_would_fail_the_training_check(corpus):
    twitter = corpus("twitter")
    if "stand in for the thesis's training set" not in (twitter.stand_in or ""):
        pytest.skip("needs the stand-in drawn from sentiment140-sample.zip")
    assert twitter.digest == "cd4ed99831c0364b"
    columns = twitter.texts, twitter.labels, twitter.positive, twitter.test
    assert tweets.faults([Document(*row) for row in zip(*columns, strict=True)]) == [
        "most words in the training set is 46 where Table 2.1 has 37",
        "mean words in the training set is 13.74 where Table 2.1 has 14.2",
    ]


def test_amazon_all_is_the_four_domains(corpus):
    domains = [corpus(f"amazon-{x}") for x in ("books", "dvd", "electronics", "kitchen")]
    assert sorted(corpus("amazon-all").texts) == sorted(x for d in domains for x in d.texts)
