"""The result store. `docs/results.md` describes its format."""

from manibench.store.folder import Arrays, Store, current

__all__ = ["Arrays", "Store", "current"]
