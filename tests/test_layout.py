import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "weka_compact"


def test_no_class_name_means_two_things():
    trees = (ast.parse(file.read_text("utf-8")) for file in PACKAGE.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_each_room_has_a_folder_of_tests():
    rooms = {file.parent.name for file in PACKAGE.glob("*/__init__.py")}
    tested = {file.parent.name for file in ROOT.glob("tests/*/test_*.py")}
    assert tested == rooms | {"benchmarks", "data_prep", "released"}
