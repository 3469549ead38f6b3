"""Plus on many unordered classes: two small fits that end as one stock Logistic."""

import dataclasses

import numpy as np
import pytest

from weka_compact import CompactClassifier
from weka_compact.bridge import training
from weka_compact.bridge.learners import LOGISTIC, Learner
from weka_compact.models import many_classes
from weka_compact.models.many_classes import train_in_two_parts

LEARNER = Learner(f"{LOGISTIC} -R 25 -C -M 100")


def topics(classes, size, seed):
    """Each class is fond of four words, among words that all use."""
    random = np.random.default_rng(seed)
    labels = np.arange(size) % classes
    texts = [
        " ".join(f"w{w}" for w in (*random.integers(4 * k, 4 * k + 4, 3), *random.choice(200, 12)))
        for k in labels
    ]
    return texts, [f"topic {chr(65 + k)}" for k in labels]


def blocks(classes, size=400):
    """Three features a class, of which the first is high for the row's own."""
    labels = np.arange(size) % classes
    rows = np.random.default_rng(0).normal(size=(size, classes, 3))
    rows[np.arange(size), labels, 0] += 4
    return rows.reshape(size, -1), labels, tuple(map(str, range(classes)))


@pytest.fixture(scope="module")
def fitted():
    return CompactClassifier(preset="plus").fit(*topics(20, 400, 0))


def test_it_is_as_accurate_as_one_logistic_and_a_named_learner_is_left_alone(fitted):
    whole = CompactClassifier(preset="plus", learner=LEARNER.command).fit(*topics(20, 400, 0))
    assert fitted.score(*topics(20, 400, 1)) >= whole.score(*topics(20, 400, 1)) > 0.5
    own = whole.model_.predictor
    direct = training.train(LEARNER, own.rows, own.labels, own.classes)
    assert np.array_equal(own.trained().probabilities(own.rows), direct.probabilities(own.rows))
    assert not np.allclose(own.formula.weights, fitted.model_.predictor.formula.weights, atol=0.01)


@pytest.mark.parametrize("changes", [{}, {"weka_version": "3.8.0", "serialised": b"unreadable"}])
def test_weka_reads_a_stock_logistic_with_the_same_answers(fitted, changes, recwarn):
    predictor = dataclasses.replace(fitted.model_.predictor, **changes)
    trained = predictor.trained()
    assert trained.classifier.getClass().getName() == LOGISTIC
    assert (trained.classifier.getRidge(), trained.classifier.getMaxIts()) == (25, 100)
    assert "topic A" in str(trained.classifier)
    expected = predictor.probabilities(predictor.rows)
    assert trained.probabilities(predictor.rows) == pytest.approx(expected, abs=1e-9)
    assert not recwarn


def test_what_weka_learns_from_does_not_widen_with_the_classes(monkeypatch):
    shapes = []

    def noting(learner, rows, *more):
        shapes.append(rows.shape)
        return training.train(learner, rows, *more)

    monkeypatch.setattr(many_classes, "train", noting)
    for classes in (20, 60):
        rows, labels, names = blocks(classes)
        trained = train_in_two_parts(LEARNER, rows, labels, names, None, 3)
        assert (trained.probabilities(rows).argmax(axis=1) == labels).mean() > 0.9
    assert shapes[:2] == shapes[2:] == [(400, 32), (3200, 7)]


@pytest.mark.parametrize("present", [[3], [0, 19], range(1, 19)])
def test_a_class_with_no_rows_is_not_predicted(present):
    rows, labels, names = blocks(20)
    kept = np.isin(labels, present)
    trained = train_in_two_parts(LEARNER, rows[kept], labels[kept], names, None, 3)
    assert set(trained.probabilities(rows).argmax(axis=1)) == set(present)


def test_features_that_never_vary_give_the_commonest_class():
    labels = np.append(np.arange(60) % 20, [7] * 20)
    trained = train_in_two_parts(LEARNER, np.full((80, 60), 0.1), labels, blocks(20)[2], None, 3)
    assert trained.probabilities(np.zeros((1, 60))).argmax() == 7
