"""The parts of the benchmark that have targets. Peers have their default settings here."""

import os
import subprocess
from dataclasses import asdict
from functools import partial
from typing import Any

from benchmarks.bench import FASTTEXT, OLD_PLUS, OLD_THESIS, PLUS, TFIDF, THESIS, Bench, Trained
from benchmarks.outcome import Outcome, Target
from benchmarks.processes import Cost, answer, once, python
from weka_compact.report.document import Table

CLASSES = (25, 50, 100)
CLASS_ROWS = 3000
_COSTS = ("seconds", "range", "CPU seconds", "peak MB")


def _cells(cost: Cost) -> list[str]:
    return [
        f"{cost.seconds:.2f}",
        cost.spread(),
        f"{cost.cpu_seconds:.2f}",
        f"{cost.megabytes:,.0f}",
    ]


def in_one_run(bench: Bench) -> dict[str, Trained]:
    """The contenders of the targets, in turns, on the whole training file."""
    group = [PLUS, THESIS, *([OLD_THESIS] if bench.before else []), TFIDF, FASTTEXT]
    return bench.trained(group, bench.whole, bench.runs)


def train(bench: Bench) -> Outcome:
    found = in_one_run(bench)
    [found["plus, --min-documents 3"]] = bench.trained(
        [PLUS], bench.whole, 1, "--min-documents", 3
    ).values()
    if bench.before:
        found |= bench.trained([OLD_PLUS], bench.whole)
    plus, thesis, tfidf, fasttext = (found[who.name] for who in (PLUS, THESIS, TFIDF, FASTTEXT))
    old_plus, old_thesis = found.get(OLD_PLUS.name), found.get(OLD_THESIS.name)
    seconds = plus.cost.seconds
    table = Table(
        f"Training on {bench.whole:,} documents of {bench.source}, "
        f"tested on {len(bench.test):,} more",
        ["method", *_COSTS, "× plus's time", "accuracy", "file MB"],
        [
            [
                name,
                *_cells(one.cost),
                f"{one.cost.seconds / seconds:.2f}",
                f"{one.accuracy:.4f}",
                f"{one.file_megabytes:.2f}",
            ]
            for name, one in found.items()
        ],
    )
    memory = plus.cost.megabytes / tfidf.cost.megabytes
    gain = plus.accuracy - old_plus.accuracy if old_plus else None
    slowing = thesis.cost.seconds / old_thesis.cost.seconds if old_thesis else None
    targets = [
        Target(
            "Training plus: times faster than TF-IDF", tfidf.cost.seconds / seconds, "at least", 2.5
        ),
        Target(
            "Training plus: times faster than fastText",
            fasttext.cost.seconds / seconds,
            "at least",
            2,
        ),
        Target("Training plus: times TF-IDF's memory", memory, "at most", 1.25),
        Target("Plus's accuracy, less that before", gain, "at least", -0.001, 4),
        Target("Plus's file, MB", plus.file_megabytes, "under", 5),
        Target("Training the thesis preset: times its time before", slowing, "at most", 1),
    ]
    return Outcome({"train": table}, targets)


def evaluate(bench: Bench) -> Outcome:
    command = partial(bench.ours, "evaluate", bench.file(bench.whole))
    commands = {"now": command()} | ({"before": command(older=True)} if bench.before else {})
    costs = bench.timed("evaluating", commands.copy, 1)
    now, before = costs["now"], costs.get("before")
    time = now.seconds / before.seconds if before else None
    memory = now.megabytes / before.megabytes if before else None
    rows = [[name, *_cells(cost)] for name, cost in costs.items()]
    return Outcome(
        {"evaluate": Table(f"evaluate on {bench.whole:,} documents", ["code", *_COSTS], rows)},
        [
            Target("evaluate: times its time before", time, "at most", 0.5),
            Target("evaluate: times its memory before", memory, "at most", 1 / 3, 3),
        ],
    )


def predict(bench: Bench) -> Outcome:
    group = PLUS, THESIS, TFIDF

    def commands(part: object) -> dict[str, list[str]]:
        for who in group:
            bench.whole_model(who)
        return {who.name: bench.predict(who, part) for who in group}

    def warm() -> dict[str, float]:
        models = (f"{who.peer or who.name}={bench.whole_model(who)}" for who in group)
        seconds = answer(python("benchmarks.one_text", bench.file("test"), *models))
        return dict(zip((who.name for who in group), seconds.values(), strict=True))

    def without_java() -> int:
        nowhere = {**os.environ, "JAVA_HOME": str(bench.folder / "no-java")}
        tried = [
            *(bench.ours("explain", bench.whole_model(who), "Not bad") for who in (PLUS, THESIS)),
            *(bench.predict(who, "one") for who in (PLUS, THESIS)),
        ]
        ends = (subprocess.run(c, env=nowhere, capture_output=True, check=False) for c in tried)
        return sum(not end.returncode for end in ends)

    file = bench.timed("labelling a file", partial(commands, bench.whole), bench.runs)
    fresh = bench.timed("one text, fresh", partial(commands, "one"), 2 * bench.runs + 1)
    loaded = bench.step("one text, warm", warm)
    working = bench.step("with no Java", without_java)
    table = Table(
        f"Labelling {bench.whole:,} documents, and one text",
        ["method", *_COSTS, "documents a second", "one, fresh: seconds", "one, warm: ms"],
        [
            [
                name,
                *_cells(cost),
                f"{bench.whole / cost.seconds:,.0f}",
                f"{fresh[name].seconds:.2f}",
                f"{1000 * loaded[name]:.3f}",
            ]
            for name, cost in file.items()
        ],
        notes=["Ours also writes every column and the probabilities; TF-IDF writes labels alone."],
    )
    on_file, on_one = (c[TFIDF.name].seconds / c[PLUS.name].seconds for c in (file, fresh))
    when_warm = loaded[TFIDF.name] / loaded[PLUS.name]
    targets = [
        Target("Plus labels a file: times faster than TF-IDF", on_file, "at least", 3),
        Target("One text, fresh command: times faster than TF-IDF", on_one, "over", 1),
        Target("One text, warm process: times faster than TF-IDF", when_warm, "over", 1),
        Target(
            "Of predict and explain on each preset, work with no Java", working, "at least", 4, 0
        ),
    ]
    return Outcome({"predict": table}, targets)


def million(bench: Bench, documents: int) -> Outcome:
    sizes, file = [documents // 4, documents // 2, documents], bench.file("growing")

    def measure() -> list[dict[str, Any]]:
        made = answer(
            python("benchmarks.made_up", "growing", bench.file(bench.whole), file, *sizes)
        )
        for one in reversed(made):
            os.truncate(file, one["bytes"])
            command = bench.ours("train", file, "--preset=plus", "-o", file.with_suffix(".wcm"))
            one["cost"] = asdict(once(command))
        file.unlink()
        return made

    made = bench.step("a growing vocabulary", measure, sizes)
    costs = [Cost(**one["cost"]) for one in made]
    rates = [100e6 * cost.seconds / one["bytes"] for one, cost in zip(made, costs, strict=True)]
    table = Table(
        "Training plus on made-up documents whose vocabulary keeps growing",
        ["documents", "text MB", "made-up words", *_COSTS, "seconds per 100 MB"],
        [
            [
                *(f"{n:,.0f}" for n in (one["documents"], one["bytes"] / 1e6, one["coined"])),
                *_cells(cost),
                f"{rate:.2f}",
            ]
            for one, cost, rate in zip(made, costs, rates, strict=True)
        ],
        left=0,
        notes=[
            f"Each is a document of {bench.source}, rewritten with a seed: about "
            f"{made[0]['swapped']:.0%} of its words are swapped for others, and "
            f"{made[0]['made_up']:.0%} for made-up ones."
        ],
    )
    name = f"{documents:,} made-up documents"
    # Linear time gives 1, and a quarter more is allowed for the drift of single runs.
    targets = [
        Target(f"{name}: peak MB", costs[-1].megabytes, "under", 1500, 0),
        Target(
            f"{name}: time a byte, times that of a quarter", rates[-1] / rates[0], "at most", 1.25
        ),
    ]
    return Outcome({"million": table}, targets)


def classes(bench: Bench) -> Outcome:
    rows = min(CLASS_ROWS, bench.whole)
    tasks = {
        f"{count} {kind}": (count, kind) for kind in ("unordered", "ordered") for count in CLASSES
    }

    def commands() -> dict[str, list[str]]:
        made = {}
        for name, (count, kind) in tasks.items():
            file, options = bench.file(name), ["--ordered"] * (kind == "ordered")
            once(
                python(
                    "benchmarks.made_up",
                    "classes",
                    bench.file(bench.whole),
                    file,
                    count,
                    rows,
                    *options,
                )
            )
            made[name] = bench.ours("train", file, "--preset=plus", "-o", file.with_suffix(".wcm"))
        return made

    costs = bench.timed("many classes", commands, 1)
    table = Table(
        f"Training plus on {rows:,} documents with made-up classes",
        ["classes", *_COSTS],
        [[name, *_cells(cost)] for name, cost in costs.items()],
        notes=["Each text gains three made-up words, half of which belong to its class."],
    )
    targets = [
        Target(
            f"{name} classes on {rows:,} rows: CPU seconds", costs[name].cpu_seconds, "under", 30, 1
        )
        for name, (count, _) in tasks.items()
        if count == CLASSES[-1]
    ]
    return Outcome({"classes": table}, targets)


def learner_rows(bench: Bench) -> Table:
    sizes = (500, 1000, 2000, 5000, 10_000, 20_000, 40_000)
    rows = []
    for size in [*(size for size in sizes if size < bench.whole), bench.whole]:
        [found] = bench.trained([THESIS], bench.whole, 1, "--learner-rows", size).values()
        rows.append([f"{size:,}", f"{found.cost.seconds:.2f}", f"{found.accuracy:.4f}"])
    caption = f"The thesis preset on {bench.source}, by the size of the learner's sample"
    return Table(caption, ["learner rows", "seconds", "accuracy"], rows, left=0)
