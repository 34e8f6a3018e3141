"""A run's arrays and its data's preview, from whichever of several stores has them."""

from collections.abc import Sequence

from manibench.store import Arrays, Store
from manibench.store.records import Record


def arrays_of(run: Record, stores: Sequence[Store]) -> Arrays:
    """Empty if no store has them."""
    return next(filter(None, (store.arrays(run.run_id) for store in stores)), {})


def preview_of(run: Record, stores: Sequence[Store]) -> Arrays:
    """Empty if no store has it."""
    return next(filter(None, (store.preview(run.dataset.preview) for store in stores)), {})
