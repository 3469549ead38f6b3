"""`study` and `compare`: a study of one's own, and two runs side by side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from weka_compact.cli import options
from weka_compact.cli.console import progress, say, show, warn
from weka_compact.errors import WekaCompactError

if TYPE_CHECKING:
    from weka_compact.studies.folder import ResultFolder
    from weka_compact.studies.pages.own_study import StudyReport


def study_report(folder: "ResultFolder") -> "StudyReport":
    from weka_compact.replication.gaudette.general_claims import claims_on
    from weka_compact.replication.published import THESIS_TITLE
    from weka_compact.studies.outline import Outline
    from weka_compact.studies.pages.own_study import StudyReport

    return StudyReport(folder, claims_on(Outline.of(folder.signature)), THESIS_TITLE)


def study(
    file: Annotated[
        Path, Argument(metavar="FILE", help="The study, in TOML. See docs/studies.md.")
    ],
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="DIR", help="The result folder. Default: results/NAME."),
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, max=2**32 - 1, help="Use this seed in place of the file's.")
    ] = None,
    dry_run: options.DryRun = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    heap: options.Heap = None,
) -> None:
    """Run datasets × methods from a study file, and write its tables and report."""
    from weka_compact.studies.cluster import runner_on
    from weka_compact.studies.folder import ResultFolder, check_folder
    from weka_compact.studies.outline import signature_of
    from weka_compact.studies.pages.files import report_outputs
    from weka_compact.studies.store import FoldStore
    from weka_compact.studies.study import work_left
    from weka_compact.workflows.own_study import assemble
    from weka_compact.workflows.study_file import read_study

    declared, out = read_study(file, seed), out or Path("results", file.stem)
    check_folder(out, [file, *declared.inputs()], report_outputs(out))
    with progress() as bar, runner_on(scheduler, jobs, FoldStore.within(out), bar) as runner:
        outline, experiments = assemble(declared, runner, say, warn)
        studies = [outline.study(experiments)]
        if dry_run:
            show(*work_left(studies, FoldStore.within(out)))
            return
        folder = ResultFolder.create(out, signature_of(outline, declared.weka, declared.text), warn)
        folder.fill(studies, runner)
    report = study_report(folder)
    show(*report.summary())
    say(f"Wrote {out / 'measures.csv'} and {report.write(out)[0]}.")
    folder.require_success(studies)


def compare(
    first: Annotated[Path, Argument(metavar="DIR", help="The result folder to compare with.")],
    second: Annotated[Path, Argument(metavar="DIR", help="The result folder to judge.")],
) -> None:
    """Set two result folders side by side. Exit with 1 if a value differs, or none is shared."""
    from weka_compact.studies.differences import differences
    from weka_compact.studies.folder import ResultFolder

    found = differences(ResultFolder.open(first, warn), ResultFolder.open(second, warn))
    show(*found.blocks(str(first), str(second)))
    if found.failed:
        names = ", ".join(key.name for key in found.failed[:5])
        raise WekaCompactError(f"What ran in one folder failed in the other: {names}.")
    if not found.judged:
        raise WekaCompactError(
            "The folders share no value. Results meet by the names of their dataset and method."
        )
    if differing := sum(row.verdict == "differs" for row in found.judged):
        raise WekaCompactError(f"{differing} of the {len(found.judged)} shared values differ.")
