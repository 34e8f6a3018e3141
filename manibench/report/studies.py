"""Sorts runs into studies, within which they may be compared: one data set under one rule."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from manibench.report.text import params_text, slug
from manibench.report.variants import differing, entrant_names, grouped, row_dim
from manibench.store.records import DataInfo, Record, Selection

Entrants = dict[str, list[Record]]

_RULE_TITLES: dict[Selection, str] = {
    "validation": "tuned by validation",
    "fixed": "fixed settings",
    "oracle": "oracle: tuned on the test score",
    "grid": "grid points, not ranked",
}


@dataclass(frozen=True)
class Rule:
    """How the parameters of a run were chosen."""

    selection: Selection
    dim_chosen: bool = False

    @property
    def title(self) -> str:
        return _RULE_TITLES[self.selection] + (", d chosen" if self.dim_chosen else "")

    @property
    def suffix(self) -> str:
        """What a short title must say of the rule."""
        return "" if self.selection == "fixed" else f", {self.title}"

    @property
    def slug(self) -> str:
        return self.selection + ("_dim" if self.dim_chosen else "")

    @property
    def order(self) -> tuple[int, bool]:
        return list(_RULE_TITLES).index(self.selection), self.dim_chosen


@dataclass(frozen=True, eq=False)
class Source:
    """One version of a data set at one setting. Each seed has one checksum here."""

    title: str
    runs: list[Record]

    @property
    def info(self) -> DataInfo:
        return self.runs[0].dataset

    @property
    def slug(self) -> str:
        return slug(self.title)


@dataclass(frozen=True, eq=False)
class Study:
    """The runs on one source under one rule.

    Attributes:
        rows: By dimension (None if it was chosen), then by entrant, the runs, oldest first.
    """

    source: Source
    rule: Rule
    rows: dict[int | None, Entrants]


def arrange(records: Iterable[Record]) -> list[Study]:
    """The studies that the records make up, real data first."""
    sources = _sources(sorted(records, key=lambda run: (run.finished, run.run_id)))
    by_rule = {source: grouped(_without_spent_grids(source.runs), _rule) for source in sources}
    names: dict[str, str] = {}
    for rule in {rule for runs in by_rule.values() for rule in runs}:
        names |= entrant_names([runs.get(rule, []) for runs in by_rule.values()])
    return [study for source in sources for study in _studies(source, by_rule[source], names)]


def _rule(run: Record) -> Rule:
    return Rule(run.selection, row_dim(run) is None)


def _without_spent_grids(runs: Sequence[Record]) -> list[Record]:
    tuned = {run.method.name for run in runs if run.selection in ("validation", "oracle")}
    return [run for run in runs if run.selection != "grid" or run.method.name not in tuned]


def _sources(runs: Sequence[Record]) -> list[Source]:
    sources = []
    for name, named in grouped(runs, lambda run: run.dataset.title).items():
        settings = grouped(named, lambda run: params_text(dict(sorted(run.dataset.params.items()))))
        keys = differing([group[0].dataset.params for group in settings.values()])
        for group in settings.values():
            params = group[0].dataset.params
            shown = params_text({key: params[key] for key in keys if key in params})
            title = f"{name} ({shown})" if shown else name
            versions = _versions(group)
            for version in versions:
                suffix = f", version {version[0].dataset.checksum[:8]}" if versions[1:] else ""
                sources.append(Source(title + suffix, version))
    return sorted(sources, key=lambda source: (source.info.kind, source.title))


def _versions(runs: Sequence[Record]) -> list[list[Record]]:
    """Splits runs so that two checksums that one seed gave are never in one part."""
    version: dict[str, int] = {}
    latest: dict[int, int] = {}
    for checksum, group in grouped(runs, lambda run: run.dataset.checksum).items():
        version[checksum] = 1 + max(latest.get(run.seed, 0) for run in group)
        latest |= {run.seed: version[checksum] for run in group}
    return list(grouped(runs, lambda run: version[run.dataset.checksum]).values())


def _studies(
    source: Source, by_rule: dict[Rule, list[Record]], names: dict[str, str]
) -> Iterator[Study]:
    def entrants(runs: Iterable[Record]) -> Entrants:
        return grouped(runs, lambda run: names[run.run_id])

    fixed = by_rule.get(Rule("fixed"), [])
    references = [run for run in fixed if run.method.role == "reference"]
    untunable = [run for run in fixed if not run.method.tunable and run.method.role != "reference"]
    shown = {run.run_id for run in references if len(references) < len(source.runs)}
    studies = []
    # The fixed rule comes last, as it is left out if the other rules show all of its runs.
    for rule in sorted(by_rule, key=lambda rule: rule.selection == "fixed"):
        if all(run.run_id in shown for run in by_rule[rule]):
            continue
        own = [run for run in by_rule[rule] if run.method.role != "reference"] or by_rule[rule]
        rows = {}
        for dim, runs in sorted(grouped(own, row_dim).items(), key=lambda row: row[0] or 0):
            present = {run.method.name for run in runs}
            guests = [run for run in untunable if run.dim == dim and rule.selection != "grid"]
            guests = [run for run in guests + references if run.method.name not in present]
            shown |= {run.run_id for run in guests}
            rows[dim] = entrants(runs + guests)
        studies.append(Study(source, rule, rows))
    yield from sorted(studies, key=lambda study: study.rule.order)
