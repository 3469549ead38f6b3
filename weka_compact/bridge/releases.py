"""The WEKA jars at hand: the wrapper's 3.9, Debian's 3.6, or a user's own."""

import functools
import importlib.util
import zipfile
from dataclasses import dataclass
from pathlib import Path

from weka_compact.errors import InputError, JavaError

BUNDLED = "3.9"
_DEBIAN = Path("/usr/share/java")


class WekaMissing(JavaError):
    """The WEKA generation that was asked for is not installed."""


@dataclass(frozen=True)
class Release:
    """One WEKA. Its own jar comes first, then the libraries that it needs."""

    version: str
    generation: str
    jars: tuple[Path, ...]


@functools.cache
def find_release(name: str = BUNDLED) -> Release:
    """The WEKA named "3.9", "3.6", or by the path of its jar."""
    if name == BUNDLED:
        return _read(wrapper_folder() / "weka.jar")
    if name != "3.6":
        return _read(Path(name))
    jar = _DEBIAN / "weka.jar"
    if jar.is_file() and (release := _read(jar)).generation == "3.6":
        return release
    raise WekaMissing(
        "WEKA 3.6 is not installed. Install Debian's package (`apt-get install weka`), or pass "
        "--weka-jar with the weka.jar of a 3.6 release."
    )


def wrapper_folder() -> Path:
    spec = importlib.util.find_spec("weka")
    if spec is None or spec.origin is None:
        raise WekaMissing("WEKA is not installed. Run `pip install python-weka-wrapper3`.")
    return Path(spec.origin).with_name("lib")


@functools.cache
def _read(jar: Path) -> Release:
    try:
        with zipfile.ZipFile(jar) as archive:
            version = archive.read("weka/core/version.txt").decode().strip().replace("-", ".")
            archive.getinfo("weka/classifiers/functions/SMO.class")
            modern = "weka/core/DenseInstance.class" in archive.namelist()
    except FileNotFoundError:
        raise InputError(f"{jar} does not exist. Give the path of a weka.jar.") from None
    except (OSError, KeyError, zipfile.BadZipFile):
        raise InputError(f"{jar} is not a WEKA jar. Give the path of a weka.jar.") from None
    if modern:
        names = ("mtj.jar", "core.jar", "arpack_combined.jar", "python-weka-wrapper.jar")
        libraries = [wrapper_folder() / name for name in names]
    else:
        libraries = [_DEBIAN / "cup.jar"]  # Debian takes this parser out of its WEKA
    jars = jar.resolve(), *(library for library in libraries if library.is_file())
    return Release(version, "3.9" if modern else "3.6", jars)
