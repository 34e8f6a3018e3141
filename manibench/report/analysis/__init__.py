"""Who is compared with whom, with intervals, tests and ranks. No sentences and no drawing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from manibench.report.analysis.comparing import compare_all
from manibench.report.analysis.comparison import Comparison
from manibench.report.analysis.grouping import grouped
from manibench.report.analysis.leaderboard import Leaderboard, leaderboards
from manibench.report.analysis.placing import place, with_short_titles
from manibench.report.analysis.sweeps import Sweep, sweeps
from manibench.report.frame import tidy_table
from manibench.store.records import Record


@dataclass(frozen=True, eq=False)
class Analysis:
    """What a set of runs shows.

    Attributes:
        records: Every run as it is stored, whether or not its method was chosen.
        table: Their tidy table.
        runs: By data set (at one setting and version), each run with the name that it is shown by.
        variants: For each name that is shown, what it would be without a display name.
        comparisons: By data set and rule, then by metric (the leading one first), then by d.
    """

    records: list[Record]
    table: pd.DataFrame
    runs: dict[str, list[tuple[str, Record]]]
    variants: dict[str, str]
    comparisons: list[Comparison]

    @cached_property
    def leaderboards(self) -> list[Leaderboard]:
        return leaderboards(self.comparisons)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return sweeps(self.comparisons)

    @cached_property
    def by_data_and_rule(self) -> dict[tuple[str, str], list[Comparison]]:
        return grouped(self.comparisons, lambda comparison: (comparison.data, comparison.rule))


def analyse(
    records: Iterable[Record],
    methods: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
) -> Analysis:
    """Compare the runs of these methods (by default all), under these display names.

    Example:
        >>> from manibench.report.analysis import analyse
        >>> analyse([]).leaderboards
        []
    """
    records = list(records)
    titled = with_short_titles(records)
    runs, variants, places = place(titled, methods, names or {})
    table = tidy_table(titled)
    return Analysis(records, table, runs, variants, compare_all(table, places))
