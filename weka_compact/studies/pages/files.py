"""A report's files."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from weka_compact.report.document import Page
from weka_compact.report.html import to_html
from weka_compact.report.latex import to_latex
from weka_compact.report.markdown import MARK, to_markdown
from weka_compact.storage import Output, OutputKind, atomic, check_outputs

# Any format may replace any other, as 0.1.0 wrote HTML under every name.
REPORT_FILE = OutputKind.starting(
    "a report",
    rb'<!doctype html>\s<html lang="en">\s<head>\s(<meta [^\n]*\n){2}<meta http-equiv='
    rb"\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src ",
    re.escape(rb"% Needs \usepackage{booktabs,longtable}. Scripts other than Latin need"),
    rb"# [^\n]*\n\n([^\n]*\n\n)?" + re.escape(MARK.encode()),
    rb"# A replication of [^\n]*\n\nweka-compact 0\.1\.0, WEKA ",
)
# As `plots.png` draws it: in RGBA at 150 dots an inch, and with no note of the software.
_FIGURE = OutputKind.starting(
    "a figure", rb"\x89PNG.{8}IHDR.{8}\x08\x06.{11}pHYs(\x00\x00\x17\x12){2}\x01.{8}IDAT"
)
_RANKS = OutputKind.starting("a table of ranks", rb"metric,method,datasets,mean,mean_rank,")
PAGES = "report.html", "report.md", "tables.tex"
_OF_A_STUDY = (*PAGES, "ranks.csv", *(f"ranks-{m}.png" for m in ("accuracy", "auc", "mse")))


def report_outputs(out: Path, names: Iterable[str] = _OF_A_STUDY) -> list[Output]:
    kinds = {".png": _FIGURE, ".csv": _RANKS}
    return [(out / name, kinds.get(Path(name).suffix, REPORT_FILE)) for name in names]


def renderer_for(path: Path) -> Callable[[Page], str]:
    by_suffix = {".md": to_markdown, ".markdown": to_markdown, ".tex": to_latex}
    return by_suffix.get(path.suffix.lower(), to_html)


def write_report(page: Page, images: Mapping[str, bytes], out: Path) -> list[Path]:
    """Every file is drawn before any is replaced."""
    check_outputs(report_outputs(out, [*PAGES, *images]))
    files = {name: renderer_for(Path(name))(page).encode() for name in PAGES} | dict(images)
    for name, content in files.items():
        with atomic(out / name) as scratch:
            scratch.write_bytes(content)
    return [out / name for name in files]
