"""Takes runs from the store and puts them in it, beside other commands that do the same."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from manibench.outputs import EMBEDDING
from manibench.run.fingerprint import digest
from manibench.store import Arrays, Store, current
from manibench.store.records import Record, RunId, from_json, to_json


@dataclass(frozen=True)
class Run:
    """A record with its arrays, as one command sees it.

    Attributes:
        fitted: Whether this command ran it, rather than took it from the store.
    """

    record: Record
    arrays: Arrays
    fitted: bool = False

    def with_problem(self, *problems: str) -> "Run":
        """The same run, whose message also tells of these problems."""
        message = " ".join((self.record.message, *problems)).strip()
        return replace(self, record=replace(self.record, message=message))


def recall(store: Store, blank: Record) -> Run | None:
    """The stored fit with this request and content, as a fixed run or a grid point."""
    asked = blank.run_id
    for run_id in dict.fromkeys((asked, asked.under("fixed"), asked.under("grid"))):
        record = store.record(run_id)
        if record is None or record.status in ("failed", "timeout"):
            continue
        arrays = store.arrays(run_id)
        if arrays or record.status == "skipped":
            record = replace(
                record,
                run_id=blank.run_id,
                selection=blank.selection,
                dataset=blank.dataset,
                method=blank.method,
                # On a finished fit it tells of a failed metric, which is tried again.
                message="" if record.status == "ok" else record.message,
            )
            return Run(record, arrays)
    return None


def commit(store: Store, run: Run) -> Run:
    """Make this the current run of its request. The store is written only if that changes it."""
    record, arrays = from_json(to_json(run.record)), run.arrays
    with store.lock():
        rivals = [
            r for r in store.records(record.run_id.request) if r.selection == record.selection
        ]
        stored = next((r for r in rivals if r.run_id == record.run_id), None)
        if stored and stored.status == "ok" and record.selection in ("fixed", "grid"):
            if record.status != "ok":
                # Another command has finished this very run meanwhile.
                return Run(stored, store.arrays(stored.run_id))
            record, arrays = _joined(Run(stored, store.arrays(stored.run_id)), Run(record, arrays))
        if stored is None or not _is_current(record, stored, rivals):
            latest = max((datetime.fromisoformat(r.finished) for r in rivals), default=_now())
            # A clock that is behind another machine's must not leave a stale run in charge.
            finished = max(_now(), latest + datetime.resolution)
            record = replace(record, finished=finished.isoformat(timespec="microseconds"))
            store.save(record, arrays)
        else:
            record = stored
    return replace(run, record=record, arrays=arrays)


def supersede(store: Store, request: str, message: str) -> None:
    """Put a failure in the place of a request's runs. They count again once they are recalled."""
    for old in current(store.records(request)):
        run_id = RunId.of(request, digest("failed"), old.selection)
        about = old.dataset, old.method, old.dim, old.seed, old.selection
        failed = Record(run_id, *about, "failed", message, command=old.command)
        commit(store, Run(replace(failed, environment=old.environment), {}))


def same_fit(first: Arrays, second: Arrays) -> bool:
    """Whether scores of one hold for the other. A method that ignores its seed may not repeat."""
    both = EMBEDDING in first and EMBEDDING in second
    return not both or np.array_equal(first[EMBEDDING], second[EMBEDDING])


def _joined(theirs: Run, ours: Run) -> tuple[Record, Arrays]:
    """Ours, with what another command has measured meanwhile."""
    record = ours.record
    if not same_fit(theirs.arrays, ours.arrays):
        return record, ours.arrays
    metrics = {k: v for k, v in theirs.record.metrics.items() if k not in record.left_out}
    outputs = theirs.record.outputs | record.outputs
    record = replace(record, metrics=metrics | record.metrics, outputs=outputs)
    return record, theirs.arrays | ours.arrays


def _is_current(record: Record, stored: Record, rivals: list[Record]) -> bool:
    newest = all(rival.finished <= stored.finished for rival in rivals)
    return newest and replace(record, finished=stored.finished) == stored


def _now() -> datetime:
    return datetime.now(UTC)
