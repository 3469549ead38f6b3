"""Tell whether supplied tweets are the thesis's, though no digest of its training set is known."""

import re
import statistics
from collections.abc import Iterator, Sequence

from data_prep import checks, table
from data_prep.corpus import Document

TEST_DIGEST = "4c5c6f01a0b47a36"
"""Of the thesis's 216 test tweets without their user names, which some copies replace."""

# Every corpus with these tokens, the test tweets included, has Table 2.1's word counts to the last
# digit, and no corpus of short texts is more than a word off. The mean is held closer, since
# another draw from Sentiment140 is only half a word off.
_FIGURES = {  # Column of datasets.csv: (name, tolerance)
    "documents": ("number of tweets", 0),
    "negative_share": ("negative share", 0.0005),
    "min_words": ("fewest words", 1),
    "max_words": ("most words", 1),
    "median_words": ("median words", 1),
    "mean_words": ("mean words", 0.1),
}
_FLOATING_POINT = 1e-9


def faults(documents: Sequence[Document]) -> list[str]:
    """A clause for each way in which these differ from the thesis's tweets."""
    training = [document for document in documents if not document.test]
    test = [document for document in documents if document.test]
    found = list(_off_table(training, "train", "training"))
    if nameless_digest(test) != TEST_DIGEST:
        found.append("the test tweets' words or labels are not the thesis's")
        found += _off_table(test, "test", "test")
    return found


def nameless_digest(tweets: Sequence[Document]) -> str:
    nameless = (x._replace(text=re.sub(r"(?a)@\w+", "@", x.text)) for x in tweets)
    return checks.canonical(nameless, "split")[1]


def _off_table(tweets: Sequence[Document], part: str, title: str) -> Iterator[str]:
    words = [len(checks.tokens(tweet.text, "split")) for tweet in tweets]
    measured = {
        "documents": len(tweets),
        "min_words": min(words),
        "max_words": max(words),
        "median_words": statistics.median(words),
        "mean_words": statistics.fmean(words),
    }
    # The table's share for the test set counts neutral tweets as negative, which we do not.
    if part == "train":
        measured["negative_share"] = statistics.fmean(not tweet.positive for tweet in tweets)
    row = table.row("twitter", part)
    for column, (name, tolerance) in _FIGURES.items():
        value, published = measured.get(column), float(row[column])
        if value is not None and abs(value - published) > tolerance + _FLOATING_POINT:
            shown = f"{round(value, 4 if column == 'negative_share' else 2):,.10g}"
            yield f"{name} in the {title} set is {shown} where Table 2.1 has {published:,g}"
