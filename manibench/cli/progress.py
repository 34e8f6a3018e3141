"""The progress display, which is the same under every launcher."""

import contextlib
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from manibench.cli.journal import Journal


class SweepProgress(Progress):
    """Follows a journal while it is open. It shows nothing unless on a terminal."""

    def __init__(self, journal: Journal, n_jobs: int) -> None:
        self._journal = journal
        console = Console(stderr=True)
        super().__init__(
            SpinnerColumn(),
            BarColumn(bar_width=24),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self.add_task("", total=n_jobs)

    def get_renderables(self) -> Iterable[RenderableType]:
        with contextlib.suppress(OSError):
            self._journal.catch_up()
        journal = self._journal
        for task in self.task_ids:
            text = f"{len(journal.fitted)} runs done. {journal.doing}"
            self.update(task, completed=journal.progress, description=text)
        return super().get_renderables()
