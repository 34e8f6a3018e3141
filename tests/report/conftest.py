import hashlib
import itertools

import numpy as np
import pytest

from manibench.report.build import build_report
from manibench.report.comparisons import compare_all
from manibench.report.leaderboard import leaderboards
from manibench.report.studies import arrange
from manibench.store import Store
from manibench.store.records import DataInfo, Measurement, MethodInfo, Record

POINTS = 60
AWKWARD = ["<script>alert(1)</script>", "a_b & c%", "a|b", "$x$", "=1+1", '[/red]\\λé中 "{#}~^*']


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@pytest.fixture(scope="session")
def run():
    """Makes a record, newer than the last. `error` is a number or a Measurement."""
    clock = itertools.count()

    def make(method, error=None, data="a", dim=2, seed=0, params=None, **fields):
        about_data = {"params": fields.pop("data_params", {}), "checksum": digest(data)}
        about_data |= {
            k: fields.pop(k)
            for k in ("checksum", "kind", "published", "notes", "file")
            if k in fields
        }
        about_method = {k: fields.pop(k) for k in ("role", "tunable", "note") if k in fields}
        metrics = fields.pop("metrics", {})
        if error is not None:
            score = error if isinstance(error, Measurement) else Measurement(error, False, "%")
            metrics = {"error": score, **metrics}
        slot = digest(method, data, about_data["params"], dim, seed, params, fields.get("grid"))
        return Record(
            f"{slot[:16]}-{about_data['checksum'][:8]}-{fields.get('selection', 'fixed')}",
            DataInfo(data, n_samples=POINTS, n_features=3, **about_data),
            MethodInfo(method, params or {}, **about_method),
            dim,
            seed,
            finished=f"2030-01-01T00:00:00.{next(clock):06}+00:00",
            metrics=metrics,
            **fields,
        )

    return make


@pytest.fixture(scope="session")
def jackknifed():
    """Makes an error whose jackknife standard error is exactly `spread`."""

    def make(value, spread, pattern=0):
        noise = np.random.default_rng(pattern).normal(size=40)
        noise = (noise - noise.mean()) / noise.std() * spread / np.sqrt(39)
        return Measurement(value, False, "%", replicates=(value + noise).tolist())

    return make


@pytest.fixture(scope="session")
def comparisons():
    """The comparison on the main metric for each study of the records."""
    return lambda records: [found[0] for found in compare_all(arrange(records)).values()]


@pytest.fixture(scope="session")
def boards():
    return lambda records: [
        b for s in leaderboards(compare_all(arrange(records)).values()) for b in s
    ]


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def awkward_records(run, jackknifed):
    """Awkward text in every place that a plugin, a file or an error can put it."""
    everything = " ".join(AWKWARD)
    records = []
    for index, name in enumerate(AWKWARD):
        for dim in (2, 3):
            metrics = {
                AWKWARD[0]: jackknifed(10 + index + dim, 0.3, index),
                AWKWARD[4]: Measurement(0.5, True, unit="$", note=everything, citation=name),
                AWKWARD[2]: Measurement(7),
                "fit_seconds": Measurement(1 + index),
            }
            about = {"note": name, "notes": AWKWARD, "command": everything, "metrics": metrics}
            records.append(run(name, None, AWKWARD[1], dim, params={name: f"{name}{dim}"}, **about))
        records.append(run(name, None, AWKWARD[1], 4, status="failed", message=f"{name}\n\x1b[2J."))
    return records


@pytest.fixture(scope="session")
def awkward_report(tmp_path_factory, awkward_records):
    store = Store(tmp_path_factory.mktemp("awkward"))
    rng = np.random.default_rng(0)
    for record in awkward_records:
        shown = record.dim == 2
        store.save(record, {"embedding": rng.normal(size=(POINTS, 2))} if shown else {})
    preview = {"labels": np.arange(POINTS) % len(AWKWARD), "label_names": np.array(AWKWARD)}
    store.save_preview(awkward_records[0].dataset.checksum, preview)
    build_report([store], store.root)
    return store.root
