"""A table apart from its format, so that the page and every export show the same thing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_lowercase
from typing import Literal

Style = Literal["", "best", "tied", "failed", "muted"]


@dataclass(frozen=True)
class Cell:
    """One entry.

    Attributes:
        value: The number behind `text`, for sorting and for CSV. `margin` is half the width of
            its 95 % interval, and `margin_text` that number as it is shown.
        marks: The letters of its footnotes.
        entrant: Whose colour the page sets beside it.
        share: From 0 to 1: the length of a bar, or the depth of a shade, that the page draws.
        hint: What the page shows on hovering.
    """

    text: str = ""
    value: float = math.nan
    margin: float = math.nan
    margin_text: str = ""
    style: Style = ""
    marks: str = ""
    entrant: str = ""
    share: float = math.nan
    hint: str = ""


@dataclass(frozen=True)
class Column:
    """A heading, under a `group` that neighbouring columns may share."""

    title: str
    kind: Literal["text", "score", "number", "detail", "published", "bar", "shade"] = "text"
    group: str = ""
    entrant: str = ""

    @property
    def full_title(self) -> str:
        return f"{self.group}: {self.title}" if self.group else self.title


@dataclass(frozen=True)
class Table:
    """A table, with the stem of its file names.

    Attributes:
        rule: How parameters were chosen, for the format that has no caption to say so.
    """

    name: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    rule: str = ""

    @property
    def groups(self) -> list[list[Column]]:
        """Runs of columns under one heading. Empty if the table has a single row of headings."""
        runs = [list(run) for _, run in groupby(self.columns, lambda column: column.group)]
        return runs if any(column.group for column in self.columns) else []


@dataclass
class Footnotes:
    """Gives each different note a letter."""

    letters: dict[str, str] = field(default_factory=dict)

    def mark(self, *notes: str) -> str:
        """The letters of the notes, leaving out empty ones."""
        for note in filter(None, notes):
            turn, place = divmod(len(self.letters), len(ascii_lowercase))
            self.letters.setdefault(note, f"{ascii_lowercase[place]}{turn or ''}")
        return ",".join(dict.fromkeys(self.letters[note] for note in notes if note))

    @property
    def lines(self) -> list[str]:
        return [f"({letter}) {note}" for note, letter in self.letters.items()]
