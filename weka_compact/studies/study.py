"""Running experiments into a result folder."""

from collections.abc import Iterable, Iterator

from weka_compact.bridge.releases import WekaMissing
from weka_compact.errors import LearnerError
from weka_compact.replication.library import Library, NoData
from weka_compact.replication.published import Key
from weka_compact.studies.experiment import Effort, Experiment, NotRun, Plan
from weka_compact.studies.folder import ResultFolder
from weka_compact.studies.jobs import Job
from weka_compact.studies.predictions import prediction_table
from weka_compact.studies.result import Result
from weka_compact.studies.runner import Runner
from weka_compact.studies.store import FoldStore


def plan(experiment: Experiment, library: Library, effort: Effort) -> Plan | Result:
    """The experiment's plan, or the result that says why it cannot run."""
    try:
        return experiment.plan(library, effort)
    except NoData as reason:
        return Result(experiment.key, "no-data", str(reason))
    except (NotRun, WekaMissing) as reason:
        return Result(experiment.key, "not-run", str(reason))


def reproduce(
    experiments: Iterable[Experiment],
    library: Library,
    effort: Effort,
    runner: Runner,
    folder: ResultFolder,
) -> None:
    """Run the experiments. The folder's tables are brought up to date however the run ends."""
    waiting: dict[Job, tuple[Key, Plan]] = {}

    def jobs() -> Iterator[Job]:
        for experiment in experiments:
            planned = plan(experiment, library, effort)
            if isinstance(planned, Result):
                folder.save(planned)
            else:
                waiting[planned.job] = experiment.key, planned
                yield planned.job

    try:
        for job, outcomes in runner.run(jobs()):
            key, planned = waiting.pop(job)
            if isinstance(outcomes, LearnerError):
                folder.save(Result(key, "failed", str(outcomes), signature=job.signature))
            else:
                predictions = prediction_table(job, outcomes) if outcomes else None
                folder.save(planned.finish(outcomes), predictions)
    finally:
        folder.write_tables()


def work_left(
    experiments: Iterable[Experiment], library: Library, effort: Effort, store: FoldStore
) -> Iterator[tuple[Key, int, str]]:
    """For each unfinished experiment: how many folds it lacks, or else why it cannot run."""
    for experiment in experiments:
        planned = plan(experiment, library, effort)
        if isinstance(planned, Result):
            yield experiment.key, 0, f"{planned.state}: {planned.note}"
            continue
        job = planned.job
        if left := sum(not store.path(job, fold).exists() for fold in job.folds):
            yield experiment.key, left, f"{left} of {len(job.folds)} folds to run"
