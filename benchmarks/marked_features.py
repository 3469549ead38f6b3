"""Hu and Liu's (2004) whole reviews of five products, with the features that they marked."""

import re
from collections import Counter
from dataclasses import dataclass

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

import data_prep
from data_prep import archives, containers, locations

_TUNED_ON = ("Apex", "Canon")  # the topics of the others were not read until the design was fixed


def singular(name: str) -> str:
    return re.sub(r"s\b", "", re.sub(r"ies\b", "y", name.strip().lower()))


@dataclass(frozen=True)
class Product:
    name: str
    reviews: list[str]
    features: set[str]

    @property
    def tuned_on(self) -> bool:
        return self.name.startswith(_TUNED_ON)

    def marks(self, topic: str) -> bool:
        """Whether the whole of the topic is a marked feature, in the singular or the plural."""
        return singular(topic) in self.features

    def frequent_words(self, count: int) -> list[str]:
        """Without scikit-learn's stop words or the product's name."""
        words = Counter(re.findall(r"[a-z][a-z0-9]+", " ".join(self.reviews)))
        unwanted = ENGLISH_STOP_WORDS | set(re.findall(r"\w+", self.name.lower()))
        return [word for word, _ in words.most_common() if word not in unwanted][:count]


def products() -> list[Product]:
    data_prep.load("products", progress=True)
    copy, found = next(locations.copies(archives.PRODUCTS)), []
    for name, member in containers.members(
        copy.path, r"(Apex|Canon|Creative|Nikon|Nokia)[^/]*\.txt"
    ):
        reviews, features = [], set[str]()
        for review in member.read().decode(copy.encoding, "replace").split("[t]")[1:]:
            title, *lines = review.splitlines()
            notes, _, sentences = zip(*(line.rpartition("##") for line in lines), strict=True)
            reviews.append("\n".join([title, *sentences]))
            features.update(map(singular, re.findall(r"([^,\[\]]+)\[[+-]\d?\]", ",".join(notes))))
        found.append(Product(name.rsplit("/")[-1].removesuffix(".txt"), reviews, features))
    return sorted(found, key=lambda product: (not product.tuned_on, product.name))
