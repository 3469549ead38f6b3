"""The whole report, and its files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from weka_compact.replication.aue_gamon import study as aue_gamon
from weka_compact.replication.gaudette import study as gaudette
from weka_compact.report.document import Block, Page, Paragraph, Section
from weka_compact.report.html import to_html
from weka_compact.report.latex import to_latex
from weka_compact.report.markdown import to_markdown
from weka_compact.storage import atomic
from weka_compact.studies.claims import TONES, Finding, assess, finding_section
from weka_compact.studies.pages.overview import (
    IMAGE,
    overview,
    overview_image,
    verdict_counts,
)
from weka_compact.studies.pages.tables import published_tables
from weka_compact.studies.run import Run

PAPERS = (gaudette.PAPER, aue_gamon.PAPER)


def claim_counts(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    stand_ins = Counter(finding.status for finding in findings if finding.stand_in)
    return ", ".join(
        f"{counts[status]} {status}"
        + (f" ({stand_ins[status]} on a stand-in)" if stand_ins[status] else "")
        for status in TONES
    )


def _claims(run: Run) -> Section:
    blocks: list[Block] = [
        Paragraph(
            "Each claim is judged by the rule given under it, and is untested if any result that "
            "the rule needs is missing. A lead need not be significant for a claim to hold, so "
            "the paired t-tests are given too: plain, as in the thesis, and corrected for "
            "overlapping training sets. Two methods are compared on the folds that both ran."
        )
    ]
    for paper in PAPERS:
        findings = [assess(claim, run) for claim in paper.claims]
        sections = [finding_section(finding) for finding in findings]
        blocks.append(Section(paper.name, sections, summary=claim_counts(findings)))
    return Section("Claims", blocks)


def _provenance(run: Run) -> str:
    signature = run.signature
    versions = "weka-compact {weka_compact}, WEKA {weka}, Java {java}".format(
        **signature["versions"]
    )
    machine = "{system}, {cores} cores".format(**signature["machine"])
    changed = ", ".join(f"{name}={value}" for name, value in signature["overrides"].items())
    settings = f"Changed settings: {changed}" if changed else "Default settings"
    return f"{versions}. {machine}. {settings}. Signature {signature['id']}."


def report_page(run: Run) -> Page:
    reading = Paragraph(
        "A gap is our value less the paper's, and agrees if it is within the tolerance. ± gives a "
        "95% half-width. Where we ran fewer folds than the paper, our half-width is scaled down to "
        "the paper's count before it is used in a verdict. bow is bag of words."
    )
    tables = [Section(paper.name, published_tables(paper, run)) for paper in PAPERS]
    return Page(
        f"A replication of {' and of '.join(paper.name for paper in PAPERS)}",
        [
            verdict_counts(PAPERS, run),
            _claims(run),
            overview(run),
            Section("Tables", [reading, *tables]),
            *(section(run) for paper in PAPERS for section in paper.sections),
        ],
        _provenance(run),
    )


def write_report(run: Run, out: Path) -> list[Path]:
    """All four files are drawn before any is replaced."""
    page = report_page(run)
    files = {
        out / "report.html": to_html(page).encode(),
        out / "report.md": to_markdown(page).encode(),
        out / "tables.tex": to_latex(page).encode(),
        out / IMAGE: overview_image(run),
    }
    for path, content in files.items():
        with atomic(path) as scratch:
            scratch.write_bytes(content)
    return list(files)
