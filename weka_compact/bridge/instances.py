"""Matrices as WEKA Instances, moved in bulk."""

from collections.abc import Sequence
from typing import Any

import jpype
import numpy as np

from weka_compact.bridge.formulas import Matrix as Matrix
from weka_compact.bridge.jvm import java_class
from weka_compact.bridge.releases import BUNDLED


def class_name(names: Sequence[str]) -> str:
    """A name for the class attribute that no feature has: "class" is also a word."""
    name, taken = "class", set(names)
    while name in taken:
        name += "_"
    return name


def make_header(
    width: int, classes: Sequence[str], names: Sequence[str] | None = None, weka: str = BUNDLED
) -> Any:
    """Empty Instances with `width` numeric attributes, and a class that keeps unused values."""
    return java_class("wekacompact.Rows", weka).header(
        width, None if names is None else list(names), class_name(names or ()), list(classes)
    )


def make_instances(
    header: Any, matrix: Matrix, labels: np.ndarray | None = None, weka: str = BUNDLED
) -> Any:
    """Dense or sparse rows under `header`. Without `labels`, the class is missing."""
    rows = java_class("wekacompact.Rows", weka)  # first, as it refuses in a forked child
    if matrix.shape[1] != header.classIndex():
        raise ValueError(f"Expected {header.classIndex()} features, not {matrix.shape[1]}.")
    classes = _doubles(np.full(matrix.shape[0], np.nan) if labels is None else labels)
    if isinstance(matrix, np.ndarray):
        return rows.dense(header, _doubles(matrix), classes)
    matrix = matrix.sorted_indices()
    starts, columns = (jpype.JArray.of(a.astype(np.int32)) for a in (matrix.indptr, matrix.indices))
    return rows.sparse(header, starts, columns, _doubles(matrix.data), classes)


def _doubles(values: np.ndarray) -> Any:
    return jpype.JArray(jpype.JDouble)(np.ascontiguousarray(values, float).ravel())
