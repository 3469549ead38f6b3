"""Our own seeded results as 0.1.0 gave them, through the public commands and estimators alone."""

import json
from pathlib import Path

import numpy as np
import pytest

from weka_compact import AdaptedClassifier

PINS = json.loads((Path(__file__).parents[1] / "fixtures" / "pins.json").read_text("utf-8"))


def evaluated(cli, file, options):
    output = cli("evaluate", file, "--json", "--folds", 3, *options.split())
    found = json.loads(output.out)["results"]
    return {f"{r['method']} {r['metric']}": [r["value"], r["ci95"]] for r in found}


def assert_same(found, pinned):
    assert [name for name in found if name in pinned] == list(pinned)
    for name, value in pinned.items():
        assert found[name] == pytest.approx(value, abs=1e-6), name


def adapted(method, sources, texts, labels, known):
    """Accuracy and mean probability on the target's documents past the `known` ones."""
    fitted = AdaptedClassifier(method).fit(
        texts[:known], labels[:known], sources=sources, unlabelled=texts
    )
    rest = texts[known:]
    return [fitted.score(rest, labels[known:]), fitted.predict_proba(rest)[:, 1].mean()]


def sample_domains(reviews):
    names = dict.fromkeys(row["domain"] for row in reviews)
    parts = ([r for r in reviews if r["domain"] == name and r["stars"] != "3"] for name in names)
    return [([r["text"] for r in p], np.array([r["stars"] > "3" for r in p])) for p in parts]


def amazon_domains(corpus):
    loaded = (corpus(f"amazon-{name}") for name in ("books", "dvd", "kitchen"))
    return [(each.texts[:400], each.positive[:400]) for each in loaded]


def corpus_rows(corpus, name):
    if name == "topics":
        topics = ("books", "dvd", "kitchen")
        return [[t, text] for t in topics for text in corpus(f"amazon-{t}").texts[:200]]
    loaded = corpus(name)
    return [[loaded.classes[c], t] for c, t in zip(loaded.labels, loaded.texts, strict=True)]


@pytest.mark.parametrize("options", PINS["sample"])
def test_evaluate_on_the_sample(cli, sample_file, options):
    assert_same(evaluated(cli, sample_file, options), PINS["sample"][options])


@pytest.mark.parametrize("case", PINS["corpora"])
def test_evaluate_on_real_corpora(cli, corpus, table_file, case):
    name, _, options = case.partition(" ")
    file = table_file(["label", "text"], corpus_rows(corpus, name))
    assert_same(evaluated(cli, file, options), PINS["corpora"][case])


@pytest.mark.parametrize("method", PINS["adapted on the sample"])
def test_adaptation_on_the_sample(reviews, method):
    *sources, target = sample_domains(reviews)
    pinned = PINS["adapted on the sample"][method]
    assert adapted(method, sources, *target, 30) == pytest.approx(pinned, abs=1e-6)


@pytest.mark.parametrize("method", PINS["adapted on Amazon"])
def test_adaptation_on_amazon(corpus, method):
    *sources, target = amazon_domains(corpus)
    pinned = PINS["adapted on Amazon"][method]
    assert adapted(method, sources, *target, 100) == pytest.approx(pinned, abs=1e-6)


def test_the_choice_among_adaptation_methods(reviews):
    *sources, (texts, labels) = sample_domains(reviews)
    fitted = AdaptedClassifier(folds=4).fit(
        texts[:30], labels[:30], sources=sources, unlabelled=texts
    )
    assert_same(fitted.scores_, PINS["adaptation scores"])
