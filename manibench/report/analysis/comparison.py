"""Methods on one data set, under one rule, at one dimension, on one metric."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import numpy as np

from manibench.data import FloatArray
from manibench.outputs import EMBEDDING
from manibench.report.analysis.paired import PairedTest, ScoreMatrix
from manibench.report.analysis.statistics import mean_ranks
from manibench.specs import Published
from manibench.store.records import DataInfo, Measurement, Record

TIME = "fit_seconds"
COSTS = (TIME, "peak_mb")
"""What the host records of every run. Other facts are an estimator's diagnostics."""

ROLES = ("method", "control", "reference")
"""In the order shown."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A method's runs in one comparison.

    Attributes:
        scores: By seed. `finished` has the runs that gave them.
        failed: The runs that failed or timed out, by seed.
        run: One of the runs, or else a skipped one, which describes the method.
    """

    scores: dict[int, Measurement]
    finished: dict[int, Record]
    failed: dict[int, Record]
    run: Record

    @cached_property
    def mean(self) -> float:
        return fmean([score.value for score in self.scores.values()]) if self.scores else math.nan

    @cached_property
    def flagged(self) -> bool:
        """Whether the metric forbids ranking any of these scores."""
        return not all(score.ranked for score in self.scores.values())

    @cached_property
    def own_outputs(self) -> list[str]:
        """What it was scored on in place of its embedding, where the metric lets methods differ."""
        used = [s.used for s in self.scores.values() if not s.headline and EMBEDDING not in s.used]
        return sorted({name for names in used for name in names} - {"labels", "truth"})


@dataclass(frozen=True, eq=False)
class Comparison:
    """Methods on one data set, under one rule, at one dimension, on one metric.

    Attributes:
        data: The data set's title, with its setting and version if the runs have several.
        dim: None if tuning chose it.
        metric: The score's key.
        about: One of the metric's scores, for its unit, direction and summary.
        place: Where the metric stands among those of this data set and rule, from 0.
        lacking: The methods that finished here, but have no score on this metric.
    """

    data: str
    rule: str
    dim: int | None
    metric: str
    about: Measurement
    place: int
    entries: dict[str, Entry]
    lacking: list[str]
    _tests_against: dict[str, dict[str, PairedTest]] = field(default_factory=dict, init=False)

    @property
    def dataset(self) -> DataInfo:
        return next(iter(self.entries.values())).run.dataset

    @property
    def is_score(self) -> bool:
        """False for a cost, which is shown but never ranked."""
        return self.about.higher_is_better is not None

    @cached_property
    def scores(self) -> list[Measurement]:
        return [score for entry in self.entries.values() for score in entry.scores.values()]

    @cached_property
    def uninformative(self) -> str:
        """Why the metric says little on this data, if it does. Nobody is then ranked."""
        return next((score.uninformative for score in self.scores if score.uninformative), "")

    @cached_property
    def unreduced(self) -> float:
        """What the data itself scores, by the best reference or the metric's own word, or NaN."""
        references = [e for e in self.entries.values() if e.run.method.role == "reference"]
        if means := [entry.mean for entry in references if entry.scores]:
            return min(means, key=lambda mean: self.sign * mean)
        scores = (pair for entry in self.entries.values() for pair in entry.scores.items())
        by_seed = {seed: s.unreduced for seed, s in scores if s.unreduced is not None}
        return fmean(by_seed.values()) if by_seed else math.nan

    @cached_property
    def forms(self) -> list[str]:
        """The methods that share their embedding with another one here, which counts for both."""
        present = {e.run.method.name for e in self.entries.values() if e.scores or e.failed}
        return [
            name
            for name, entry in self.entries.items()
            if entry.run.method.form_of in present
            and EMBEDDING in next(iter(entry.scores.values()), self.about).used
        ]

    @cached_property
    def rivals(self) -> list[str]:
        """The methods that may be ranked."""
        if not self.is_score or self.uninformative or self.rule == "grid":
            return []
        return [
            name
            for name, entry in self.entries.items()
            if entry.run.method.role == "method"
            and (entry.scores or entry.failed)
            and not entry.flagged
            and name not in self.forms
        ]

    @cached_property
    def losses(self) -> FloatArray:
        """Shape (rivals, rivals). 1 if i loses to j, ½ for a draw, and NaN if they did not meet."""
        return self._matrix_of(self.rivals).losses()

    @cached_property
    def order(self) -> list[str]:
        """Every entry: the rivals by rank, then other methods, then controls and references."""
        ranks = dict(zip(self.rivals, np.nan_to_num(self._ranks, nan=np.inf), strict=True))

        def key(name: str) -> tuple[int, bool, float]:
            entry = self.entries[name]
            return ROLES.index(entry.run.method.role), not entry.scores, ranks.get(name, np.inf)

        return sorted(self.entries, key=key)

    @cached_property
    def first(self) -> str | None:
        """The best rival. None if no two have a seed in common, or none finished."""
        name = self.order[0]
        ranked = name in self.rivals and not np.isnan(self._ranks[self.rivals.index(name)])
        return name if ranked and self.entries[name].scores else None

    @cached_property
    def tests(self) -> dict[str, PairedTest]:
        """Each other rival against the first."""
        return self.against(self.first) if self.first else {}

    @cached_property
    def margins(self) -> dict[str, float]:
        """Half the width of each entry's 95 % interval. NaN if there is none."""
        return dict(zip(self.entries, self._matrix.margins().tolist(), strict=True))

    @property
    def sign(self) -> int:
        """Times this, the lowest score is the best."""
        return -1 if self.about.higher_is_better else 1

    def against(self, first: str) -> dict[str, PairedTest]:
        """Each other rival against this one, by a paired t-test on the seeds that both finished."""
        if first not in self._tests_against:
            names = [name for name in self.rivals if name != first]
            tests = self._matrix_of([first, *names]).against_the_first()
            self._tests_against[first] = dict(zip(names, tests, strict=True))
        return self._tests_against[first]

    def published(self, name: str) -> Published | None:
        """The figure that a paper gives for this entry's method, metric and dimension."""
        run = self.entries[name].run
        dim = None if run.method.role == "reference" else self.dim
        wanted = (run.method.name, dim, self.about.metric or self.metric, self.about.params)
        figures = run.dataset.published
        return next(
            (f for f in figures if (f.method, f.dim, f.metric, f.metric_params) == wanted), None
        )

    def _matrix_of(self, names: list[str]) -> ScoreMatrix:
        rows = {name: row for row, name in enumerate(self.entries)}
        return self._matrix.of([rows[name] for name in names])

    @cached_property
    def _ranks(self) -> FloatArray:
        return mean_ranks(self.losses)

    @cached_property
    def _matrix(self) -> ScoreMatrix:
        entries = self.entries.values()
        seeds = sorted({seed for entry in entries for seed in (*entry.scores, *entry.failed)})
        groups = max((len(score.replicates) for score in self.scores), default=0)
        values = np.full((len(entries), len(seeds)), np.nan)
        replicates = np.full((*values.shape, groups), np.nan)
        for row, entry in enumerate(entries):
            for seed, score in entry.scores.items():
                values[row, seeds.index(seed)] = score.value
                if len(score.replicates) == groups:
                    replicates[row, seeds.index(seed)] = score.replicates
        failed = np.array([[seed in entry.failed for seed in seeds] for entry in entries], bool)
        runs = (run for entry in entries for run in entry.finished.values())
        drawn = {run.dataset.checksum for run in runs if run.dataset.kind == "toy"}
        jackknife = replicates if groups > 1 else None
        return ScoreMatrix(values, failed, jackknife, len(drawn) == len(seeds), self.sign)
