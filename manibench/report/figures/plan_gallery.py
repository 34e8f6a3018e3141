"""Chooses the embeddings of a study to show, and loads only those."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import FloatArray, IntArray
from manibench.report.comparisons import COSTS, Comparison
from manibench.report.figures.plan import best_first
from manibench.report.figures.plots import Gallery, Panel, Plot
from manibench.report.palette import Look
from manibench.report.rows import Row
from manibench.report.score_tables import file_stem
from manibench.report.text import fact_text, score_text
from manibench.store import Arrays, Store
from manibench.store.records import Record

_DRAWN = ("embedding",)
_MOST_POINTS = 2000
# Small panels gain little from more points, and points are most of a report's size.
_GALLERY_POINTS = 12_000
_FEWEST_POINTS = 500
_MOST_PANELS = 30
_MOST_THUMBNAIL_PANELS = 6


@dataclass(frozen=True)
class _Fit:
    name: str
    run: Record
    arrays: Arrays


def galleries(
    comparison: Comparison, stores: Sequence[Store], looks: Mapping[str, Look]
) -> Iterator[Plot]:
    """The embeddings at d = 2 and at d = 3, or else at the dimension nearest to those."""
    rows = sorted(comparison.scored_rows, key=lambda row: (row.dim == 1, row.dim or 0))
    for row in [row for row in rows if row.dim in (2, 3)] or rows[:1]:
        fits = _fits(comparison, row, stores)
        if fits:
            yield from _plots(comparison, fits, stores, looks)


def _fits(comparison: Comparison, row: Row, stores: Sequence[Store]) -> list[_Fit]:
    """One run of each entrant, on the seed that most of them finished."""
    counts = Counter(seed for result in row.results.values() for seed in result.finished)
    seed = max(sorted(counts), key=counts.__getitem__)
    fits = []
    for name in best_first(comparison, [row])[:_MOST_PANELS]:
        run = row.results[name].finished.get(seed)
        if run and run.method.role != "reference":
            arrays = next(filter(None, (store.arrays(run.run_id) for store in stores)), {})
            kept = {key: array for key, array in arrays.items() if key in _DRAWN}
            fits += [_Fit(name, run, kept)] if kept else []
    return fits


def _plots(
    comparison: Comparison,
    fits: Sequence[_Fit],
    stores: Sequence[Store],
    looks: Mapping[str, Look],
) -> Iterator[Plot]:
    study, run = comparison.study, fits[0].run
    count = run.dataset.n_samples
    share = min(max(_GALLERY_POINTS // len(fits), _FEWEST_POINTS), _MOST_POINTS)
    shown = np.random.default_rng(0).permutation(count)[:share]
    preview = next(filter(None, (store.preview(run.dataset.preview) for store in stores)), {})
    names = preview.pop("label_names", np.empty(0)).tolist()
    preview = _sample(preview, shown)
    fits = [replace(fit, arrays=_sample(fit.arrays, shown)) for fit in fits]
    tones, meaning = _tones(preview, shown)
    dim = "" if study.rule.dim_chosen else f", d = {run.dim}"
    title = f"{study.source.title}{study.rule.suffix}{dim}, seed {run.seed}"
    stem = file_stem(comparison) + ("" if study.rule.dim_chosen else f"-d{run.dim}")
    sampled = f" {len(shown):,} of the {count:,} points are shown." if len(shown) < count else ""

    data = []
    if "points" in preview:
        projected = "projected" if run.dataset.n_features > 3 else ""
        data = [Panel("data", projected, _at_least_2d(preview["points"]))]
    embedded = {
        fit.name: Panel(fit.name, _subtitle(comparison, fit), _view(fit, preview), looks[fit.name])
        for fit in fits
        if "embedding" in fit.arrays
    }
    if embedded:
        truth = []
        if "truth" in preview and preview["truth"].shape[1] == run.dim and run.dim in (2, 3):
            truth = [Panel("truth", "", preview["truth"])]
        panels = [*(data if run.dataset.n_features <= 3 else []), *truth, *embedded.values()]
        cut = " Above d = 3, the first two coordinates." if any(f.run.dim > 3 for f in fits) else ""
        turned = " and turned to face the truth" if truth else ""
        caption = f"Embeddings at equal aspect{turned}, coloured by {meaning}.{cut}{sampled}"
        gallery = Gallery(panels, tones, meaning, list(map(str, names)))
        yield Plot(f"{stem}-embeddings", title, caption, gallery)
    if embedded and "images" in preview:
        panels = [
            replace(panel, points=panel.points[:, :2])
            for panel in list(embedded.values())[:_MOST_THUMBNAIL_PANELS]
        ]
        gallery = Gallery(panels, tones, meaning, list(map(str, names)), preview["images"])
        yield Plot(f"{stem}-thumbnails", title, "Images at their first two coordinates.", gallery)


def _sample(arrays: Arrays, shown: IntArray) -> Arrays:
    """The rows to draw, in a shuffled order so that no class is painted over the others."""
    return {name: array[shown] for name, array in arrays.items()}


def _tones(preview: Arrays, shown: IntArray) -> tuple[NDArray[Any], str]:
    if "labels" in preview:
        return preview["labels"], "class"
    if "truth" in preview:
        return preview["truth"][:, 0], "the first true coordinate"
    if "points" in preview and preview["points"].shape[1] == 3 and "images" not in preview:
        return preview["points"][:, 0], "the data's first axis"
    return shown, "the order of the rows"


def _view(fit: _Fit, preview: Arrays) -> FloatArray:
    """The embedding, turned to face the truth if there is one. That changes no distance."""
    points = fit.arrays["embedding"].astype(np.float64)
    if points.shape[1] > 3:
        return points[:, :2]
    truth = preview.get("truth")
    if truth is not None and truth.shape == points.shape:
        left, _, right = np.linalg.svd((points - points.mean(axis=0)).T @ truth)
        points = points @ left @ right
    return _at_least_2d(points)


def _at_least_2d(points: FloatArray) -> FloatArray:
    return np.pad(points, [(0, 0), (0, max(0, 2 - points.shape[1]))])


def _subtitle(comparison: Comparison, fit: _Fit) -> str:
    metric = comparison.metric
    score = fit.run.metrics[metric.name]
    text = f"{metric.name} {score_text(score.value, metric.unit)} {metric.unit}".strip()
    facts = [
        f"{name} {fact_text(fact.value)}"
        for name, fact in fit.run.metrics.items()
        if fact.higher_is_better is None and name not in COSTS
    ]
    return "\n".join([text, *([] if score.ranked else ["not ranked"]), *facts[:2]])
