"""Matrices as ARFF files, from which WEKA reads the very rows that the bridge would hand it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from weka_compact.bridge.instances import Matrix, class_name
from weka_compact.storage import atomic

_ESCAPES = {
    **{code: f"\\{code:03o}" for code in (*range(0x20), *range(0x7F, 0xA0))},
    **str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}),
}


def quote(text: str) -> str:
    """Always quoted, so that no text is read as a comment, a keyword or a missing value."""
    return f"'{text.translate(_ESCAPES)}'"


def header_text(
    classes: Sequence[str], names: Sequence[str], relation: str = "weka_compact"
) -> str:
    """Everything up to the first row: numeric attributes, and then the class."""
    features = "".join(f"@attribute {quote(name)} numeric\n" for name in names)
    label = f"@attribute {quote(class_name(names))} {{{','.join(map(quote, classes))}}}"
    return f"@relation {quote(relation)}\n\n{features}{label}\n\n@data\n"


def write_arff(
    path: Path,
    matrix: Matrix,
    labels: np.ndarray,
    classes: Sequence[str],
    names: Sequence[str],
    relation: str = "weka_compact",
    sparse: bool | None = None,
) -> None:
    """Write rows whose `labels` are positions in `classes`, as sparse as `matrix` by default.

    Each number is the shortest text that reads back as the same double.
    """
    if matrix.shape[1] != len(names):
        raise ValueError(f"Expected {len(names)} features, not {matrix.shape[1]}.")
    values = [quote(name) for name in classes]
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(header_text(classes, names, relation))
        file.writelines(data_lines(matrix, [values[i] for i in labels], sparse))


def data_lines(matrix: Matrix, labels: list[str], sparse: bool | None = None) -> Iterator[str]:
    """Each row, ending in its label, which is quoted already or is ? for none."""
    rows = _sparse_rows if (sp.issparse(matrix) if sparse is None else sparse) else _dense_rows
    return rows(sp.csr_array(matrix).sorted_indices(), labels)


def _cells(matrix: sp.csr_array, row: int) -> Iterator[tuple[int, float]]:
    span = slice(*matrix.indptr[row : row + 2])
    return zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True)


def _dense_rows(matrix: sp.csr_array, labels: list[str]) -> Iterator[str]:
    for row, label in zip(range(matrix.shape[0]), labels, strict=True):
        cells = ["0"] * matrix.shape[1] + [label]
        for column, value in _cells(matrix, row):
            cells[column] = repr(value)
        yield ",".join(cells) + "\n"


def _sparse_rows(matrix: sp.csr_array, labels: list[str]) -> Iterator[str]:
    """The class is always stated. WEKA leaves out its first value, which then looks missing."""
    for row, label in zip(range(matrix.shape[0]), labels, strict=True):
        cells = "".join(f"{column} {value!r}," for column, value in _cells(matrix, row))
        yield f"{{{cells}{matrix.shape[1]} {label}}}\n"
