"""Our few Java classes, which ship compiled so that users need no compiler.

`Instance` is a class in WEKA 3.6 and an interface later, so there is a jar for each generation.
`make java` rebuilds both, and a test fails when they are older than their source.
"""

import hashlib
import subprocess
import tempfile
import zipfile
from pathlib import Path

_FOLDER = Path(__file__).with_name("java")


def helper_jar(generation: str) -> Path:
    """The jar compiled against WEKA "3.6" or "3.9"."""
    return _FOLDER / f"helper-{generation}.jar"


def source_digest() -> bytes:
    """What a jar's comment holds if it was built from today's source."""
    source = "".join(path.read_text("utf-8") for path in sorted(_FOLDER.glob("*.java")))
    return hashlib.sha256(source.encode()).hexdigest().encode()


def build(generation: str, weka_jar: Path) -> None:
    """Compile the source against one WEKA."""
    with tempfile.TemporaryDirectory() as out:
        options = ["--release", "11", "-cp", str(weka_jar), "-d", out]
        subprocess.run(["javac", *options, *sorted(_FOLDER.glob("*.java"))], check=True)
        with zipfile.ZipFile(helper_jar(generation), "w") as jar:
            jar.comment = source_digest()
            for path in sorted(Path(out).rglob("*.class")):
                jar.writestr(zipfile.ZipInfo(path.relative_to(out).as_posix()), path.read_bytes())


if __name__ == "__main__":
    from weka_compact.bridge.releases import find_release

    for name in ("3.6", "3.9"):
        build(name, find_release(name).jars[0])
