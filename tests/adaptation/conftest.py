"""Small made-up domains whose right answers are known."""

import numpy as np
import pytest

from weka_compact.adaptation.material import NO_LABEL, Material, Texts

FILLER = [f"w{n}" for n in range(30)]


def made_up(name, size, seed):
    """Each text has a few shared polar words, a few of its domain's own, and noise."""
    random = np.random.RandomState(seed)
    labels = np.arange(size) % 2
    texts = []
    for label in labels:
        sides = np.where(random.rand(8) < 0.85, label, 1 - label)
        words = [f"{('bad', 'good')[s]}{random.randint(3)}" for s in sides[:4]]
        words += [f"{name}{('poor', 'fine')[s]}{random.randint(3)}" for s in sides[4:]]
        texts.append(" ".join([*words, *random.choice(FILLER, 6)]))
    return Texts(texts, labels)


@pytest.fixture(scope="session")
def domains():
    names = ("books", "films", "toys", "pans")
    return {name: made_up(name, 160, seed) for seed, name in enumerate(names)}


@pytest.fixture(scope="session")
def material(domains):
    """Three sources, and a target of which the first 40 documents are labelled."""
    *sources, target = domains.values()
    labels = np.where(np.arange(len(target.labels)) < 40, target.labels, NO_LABEL)
    return Material(tuple(sources), Texts(target.texts, labels), ("no", "yes"))
