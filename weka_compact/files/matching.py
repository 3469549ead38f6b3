"""Bringing files that are labelled in different ways to one negative and one positive class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from weka_compact.errors import InputError
from weka_compact.files.labelled import LabelledFile, refuse_stray_rows
from weka_compact.files.labels import Task, read_task
from weka_compact.files.options import Labelling
from weka_compact.files.words import is_missing, label_key, listing

_A_WHOLE_SCALE = 4  # different ratings; fewer may well be one end of another file's scale


def match_labels(
    files: Sequence[LabelledFile], positive: Sequence[str] = (), drop_label: Sequence[str] = ()
) -> list[Task]:
    """A two-class task for each file. Ratings split at the middle of their scale.

    A file is read on its own scale, unless its labels are some of another file's.
    """
    names = [part.strip() for name in positive for part in name.split(",")]
    every = sum((file.label_counts() for file in files), Counter[str]())
    dropped = Labelling(drop_label=tuple(drop_label)).dropped(every)
    refuse_stray_rows(files, [*names, *dropped])
    kept = [_Kept.of(file, dropped) for file in files]
    if absent := [n for n in names if not any(label_key(n) in one.keys for one in kept)]:
        raise InputError(f"--positive names {listing(absent)}, which no file has as a label.")
    for one in kept:
        if not one.keys:
            raise InputError(f"No row of {one.file.name} has both a text and a label.")
    tasks = [_task(one, kept, names).without(dropped) for one in kept]
    for file, task in zip(files, tasks, strict=True):
        if task.guessed and (odd := next((k for k in kept if k.file.unknown_labels(task)), None)):
            raise InputError(
                f"The labels cannot be matched: {file.name} has {listing(task.classes)} and "
                f"{odd.file.name} has {listing(sorted(odd.keys))}. Name the positive label of each "
                "with --positive."
            )
    return tasks


@dataclass(frozen=True)
class _Kept:
    """A file's labels without the dropped ones: as they are spelt, and by key."""

    file: LabelledFile
    counts: dict[str, int]
    keys: set[str]

    @classmethod
    def of(cls, file: LabelledFile, dropped: Sequence[str]) -> "_Kept":
        counts = {raw: rows for raw, rows in file.label_counts().items() if raw not in dropped}
        return cls(file, counts, {label_key(raw) for raw in counts if not is_missing(raw)})


def _task(own: _Kept, kept: Sequence[_Kept], positive: list[str]) -> Task:
    wider = max((one for one in kept if own.keys <= one.keys), key=lambda one: len(one.keys))
    if len(wider.keys) > len(own.keys):
        task = _own_task(wider, positive)
        if set(task.positions(own.counts)) >= {0, 1} or len(own.keys) < _A_WHOLE_SCALE:
            return task
    return _own_task(own, positive)


def _own_task(own: _Kept, positive: list[str]) -> Task:
    labels = own.keys
    if len(labels) == 1:
        raise one_class(own.file, *labels)
    named = [name for name in positive if label_key(name) in labels]
    try:
        if len(labels) > 2 and not named and read_task(own.counts).kind == "nominal":
            raise InputError(
                f"Nothing says which of {listing(sorted(labels))} are positive. Name them with "
                "--positive."
            )
        return read_task(own.counts, positive=named, binary=len(labels) > 2)
    except InputError as error:
        raise InputError(f"The labels of {own.file.name} cannot be matched. {error}") from None


def one_class(file: LabelledFile, label: str) -> InputError:
    return InputError(
        f"The labels of {file.name} are of one class, {label!r}, but learning needs a negative "
        "and a positive one. Add documents of the other class, or check --label."
    )
