"""Every command replaces its own earlier output, and nothing else."""

import shutil
import zipfile
from pathlib import Path

import pytest

from weka_compact import CompactClassifier
from weka_compact.bridge.jvm import java_class
from weka_compact.bridge.warm_up import warm_up
from weka_compact.errors import InputError
from weka_compact.files.output import LEXICON_FILE, PREDICTIONS_FILE
from weka_compact.report.plots import png
from weka_compact.storage import check_outputs
from weka_compact.studies.pages.files import REPORT_FILE, report_outputs

pytestmark = pytest.mark.filterwarnings("ignore::weka_compact.models.predictor.RefitWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures"
EVALUATE = "evaluate data.csv --binary --alone --folds 2"
STUDY = """folds = 2
repeats = 1
datasets.a = {file = "data.csv", binary = true}
methods.m.preset = "thesis"
"""
QUICK = [
    ("train data.csv -o out", "out"),
    ("predict model data.csv -o out", "out"),
    ("lexicon model -o out", "out"),
    ("export-model model -o out", "out.model out.arff"),
    (f"{EVALUATE} --repeats 2 --predictions p --report r.html", "p r.html"),
    (f"{EVALUATE} --report r.md", "r.md"),
    (f"{EVALUATE} --report r.tex", "r.tex"),
    (f"{EVALUATE} --out .", "signature.json results.csv measures.csv comparisons.csv"),
    ("study study.toml -o .", "results.csv report.md report.html tables.tex ranks.csv"),
]
OTHERS = [
    ("adapt --source data.csv --target data.csv -o out", "out"),
    ("reproduce products --out .", "results.csv signature.json folds"),
    ("report results --out .", "report.md overview.png"),
]


@pytest.fixture(autouse=True, scope="module")
def java():
    """A refused command would leave Java starting in the background while other tests begin."""
    warm_up("smo").join()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, sample_file):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_file, "data.csv")
    shutil.copy(FIXTURES / "model-1-thesis.wcm", "model")
    shutil.copytree(FIXTURES / "results-1", "results")
    Path("study.toml").write_text(STUDY)


def snapshot():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("line", "name"), [(line, name) for line, names in QUICK + OTHERS for name in names.split()]
)
def test_a_users_file_is_refused_before_any_work(cli, line, name):
    Path(name).write_text("# My notes\n\nlabel,text,prediction\n")
    before = snapshot()
    output = cli(*line.split(), code=1)
    [message] = output.err.splitlines()
    assert name in message
    assert (output.out, snapshot()) == ("", before)


@pytest.mark.parametrize(("line", "names"), QUICK)
def test_an_empty_file_and_then_its_own_output_are_replaced(cli, line, names):
    files = [*map(Path, names.split())]
    for file in files:
        file.touch(0o600)
    for _ in range(2):
        cli(*line.split())
        assert all(file.stat().st_size and file.stat().st_mode & 0o777 == 0o600 for file in files)


def test_one_kind_of_output_does_not_replace_another(cli):
    shutil.copy("model", "other")
    cli("lexicon", "model", "-o", "words")
    with zipfile.ZipFile("letter.docx", "w") as document:
        document.writestr("word/document.xml", "Dear")
    for line, kind in (
        ("predict model data.csv -o other", "a file of predictions"),
        ("predict model data.csv -o words", "a file of predictions"),
        ("train data.csv -o words", "a model"),
        ("train data.csv -o letter.docx", "a model"),
    ):
        assert f"is not {kind}" in cli(*line.split(), code=1).err


def test_an_estimator_saves_over_a_model_and_not_over_data():
    estimator, before = CompactClassifier.load("model"), snapshot()
    with pytest.raises(InputError, match="is not a model"):
        estimator.save("data.csv")
    assert snapshot() == before
    Path("model").write_bytes(before[Path("model")][:200])
    estimator.save("model")
    assert CompactClassifier.load("model").model_.classes == estimator.model_.classes


@pytest.mark.parametrize(
    "options", ["--predictions same --report same", "--predictions d/measures.csv --out d"]
)
def test_two_outputs_do_not_share_a_path(cli, options):
    assert "Two outputs" in cli(*f"{EVALUATE} {options}".split(), code=1).err


def test_an_export_keeps_its_dots_and_spares_a_dataset_and_wekas_own_model(cli):
    for name in ("hotel-v1.1", "hotel-v1.2", "named.model"):
        cli("export-model", "model", "-o", name)
    assert {file.stem for file in Path().glob("*.model")} == {"hotel-v1.1", "hotel-v1.2", "named"}
    Path("named.arff").write_text(Path("named.arff").read_text() + "0,1,positive\n")
    tree = java_class("weka.classifiers.trees.J48")()
    java_class("weka.core.SerializationHelper").write(str(Path("tree.model").absolute()), tree)
    for name in ("named", "tree"):
        assert "would be replaced" in cli("export-model", "model", "-o", name, code=1).err


@pytest.mark.parametrize(
    ("kind", "start"),
    [
        (REPORT_FILE, "# A replication of Gaudette (2009)\n\nweka-compact 0.1.0, WEKA 3.9.7, "),
        (PREDICTIONS_FILE, '"row","fold","label","prediction","p_a","p_b\nc","text"\n'),
        (PREDICTIONS_FILE, '"text","prediction","prediction (2)","p_a","p_b (2)"\n'),
        (LEXICON_FILE, '"word","score_a","score_b","score_c","documents"\n'),
    ],
)
def test_rarer_outputs_and_the_first_releases_are_known(kind, start):
    assert kind.recognises(start.encode())


@pytest.mark.parametrize(
    "header",
    [
        '"text","prediction","p_a","p_b","checked"',
        'checked,"text","prediction","p_a","p_b"',
        "text,checked,prediction,p_a,p_b",
        "gene,prediction,p_value,p_adj",
    ],
)
def test_corrected_predictions_and_lookalikes_are_the_users(header):
    assert not PREDICTIONS_FILE.recognises(f"{header}\n".encode())


def test_our_figure_is_told_from_another():
    from matplotlib.figure import Figure

    outputs = report_outputs(Path(), ["overview.png"])
    Path("overview.png").write_bytes(png([lambda axes: None], (1, 1)))
    check_outputs(outputs)
    Figure((1, 1)).savefig("overview.png", dpi=150)
    with pytest.raises(InputError, match="is not a figure"):
        check_outputs(outputs)


def test_litter_deep_in_a_result_folder_is_cleared(cli):
    litter = Path("results", "folds", "other", f".weka-compact-{'0' * 32}.part")
    litter.parent.mkdir()
    litter.touch()
    cli(*EVALUATE.split(), "--out", "results")
    assert not litter.exists()
