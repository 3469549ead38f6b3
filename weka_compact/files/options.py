"""How a user asks for a file to be read and labelled.

Nothing here imports a heavy library, so that a command can start Java first and import meanwhile.
"""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from weka_compact.errors import InputError
from weka_compact.files.labels import Task, read_task

if TYPE_CHECKING:
    from weka_compact.files.labelled import LabelledFile
    from weka_compact.files.table import TableFile


@dataclass(frozen=True)
class Reading:
    """How to read a file. Whatever is left out is worked out."""

    text: tuple[str, ...] = ()
    label: str | None = None
    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None

    def open(self, path: Path | str) -> "TableFile":
        from weka_compact.files.table import open_table

        return open_table(
            path,
            separator=self.separator,
            header=self.header,
            encoding=self.encoding,
            sheet=self.sheet,
        )

    def within(self, table: "TableFile") -> "Reading":
        """For a second file, which may name its columns otherwise: keep the names that it has."""
        has = {name.casefold() for name in table.columns}
        text = self.text if all(name.casefold() in has for name in self.text) else ()
        label = self.label if self.label and self.label.casefold() in has else None
        return dataclasses.replace(self, text=text, label=label)


@dataclass(frozen=True)
class Labelling:
    """How to turn labels into a task; see `read_task`."""

    positive: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    binary: bool = False
    unordered: bool = False

    def task(self, files: Sequence["LabelledFile"]) -> Task:
        counts = sum((file.label_counts() for file in files), Counter[str]())
        if not counts:
            raise InputError(f"No row of {files[0].name} has text. Check --text.")
        task = self.task_of(counts)
        if task.kind == "nominal" and max(counts.values()) == 1:
            raise InputError(
                f"Every document of {files[0].name} has a label of its own, so nothing can be "
                "learnt. Check --label. To read a folder of tables, name the files in it."
            )
        return task

    def task_of(self, counts: Counter[str]) -> Task:
        """The task of labels with these numbers of documents."""
        positive, order = (_split(names, counts) for names in (self.positive, self.order))
        if self.unordered and (order or self.binary):
            raise InputError("--unordered cannot go with --order or --binary. Give one of them.")
        task = read_task(counts, positive=positive, order=order, binary=self.binary)
        if not self.unordered or task.kind != "ordinal":
            return task
        used = {task.position(label) for label in counts}
        classes = tuple(name for place, name in enumerate(task.classes) if place in used)
        return Task("nominal", classes, (False,) * len(classes))


def _split(values: Sequence[str], labels: Counter[str]) -> list[str]:
    """Commas separate values, except in one that is itself a label, such as "4,5"."""
    spelt = {label.strip().casefold() for label in labels}
    return [
        part.strip()
        for value in values
        for part in ([value] if value.strip().casefold() in spelt else value.split(","))
    ]
