"""What a fit keeps on the workers from one step to the next, and how it reports its steps."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from weakref import WeakSet

import attrs
import dask
from distributed import futures_of, wait
from rich.console import Console
from rich.status import Status


@attrs.frozen(eq=False)
class Job:
    status: Status | None
    futures: WeakSet[Any] = attrs.field(factory=WeakSet)

    def persist(self, *delayed: Any) -> list[Any]:
        """Dask spills the results to disk as needed, and recomputes any that a worker loses."""
        kept = list(dask.persist(*delayed))
        if futures := futures_of(kept):
            self.futures.update(futures)
            # Or the caller could release their inputs before the scheduler has read the graph.
            with futures[0].client.as_current():
                wait(futures)
        return kept

    def report(self, stage: str, detail: str = "") -> None:
        """Each stage gets a line of its own. Its details replace one another on a terminal."""
        if self.status and detail:
            self.status.update(f"{stage}: {detail}")
        elif self.status:
            self.status.console.print(stage)


@contextmanager
def running(shows_progress: bool) -> Iterator[Job]:
    console = Console(file=sys.stderr, markup=False, highlight=False, soft_wrap=True)
    job = Job(Status("", console=console) if shows_progress else None)
    try:
        with job.status or nullcontext():
            yield job
    finally:
        # After Ctrl-C or an error the traceback holds the futures, and so would keep their tasks.
        if futures := list(job.futures):
            futures[0].client.cancel(futures)
