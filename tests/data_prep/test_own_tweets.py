"""The thesis's own Twitter files, played by made-up ones."""

import pytest

from data_prep import CorpusUnavailable, describe, load, tweets
from data_prep.corpus import Document

TRAIN, TEST = "train.40000.2009.05.25", "testdata.manual.2009.05.25"
SAMPLE = "sentiment140-sample.zip"
TEST_TWEETS = [(0, "@ann_b so dull"), (2, "just ;; news"), (4, "olé, @Bo7!")]
AS_PUBLISHED = [1, 37] + [13] * 23_998 + [16] * 16_000


def lines(rows):
    return "".join(f"{label};;1;;date;;query;;;;{text}\r\n" for label, text in rows)


def training(lengths=AS_PUBLISHED, negative=20_000):
    return lines((4 * (i >= negative), "a " * length) for i, length in enumerate(lengths))


def sample(test=TEST_TWEETS):
    return {"training.100000.sample.csv": "0,1,,q,u,drawn\n", TEST: lines(test)}


@pytest.fixture(autouse=True)
def made_up_test_set(monkeypatch):
    documents = [Document(text, int(label > 0), label > 0, True) for label, text in TEST_TWEETS]
    monkeypatch.setattr(tweets, "TEST_DIGEST", tweets.nameless_digest(documents))


@pytest.mark.parametrize("folder", ["mirror", "cache/corpora"])
def test_plain_files_that_meet_the_table_are_the_original(mirror, pack, folder):
    files = {TRAIN: training(), TEST: lines(TEST_TWEETS)}
    pack(mirror.parent / folder, files, "latin-1")
    pack(mirror / SAMPLE, sample([(0, "passed over")]))
    twitter = load("twitter")
    assert (twitter.stand_in, twitter.intact) == (None, True)
    assert twitter.test.tolist() == [False] * 40_000 + [True] * 3
    assert sorted(twitter.texts[-3:]) == sorted(text for _, text in TEST_TWEETS)


def test_the_test_tweets_may_be_in_the_sample_under_other_user_names(mirror, pack):
    pack(mirror.parent / "cache" / "corpora", {TRAIN: training()})
    pack(mirror / SAMPLE, sample([(4, "olé, @u2!"), (0, "@u1 so dull"), TEST_TWEETS[1]]))
    twitter = load("twitter")
    assert (twitter.stand_in, len(twitter.texts)) == (None, 40_003)


def test_figures_within_the_tolerance_pass_and_no_tweet_is_left_out(mirror, pack):
    lengths = [2, 38] + [14] * 29_998 + [15] * 10_000
    pack(mirror, {TRAIN: training(lengths, 20_020), TEST: lines(TEST_TWEETS)})
    twitter = load("twitter")
    assert (twitter.stand_in, (~twitter.positive[~twitter.test]).sum()) == (None, 20_020)


@pytest.mark.parametrize(
    ("lengths", "negative", "figure", "values"),
    [
        ([*AS_PUBLISHED, 14], 20_000, "number of tweets", ("40,001", "40,000")),
        (AS_PUBLISHED, 20_040, "negative share", ("0.501", "0.5")),
        ([3, *AS_PUBLISHED[1:]], 20_000, "fewest words", ("3", "1")),
        ([*AS_PUBLISHED[:-1], 39], 20_000, "most words", ("39", "37")),
        ([1, 37] + [15] * 23_998 + [13] * 16_000, 20_000, "median words", ("15", "13")),
        ([1, 37] + [13] * 25_998 + [16] * 14_000, 20_000, "mean words", ("14.05", "14.2")),
    ],
)
def test_a_figure_that_is_off_is_named(mirror, pack, lengths, negative, figure, values):
    pack(mirror, {TRAIN: training(lengths, negative), TEST: lines(TEST_TWEETS)})
    twitter = load("twitter")
    assert (~twitter.test).sum() == len(lengths)
    assert twitter.stand_in == (
        f"The data in {TRAIN} and {TEST} is not the thesis's:"
        f" {figure} in the training set is {values[0]} where Table 2.1 has {values[1]}."
    )


@pytest.mark.parametrize("first", [[], [(4, "@ann_b so dull")], [(0, "@ann_b so drab")]])
def test_other_test_tweets_claim_no_agreement(mirror, pack, first):
    pack(mirror, {TRAIN: training(), TEST: lines(first + TEST_TWEETS[1:])})
    note = load("twitter").stand_in
    assert "the test tweets' words or labels are not the thesis's" in note
    assert f"tweets in the test set is {len(first) + 2} where Table 2.1 has 216" in note
    assert "training set" not in note


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no documents"),
        ("<html>Moved</html>", "row 1 is not six fields"),
        (lines([(0, "fine"), (3, "odd")]), "row 2 is not six fields"),
    ],
)
def test_an_unreadable_file_gives_way_to_the_stand_in_which_says_why(mirror, pack, text, cause):
    pack(mirror / SAMPLE, sample())
    before = load("twitter")
    pack(mirror, {TRAIN: text})
    after = load("twitter")
    assert (after.texts, after.digest) == (before.texts, before.digest)
    assert after.stand_in.startswith(f"{before.stand_in} Your copy was not used: {mirror / TRAIN}")
    assert cause in after.stand_in


def test_training_tweets_alone_ask_for_the_test_tweets(mirror, pack):
    pack(mirror, {TRAIN: lines([(0, "alone")])})
    with pytest.raises(CorpusUnavailable, match=f"{TRAIN} needs {TEST} or {SAMPLE}"):
        load("twitter")


def test_the_user_is_told_that_the_file_can_be_supplied(mirror, pack):
    def status():
        return next(x for x in describe() if "twitter" in x.datasets)

    with pytest.raises(CorpusUnavailable, match=TRAIN):
        load("twitter")
    pack(mirror / SAMPLE, sample())
    for advice in (load("twitter").stand_in, status().instructions):
        assert TRAIN in advice
        assert "WEKA_COMPACT_MIRROR" in advice
    assert status().path is None
    pack(mirror, {TRAIN: ""})
    assert status().path == mirror / TRAIN
