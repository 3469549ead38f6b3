"""A trained classifier as bytes, read back without running code from them."""

import re
from typing import Any

import numpy as np

from weka_compact.bridge.jvm import java_class, java_errors
from weka_compact.bridge.learners import Learner

# These would read another file, or more bytes, with no filter.
_REFUSED = (
    "weka.core.SerializedObject",
    "weka.filters.supervised.attribute.AddClassification",
    "weka.classifiers.functions.supportVector.PrecomputedKernelMatrixKernel",
)
_FAMILIES = ("bayes", "evaluation", "functions", "lazy", "meta", "rules", "trees")
_PACKAGES = (
    *(f"weka.classifiers.{family}" for family in _FAMILIES),
    *("weka.attributeSelection", "weka.estimators", "weka.filters"),
    *("weka.core.matrix", "weka.core.neighboursearch", "no.uib.cipr.matrix"),
)
_COLLECTIONS = "ArrayList Vector Hashtable HashMap HashSet LinkedList Map$Entry BitSet Random"
_FILTER = ";".join(
    [
        *(f"!{name}" for name in _REFUSED),
        *(f"{package}.**" for package in _PACKAGES),
        *("weka.classifiers.*", "weka.core.*", "java.lang.*", "java.io.File"),
        *(f"java.util.{name}" for name in _COLLECTIONS.split()),
        "maxarray=200000000",
        "!*",
    ]
)
_PLAIN_WORD = re.compile(r"-[\w-]*|[-+]?[\d.]+(E-?\d+)?|[A-Z]+|(first|last|[\d,-])+")


def serialise(*objects: Any) -> bytes:
    """The objects one after another, which is also the layout of WEKA's own model files."""
    with java_errors("saving the learner"):
        return np.array(java_class("wekacompact.Restricted").write(list(objects))).tobytes()


def deserialise(data: bytes) -> Any:
    """The first object in `data`. Any class that is no part of a WEKA learner is refused."""
    with java_errors("reading the learner"):
        return java_class("wekacompact.Restricted").read(data, _FILTER)


def safe_to_run(learner: Learner) -> bool:
    """Whether a stored command names only what `deserialise` allows, and no file."""
    packages = (*(f"{package}." for package in _PACKAGES), "weka.core.")
    return all(
        _PLAIN_WORD.fullmatch(word)
        or (re.fullmatch(r"[\w.]+", word) and word.startswith(packages) and word not in _REFUSED)
        for word in re.findall(r'[^\s"]+', learner.command.replace('\\"', '"'))
    )
