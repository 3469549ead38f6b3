"""Whole-process time and peak memory, from one CSV file to a saved model, beside peers.

This process holds no corpus, because a child's peak memory starts from its parent's.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from benchmarks.common import run, show_table
from benchmarks.processes import Cost, in_turns, once, python
from weka_compact.cli.console import say
from weka_compact.errors import WekaCompactError

OURS = {
    "compact": [],
    "compact, every row": ["--learner-rows", "0"],
    "plus": ["--preset", "plus"],
}
QUICK = ("compact", "tfidf", "fasttext")
SLOW = ("compact, every row", "plus", "nbsvm")  # run once, on the whole file alone
WEKA_UP_TO = 2000  # stock SMO's time grows faster than the square of the documents
PUBLIC = "amazon-all"


@dataclass(frozen=True)
class Bench:
    """A folder of `corpus_files`, the sizes of its training files, and its test file's labels."""

    folder: Path
    sizes: list[int]
    truth: list[int]
    runs: int

    def train(self, name: str, part: object, *options: object) -> list[str]:
        file, model = self.folder / f"{part}.csv", self.folder / f"{name}.wcm"
        if name in OURS:
            return python("weka_compact", "train", file, "-o", model, *OURS[name], *options)
        return python("benchmarks.peers", "train", name, file, model)

    def predict(self, name: str, part: object) -> list[str]:
        files = self.folder / f"{name}.wcm", self.folder / f"{part}.csv"
        if name in OURS:
            return python("weka_compact", "predict", *files, "-o", self.folder / "out")
        return python("benchmarks.peers", "predict", name, *files, self.folder / "out")

    def accuracy(self, name: str) -> float:
        """That of the model last trained under this name."""
        once(self.predict(name, "test"))
        csv.field_size_limit(2**30)
        with (self.folder / "out").open(encoding="utf-8", newline="") as file:
            said = [int(row["prediction"]) for row in csv.DictReader(file)]
        return sum(a == b for a, b in zip(said, self.truth, strict=True)) / len(said)


def _row(name: str, size: int, cost: Cost, compact: Cost) -> list[str]:
    ratio = f"{cost.seconds / compact.seconds:.2f}"
    return [name, f"{size:,}", f"{cost.seconds:.2f}", cost.spread(), ratio, f"{cost.megabytes:.0f}"]


def _report(source: str, bench: Bench, thorough: bool) -> dict[str, dict]:
    whole = bench.sizes[-1]
    costs: dict[str, dict[int, Cost]] = {}
    rows = []
    for size in bench.sizes if thorough else [whole]:
        slow = ["weka"] * (size <= WEKA_UP_TO) + list(SLOW) * (size == whole and thorough)
        say(f"Training {', '.join([*QUICK, *slow])} on {size:,} documents of {source}")
        measured = in_turns({name: bench.train(name, size) for name in QUICK}, bench.runs)
        measured |= {name: once(bench.train(name, size)) for name in slow}
        for name, cost in measured.items():
            costs.setdefault(name, {})[size] = cost
            rows.append(
                [*_row(name, size, cost, measured["compact"]), f"{bench.accuracy(name):.4f}"]
            )
    predicting = in_turns({n: bench.predict(n, whole) for n in ("compact", "tfidf")}, bench.runs)
    if thorough:
        say(f"Training compact on {10 * whole:,} resampled documents")
        cost = costs["compact"][10 * whole] = once(bench.train("compact", "tenfold"))
        rows.append([*_row("compact, resampled", 10 * whole, cost, costs["compact"][whole]), ""])
    print(f"\nTraining on {source}, tested on {len(bench.truth):,} more documents")
    show_table(
        ["method", "documents", "seconds", "range", "× compact", "peak MB", "accuracy"], rows
    )
    print(f"\nPredicting {whole:,} documents")
    show_table(
        ["method", "documents a second", "× tfidf", "peak MB"],
        (
            [
                name,
                f"{whole / cost.seconds:,.0f}",
                f"{predicting['tfidf'].seconds / cost.seconds:.2f}",
                f"{cost.megabytes:.0f}",
            ]
            for name, cost in predicting.items()
        ),
    )
    if thorough:
        print("\nThe stages of training, on one core", flush=True)
        subprocess.run(python("benchmarks.stages", bench.folder / f"{whole}.csv"), check=True)
    return costs


def _learner_rows(task: str, bench: Bench) -> None:
    rows, whole = [], bench.sizes[-1]
    for size in (500, 1000, 2000, 5000, 10_000, 20_000, 40_000, whole):
        if size <= whole:
            say(f"Training on a sample of {size:,}")
            cost = once(bench.train("compact", whole, "--learner-rows", size))
            rows.append([f"{size:,}", f"{cost.seconds:.2f}", f"{bench.accuracy('compact'):.4f}"])
    print(f"\n{task}")
    show_table(["learner rows", "seconds", "accuracy"], rows, left=0)


@contextmanager
def _prepared(source: str, options: list[str], runs: int) -> Iterator[Bench | None]:
    """The source as a bench, or None if it cannot be read, which `corpus_files` has then said."""
    with tempfile.TemporaryDirectory() as folder:
        command = python("benchmarks.corpus_files", source, folder, *options)
        written = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        if written.returncode:
            yield None
        else:
            facts = json.loads(written.stdout)
            yield Bench(Path(folder), facts["sizes"], facts["test"], runs)


def _draw(costs: dict[str, dict[int, Cost]], field: str, label: str, axes: Any) -> None:
    for name, by_size in costs.items():
        axes.plot(list(by_size), [getattr(c, field) for c in by_size.values()], "o-", label=name)
    axes.set(xscale="log", yscale="log", xlabel="documents", ylabel=label)
    axes.yaxis.get_major_locator().set_params(subs=(1, 2, 5))
    if field == "megabytes":
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def main(
    out: Path = Path("results/bench"),
    file: Path | None = None,
    text: list[str] | None = None,
    label: str | None = None,
    runs: Annotated[int, Option(min=1)] = 5,
    learner_rows: bool = False,
) -> None:
    """Benchmark on FILE, by default the hotel reviews, and on a corpus that anyone can download.

    --text and --label name FILE's columns. --learner-rows measures accuracy against the size of
    the learner's sample instead.
    """
    first = str(file or "hotel-reviews")
    columns = [f"--text={name}" for name in text or ()] + [f"--label={label}"] * bool(label)
    if learner_rows:
        for task, options in (("Two classes", []), ("Ratings", ["--ratings"])):
            with _prepared(first, columns + options, runs) as bench:
                _learner_rows(task, bench or sys.exit(1))
        return None
    costs: dict[str, dict] = {}
    for source in (first, PUBLIC):
        with _prepared(source, columns, runs) as bench:
            if bench:
                measured = _report(source, bench, thorough=not costs)
                costs = costs or measured
            elif file and source != PUBLIC:
                sys.exit(1)
            else:
                say(f"Left out {source}. `make bench FILE=...` takes any rated file.")
    if not costs:
        raise WekaCompactError("No corpus is at hand. Run `make bench FILE=...`.")
    from weka_compact.report.plots import png

    panels = [
        partial(_draw, costs, "seconds", "seconds to train, whole process"),
        partial(_draw, costs, "megabytes", "peak memory, MB"),
    ]
    out.mkdir(parents=True, exist_ok=True)
    (out / "bench.png").write_bytes(png(panels, (5, 3.5)))
    return say(f"Wrote {out / 'bench.png'}.")


if __name__ == "__main__":
    run(main)
