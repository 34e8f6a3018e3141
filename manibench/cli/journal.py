"""How jobs, on whatever machine, tell the command what they have done: a file each."""

import json
import os
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class JobJournal:
    """One job's side."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"{uuid.uuid4().hex}.jsonl"

    def write(self, **event: Any) -> None:
        """Add an event, with any of the keys that `Journal.catch_up` knows."""
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(event), file=file)


@dataclass
class Journal:
    """The command's side.

    Attributes:
        fitted: For each finished run's id, whether it was run rather than taken from the store.
        progress: How many jobs are done, counting part of a job by its share of finished runs.
        lines: A line for each fit that has ended.
    """

    folder: Path
    fitted: dict[str, bool] = field(default_factory=dict)
    errors: dict[str, None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    doing: str = ""
    progress: float = 0.0
    _read: dict[Path, int] = field(default_factory=dict)
    _ended: set[str] = field(default_factory=set)

    def catch_up(self) -> None:
        """Read what the jobs have added."""
        # This runs several times a second, and a sweep may have thousands of jobs behind it.
        names = set(os.listdir(self.folder)) - self._ended  # noqa: PTH208
        active = (self.folder / name for name in names if name.endswith(".jsonl"))
        for path in sorted(active, key=lambda path: path.stat().st_mtime):
            start = self._read.get(path, 0)
            with path.open("rb") as file:
                file.seek(start)
                complete, newline, _ = file.read().rpartition(b"\n")
            self._read[path] = start + len(complete + newline)
            for event in map(json.loads, complete.splitlines()):
                self.doing = event.get("doing", self.doing)
                self.progress += event.get("progress", 0)
                self.errors |= dict.fromkeys(event.get("errors", ()))
                self.notes |= dict.fromkeys(event.get("notes", ()))
                self.lines += filter(None, [event.get("line")])
                if event.get("ended"):
                    self._ended.add(path.name)
                if run_id := event.get("run_id"):
                    self.fitted[run_id] = event["fitted"] or self.fitted.get(run_id, False)
