"""What to tell a user whose learner is not in WEKA's own jar."""

import csv
import difflib
import re
import zipfile
from collections.abc import Sequence

from weka_compact.bridge.home import users_home
from weka_compact.bridge.learners import Learner
from weka_compact.bridge.releases import find_release, wrapper_folder

_CLASS = re.compile(r"(?<![\w./\\-])(?:[a-z]\w*\.)+[A-Z][\w$]*(?![\w./\\])")


def classes_in(command: str) -> list[str]:
    """The words of a command that look like the full names of classes."""
    return _CLASS.findall(command.replace('\\"', '"'))


def how_to_install(names: Sequence[str] = ()) -> str:
    """How to get these packages loaded, given what WEKA_HOME is now."""
    it = "them" if len(names) > 1 else "it"
    install = f"Install {it} with WEKA's package manager"
    home = users_home()
    if home is None:
        return f"{install}, and set WEKA_HOME to WEKA's folder, which is usually ~/wekafiles."
    if there := [name for name in names if (home / "packages" / name).is_dir()]:
        return (
            f"WEKA_HOME has {', '.join(there)}, but WEKA did not load that class from it. Check "
            "the package's version and dependencies, set WEKA_HOME before Java starts, and give "
            "any jvm.start() of your own packages=True."
        )
    return f"{install} in WEKA_HOME, which is {home}, or change WEKA_HOME."


def explain_absence(name: str, learner: Learner) -> str:
    """Why WEKA has no class of this name, and what to do."""
    release = find_release(learner.weka)
    absent = f"WEKA {release.version} has no class {name}."
    modern = release.generation != "3.6"
    if modern and (package := _official_package(name)):
        old = " WEKA 3.6 has it built in, where a command takes --weka 3.6."
        advice = how_to_install([package]) + (old if learner.needs_old_weka else "")
        return f"{absent} It is in the WEKA package {package}. {advice}"
    if nearest := _nearest(name, learner):
        return f"{absent} Did you mean {nearest}? Check --learner."
    if modern:
        return f"{absent} Check --learner. Is it from a WEKA package? {how_to_install()}"
    return f"{absent} Check --learner."


def _official_package(name: str) -> str | None:
    """By the wrapper's list of the classes in WEKA's official packages."""
    try:
        with (wrapper_folder() / "pkg_suggestions.csv").open(encoding="utf-8", newline="") as file:
            return next((row[0] for row in csv.reader(file) if row[1:2] == [name]), None)
    except OSError:
        return None


def _nearest(name: str, learner: Learner) -> str | None:
    with zipfile.ZipFile(find_release(learner.weka).jars[0]) as jar:
        files = [file for file in jar.namelist() if file.endswith(".class") and "$" not in file]
    classes = (file.removesuffix(".class").replace("/", ".") for file in files)
    wanted = ("weka.classifiers.", "weka.filters.", "weka.attributeSelection.")
    known = {full.rpartition(".")[2].lower(): full for full in classes if full.startswith(wanted)}
    close = difflib.get_close_matches(name.rpartition(".")[2].lower(), known, n=1, cutoff=0.65)
    return known[close[0]] if close and name.startswith("weka.") else None
