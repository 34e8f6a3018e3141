"""Where each run is compared: on which data set, under which rule, at which d, by which name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from manibench.errors import InputError, unknown
from manibench.report.analysis.grouping import differing, grouped, natural
from manibench.report.analysis.variants import compared_dim, method_name, variant_names
from manibench.report.text import params_text
from manibench.store.records import DataInfo, Record

RULES = ("validation", "validation_dim", "fixed", "oracle", "oracle_dim", "grid")
"""How parameters were chosen, in the order shown. With `_dim`, the dimension was chosen too."""


def place(
    records: Sequence[Record], methods: Sequence[str] | None, display: Mapping[str, str]
) -> tuple[dict[str, list[tuple[str, Record]]], dict[str, str], pd.DataFrame]:
    """`Analysis.runs`, `Analysis.variants`, and a row for each place where a run is compared.

    The rows have `run_id`, `data`, `rule`, `d` (0 if it was chosen), `name` and `finished`.
    """
    by_data = _data_sets(sorted(records, key=lambda run: (run.finished, run.run_id)))
    by_rule = {data: grouped(runs, _rule) for data, runs in by_data.items()}
    variants: dict[str, str] = {}
    for rule in RULES:
        variants |= variant_names(runs.get(rule, []) for runs in by_rule.values())
    names = _shown_names(records, variants, methods, display)
    shown = {d: [r for r in runs if r.run_id in names] for d, runs in by_data.items()}
    rows = [
        (str(run.run_id), data, rule, dim or 0, names[run.run_id], run.finished)
        for data, runs in shown.items()
        for rule, dim, run in _places(runs)
    ]
    return (
        {data: [(names[run.run_id], run) for run in runs] for data, runs in shown.items() if runs},
        {name: variants[run_id] for run_id, name in names.items()},
        pd.DataFrame(rows, columns=["run_id", "data", "rule", "d", "name", "finished"]),
    )


def with_short_titles(records: Sequence[Record]) -> list[Record]:
    """The runs, with each file known by its name, and by only the folders that tell it apart."""
    parts = {run.dataset.file: PurePath(run.dataset.file).parts for run in records}
    short = {}
    for file, own in parts.items():
        endings = (own[-length:] for length in range(1, len(own)))
        others = [found for other, found in parts.items() if other != file]
        unique = (end for end in endings if all(found[-len(end) :] != end for found in others))
        short[file] = "/".join(next(unique, (file,)))
    return [
        replace(run, dataset=replace(run.dataset, file=short[file]))
        if (file := run.dataset.file)
        else run
        for run in records
    ]


def setting_value(data: DataInfo, name: str) -> object:
    """A data set's parameter. A preparation that does not apply has the value that does nothing."""
    idle = {"noise": 0, "subsample": data.n_samples, "pca": data.n_features}
    value = data.params.get(name, data.changed.get(name, None if name in idle else False))
    return idle.get(name) if value is None else value


def _rule(run: Record) -> str:
    return run.selection + ("_dim" if compared_dim(run) is None else "")


def _data_sets(runs: Sequence[Record]) -> dict[str, list[Record]]:
    """The runs by data set at one setting and version, named by what tells it from the others."""
    found = {}
    for name, named in grouped(runs, lambda run: run.dataset.title).items():
        for setting, alike in _settings(named).items():
            title = f"{name} ({setting})" if setting else name
            versions = _versions(alike)
            for version in versions:
                suffix = f", version {version[0].dataset.checksum[:8]}" if versions[1:] else ""
                found[title + suffix] = version
    order = sorted(found, key=lambda title: (found[title][0].dataset.kind, natural(title)))
    return {title: found[title] for title in order}


def _settings(runs: Sequence[Record]) -> dict[str, list[Record]]:
    keys = differing([run.dataset.changed for run in runs])
    return grouped(
        runs, lambda r: params_text({key: setting_value(r.dataset, key) for key in keys})
    )


def _versions(runs: Sequence[Record]) -> list[list[Record]]:
    """Splits runs so that two checksums that one seed gave are never in one part."""
    version: dict[str, int] = {}
    latest: dict[int, int] = {}
    for checksum, group in grouped(runs, lambda run: run.dataset.checksum).items():
        version[checksum] = 1 + max(latest.get(run.seed, 0) for run in group)
        latest |= {run.seed: version[checksum] for run in group}
    return list(grouped(runs, lambda run: version[run.dataset.checksum]).values())


def _shown_names(
    runs: Sequence[Record],
    variants: Mapping[str, str],
    methods: Sequence[str] | None,
    display: Mapping[str, str],
) -> dict[str, str]:
    """By id, the names of the runs that `methods` picks. It may name a method or one variant."""
    aliases = {r.run_id: (variants[r.run_id], method_name(r), r.method.name) for r in runs}
    known = {alias for found in aliases.values() for alias in found}
    if stranger := next((n for n in (*(methods or ()), *display) if n not in known), None):
        raise unknown("method", stranger, sorted(known))
    if methods is not None and not methods:
        raise InputError("No method was chosen for the report. Name at least one.")
    names: dict[str, str] = {}
    owners: dict[str, str] = {}
    for run_id, found in aliases.items():
        if methods is None or set(found).intersection(methods):
            variant = found[0]
            alias = next((alias for alias in found if alias in display), "")
            names[run_id] = name = display.get(alias, "") + variant.removeprefix(alias)
            if owners.setdefault(name, variant) != variant:
                raise InputError(f"{owners[name]} and {variant} would both be shown as {name!r}.")
    return names


def _places(runs: Sequence[Record]) -> Iterator[tuple[str, int | None, Record]]:
    """References stand at every d, and methods with no grid join the tuned rules."""
    tuned = {run.method.name for run in runs if run.selection in ("validation", "oracle")}
    runs = [run for run in runs if run.selection != "grid" or run.method.name not in tuned]
    by_rule = grouped(runs, _rule)
    fixed = by_rule.get("fixed", [])
    references = [run for run in fixed if run.method.role == "reference"]
    untunable = [run for run in fixed if not run.method.tunable and run.method.role != "reference"]
    placed = {run.run_id for run in references if len(references) < len(runs)}
    # The fixed rule comes last, as it is left out if the other rules show all of its runs.
    for rule in sorted(by_rule, key=lambda rule: rule == "fixed"):
        if all(run.run_id in placed for run in by_rule[rule]):
            continue
        own = [run for run in by_rule[rule] if run.method.role != "reference"] or by_rule[rule]
        for dim, hosts in grouped(own, compared_dim).items():
            present = {run.method.name for run in hosts}
            guests = [run for run in untunable if run.dim == dim and rule != "grid"]
            guests = [run for run in guests + references if run.method.name not in present]
            placed |= {run.run_id for run in guests}
            yield from ((rule, dim, run) for run in hosts + guests)
