"""Fetch an official archive into the cache, whole or not at all."""

import sys
import tempfile
from pathlib import Path

from data_prep import containers, locations
from data_prep.archives import Archive

_CONNECT_SECONDS, _SILENCE_SECONDS = 5, 30

# Kept so that a family of corpora waits for a dead address once.
_failures: dict[str | None, str] = {}


class DownloadFailed(Exception):
    """The message is the cause, as a clause."""


def fetch(archive: Archive, progress: bool) -> Path:
    import requests

    if archive.url not in _failures:
        try:
            return _fetch(archive, progress)
        except requests.HTTPError as error:
            cause = f"the server answered {error.response.status_code}"  # type: ignore[union-attr]
        except (requests.ConnectionError, requests.Timeout):
            cause = "the server did not answer"
        except requests.RequestException:
            cause = "the transfer broke off"
        except DownloadFailed as error:
            cause = str(error)
        except OSError as error:
            cause = f"the cache cannot be written: {error.strerror}"
        _failures[archive.url] = cause
    raise DownloadFailed(_failures[archive.url])


def _fetch(archive: Archive, progress: bool) -> Path:
    import pooch

    cache = locations.cache()
    cache.mkdir(parents=True, exist_ok=True)
    # A folder of its own, then one rename: processes sharing the cache never see half a file.
    with tempfile.TemporaryDirectory(prefix=".download-", dir=cache) as folder:
        part = Path(folder, archive.file)
        meter = _Meter(archive.file) if progress else None
        timeout = (_CONNECT_SECONDS, _SILENCE_SECONDS)
        get = pooch.HTTPDownloader(progressbar=meter, chunk_size=1 << 16, timeout=timeout)
        try:
            get(archive.url, str(part), None)
        finally:
            if meter:
                meter.close()
        if pooch.file_hash(str(part)) != archive.sha256:
            try:
                containers.read_through(part)
            except containers.DAMAGE as error:
                raise DownloadFailed("what arrived is not a whole archive") from error
        return part.replace(cache / archive.file)


class _Meter:
    """The part of tqdm's interface that pooch calls. It counts on one line of a terminal."""

    def __init__(self, name: str) -> None:
        self.total = self._received = 0
        self._drawn = False
        print(f"Downloading {name}", file=sys.stderr, flush=True)

    def update(self, size: int) -> None:
        self._received += size
        if size and sys.stderr.isatty():
            done = min(self._received, self.total or self._received)
            whole = f" of {self.total / 1e6:.1f}" if self.total else ""
            print(f"\r{done / 1e6:.1f}{whole} MB", end="", file=sys.stderr, flush=True)
            self._drawn = True

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        if self._drawn:
            print(file=sys.stderr)
            self._drawn = False
