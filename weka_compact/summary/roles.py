"""The part that a word plays in a sentence, from the lists in `words/`."""

import enum
import functools
import re
from dataclasses import dataclass
from importlib import resources


class WordRole(enum.IntEnum):
    CONTENT = 0  # on no list, so it may be a topic
    EVENT = enum.auto()  # a topic, even where it is a verb
    VAGUE = enum.auto()  # a noun that is a topic only with another, as in "battery life"
    QUALITY = enum.auto()  # says something of a topic, as "cold" does
    OPINION = enum.auto()
    GRIPE = enum.auto()  # announces a complaint
    THIS = enum.auto()
    DETERMINER = enum.auto()
    COPULA = enum.auto()
    DEGREE = enum.auto()
    SUBJECT = enum.auto()  # or anything else that a verb follows
    THERE = enum.auto()
    PREPOSITION = enum.auto()
    OBJECT = enum.auto()
    CONTRAST = enum.auto()
    FUNCTION = enum.auto()
    SIGN = enum.auto()


@dataclass(frozen=True, eq=False)
class WordLists:
    """`events` gives the name of the topic that each form of an event belongs to."""

    english: bool
    roles: dict[str, WordRole]
    events: dict[str, str]


@functools.cache
def word_lists(english: bool) -> WordLists:
    """Text in another language gets the English lists too, since files are often mixed."""
    roles: dict[str, WordRole] = {}
    events: dict[str, str] = {}
    for name in ["english"] if english else ["other", "english"]:
        text = (resources.files("weka_compact.summary") / "words" / f"{name}.txt").read_text(
            "utf-8"
        )
        for title, body in re.findall(r"\[(\w+)\]([^[]*)", re.sub("#.*", "", text)):
            roles = dict.fromkeys(body.split(), WordRole[title.upper()]) | roles
            for forms in map(str.split, body.strip().splitlines() if title == "event" else ()):
                events |= dict.fromkeys(forms, forms[0])
    return WordLists(english, roles, events)
