"""Keeping a text and its copies from standing on both sides of a measurement."""

from collections.abc import Sequence

import numpy as np

from weka_compact.files.labelled import Examples
from weka_compact.measures.splits import Fold
from weka_compact.text.copies import Copies, find_copies


def copies_in(parts: Sequence[Examples]) -> Copies:
    """Documents are numbered across the parts."""
    return find_copies(texts for part in parts for texts, _ in part.file.chunks(part.rows))


def only(parts: Sequence[Examples], kept: np.ndarray) -> list[Examples]:
    """The documents with those ascending numbers. A file that is left with none goes."""
    starts = np.cumsum([0, *map(len, parts)])
    each = np.split(kept, np.searchsorted(kept, starts[1:-1]))
    return [
        part.only(own - start)
        for part, own, start in zip(parts, each, starts, strict=False)
        if len(own)
    ]


def without_copies(copies: Copies, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, str]:
    """The first of each set of training copies, unless a test document is one too, and a note."""
    kept = copies.distinct(train[~copies.among(train, test)])
    where = "an earlier one" + " or a test document" * bool(len(test))
    return kept, f"Dropped {len(train) - len(kept):,} documents that copy or nearly copy {where}."


def copies_warning(copies: Copies, folds: Sequence[Fold]) -> str | None:
    count = sum(int(copies.among(fold.test, fold.train).sum()) for fold in folds)
    if not count:
        return None
    return (
        f"Texts repeat across {'folds' if len(folds) > 1 else 'the training and test sets'}: "
        f"{count:,} test documents are copies or near copies of a training document, which "
        "flatters every method. Use --drop-duplicates for a fair figure."
    )
