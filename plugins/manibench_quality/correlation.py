"""Spearman correlations over pairs of points. All pairs are ranked together, so few points fit."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from manibench import Data, Output, Score
from manibench.data import BoolArray, FloatArray, IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.progress import announce
from manibench.numerics.scaling import unit_scale
from manibench.numerics.settings import in_range
from manibench_quality import N_NEIGHBORS
from manibench_quality.distances import Space, comparable
from manibench_quality.original import some_points
from manibench_quality.parameters import MAX_NEIGHBORS
from manibench_quality.ranks import correlation, mean_ranks

MAX_POINTS = 2_500
SAMPLED_SOURCES = 500
GRAPH_POINTS = 10_000
DIAGRAM_PAIRS = 1_000

_BLOCK_ELEMENTS = 2**20


@dataclass(frozen=True)
class _Pairs:
    """Some pairs of `points`, marked in `chosen`, with the ranks of their distances in the data."""

    points: IntArray
    chosen: BoolArray
    ranks: FloatArray
    note: str


def shepard(data: Data, output: Output) -> Score | None:
    """Against straight-line distances in the data.

    Its curve holds the distances of a sample of pairs, in the data and in the embedding, each as a
    share of the largest in its column.
    """
    if (embedding := comparable(data, output)) is None:
        return None
    pairs = _straight(data, _sample_seed(data, output))
    score = _correlate(pairs, embedding)
    return score and replace(score, curve=_diagram(data.X, embedding, output.seed))


def geodesic_correlation(
    data: Data, output: Output, n_neighbors: int = N_NEIGHBORS
) -> Score | None:
    """Against shortest paths in the data's neighbour graph, over the pairs that it joins."""
    k = in_range("metric.geodesic_correlation.n_neighbors", n_neighbors, 1, MAX_NEIGHBORS)
    if (embedding := comparable(data, output)) is None:
        return None
    return _correlate(_along_graph(data, _sample_seed(data, output), k), embedding)


def _sample_seed(data: Data, output: Output) -> int:
    return output.seed if len(data.X) > MAX_POINTS else 0


def _correlate(pairs: _Pairs, embedding: FloatArray) -> Score | None:
    value = correlation(mean_ranks(_distances(embedding[pairs.points], pairs.chosen)), pairs.ranks)
    return None if value is None else Score(value, pairs.note)


def _diagram(X: FloatArray, embedding: FloatArray, seed: int) -> FloatArray:
    n, rng = len(X), np.random.default_rng(seed)
    if n * (n - 1) // 2 <= DIAGRAM_PAIRS:
        first, second = np.triu_indices(n, 1)
    else:
        first = rng.integers(n, size=DIAGRAM_PAIRS)
        second = (first + rng.integers(1, n, size=DIAGRAM_PAIRS)) % n
    ends = (unit_scale(points[np.stack([first, second])]) for points in (X, embedding))
    distances = np.column_stack([np.linalg.norm(start - end, axis=1) for start, end in ends])
    return np.asarray(distances / np.where(distances.any(axis=0), distances.max(axis=0), 1))


@lru_cache(maxsize=1)
def _straight(data: Data, seed: int) -> _Pairs:
    points, note = some_points(data.X, MAX_POINTS, seed)
    chosen = ~np.tri(len(points), dtype=np.bool_)
    return _Pairs(points, chosen, mean_ranks(_distances(data.X[points], chosen)), note)


@lru_cache(maxsize=1)
def _along_graph(data: Data, seed: int, k: int) -> _Pairs:
    announce("finding paths along the data")
    points, note = some_points(data.X, MAX_POINTS, seed)
    n_sources = min(SAMPLED_SOURCES, len(points)) if note else len(points)
    if len(data.X) <= GRAPH_POINTS:
        lengths = _path_lengths(unit_scale(data.X), points, n_sources, k)
    else:
        # A smaller sample is the start of a larger one.
        nodes = some_points(data.X, GRAPH_POINTS, seed)[0]
        lengths = _path_lengths(unit_scale(data.X[nodes]), np.arange(len(points)), n_sources, k)
    wanted = ~np.tri(*lengths.shape, dtype=np.bool_)
    chosen = wanted & np.isfinite(lengths)
    notes = [f"{note}, with paths from {n_sources} of them"] if note else []
    if len(data.X) > GRAPH_POINTS:
        notes.append(f"in the graph of {GRAPH_POINTS} sampled points")
    if (joined := chosen.sum() / wanted.sum()) < 1:
        notes.append(f"over the {joined:.1%} of pairs that the neighbour graph joins")
    return _Pairs(points, chosen, mean_ranks(lengths[chosen]), "; ".join(notes))


def _distances(X: FloatArray, chosen: BoolArray) -> FloatArray:
    return Space.of(X).distances(np.arange(len(chosen)))[chosen]


def _path_lengths(X: FloatArray, points: IntArray, n_sources: int, k: int) -> FloatArray:
    # Twins would fill each other's neighbourhoods and cut the graph.
    places, place_of = np.unique(X, axis=0, return_inverse=True)
    n, k = len(places), min(k, len(places) - 1)
    neighbors, gaps = nearest_neighbors(places, k)
    graph = csr_matrix((gaps.ravel(), neighbors.ravel(), np.arange(n + 1) * k), shape=(n, n))
    graph = graph.maximum(graph.T)
    nodes = place_of.ravel()[points]
    blocks = np.array_split(nodes[:n_sources], min(n_sources, 1 + n_sources * n // _BLOCK_ELEMENTS))
    return np.concatenate([dijkstra(graph, indices=block)[:, nodes] for block in blocks])
