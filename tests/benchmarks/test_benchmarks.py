"""The benchmark's inputs and bookkeeping. No time is asserted."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.processes import in_turns
from weka_compact import WekaCompactError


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


def test_commands_take_turns_and_the_median_run_is_reported(tmp_path):
    log = tmp_path / "log"
    commands = {name: ["sh", "-c", f'printf {name} >> "$0"', str(log)] for name in "ab"}
    cost = in_turns(commands, 3)["a"]
    assert log.read_text() == "ababab"
    assert cost.times == tuple(sorted(cost.times))
    assert cost.seconds == cost.times[1]


def test_a_command_that_fails_gets_no_time():
    with pytest.raises(WekaCompactError, match="failed: broken"):
        in_turns({"a": ["sh", "-c", "echo broken >&2; exit 1"]}, 1)
