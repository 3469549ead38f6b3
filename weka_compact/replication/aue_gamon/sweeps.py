"""The paper's sweep of λ (section 5.4), and its two missed values under other settings."""

from weka_compact.replication.aue_gamon.corpora import DOMAINS
from weka_compact.replication.aue_gamon.summary import short
from weka_compact.replication.misses import TABLE, misses_section, variants
from weka_compact.replication.published import ADAPTATION_PAPER
from weka_compact.report.document import Section, Table
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import Key, caveats
from weka_compact.studies.run import Run

LAMBDAS = ("0", "0.01", "0.1", "0.3", "0.5", "0.7", "0.9", "0.95", "1")


def lambda_key(domain: str, weight: str) -> Key:
    setting = f"domains=any labelled=100 lambda={weight}"
    return Key(ADAPTATION_PAPER, "lambda", domain, "binary", "nb-em", setting)


def _em(dataset: str, labelled: int, change: str, name: str) -> tuple[str, Key, Key]:
    original = Key(ADAPTATION_PAPER, "6", dataset, "binary", "nb-em", f"labelled={labelled}")
    varied = original._replace(table=TABLE, setting=f"{original.setting} {change}".strip())
    return f"{short(dataset)}, {labelled} labels: {name}", original, varied


_EM_CHANGES = {
    "": "the paper's terms",
    "lambda=0": "no EM",
    "min-documents=5": "terms in 5 documents",
    "min-documents=10": "terms in 10 documents",
    "min-documents=20": "terms in 20 documents",
}
EM_CASES = [
    _em(dataset, labelled, change, name)
    for dataset, labelled in (*(("polarity", n) for n in (50, 100, 200)), ("amazon-kitchen", 100))
    for change, name in _EM_CHANGES.items()
]
FILMS = Key(
    ADAPTATION_PAPER, "1", "polarity", "binary", "ngram-llr", "train=polarity ngrams=1-3 top=20000"
)
FILM_CASES = [
    (
        f"top {top}, selected {'on all the data: a LEAK' if leak else 'inside each fold'}",
        FILMS,
        FILMS._replace(table=TABLE, setting=f"ngrams=1-3 top={top}{' leak=yes' * leak}"),
    )
    for leak in (False, True)
    for top in ("all", "20000", "5000", "1000")
]


def lambda_sweep(run: Run) -> Section:
    command, results = run.command("lambda"), run.of_tables(ADAPTATION_PAPER, "lambda")
    found = {weight: [run.done(lambda_key(d, weight)) for d in DOMAINS] for weight in LAMBDAS}
    rows = [
        [weight, *(str(r.measures["accuracy"]) if r else "" for r in each)]
        for weight, each in found.items()
        if any(each)
    ]
    caption = "EM's accuracy with 100 labels, by the weight of unlabelled text"
    table = Table(caption, ["λ", *map(short, DOMAINS)], rows, 1, command, caveats(results))
    return Section("The sweep of λ", [table] if rows else not_run(command, results))


def open_misses(run: Run) -> Section:
    em = (
        "The paper keeps n-grams that occur three times, and says that EM usually took about 20 "
        "iterations. The kitchen reviews show what each rule does on other text."
    )
    films = "The paper's best setting was the top 20,000, ahead of no cut-off."
    blocks = [
        *variants(run, "Table 6: EM on films", EM_CASES, em),
        *variants(run, "Table 1: within films", FILM_CASES, films),
    ]
    return misses_section(run, "The open misses of Aue and Gamon", blocks)
