"""The benchmark's inputs and bookkeeping. No time is asserted."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest


def module(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    root = Path(__file__).parents[2]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["label"], row["text"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize(("options", "labels"), [([], "01"), (["--ratings"], "01234")])
def test_a_rated_file_is_split_with_no_test_row_in_training(
    reviews, table_file, tmp_path, options, labels
):
    file = table_file(list("abcd"), [[r["stars"], 1, r["text"], r["text"][::-1]] for r in reviews])
    columns = "--label", "a", "--text", "c"
    facts = json.loads(module("benchmarks.corpus_files", file, tmp_path, *columns, *options))
    test, train, tenfold = (
        rows(tmp_path / f"{name}.csv") for name in ("test", facts["sizes"][-1], "tenfold")
    )
    kept = [r["text"] for r in reviews if options or r["stars"] != "3"]
    assert sorted(text for _, text in test + train) == sorted(kept)
    assert {label for label, _ in train} == set(labels)
    assert [int(label) for label, _ in test] == facts["test"]
    assert len(tenfold) == 10 * len(train)
    assert set(tenfold) <= set(train)
