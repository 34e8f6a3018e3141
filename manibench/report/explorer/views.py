"""What the explorer is asked to show."""

from collections.abc import Sequence
from dataclasses import dataclass

from manibench.store import Store
from manibench.store.records import Record


@dataclass(frozen=True)
class Pane:
    """A run as the explorer shows it.

    Attributes:
        name: Unique within its view.
        caveats: Printed under its panel.
    """

    name: str
    colour: str
    record: Record
    caveats: Sequence[str] = ()


@dataclass(frozen=True)
class View:
    """Runs on the same points, to lie side by side.

    Attributes:
        dataset: The data set's title. `explorer.html#data=<title, URL-encoded>` opens it.
        setting: What tells this view from the data set's others, such as `d = 2, seed 0`. Give the
            most useful view first: it opens first, and is the last to be cut for size.
        panes: The best first. Runs without an embedding are passed over.
        stores: Where the runs and the data's preview are.
        metric: The key of the score to print over each panel.
    """

    dataset: str
    setting: str
    panes: Sequence[Pane]
    stores: Sequence[Store]
    metric: str = ""
