"""Whole-process time and peak memory, from one CSV file to a saved model, beside peers.

This process holds no corpus, because a child's peak memory starts from its parent's.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from benchmarks.common import run
from weka_compact.cli.console import print_table, say
from weka_compact.errors import WekaCompactError

OURS = {
    "compact": [],
    "compact, every row": ["--learner-rows", "0"],
    "plus": ["--preset", "plus"],
}
SLOW = ("compact, every row", "plus", "nbsvm")  # run once, on the whole file alone
WEKA_UP_TO = 2000  # stock SMO's time grows faster than the square of the documents
PUBLIC = "amazon-all"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def _python(*arguments: object) -> list[str]:
    return [sys.executable, "-m", *map(str, arguments)]


def _cost(command: list[str], runs: int) -> Cost:
    """The run of median time."""
    costs = []
    for _ in range(runs):
        with tempfile.TemporaryFile("w+") as log:
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stderr=log).pid, 0)
            unit = 1e6 if sys.platform == "darwin" else 1e3
            costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / unit))
            if status:
                log.seek(0)
                raise WekaCompactError(f"`{' '.join(command)}` failed: {log.read()}")
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


@dataclass(frozen=True)
class Bench:
    """A folder of `corpus_files`, the sizes of its training files, and its test file's labels."""

    folder: Path
    sizes: list[int]
    truth: list[int]
    runs: int

    def train(self, name: str, part: object, *options: object) -> Cost:
        say(f"Training {name} on {part} {' '.join(map(str, options))}")
        file, model = self.folder / f"{part}.csv", self.folder / "model"
        command = _python("benchmarks.peers", "train", name, file, model)
        if name in OURS:
            command = _python("weka_compact", "train", file, "-o", model, *OURS[name], *options)
        once = name in (*SLOW, "weka") or part == "tenfold" or options
        return _cost(command, 1 if once else self.runs)

    def predict(self, name: str, part: object, runs: int = 1) -> Cost:
        files = self.folder / "model", self.folder / f"{part}.csv"
        if name in OURS:
            return _cost(
                _python("weka_compact", "predict", *files, "-o", self.folder / "out"), runs
            )
        return _cost(
            _python("benchmarks.peers", "predict", name, *files, self.folder / "out"), runs
        )

    def accuracy(self, name: str) -> float:
        """That of the model trained last."""
        self.predict(name, "test")
        csv.field_size_limit(2**30)
        with (self.folder / "out").open(encoding="utf-8", newline="") as file:
            said = [int(row["prediction"]) for row in csv.DictReader(file)]
        return sum(a == b for a, b in zip(said, self.truth, strict=True)) / len(said)


def _report(source: str, bench: Bench, thorough: bool) -> dict[str, dict]:
    whole = bench.sizes[-1]
    costs: dict[str, dict[int, Cost]] = {}
    rows, predicting = [], {}
    for size in bench.sizes if thorough else [whole]:
        names = ["compact", "tfidf", "fasttext"]
        names += ["weka"] * (size <= WEKA_UP_TO) + list(SLOW) * (size == whole and thorough)
        for name in names:
            cost = costs.setdefault(name, {})[size] = bench.train(name, size)
            ratio = cost.seconds / costs["compact"][size].seconds
            figures = (
                f"{cost.seconds:.2f} {ratio:.2f} {cost.megabytes:.0f} {bench.accuracy(name):.4f}"
            )
            rows.append([name, f"{size:,}", *figures.split()])
            if size == whole and name in ("compact", "tfidf"):
                predicting[name] = bench.predict(name, size, bench.runs)
    if thorough:
        cost = costs["compact"][10 * whole] = bench.train("compact", "tenfold")
        ratio = cost.seconds / costs["compact"][whole].seconds
        figures = f"{cost.seconds:.2f} {ratio:.2f} {cost.megabytes:.0f}"
        rows.append(["compact, resampled", f"{10 * whole:,}", *figures.split(), ""])
    print(f"\nTraining on {source}, tested on {len(bench.truth):,} more documents")
    print_table(["method", "documents", "seconds", "× compact", "peak MB", "accuracy"], rows)
    print(f"\nPredicting {whole:,} documents")
    print_table(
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
        subprocess.run(_python("benchmarks.stages", bench.folder / f"{whole}.csv"), check=True)
    return costs


def _learner_rows(task: str, bench: Bench) -> None:
    rows, whole = [], bench.sizes[-1]
    for size in (500, 1000, 2000, 5000, 10_000, 20_000, 40_000, whole):
        if size <= whole:
            cost = bench.train("compact", whole, "--learner-rows", size)
            rows.append([f"{size:,}", f"{cost.seconds:.2f}", f"{bench.accuracy('compact'):.4f}"])
    print(f"\n{task}")
    print_table(["learner rows", "seconds", "accuracy"], rows, left=0)


@contextmanager
def _prepared(source: str, options: list[str], runs: int) -> Iterator[Bench | None]:
    """The source as a bench, or None if it cannot be read, which `corpus_files` has then said."""
    with tempfile.TemporaryDirectory() as folder:
        command = _python("benchmarks.corpus_files", source, folder, *options)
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
    if field == "megabytes":
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def main(
    out: Path = Path("results/bench"),
    file: Path | None = None,
    text: list[str] | None = None,
    label: str | None = None,
    runs: Annotated[int, Option(min=1)] = 3,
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
