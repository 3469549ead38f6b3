"""Naive Bayes with EM (Aue and Gamon 5.4, after Nigam and others 2000). WEKA has no such EM."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from weka_compact import defaults
from weka_compact.adaptation.domains import Adapter, Domains, Known, require_both_classes
from weka_compact.adaptation.memo import once
from weka_compact.adaptation.pooled import NGRAM_MIN_COUNT, domain_vocabulary
from weka_compact.errors import InputError
from weka_compact.features.bag import Vocabulary
from weka_compact.models.adapted import NaiveBayes  # pickles of 0.1.0 look for it here
from weka_compact.models.model import Fitted


def _maximise(terms: np.ndarray, documents: np.ndarray) -> NaiveBayes:
    """The M step: Laplace's estimates from expected counts of terms and documents per class."""
    return NaiveBayes(
        np.log((1 + documents) / (1 + documents).sum()),
        np.log((1 + terms) / (1 + terms).sum(axis=0)),
    )


def em_steps(
    labelled: sp.csr_array, labels: np.ndarray, unlabelled: sp.csr_array, weight: float
) -> Iterator[tuple[NaiveBayes, float]]:
    """The model of the labelled rows alone, then each of EM's, without end.

    Each comes with the objective that EM raises, where λ is `weight`:
    log P(θ) + Σ labelled log P(d, c | θ) + λ Σ unlabelled log Σ_c P(d, c | θ).
    """
    classes = np.eye(2)[labels]
    terms, documents = labelled.T @ classes, classes.sum(axis=0)
    model = _maximise(terms, documents)
    while True:
        joint = model.log_joint(unlabelled)
        evidence = np.logaddexp.reduce(joint, axis=1, keepdims=True)
        # The 1 added to each count is the Dirichlet prior whose mode is Laplace's estimate.
        fixed = ((1 + terms) * model.log_terms).sum() + ((1 + documents) * model.log_priors).sum()
        yield model, float(fixed + weight * evidence.sum())
        expected = weight * np.exp(joint - evidence)
        model = _maximise(terms + unlabelled.T @ expected, documents + expected.sum(axis=0))


@dataclass(frozen=True)
class NaiveBayesEM(Adapter):
    """`weight` is the paper's λ. EM stops when its objective moves by less than `epsilon`."""

    weight: float = defaults.EM_LAMBDA
    epsilon: float = defaults.EM_EPSILON
    max_iterations: int = defaults.EM_ITERATIONS
    min_count: int = NGRAM_MIN_COUNT
    min_documents: int = 1
    target_labels = "needed"
    reads_unlabelled = True
    reads_sources = False

    def __post_init__(self) -> None:
        if not 0 <= self.weight <= 1:
            raise InputError(f"EM's lambda must be from 0 to 1, not {self.weight}.")
        if not 0 < self.epsilon < math.inf:
            raise InputError(f"EM's epsilon must be a number above 0, not {self.epsilon}.")
        if self.max_iterations < 1:
            raise InputError(f"EM needs at least 1 iteration, not {self.max_iterations}.")

    def fit(self, domains: Domains, known: Known) -> Fitted:
        require_both_classes(known, domains.classes)
        rule = "em", self.min_count, self.min_documents
        vocabulary, rows = once(domains, rule, lambda: self._presence(domains))
        unlabelled = rows[known.others(rows.shape[0])]
        steps = em_steps(rows[known.rows], known.labels, unlabelled, self.weight)
        (model, objective), iterations, converged = next(steps), 0, False
        while not converged and iterations < self.max_iterations:
            before, (model, objective) = objective, next(steps)
            iterations, converged = iterations + 1, abs(objective - before) < self.epsilon
        facts = {"features": rows.shape[1], "iterations": iterations, "capped": int(not converged)}
        return Fitted(vocabulary, model, domains.classes, about=facts)

    def _presence(self, domains: Domains) -> tuple[Vocabulary, sp.csr_array]:
        vocabulary = Vocabulary(
            domain_vocabulary(domains.target, self.min_count, self.min_documents).spelt()
        )
        if not len(vocabulary.terms):
            raise InputError(
                f"No term occurs at least {self.min_count} times in the target. Give more of its "
                "text."
            )
        return vocabulary, vocabulary.transform(domains.target).astype(float)
