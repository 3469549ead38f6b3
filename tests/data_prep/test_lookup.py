import shutil
import subprocess
import sys

import pytest

from data_prep import NAMES, CorpusUnavailable, containers, describe, load

FILE = "rt-polaritydata.tar.gz"


def snippets(word):
    return {f"sentence_polarity/rt-polarity.{side}": f"{word}\n" for side in ("neg", "pos")}


def test_lookup_order_is_mirror_then_nltk_then_cache(mirror, pack):
    nltk = mirror.parent / "nltk" / "corpora"
    places = {
        "mirror": pack(mirror / FILE, snippets("mirror")),
        "unpacké": pack(nltk / "sentence_polarity", snippets("unpacké")),
        "zippé": pack(nltk / "sentence_polarity.zip", snippets("zippé")),
        "cache": pack(mirror.parent / "cache" / "corpora" / FILE, snippets("cache")),
    }
    for word, path in places.items():
        assert load("snippets").texts == [word, word]
        assert [x.path for x in describe() if "snippets" in x.datasets] == [path]
        shutil.move(path, path.with_name(word))
    with pytest.raises(CorpusUnavailable, match="WEKA_COMPACT_OFFLINE"):
        load("snippets")


def test_a_copy_that_fails_its_digest_is_returned_and_marked(mirror, pack):
    pack(mirror / FILE, snippets("altered"))
    corpus = load("snippets")
    assert (corpus.texts, corpus.intact) == (["altered", "altered"], False)


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_corpus_says_what_to_put_where(mirror, name):
    with pytest.raises(CorpusUnavailable) as raised:
        load(name)
    status = [x for x in describe() if name in x.datasets][-1]
    assert (status.path, status.downloadable) == (None, False)
    assert str(raised.value).endswith(status.instructions)
    assert str(mirror.parent / "cache" / "corpora") in status.instructions


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"<html>Moved</html>",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-4],
    ],
    ids=["empty", "page", "half", "last bytes"],
)
@pytest.mark.parametrize(
    ("name", "file", "files"),
    [
        ("snippets", FILE, snippets("fine")),
        (
            "french",
            "sentiment-dataset-fr.zip",
            {f"{x}.tsv": "1\ta" for x in ("train", "dev", "test")},
        ),
        ("hotel-reviews", "hotel-reviews.jsonl.xz", {"": '{"rating": 1, "text": "a"}'}),
    ],
)
def test_a_damaged_archive_is_named(mirror, pack, damage, name, file, files):
    path = pack(mirror / file, files)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(CorpusUnavailable) as raised:
        load(name)
    assert str(raised.value).startswith(f"{path} is damaged")


def test_a_damaged_copy_gives_way_to_a_sound_one(mirror, pack):
    pack(mirror / FILE, {}).write_text("junk")
    pack(mirror.parent / "cache" / "corpora" / FILE, snippets("sound"))
    assert load("snippets").texts == ["sound", "sound"]


def test_a_family_reads_its_archive_once(mirror, pack, monkeypatch):
    files = {f"data_stage_three/{x}_set/1_2_3_DOY.txt": x for x in ("training", "test")}
    path = pack(mirror / "convote_v1.1.tar.gz", files)
    opened, members = [], containers.members
    monkeypatch.setattr(containers, "members", lambda *x: opened.append(x[0]) or members(*x))
    assert load("congress-segment").texts == load("congress-speaker").texts
    assert opened == [path]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(CorpusUnavailable, match=r"'snipets'.*snippets"):
        load("snipets")


def test_listing_the_corpora_imports_nothing_heavy():
    code = "import sys, data_prep; data_prep.describe(); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"numpy", "pooch", "requests", "nltk", "weka_compact"} & set(run.stdout.split())
