"""The tutorial's `sh` and `python` blocks, run as written."""

import io
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def test_the_tutorial_runs(cli, tmp_path, monkeypatch, capfd):
    (tmp_path / "weka_compact").symlink_to(ROOT / "weka_compact")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        before, ours, arguments = line.partition("weka-compact ")
        piped = subprocess.check_output(before.rstrip("| "), shell=True) if before else b""
        if ours:
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
            printed += cli(*shlex.split(arguments)).out
    assert '"Excellent, I love it","positive"' in printed
    assert "Prediction: negative" in printed
    assert len(Path("labelled.csv").read_text("utf-8").splitlines()) == 721
    assert blocks("tutorial.md", "text")[0] in printed

    exec("".join(blocks("tutorial.md", "python") + blocks("python.md", "python")), {})
    output = capfd.readouterr().out
    assert output.startswith("Market Square 2025-0")
    assert "[False]" in output
    assert "J48 pruned tree" in output


def test_the_readme_shows_real_output(cli, monkeypatch, capfd, tmp_path):
    monkeypatch.chdir(ROOT)
    unlabelled, labelled, *_ = blocks("../README.md", "console")
    for line in unlabelled.splitlines()[1:]:
        cli(*shlex.split(line.replace("page.html", str(tmp_path / "page.html")))[1:])
    assert "Station Road" in (tmp_path / "page.html").read_text("utf-8")
    command, *shown, _ = labelled.splitlines()
    assert "\n".join(shown) in cli(*command.split()[2:]).out
    [code] = blocks("../README.md", "python")
    exec(code, {})
    assert code.endswith(f"  # {capfd.readouterr().out}")
