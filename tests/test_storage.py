import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from weka_compact.errors import InputError, OutputError
from weka_compact.storage import OutputKind, atomic, check_outputs, write_text

NOTE = OutputKind.starting("a note", b"note")
# The real `main`, around a command that stops half-way through its output.
WRITER = """
import select, signal, sys, pathlib
from weka_compact.cli import main
from weka_compact.storage import atomic
def run():
    with atomic(pathlib.Path(sys.argv[1])) as scratch:
        scratch.write_text("note: theirs")
        print(flush=True)
        while not select.select([sys.stdin], [], [], 0.05)[0]:
            pass  # Python would miss a signal that came just before one long wait
    return 0
signal.signal(signal.SIGHUP, getattr(signal, sys.argv[2]))  # whatever the tests inherited
main.run = run
main.main()
"""


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note").write_text("note: earlier")
    return tmp_path / "note"


@pytest.fixture
def writer(note):
    started = []

    def start(hangup="SIG_DFL"):
        command = [sys.executable, "-c", WRITER, note, hangup]
        started.append(subprocess.Popen(command, stdin=-1, stdout=-1))
        assert started[-1].stdout.readline() == b"\n"
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_known_under_any_name(note, link):
    link(other := note.with_name("other"), note)
    for output, source in ((note, other), (other, note)):
        with pytest.raises(InputError, match="also an input"):
            check_outputs([(output, NOTE)], [source])


def test_redirected_standard_input_is_an_input(note, monkeypatch):
    with note.open() as file, pytest.raises(InputError, match="also an input"):
        monkeypatch.setattr(sys, "stdin", file)
        check_outputs([(note, NOTE)], [Path("-")])


@pytest.mark.parametrize("second", ["new", "a/../new", "link", "new/within"])
def test_two_outputs_need_two_places(tmp_path, second):
    (tmp_path / "link").symlink_to("new")
    outputs = [(tmp_path / "new", NOTE), (tmp_path / second, NOTE)]
    for order in (outputs, outputs[::-1]):
        with pytest.raises(InputError, match="Two outputs"):
            check_outputs(order)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_and_its_link(note, mode):
    note.chmod(mode)
    (link := note.with_name("link")).symlink_to(note)
    with atomic(link) as scratch:
        scratch.write_text("new")
        assert not scratch.stat().st_mode & 0o077
    assert (link.is_symlink(), note.read_text(), note.stat().st_mode & 0o777) == (True, "new", mode)


def test_a_new_file_has_the_usual_permissions(note):
    write_text(note.with_name("new"), "new")
    assert note.with_name("new").stat().st_mode == note.stat().st_mode


def test_a_failed_write_names_its_file(note):
    with pytest.raises(OutputError, match=f"{note} could not be written: No space"), atomic(note):
        raise OSError(28, os.strerror(28))
    assert list(note.parent.iterdir()) == [note]
    with pytest.raises(OutputError, match="xxx could not be written"):
        check_outputs([(note.with_name("x" * 300), NOTE)])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_run_leaves_the_old_file_and_nothing_else(note, writer, number):
    process = writer()
    process.send_signal(number)
    assert process.wait(60) == -number
    assert [file.read_text() for file in note.parent.iterdir()] == ["note: earlier"]


def test_a_run_under_nohup_outlives_its_terminal(note, writer):
    process = writer("SIG_IGN")
    process.send_signal(signal.SIGHUP)
    process.communicate(b"\n")
    assert (process.returncode, note.read_text()) == (0, "note: theirs")


def test_a_later_run_clears_a_killed_runs_litter_and_spares_a_live_run(note, writer):
    live, killed = writer(), writer()
    killed.kill()
    killed.wait()
    assert len(list(note.parent.glob(".*.part"))) == 2
    check_outputs([(note.with_name("another"), NOTE)])
    assert len(list(note.parent.glob(".*.part"))) == 1
    live.communicate(b"\n")
    assert [file.read_text() for file in note.parent.iterdir()] == ["note: theirs"]


def test_the_first_releases_unlocked_litter_goes_once_it_is_old(note):
    old, fresh, theirs = (note.with_name(f".{n}.part") for n in ("a" * 32, "b" * 32, "film"))
    for file in (old, fresh, theirs):
        file.touch()
    for file in (old, theirs):
        os.utime(file, (0, 0))
    check_outputs([(note, NOTE)])
    assert set(note.parent.iterdir()) == {note, fresh, theirs}
