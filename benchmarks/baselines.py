"""The figures in docs/measured/methods.md: `python benchmarks/baselines.py`."""

import numpy as np
from sklearn.metrics.cluster import contingency_matrix

from manibench import Output
from manibench_classification.groups import cluster_error
from manibench_images.loaders import semeion
from manibench_ltsa.standard import LTSA, AdaptiveLTSA
from manibench_ltsa.weighted import WeightedLTSA
from manibench_smce import SMCE
from manibench_toys.surfaces import gaussian_peak, swiss_hole, twin_peaks
from manibench_truth.metrics import truth_r2


def uneven_curvature() -> None:
    print("Median truth_r2 over seeds 0 to 9: ltsa, ltsa_adaptive, wltsa")
    for surface, noise in (twin_peaks, 0.0), (swiss_hole, 0.3), (gaussian_peak, 0.0):
        samples = [surface(noise=noise, seed=seed) for seed in range(10)]
        scores = [
            [truth_r2(data, Output(method().fit_transform(data.X))) for data in samples]
            for method in (LTSA, AdaptiveLTSA, WeightedLTSA)
        ]
        print(surface.__name__, noise, np.median(np.array(scores), axis=1).round(3))


def smce_clusters() -> None:
    print("SMCE's cluster error on Semeion: one-to-one matching, majority class")
    data = semeion()
    for sparsity in 120.0, 9.0:
        clusters = SMCE(sparsity=sparsity, n_clusters=10).fit(data.X).clusters_
        purity = contingency_matrix(data.labels, clusters).max(axis=0).sum() / len(clusters)
        matched = cluster_error(data, Output(clusters=clusters))
        assert matched is not None
        print(f"sparsity={sparsity}: {matched.value:.1f} {100 * (1 - purity):.1f}")


if __name__ == "__main__":
    uneven_curvature()
    smce_clusters()
