import csv
import io
import json
import shutil
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from weka_compact.studies.folder import ResultFolder

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty mirror, in the place of every corpus that this machine has."""
    from data_prep import locations

    folder = tmp_path / "mirror"
    folder.mkdir()
    monkeypatch.setenv("WEKA_COMPACT_MIRROR", str(folder))
    copies = locations.copies
    monkeypatch.setattr(
        locations, "copies", lambda a: (c for c in copies(a) if c.path.is_relative_to(folder))
    )
    return folder


@pytest.fixture
def false_polarity(mirror, reviews):
    """Model-written reviews in the layout of the polarity archive."""
    with tarfile.open(mirror / "review_polarity.tar.gz", "w:gz") as archive:
        for i, row in enumerate(reviews):
            member = tarfile.TarInfo(
                f"txt_sentoken/{'pos' if row['stars'] > '3' else 'neg'}/cv{i}.txt"
            )
            text = row["text"].encode("ascii", "ignore")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))


def rows(out, **wanted):
    with (out / "results.csv").open(newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def test_a_corpus_that_fails_its_digest_is_named_and_a_missing_one_stops_nothing(
    cli, false_polarity, tmp_path
):
    output = cli("reproduce", "snippets", "polarity", "--repeats", 1, "--out", tmp_path)
    assert "polarity fails its digest" in output.err
    assert {r["verdict"] for r in rows(tmp_path, table="6.9")} == {"other-data", "timing", "quoted"}
    missing = rows(tmp_path, table="6.10")
    assert {row["verdict"] for row in missing} == {"no-data"}
    assert "rt-polaritydata.tar.gz" in missing[0]["note"]
    assert {row["verdict"] for row in rows(tmp_path, table="6.13")} == {"not-run", "quoted"}
    assert len(rows(tmp_path)) == 599
    columns = "source table dataset task method setting metric value ci95 measured measured_ci95"
    assert list(missing[0])[:13] == [*columns.split(), "folds", "verdict"]


def test_predictions_add_up_to_the_measure_and_runs_add_up_in_a_folder(
    cli, false_polarity, tmp_path
):
    common = "reproduce", "polarity", "--repeats", 1, "--out", tmp_path
    assert (
        "20 folds to run" in cli(*common, "--method", "compact", "--method", "bow", "--dry-run").out
    )
    cli(*common, "--method", "compact")
    assert "\n20 folds to run" in cli(*common, "--dry-run").out
    cli(*common, "--method", "majority")
    [compact] = rows(tmp_path, table="6.9", method="compact", metric="accuracy")
    with next(tmp_path.glob("predictions/*/*compact.csv")).open() as file:
        right = [row["label"] == row["prediction"] for row in csv.DictReader(file)]
    assert (len(right), float(compact["measured"])) == (320, pytest.approx(sum(right) / 320))
    cli(*common, "--method", "majority", "--bins", 10)
    assert rows(tmp_path, table="6.9", method="compact")[0]["verdict"] == "not-run"
    signature = json.loads((tmp_path / "signature.json").read_text())
    assert (signature["overrides"], list(signature["corpora"])) == ({"bins": 10}, ["polarity"])


@pytest.mark.parametrize(
    "option",
    [
        "--seed=2",
        "--score=npp",
        "--bins=5",
        "--learner=weka.classifiers.trees.J48 -C 0.1",
        "--min-count=2",
        "--min-documents=9",
        "--tokeniser=split",
        "--stratified",
        "--scoring-share=0.5",
        "--bow-learner=smo",
        "--bow-counts",
    ],
)
def test_each_option_changes_the_predictions(cli, false_polarity, tmp_path, option):
    method = "bow" if "bow" in option else "compact"
    for extra in ([], [option]):
        cli("reproduce", "polarity", "--method", method, "--repeats=1", "--out", tmp_path, *extra)
    assert len({file.read_text() for file in tmp_path.glob("predictions/*/*.csv")}) == 2


def test_a_learner_that_throws_marks_its_cell_and_the_run_goes_on(cli, false_polarity, tmp_path):
    learner = "--learner=weka.classifiers.functions.LinearRegression"
    cli("reproduce", "polarity", learner, "--repeats=1", "--out", tmp_path, code=1)
    failed = rows(tmp_path, table="6.9", method="compact")[0]
    assert failed["verdict"] == "failed"
    assert "Cannot handle binary class" in failed["note"]
    assert rows(tmp_path, table="6.9", method="bow")[0]["measured"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["polarty"], "Did you mean 'polarity'"),
        (["polarity", "--method=compcat"], "Did you mean 'compact'"),
        (["polarity", "--learner=weka.classifiers.trees.J48 -Z"], "-Z"),
        (["polarity", "--bins=0"], "--bins must be"),
        (["polarity", "--weka-jar", __file__], "test_reproduce.py is not a WEKA jar"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, tmp_path, arguments, message):
    [line] = cli("reproduce", *arguments, "--out", tmp_path / "out", code=1).err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_ctrl_c_stops_a_fit_and_keeps_the_finished_folds(cli, false_polarity, tmp_path):
    endless = "--bow-learner=weka.classifiers.functions.MultilayerPerceptron -N 1000000000"
    arguments = ["reproduce", "polarity", "--repeats=1", endless, "--out", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "weka_compact", *arguments], stderr=-1) as run:
        try:
            while run.poll() is None and not list(tmp_path.glob("experiments/*/*compact.json")):
                time.sleep(0.05)
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 130
            assert b"Traceback" not in run.stderr.read()
        finally:
            run.kill()
    assert rows(tmp_path, table="6.9", method="compact")[0]["folds"] == "10"
    assert "compact" not in cli(*arguments, "--dry-run").out


def test_quickstart_without_a_corpus_says_so_and_gives_no_verdict(cli, mirror, tmp_path):
    output = cli("quickstart", "--out", tmp_path / "out")
    assert "No corpus can be had" in output.err
    assert "model-written" in output.out
    assert "\nbow " in output.out
    assert "agrees" not in output.out


def test_a_users_rated_file_stands_in_for_the_large_sets(
    cli, mirror, reviews, table_file, tmp_path
):
    file = table_file(["stars", "text"], [[row["stars"], row["text"]] for row in reviews] * 40)
    cli("reproduce", "6.2", "6.4", "--method=compact", "--stand-in", file, "--out", tmp_path)
    [first], [second] = (
        rows(tmp_path, table="6.2", method="compact", setting=f"train={size}", metric="mse")
        for size in (1000, 2000)
    )
    assert (first["verdict"], second["verdict"]) == ("other-data", "no-data")
    assert "11,520 of the 12,800 rows of data.csv" in first["note"]
    assert rows(tmp_path, table="6.4")[0]["verdict"] == "no-data"


def test_a_mistyped_mirror_is_named(cli, mirror, tmp_path):
    mirror.rmdir()
    said = cli("reproduce", "6.9", "--out", tmp_path, code=1).err
    assert f"{mirror}, which is not a folder" in said


def test_a_run_with_none_of_its_corpora_fails_and_says_where_to_get_them(cli, mirror, tmp_path):
    output = cli("reproduce", "polarity", "snippets", "--out", tmp_path, code=1)
    assert "Nothing was measured" in output.err
    assert "review_polarity.tar.gz" in rows(tmp_path, table="6.9", verdict="no-data")[0]["note"]


def test_doctor_and_corpora_give_the_fix_for_a_missing_corpus(cli, mirror):
    assert "review_polarity.tar.gz" in cli("doctor").out
    assert "Pang" in cli("corpora").out


def test_a_run_adds_to_a_folder_of_format_1_and_says_what_other_code_made(
    cli, false_polarity, tmp_path
):
    out = shutil.copytree(FIXTURES / "results-1", tmp_path / "old")
    before = rows(out, table="6.9", method="compact")
    said = cli("reproduce", "polarity", "--method=majority", "--repeats=1", "--out", out).out
    after = rows(out, table="6.9", method="compact")
    assert [row | {"note": ""} for row in after] == [row | {"note": ""} for row in before]
    assert rows(out, table="6.9", method="majority")[0]["folds"] == "10"
    assert "Other code made 1 of the results" in said


def test_a_result_folder_of_format_1_opens_whole(cli, tmp_path):
    shutil.copytree(FIXTURES / "results-1", tmp_path / "old")
    folder = ResultFolder.open(tmp_path / "old")
    [result] = folder.results().values()
    assert (result.key.table, result.folds, len(result.measures["auc"].per_fold)) == ("6.9", 10, 10)
    cli("report", tmp_path / "old")
    assert f"{result.measures['auc'].value:.3f}" in (tmp_path / "old" / "report.md").read_text()
    (tmp_path / "old" / "signature.json").write_text('{"format": 3}')
    assert "later weka-compact" in cli("report", tmp_path / "old", code=1).err
