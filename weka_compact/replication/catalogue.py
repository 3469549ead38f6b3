"""The two papers as studies, and the names by which a user picks their experiments."""

import dataclasses
import functools
from collections.abc import Sequence

from weka_compact.errors import InputError, unknown_name
from weka_compact.replication.aue_gamon.study import adaptation_study
from weka_compact.replication.gaudette import experiments as thesis
from weka_compact.replication.gaudette.study import thesis_study
from weka_compact.replication.published import THESIS
from weka_compact.replication.setup import Setup
from weka_compact.studies.result import Key
from weka_compact.studies.study import Study

_CHECKS = ("sensitivity", "duplicates", "misses")  # slow, and behind no claim
_GROUPS = {
    "main-tables": thesis.MAIN_TABLES,
    "chapter-4": ("4.1",),
    "chapter-5": ("5.1", "bins", "speed", "5.1+", "bins+"),
    "curves": (*thesis.CURVE_TABLES, "repeats", "6.2+", "6.3+"),
    "settling": ("5.1+", "bins+", "6.2+", "6.3+"),
    "sensitivity": _CHECKS,
    "selection": thesis.SELECTION_TABLES,
    "word-ratios": ("7.2.2",),
}
# A dataset's name picks its own result tables, not the studies that merely reuse it.
_OWN_TABLES = (*thesis.MAIN_TABLES, *thesis.CURVE_TABLES, "repeats", "4.1")


def papers_under(setup: Setup) -> list[Study]:
    return [thesis_study(setup), adaptation_study(setup)]


@functools.cache
def papers() -> list[Study]:
    """Under the default settings, which is enough to judge any run's results."""
    return papers_under(Setup())


def names_of(key: Key) -> list[str]:
    """Every name that picks this experiment."""
    names = [key.table]
    if key.source != THESIS:
        return [*names, key.source, "adaptation"]
    if key.table not in _CHECKS:
        names += ["thesis", THESIS]
    names += [group for group, tables in _GROUPS.items() if key.table in tables]
    if key.table in _OWN_TABLES:
        names.append(key.dataset)
        if "-" in key.dataset and key.table != "4.1":
            names.append(key.dataset.rpartition("-")[0])
        if key.dataset in thesis.AMAZON_DOMAINS:
            names.append("amazon-average")
    return names


def select(setup: Setup, names: Sequence[str], methods: Sequence[str] = ()) -> list[Study]:
    """The papers, cut down to what any of `names` (default: the thesis) and `methods` picks."""
    studies = papers_under(setup)
    experiments = [experiment for study in studies for experiment in study.experiments]
    wanted = {name.lower().removeprefix("table").lstrip("- ") for name in names} or {"thesis"}
    known = sorted({name for e in experiments for name in names_of(e.key)})
    for name in sorted(wanted.difference(known)):
        raise unknown_name("dataset or table", name, known)
    known_methods = sorted({e.key.method for e in experiments})
    for name in sorted(set(methods).difference(known_methods)):
        raise unknown_name("method", name, known_methods)
    picked = [e for e in experiments if wanted.intersection(names_of(e.key))]
    chosen = [e for e in picked if not methods or e.key.method in methods]
    if not chosen:
        offered = ", ".join(sorted({e.key.method for e in picked}))
        raise InputError(f"That selection has no such method. It has: {offered}.")
    return [
        dataclasses.replace(study, experiments=[e for e in chosen if e.key.source == study.name])
        for study in studies
    ]
