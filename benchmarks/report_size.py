"""Times the report on a store of made-up runs, and weighs its files.

python benchmarks/report_size.py FOLDER [--seeds 5]
"""

import argparse
import hashlib
import time
from itertools import product
from pathlib import Path

import numpy as np

from manibench.report.build import build_report
from manibench.store import Store
from manibench.store.records import DataInfo, Measurement, MethodInfo, Record

METHODS, DATASETS, DIMS, POINTS = 20, 13, (2, 10, 20, 30), 1500


def fill(store: Store, seeds: int) -> None:
    """Save a run of every method on every data set, dimension and seed, with all its arrays."""
    rng = np.random.default_rng(0)
    for index, seed in product(range(DATASETS), range(seeds)):
        toy = index >= DATASETS // 2
        checksum = _digest(index, seed if toy else 0)
        data = DataInfo(f"data_{index}", {}, checksum, POINTS, 256, "toy" if toy else "real")
        labels = np.arange(POINTS) % 10
        store.save_preview(checksum, {"points": rng.normal(size=(POINTS, 3)), "labels": labels})
        for method, dim in product(range(METHODS), DIMS):
            error = 8 + method / 2 + 40 / dim + rng.normal()
            replicates = (error + rng.normal(0, 0.1, 40)).tolist()
            metrics = {
                "error": Measurement(error, False, "%", replicates=replicates),
                "trust": Measurement(rng.uniform(0.8, 1), True),
                "continuity": Measurement(rng.uniform(0.8, 1), True),
                "fit_seconds": Measurement(rng.lognormal(), unit="s"),
                "peak_mb": Measurement(rng.uniform(100, 500), unit="MB"),
            }
            record = Record(
                f"{_digest(index, seed, method, dim)[:16]}-0-fixed",
                data,
                MethodInfo(f"method_{method}", {"n_neighbors": 10}),
                dim,
                seed,
                metrics=metrics,
                command=f"manibench method=method_{method} dataset={data.name} dim={dim}",
            )
            embedding = rng.normal(size=(POINTS, dim)) + 4 * rng.normal(size=(10, dim))[labels]
            store.save(record, {"embedding": embedding.astype(np.float32)})


def _digest(*parts: int) -> str:
    return hashlib.sha256(str(parts).encode()).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to put the store and its report")
    parser.add_argument("--seeds", type=int, default=5, help="each seed adds 1,040 runs")
    args = parser.parse_args()
    store = Store(args.folder / "store")
    if not store.root.exists():
        fill(store, args.seeds)
    out = args.folder / f"report-{time.time_ns()}"
    print(f"{len(store.records())} runs")
    for label in ("first build", "unchanged"):
        wall, cpu = time.perf_counter(), time.process_time()
        build_report([store], out)
        print(f"{label}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s CPU")
    for pattern in ("index.html", "results.csv", "tables/*", "figures/*"):
        print(f"{pattern}: {sum(path.stat().st_size for path in out.glob(pattern)) / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
