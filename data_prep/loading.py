"""From a name to a checked corpus."""

import csv
import io
import re
from pathlib import PurePosixPath

from data_prep import checks, containers, download, locations, readers
from data_prep.catalogue import DATASETS, NAMES, Source
from data_prep.corpus import Corpus, CorpusUnavailable, Document


class _Unusable(Exception):
    """This copy cannot give the corpus, though another may."""


def load(name: str, progress: bool = False, *, fetch: bool = True) -> Corpus:
    """Read the first usable copy of a corpus, or else, if it may `fetch`, download it.

    `progress` reports a download on stderr. Raises CorpusUnavailable, with instructions.
    """
    if name not in DATASETS:
        raise CorpusUnavailable(f"No corpus is named {name!r}. Choose from {', '.join(NAMES)}.")
    sources = DATASETS[name].sources
    problems: list[str] = []
    passed_over: list[str] = []
    for source in sources:
        for copy in locations.copies(source.archive):
            try:
                return _read(name, source, copy, passed_over)
            except _Unusable as problem:
                problems.append(str(problem))
                if source.stand_in is None:
                    passed_over.append(str(problem))

    official = sources[-1]
    archive = official.archive
    allowed = fetch and locations.downloadable(archive)
    if allowed and not (locations.cache() / archive.file).exists():
        try:
            path = download.fetch(archive, progress)
            return _read(name, official, locations.Copy(path, archive.encoding), passed_over)
        except download.DownloadFailed as cause:
            problems.append(f"The download failed ({cause})")
        except _Unusable as problem:
            problems.append(str(problem))
    elif fetch and archive.url:
        problems.append("No copy was found, and WEKA_COMPACT_OFFLINE forbids a download")
    problems.append("No copy was found")
    raise CorpusUnavailable(f"{problems[0]}. {locations.instructions(archive)}")


def _read(name: str, source: Source, copy: locations.Copy, passed_over: list[str]) -> Corpus:
    """`passed_over` says why copies of the thesis's own data could not be used."""
    import numpy as np

    dataset = DATASETS[name]
    documents, origin = _documents(name, source, copy), copy.path.name
    if source.rest:
        rest, other = _rest(name, source, copy)
        documents += rest
        origin += f" and {other.path.name}"
    documents, digest = checks.canonical(documents, dataset.tokeniser)
    stand_in = source.stand_in
    if stand_in and passed_over:
        stand_in += f" Your copy was not used: {passed_over[0]}."
    elif source.faults and (faults := source.faults(documents)):
        stand_in = f"The data in {origin} is not the thesis's: {'; '.join(faults)}."
    texts, labels, positive, test = zip(*documents, strict=True)
    return Corpus(
        name=name,
        texts=list(texts),
        classes=dataset.classes,
        labels=np.array(labels),
        positive=np.array(positive),
        test=np.array(test) if dataset.fixed_split else None,
        tokeniser=dataset.tokeniser,
        digest=digest,
        intact=not source.digests or digest in source.digests,
        stand_in=stand_in,
    )


def _documents(name: str, source: Source, copy: locations.Copy) -> list[Document]:
    read = source.read or DATASETS[name].read
    try:
        documents = list(read(_files(source, copy)))
    except containers.DAMAGE as error:
        raise _Unusable(f"{copy.path} is damaged or unreadable ({error})") from error
    except (ValueError, LookupError, csv.Error) as error:
        raise _Unusable(f"{copy.path} is not in its authors' format ({error})") from error
    if not documents:
        raise _Unusable(f"{copy.path} holds no documents of {name}")
    return documents


def _rest(name: str, source: Source, copy: locations.Copy) -> tuple[list[Document], locations.Copy]:
    """The documents that complete a copy, and where they were found."""
    problems = []
    for rest in source.rest:
        for other in locations.copies(rest.archive):
            try:
                return _documents(name, rest, other), other
            except _Unusable as problem:
                problems.append(str(problem))
    wanted = " or ".join(rest.archive.file for rest in source.rest)
    raise _Unusable(problems[0] if problems else f"{copy.path} needs {wanted} beside it")


def _files(source: Source, copy: locations.Copy) -> readers.Files:
    if source.family:
        members = containers.held_members(copy.path, source.family)
    else:
        members = containers.members(copy.path, "|".join(source.members))
    missing = set(source.members)
    for name, member in members:
        if found := {pattern for pattern in source.members if containers.matches(pattern, name)}:
            missing -= found
            # Only "\n" ends a line: other line separators occur inside documents.
            lines = io.TextIOWrapper(member, copy.encoding, errors="replace", newline="\n")
            yield PurePosixPath(name), (line.rstrip("\r\n") for line in lines)
    if missing:
        raise _Unusable(f"{copy.path} lacks {_as_glob(min(missing))}")


def _as_glob(pattern: str) -> str:
    pattern = re.sub(r"(.*)\((\w+)\|(\w+)\)(.*)", r"\1\2\4 or \1\3\4", pattern)
    return re.sub(r"(\\w|\[.*?\])[+*](\[YN\])?", "*", pattern).replace("\\", "")
