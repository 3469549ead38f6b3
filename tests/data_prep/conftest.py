"""Tiny archives in the authors' formats, with model-written text, and nothing else in sight."""

import io
import lzma
import tarfile
import zipfile

import pytest

from data_prep import download, locations


def _pack(path, files, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    files = {name: text.encode(encoding) for name, text in files.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    elif path.suffix == ".xz":
        path.write_bytes(lzma.compress(*files.values()))
    elif path.suffix == ".gz":
        with tarfile.open(path, "w:gz") as archive:
            for name, data in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    else:
        for name, data in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
    return path


@pytest.fixture
def pack():
    """Write {member: text} as the kind of archive, or the folder, that the path names."""
    return _pack


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty mirror folder, with empty `nltk` and `cache` folders beside it."""
    monkeypatch.setenv("WEKA_COMPACT_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("WEKA_COMPACT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    monkeypatch.setattr(locations, "_usual_nltk", list)
    monkeypatch.setattr(download, "_failures", {})
    return tmp_path / "mirror"
