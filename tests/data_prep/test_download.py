"""Downloads, from a server on this machine."""

import hashlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from data_prep import CorpusUnavailable, describe, download, load, locations
from data_prep.catalogue import DATASETS

FILE = "rt-polaritydata.tar.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        server.wait()
        if server.status is None:
            return
        self.send_response(server.status)
        if server.length:
            self.send_header("Content-Length", str(server.length))
        self.end_headers()
        self.wfile.write(server.body)

    def log_message(self, *_):
        pass


def redeclare(monkeypatch, name, **changes):
    dataset = DATASETS[name]
    sources = [
        replace(x, archive=replace(x.archive, **changes)) if x.archive.site else x
        for x in dataset.sources
    ]
    monkeypatch.setitem(DATASETS, name, replace(dataset, sources=tuple(sources)))


@pytest.fixture
def server(mirror, pack, tmp_path, monkeypatch):
    """Serves a tiny snippets archive. Every corpus's address is changed to this server's."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        files = {"rt-polarity.neg": "limp\n", "rt-polarity.pos": "lively\n"}
        server.body = pack(tmp_path / FILE, files).read_bytes()
        server.status, server.length = 200, len(server.body)
        server.asked, server.wait = [], lambda: None
        for name in DATASETS:
            redeclare(monkeypatch, name, site=f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("WEKA_COMPACT_OFFLINE")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached():
    return [path.name for path in locations.cache().iterdir()]


@pytest.mark.parametrize("official_hash", [True, False])
def test_a_whole_download_is_kept_and_judged_by_its_contents(
    server, monkeypatch, capsys, official_hash
):
    if official_hash:
        redeclare(monkeypatch, "snippets", sha256=hashlib.sha256(server.body).hexdigest())
    assert sorted(load("snippets").texts) == ["limp", "lively"]
    assert not load("snippets").intact
    assert (server.asked, cached()) == ([f"/{FILE}"], [FILE])
    assert capsys.readouterr() == ("", "")


def test_progress_goes_to_stderr(server, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    load("snippets", progress=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert err.startswith(f"Downloading {FILE}\n")
    assert err.endswith("\r0.0 of 0.0 MB\n")


@pytest.mark.parametrize("lost", [4, 60])
@pytest.mark.parametrize("announced", [True, False])
def test_a_cut_off_download_never_enters_the_cache(server, announced, lost):
    server.body = server.body[:-lost]
    server.length = server.length if announced else None
    with pytest.raises(CorpusUnavailable, match=r"broke off|not a whole archive"):
        load("snippets")
    assert cached() == []


@pytest.mark.parametrize("name", ["snippets", "products"])
@pytest.mark.parametrize(
    ("status", "cause"), [(200, "not a whole archive"), (404, "404"), (None, "did not answer")]
)
def test_an_error_page_never_enters_the_cache(server, name, status, cause):
    server.status, server.body, server.length = status, b"<html>Sign in</html>", None
    with pytest.raises(CorpusUnavailable, match=f"{cause}.*WEKA_COMPACT_MIRROR"):
        load(name)
    assert cached() == []


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 0.05)
    released = threading.Event()
    server.status, server.wait = None, lambda: released.wait(10)
    with pytest.raises(CorpusUnavailable, match="did not answer"):
        load("snippets")
    released.set()


def test_a_dead_address_is_tried_once_for_a_family(server):
    server.status = 503
    for name in ("amazon-books", "amazon-dvd", "amazon-all"):
        with pytest.raises(CorpusUnavailable, match="503"):
            load(name)
    assert server.asked == ["/domain_sentiment_data.tar.gz"]


def test_simultaneous_downloads_leave_one_whole_file(server):
    server.wait = threading.Barrier(2, timeout=10).wait
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(load, ["snippets"] * 2)
    assert first.texts == second.texts
    assert (len(server.asked), cached()) == (2, [FILE])
    assert (locations.cache() / FILE).read_bytes() == server.body


def test_offline_asks_for_nothing(server, monkeypatch):
    monkeypatch.setenv("WEKA_COMPACT_OFFLINE", "1")
    with pytest.raises(CorpusUnavailable, match="WEKA_COMPACT_OFFLINE"):
        load("snippets")
    assert server.asked == []


def test_neither_listing_nor_the_large_archive_starts_a_download(server):
    downloadable = {name: x.downloadable for x in describe() for name in x.datasets}
    assert (downloadable["snippets"], downloadable["amazon-large-dvd"]) == (True, False)
    with pytest.raises(CorpusUnavailable, match=r"1\.5 GB"):
        load("amazon-large-dvd")
    assert server.asked == []


def test_a_cache_that_cannot_be_written_is_the_stated_cause(server, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    with pytest.raises(CorpusUnavailable, match="cache cannot be written"):
        load("snippets")
