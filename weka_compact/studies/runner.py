"""The one runner, for the papers' experiments and for users' own data."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from weka_compact.errors import InputError, LearnerError, WekaCompactError
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.parallel import Progress, in_order
from weka_compact.studies.jobs import Job
from weka_compact.studies.store import FoldStore

# Enough quick folds to keep the other threads busy while one fits a slow one.
_FOLDS_AHEAD = 300


def run_here(job: Job, fold: Fold) -> Outcome:
    """Run a fold in this process."""
    return job.method.run(job.data, fold)


@dataclass(frozen=True)
class Runner:
    """Runs folds on `threads` threads (default: all cores), with the same results as on one."""

    threads: int | None = None
    store: FoldStore | None = None
    execute: Callable[[Job, Fold], Outcome] = run_here
    progress: Progress = lambda name, done, total: None

    def run(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, list[Outcome] | WekaCompactError]]:
        """Each job in turn with its outcomes, or with the reason that its method could not run."""
        failures: dict[Job, WekaCompactError] = {}

        def attempt(task: tuple[Job, Fold | None]) -> tuple[Job, Fold | None, Outcome | None]:
            job, fold = task
            if fold is None or job in failures:
                return job, fold, None
            if self.store and (kept := self.store.load(job, fold)):
                return job, fold, kept
            if fold is job.folds[0]:
                self.progress(job.name, 0, len(job.folds))
            try:
                outcome = self.execute(job, fold)
            except (LearnerError, InputError) as error:
                failures[job] = error
                return job, fold, None
            if self.store:
                self.store.save(job, fold, outcome)
            return job, fold, outcome

        tasks = ((job, fold) for job in jobs for fold in [*job.folds, None])
        outcomes: list[Outcome] = []
        for job, fold, outcome in in_order(attempt, tasks, self.threads, _FOLDS_AHEAD):
            if fold is None:
                yield job, failures.pop(job, outcomes)
                outcomes = []
            elif outcome is not None:
                outcomes.append(outcome)
                self.progress(job.name, len(outcomes), len(job.folds))
