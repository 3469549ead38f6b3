"""Trying a JVM in a process of its own, since one that cannot start ends the process it is in."""

import contextlib
import ctypes
import hashlib
import locale
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from weka_compact.bridge.home import own_home

OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
FALLBACK_LOCALE = "C.UTF-8"
_LAUNCHER_ONLY = "JDK_JAVA_OPTIONS"
_PATIENCE = 20  # seconds


def complaint(
    executable: Path,
    options: Sequence[str],
    environment: Mapping[str, str],
    address_space: int | None = None,
) -> str | None:
    """What Java says if it does not start with these options, in so many bytes of addresses."""
    command = [str(executable), *options, f"-XX:ErrorFile={os.devnull}", "-version"]
    if not os.access(executable, os.X_OK):
        return None  # a runtime without a launcher cannot be tried
    if address_space is not None:
        limited = f'ulimit -c 0; ulimit -v {address_space >> 10}; exec "$@"'
        command = ["/bin/sh", "-c", limited, "sh", *command]
    try:
        done = subprocess.run(
            command,
            env={name: value for name, value in environment.items() if name != _LAUNCHER_ONLY},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except subprocess.TimeoutExpired:
        return None  # it started, and waits for a debugger or a slow disk
    except OSError as error:
        return error.strerror
    if done.returncode == 0:
        return None
    output = (done.stdout + done.stderr).decode(errors="replace")
    lines = (line.strip("# \t.") for line in output.splitlines())
    said = [line for line in lines if line and not line.startswith(("Picked up", "at "))]
    return "; ".join(said[:3]) or f"it ended with status {done.returncode}"


def defect(executable: Path, library: Path) -> str | None:
    """Why this runtime cannot run here at all. It is tried once, and again when it changes."""
    passed = own_home() / f"java-{_fingerprint(library)}.ok"
    if not os.path.exists(passed):  # noqa: PTH110 (Path.exists raises in a forbidden folder)
        plain = {name: value for name, value in os.environ.items() if name not in OPTION_VARIABLES}
        small = ["-Xmx32m", "-Xint", "-XX:+UseSerialGC", "-XX:CompressedClassSpaceSize=32m"]
        if said := complaint(executable, small, {**plain, **utf8_locale([library])}):
            return said
        with contextlib.suppress(OSError):
            passed.touch()
    try:
        # Last, since a library that has loaded would stand in for any other Java's.
        ctypes.CDLL(str(library), winmode=0)
    except OSError as error:
        return str(error)
    return None


def utf8_locale(paths: Sequence[object]) -> dict[str, str]:
    """The variable without which Java, in the C locale, could not name these paths."""
    if sys.platform != "linux" or sys.getfilesystemencoding() != "utf-8":
        return {}
    if all(str(path).isascii() for path in paths):
        return {}
    # One LC_ variable that names an absent locale also leaves Java in the C locale.
    works = locale.getencoding().upper() == "UTF-8"
    return {"LC_ALL": locale.setlocale(locale.LC_CTYPE) if works else FALLBACK_LOCALE}


def _fingerprint(library: Path) -> str:
    state = [str(library)]
    for folder in (library.parent, library.parent.parent):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    state.append(f"{entry.name} {entry.stat().st_size} {entry.stat().st_mtime_ns}")
    return hashlib.sha256(os.fsencode("\n".join(sorted(state)))).hexdigest()[:16]
