"""Chooses what the explorer shows."""

from collections.abc import Iterator

from manibench.outputs import EMBEDDING
from manibench.report import explorer
from manibench.report.analysis.grouping import grouped
from manibench.report.analysis.points import on_one_seed
from manibench.report.contents import Contents
from manibench.report.figures.plan_points import pictured_scores
from manibench.report.wording.caveats import picture_caveats
from manibench.report.wording.titles import dim_title, rule_title

_MOST_DIMS = 3


def explorer_views(contents: Contents) -> Iterator[explorer.View]:
    """A view of each data set and rule at its lowest dimensions, for runs scored on a picture."""
    for (data, rule), comparisons in contents.analysis.by_data_and_rule.items():
        by_dim = grouped(comparisons, lambda comparison: comparison.dim or 0)
        for dim in sorted(by_dim, key=lambda dim: (dim == 1, dim))[:_MOST_DIMS]:
            runs = on_one_seed(by_dim[dim])
            scores = {name: pictured_scores(run, by_dim[dim]) for name, run in runs.items()}
            panes = [
                explorer.Pane(
                    name,
                    contents.looks[name].colour,
                    run,
                    [
                        text.removeprefix(f"{name}: ")
                        for text in picture_caveats({name: run}, scores)
                    ],
                )
                for name, run in runs.items()
                if scores[name] or EMBEDDING in run.offers
            ]
            if panes:
                seed = panes[0].record.seed
                setting = f"{rule_title(rule)}, {dim_title(dim)}, seed {seed}"
                shown = {c.metric for found in scores.values() for c in found[:1]}
                metric = next((c.metric for c in by_dim[dim] if c.metric in shown), "")
                yield explorer.View(data, setting, panes, contents.stores, metric)
