"""Tables 2.1 and 2.2 of the thesis."""

import csv
from importlib.resources import files


def row(dataset: str, part: str = "") -> dict[str, str]:
    rows = csv.DictReader(files("data_prep").joinpath("datasets.csv").read_text().splitlines())
    return next(row for row in rows if (row["dataset"], row["part"]) == (dataset, part))
