"""Where copies of an archive may be on this machine."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from data_prep.archives import Archive


class Copy(NamedTuple):
    path: Path
    encoding: str


def copies(archive: Archive) -> Iterator[Copy]:
    """Those that exist, in order: the mirror folder, NLTK's data, our cache."""
    places = []
    if mirror := os.environ.get("WEKA_COMPACT_MIRROR"):
        places.append(Copy(_folder(mirror) / archive.file, archive.encoding))
    if archive.nltk:
        names = (archive.nltk, f"{archive.nltk}.zip")
        places += [Copy(root / "corpora" / name, "utf-8") for root in _nltk() for name in names]
    places.append(Copy(cache() / archive.file, archive.encoding))
    # Unlike Path.exists, this passes over a folder that the user may not enter.
    return (place for place in places if os.path.exists(place.path))  # noqa: PTH110


def cache() -> Path:
    import platformdirs

    root = os.environ.get("WEKA_COMPACT_CACHE") or platformdirs.user_cache_dir("weka-compact")
    return _folder(root) / "corpora"


def downloadable(archive: Archive) -> bool:
    return archive.url is not None and os.environ.get("WEKA_COMPACT_OFFLINE", "") in ("", "0")


def instructions(archive: Archive) -> str:
    """One sentence: which file, from where, and where to put it."""
    action = f"Put {archive.file}"
    if archive.site:
        action = f"Get {archive.file} from {archive.site} and put it"
    return f"{action} in {cache()} or in the folder named by WEKA_COMPACT_MIRROR{archive.note}."


def _folder(name: str) -> Path:
    """Unlike Path.expanduser, this leaves the `~name` of no user as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _nltk() -> list[Path]:
    """The folders that NLTK searches."""
    named = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    return [_folder(folder) for folder in named] + _usual_nltk()


def _usual_nltk() -> list[Path]:
    parents = [Path.home(), *(Path(sys.prefix, part) for part in ("", "share", "lib"))]
    if sys.platform == "win32":
        parents += map(Path, (os.environ.get("APPDATA", "C:/"), "C:/", "D:/", "E:/"))
    else:
        parents += map(Path, ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"))
    return [parent / "nltk_data" for parent in parents]
