"""Classes judged as groups: whether they form clusters, and where those lie."""

import warnings

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.scaling import unit_scale
from manibench.numerics.settings import whole
from manibench_classification import KMEANS_STARTS
from manibench_classification.labels import classes, judged, sample

MAX_POINTS = 10_000
MAX_CLASSES = 1_000

_WORKING_MIB = 64
# Distances that agree to this many decimals of the largest differ only by rounding.
_TIE_DECIMALS = 10


def cluster_error(data: Data, output: Output) -> Score | None:
    """Percent of points outside the best one-to-one matching of clusters to classes."""
    labels = classes(data)
    if labels is None or output.clusters is None:
        return None
    _, clusters = np.unique(output.clusters, return_inverse=True)
    counts = np.zeros((clusters.max() + 1, labels.max() + 1))
    np.add.at(counts, (clusters, labels), 1)
    matched, matches = linear_sum_assignment(counts, maximize=True)
    class_of = np.full(len(counts), -1)
    class_of[matched] = matches
    errors = 100.0 * (class_of[clusters] != labels)
    return judged(data, Score(float(errors.mean()), points=errors))


def kmeans_ari(data: Data, output: Output, n_init: int = KMEANS_STARTS) -> Score | None:
    """The adjusted Rand index of the classes and as many k-means clusters of the embedding."""
    n_init = whole("metric.kmeans_ari.n_init", n_init)
    labels = classes(data)
    if labels is None or output.embedding is None or labels.max() >= MAX_CLASSES:
        return None
    embedding = _centred(output.embedding)
    chosen = sample(len(labels), MAX_POINTS, output.seed)
    kmeans = KMeans(labels.max() + 1, n_init=n_init, random_state=output.seed % 2**32)
    # An embedding may have fewer distinct points than there are classes, and then scores low.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = kmeans.fit(embedding[chosen]).predict(embedding)
    note = f"centres fitted to {len(chosen)} sampled points" if len(chosen) < len(labels) else ""
    return judged(data, Score(float(adjusted_rand_score(labels, clusters)), note))


def silhouette(data: Data, output: Output) -> Score | None:
    """How much nearer a point is to its own class than to the next one, from -1 to 1."""
    labels = classes(data)
    if labels is None or output.embedding is None:
        return None
    chosen = sample(len(labels), MAX_POINTS, output.seed)
    if not 1 < len(np.unique(labels[chosen])) < len(chosen):
        return None
    points = np.full(len(labels), np.nan)
    with config_context(working_memory=_WORKING_MIB):
        points[chosen] = silhouette_samples(_centred(output.embedding[chosen]), labels[chosen])
    sampled = f"from a seeded sample of {len(chosen)} of the {len(labels)} points"
    note = sampled if len(chosen) < len(labels) else ""
    return judged(data, Score(float(points[chosen].mean()), note, points=points))


def centroid_correlation(data: Data, output: Output) -> Score | None:
    """Spearman's ρ of the distances between class means, in the data and in the embedding."""
    labels = classes(data)
    if labels is None or output.embedding is None:
        return None
    sizes = np.bincount(labels)
    largest = np.argsort(-sizes, kind="stable")[:MAX_CLASSES]
    high, low = (_between_means(points, labels, largest) for points in (data.X, output.embedding))
    if not (np.ptp(high) and np.ptp(low)):
        return None
    note = f"over the {len(largest)} largest classes" if len(largest) < len(sizes) else ""
    return judged(data, Score(float(spearmanr(high, low).statistic), note))


def _between_means(points: FloatArray, labels: IntArray, chosen: IntArray) -> FloatArray:
    averaging = csr_array((1 / np.bincount(labels)[labels], (labels, np.arange(len(labels)))))
    distances = pdist(averaging[chosen] @ _centred(points))
    return np.asarray(np.round(distances / (distances.max() or 1), _TIE_DECIMALS))


def _centred(points: FloatArray) -> FloatArray:
    points = unit_scale(points)
    points -= points[0].copy()
    return points
