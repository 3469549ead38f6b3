"""What the lower bounds promise. `make test-lowest` runs these on the bounds themselves."""

import re
import tomllib
from pathlib import Path

import msgspec
import openpyxl
import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from python_calamine import CalamineWorkbook

ROOT = Path(__file__).parents[1]


def test_the_lowest_lock_pins_each_dependency_at_its_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = map(Requirement, project["dependencies"] + project["optional-dependencies"]["cluster"])
    bounds = {n.name: Version(s.version) for n in needs for s in n.specifier if s.operator == ">="}
    lock = (ROOT / "requirements" / "lowest.lock").read_text("utf-8")
    pins = {name: Version(version) for name, version in re.findall(r"(?m)^(\S+)==(\S+)", lock)}
    assert {name: pins.get(name) for name in bounds} == bounds, "make lock"
    assert len(bounds) > len(project["dependencies"])


def test_calamine_reads_a_date_cell_that_holds_no_date(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = 20240131
    book.active["A1"].number_format = "yyyy-mm-dd"
    book.save(tmp_path / "dates.xlsx")
    sheet = CalamineWorkbook.from_path(str(tmp_path / "dates.xlsx")).get_sheet_by_index(0)
    assert sheet.to_python() == [[20240131]]


def test_msgspec_names_an_unknown_key_of_a_toml_table():
    class Inner(msgspec.Struct, forbid_unknown_fields=True, frozen=True, rename="kebab"):
        min_count: int | None = None

    class Outer(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
        method: tuple[Inner, ...] = ()

    assert msgspec.convert(tomllib.loads("[[method]]\nmin-count = 2"), Outer).method == (Inner(2),)
    with pytest.raises(msgspec.ValidationError, match=r"unknown field `bns`.*method\[0\]"):
        msgspec.convert(tomllib.loads("[[method]]\nbns = 2"), Outer)
