"""Takes runs from the store and puts them in it, beside other commands that do the same."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from manibench.store import Arrays, Store
from manibench.store.records import Record, from_json, to_json


@dataclass(frozen=True)
class Result:
    """A run as one command sees it.

    Attributes:
        fitted: Whether this command ran it, rather than took it from the store.
    """

    record: Record
    arrays: Arrays
    fitted: bool = False

    def with_problem(self, *problems: str) -> "Result":
        """The same result, whose message also tells of these problems."""
        message = " ".join((self.record.message, *problems)).strip()
        return replace(self, record=replace(self.record, message=message))


def recall(store: Store, blank: Record) -> Result | None:
    """The stored fit with this slot and key, be it a fixed run or a grid point. Not a failure."""
    stem = blank.run_id.rpartition("-")[0]
    for run_id in dict.fromkeys((blank.run_id, f"{stem}-fixed", f"{stem}-grid")):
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
            return Result(record, arrays)
    return None


def commit(store: Store, result: Result) -> Result:
    """Make this the current run of its slot. The store is written only if that changes it."""
    record, arrays = from_json(to_json(result.record)), result.arrays
    with store.lock():
        rivals = [
            r for r in store.records(record.run_id.request) if r.selection == record.selection
        ]
        stored = next((r for r in rivals if r.run_id == record.run_id), None)
        if stored and stored.status == "ok" and record.selection in ("fixed", "grid"):
            if record.status != "ok":
                # Another command has finished this very run meanwhile.
                return Result(stored, store.arrays(stored.run_id))
            # Another command may have measured other metrics meanwhile.
            theirs = {k: v for k, v in stored.metrics.items() if k not in record.left_out}
            record = replace(record, metrics=theirs | record.metrics)
            arrays = store.arrays(stored.run_id) | arrays
        if stored is None or not _is_current(record, stored, rivals):
            latest = max((datetime.fromisoformat(r.finished) for r in rivals), default=_now())
            # A clock that is behind another machine's must not leave a stale run in charge.
            finished = max(_now(), latest + datetime.resolution)
            record = replace(record, finished=finished.isoformat(timespec="microseconds"))
            store.save(record, arrays)
        else:
            record = stored
    return replace(result, record=record, arrays=arrays)


def _is_current(record: Record, stored: Record, rivals: list[Record]) -> bool:
    newest = all(rival.finished <= stored.finished for rival in rivals)
    return newest and replace(record, finished=stored.finished) == stored


def _now() -> datetime:
    return datetime.now(UTC)
