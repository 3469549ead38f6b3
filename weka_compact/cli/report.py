"""`report`: a result folder as a page to read and tables to cite."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from weka_compact.cli.console import say, show, show_line, warn
from weka_compact.cli.study import study_report
from weka_compact.errors import InputError
from weka_compact.storage import check_outputs

if TYPE_CHECKING:
    from weka_compact.studies.folder import ResultFolder


def report(
    results: Annotated[
        Path,
        Argument(metavar="[DIR]", help="A result folder of `reproduce`, `study` or `evaluate`."),
    ] = Path("results"),
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write. Default: the result folder.")
    ] = None,
) -> None:
    """Write a result folder's report: verdicts, claims, tables and figures."""
    from weka_compact.studies.folder import ResultFolder

    folder = ResultFolder.open(results, warn)
    if out and out.exists() and not out.is_dir():
        raise InputError(
            f"{out} is a file. Give --out a folder, since the report is several files."
        )

    page, *others = (_of_study if "study" in folder.signature else _of_papers)(
        folder, out or results
    )
    say(f"Wrote {page}, and beside it {', '.join(path.name for path in others)}.")


def _of_study(folder: "ResultFolder", out: Path) -> list[Path]:
    from weka_compact.studies.pages.files import report_outputs

    check_outputs(report_outputs(out))
    found = study_report(folder)
    show(*found.summary())
    return found.write(out)


def _of_papers(folder: "ResultFolder", out: Path) -> list[Path]:
    from weka_compact.replication.catalogue import papers
    from weka_compact.replication.page import report_page
    from weka_compact.replication.rerun import Replication
    from weka_compact.studies.claims import assess
    from weka_compact.studies.pages.files import PAGES, report_outputs, write_report
    from weka_compact.studies.pages.findings import claim_counts
    from weka_compact.studies.pages.overview import IMAGE, overview_image
    from weka_compact.studies.verdicts import count_verdicts

    check_outputs(report_outputs(out, [*PAGES, IMAGE]))
    run = Replication.of(folder.results(papers()), folder.signature)
    files = write_report(report_page(run), {IMAGE: overview_image(run)}, out)
    show_line(f"Verdicts: {count_verdicts(run.judged)}")
    claims = [assess(claim, run) for paper in papers() for claim in paper.claims]
    show_line(f"Claims: {claim_counts(claims)}")
    return files
