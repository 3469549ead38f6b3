"""What a program written against 0.1.0 may use. Names may be added, and none may go or change."""

import importlib
import inspect
import json
import re
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from weka_compact.cli.main import app

ROOT = Path(__file__).parents[2]
RELEASED = json.loads((ROOT / "tests" / "fixtures" / "surface.json").read_text("utf-8"))


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [f"{p.name}{'' if p.default is p.empty else f'={p.default!r}'}" for p in found]


def callables(name):
    """The parameters of a public function, or of a public class and each of its own methods."""
    module, _, attribute = name.rpartition(".")
    value = getattr(importlib.import_module(module), attribute)
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return {}
    members = inspect.getmembers(value, inspect.isroutine) if inspect.isclass(value) else ()
    ours = {
        key: parameters(member)
        for key, member in members
        if key[0] != "_" and str(getattr(member, "__module__", "")).startswith("weka_compact")
    }
    return {"": parameters(value), **ours}


def options(command):
    """Each option's spellings with its default, and each argument's place."""
    found, places = {}, iter(range(99))
    for p in get_command(app).commands[command].params:
        is_option = p.param_type_name == "option"
        name = "/".join([*p.opts, *p.secondary_opts]) if is_option else f"#{next(places)}"
        found[name] = f"{p.default}{' required' * p.required}{' repeats' * p.multiple}"
    return found


def make_targets():
    command = ["make", "--print-data-base", "--question", "help"]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    return sorted(re.search(r"^\.PHONY: (.*)", listing, re.M)[1].split())


@pytest.mark.parametrize("name", RELEASED["python"])
def test_a_public_name_keeps_its_parameters(name):
    module, _, attribute = name.rpartition(".")
    assert attribute in getattr(importlib.import_module(module), "__all__", [attribute])
    found = callables(name)
    for member, released in RELEASED["python"][name].items():
        assert found[member][: len(released)] == released
        assert all("=" in added for added in found[member][len(released) :])


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_options_and_defaults(command):
    found, released = options(command), RELEASED["commands"][command]
    # An option that was required may have become optional.
    eased = {name: was.replace(" required", "") for name, was in released.items()}
    assert [name for name in released if found.get(name) not in (released[name], eased[name])] == []
    assert not [name for name in found.keys() - released.keys() if "required" in found[name]]


def test_every_make_target_remains():
    assert set(RELEASED["make"]) <= set(make_targets())


def test_the_json_of_evaluate_keeps_its_keys(cli, sample_file):
    found = json.loads(cli("evaluate", sample_file, "--json", "--alone", "--folds", 2).out)
    assert set(RELEASED["evaluate --json"]) <= found.keys()
    assert all(set(RELEASED["its results"]) <= row.keys() for row in found["results"])
