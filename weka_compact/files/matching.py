"""Bringing files that are labelled in different ways to one negative and one positive class."""

from collections.abc import Sequence

from weka_compact.errors import InputError
from weka_compact.files.labelled import LabelledFile
from weka_compact.files.labels import Task, read_task
from weka_compact.files.words import fold, is_missing, listing, number

_A_WHOLE_SCALE = 4  # different ratings; fewer may well be one end of another file's scale


def match_labels(files: Sequence[LabelledFile], positive: Sequence[str] = ()) -> list[Task]:
    """A two-class task for each file. Ratings split at the middle of their scale.

    A file is read on its own scale, unless its labels are some of another file's.
    """
    names = [part.strip() for name in positive for part in name.split(",")]
    if absent := [n for n in names if not any(_key(n) in _labels(file) for file in files)]:
        raise InputError(f"--positive names {listing(absent)}, which no file has as a label.")
    for file in files:
        if not _labels(file):
            raise InputError(f"No row of {file.name} has both a text and a label.")
    tasks = [_task(file, files, names) for file in files]
    for file, task in zip(files, tasks, strict=True):
        if task.guessed and (odd := next((f for f in files if f.unknown_labels(task)), None)):
            raise InputError(
                f"The labels cannot be matched: {file.name} has {listing(task.classes)} and "
                f"{odd.name} has {listing(sorted(_labels(odd)))}. Name the positive label of each "
                "with --positive."
            )
    return tasks


def _key(label: str) -> str:
    value = number(label)
    return fold(label) if value is None else f"{value:g}"


def _labels(file: LabelledFile) -> set[str]:
    return {_key(label) for label in file.label_counts() if not is_missing(label)}


def _task(file: LabelledFile, files: Sequence[LabelledFile], positive: list[str]) -> Task:
    own = _labels(file)
    wider = max((f for f in files if own <= _labels(f)), key=lambda f: len(_labels(f)))
    if len(_labels(wider)) > len(own):
        task = _own_task(wider, positive)
        sides = {task.position(label) for label in file.label_counts()}
        if sides >= {0, 1} or len(own) < _A_WHOLE_SCALE:
            return task
    return _own_task(file, positive)


def _own_task(file: LabelledFile, positive: list[str]) -> Task:
    labels = _labels(file)
    if len(labels) == 1:
        raise one_class(file, *labels)
    named = [name for name in positive if _key(name) in labels]
    try:
        if len(labels) > 2 and not named and read_task(file.label_counts()).kind == "nominal":
            raise InputError(
                f"Nothing says which of {listing(sorted(labels))} are positive. Name them with "
                "--positive."
            )
        return read_task(file.label_counts(), positive=named, binary=len(labels) > 2)
    except InputError as error:
        raise InputError(f"The labels of {file.name} cannot be matched. {error}") from None


def one_class(file: LabelledFile, label: str) -> InputError:
    return InputError(
        f"The labels of {file.name} are of one class, {label!r}, but learning needs a negative "
        "and a positive one. Add documents of the other class, or check --label."
    )
