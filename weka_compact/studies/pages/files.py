"""A report's files."""

from collections.abc import Mapping
from pathlib import Path

from weka_compact.report.document import Page
from weka_compact.report.html import to_html
from weka_compact.report.latex import to_latex
from weka_compact.report.markdown import to_markdown
from weka_compact.storage import atomic


def write_report(page: Page, images: Mapping[str, bytes], out: Path) -> list[Path]:
    """Every file is drawn before any is replaced."""
    renderers = {"report.html": to_html, "report.md": to_markdown, "tables.tex": to_latex}
    files = {name: render(page).encode() for name, render in renderers.items()} | dict(images)
    for name, content in files.items():
        with atomic(out / name) as scratch:
            scratch.write_bytes(content)
    return [out / name for name in files]
