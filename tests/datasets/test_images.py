import hashlib
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pooch
import pytest
from sklearn.datasets import load_digits

from manibench import InputError, Output
from manibench_classification.metrics import nn_error
from manibench_images import loaders, manibench_datasets, sources
from manibench_images.sources import Source, locate

DATASETS = {dataset.name: dataset for dataset in manibench_datasets()}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback address that serves `good` and `other`, with an empty cache and no data folder."""
    site = tmp_path / "site"
    site.mkdir()
    (site / "good").write_bytes(b"good")
    (site / "other").write_bytes(b"other")
    monkeypatch.delenv("MANIBENCH_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.mark.parametrize("first", ["absent", "other"])
def test_second_address_is_used_and_its_copy_is_kept(server, tmp_path, first):
    source = Source(
        "a.data", {f"{server}/{first}": sha256(b"x"), f"{server}/good": sha256(b"good")}
    )
    assert locate(source)[0].read_bytes() == b"good"
    shutil.rmtree(tmp_path / "site")
    assert locate(source)[0].read_bytes() == b"good"


def test_damaged_cache_is_downloaded_again(server):
    source = Source("a.data", {f"{server}/good": sha256(b"good")})
    locate(source)[0].write_bytes(b"go")
    assert locate(source)[0].read_bytes() == b"good"


@pytest.mark.parametrize(("page", "cause"), [("absent", "HTTPError"), ("other", "wrong SHA-256")])
def test_failed_download_gives_the_address_and_the_folder(server, tmp_path, page, cause):
    with pytest.raises(InputError) as error:
        locate(Source("a.data", {f"{server}/{page}": sha256(b"good")}))
    for part in f"{server}/{page}", cause, str(tmp_path / "cache"), "MANIBENCH_DATA":
        assert part in str(error.value)
    assert not (tmp_path / "cache" / "a.data").exists()


def test_data_folder_comes_first_and_an_edited_file_is_noted(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MANIBENCH_DATA", str(tmp_path))
    source = Source("a.data", {f"{server}/good": sha256(b"good")})
    (tmp_path / "a.data").write_bytes(b"good")
    assert locate(source) == (tmp_path / "a.data", [])
    (tmp_path / "a.data").write_bytes(b"edited")
    assert "not the published file" in locate(source)[1][0]


def test_semeion_reads_past_the_second_source_s_stray_letter(tmp_path, monkeypatch):
    monkeypatch.setenv("MANIBENCH_DATA", str(tmp_path))
    rows = ["1.0000 " * 256 + " ".join(map(str, np.eye(10, dtype=int)[c])) for c in (3, 7)]
    (tmp_path / "semeion.data").write_bytes(" \r\n".join([*rows, "E"]).encode())
    assert loaders.semeion().labels.tolist() == [3, 7]
    (tmp_path / "semeion.data").write_text("<html>")
    with pytest.raises(InputError, match="damaged"):
        loaders.semeion()


def test_digits_are_scikit_learn_s():
    X, y = load_digits(return_X_y=True)
    np.testing.assert_array_equal(loaders.digits().X, X)
    np.testing.assert_array_equal(loaders.digits().labels, y)


def test_semeion_matches_the_paper_without_reduction(need_data):
    need_data(sources.SEMEION.name)
    data = loaders.semeion()
    assert data.X.shape == (1593, 256)
    assert not data.notes
    assert nn_error(data, Output(data.X)).value == pytest.approx(10.92, abs=0.3)


def test_digit_loaders_import_nothing_heavy(need_data):
    need_data(sources.SEMEION.name)
    code = (
        "import sys; from manibench_images.loaders import digits, semeion; digits(); semeion();"
        "print({'sklearn', 'scipy', 'pandas', 'pooch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("load", "source", "n"),
    [
        (loaders.frey_faces, sources.FREY_FACES, 1965),
        (loaders.isomap_faces, sources.ISOMAP_FACES, 698),
        (partial(loaders.yale_b, raw=True), sources.YALE_B, 2414),
    ],
)
def test_mean_face_mirrors_left_to_right_as_an_upright_one_does(need_data, load, source, n):
    need_data(source.name)
    data = load()
    mean = data.X.reshape(n, *data.image_shape).mean(axis=0)
    assert abs(mean - mean[:, ::-1]).mean() < abs(mean - mean[::-1]).mean()


def test_evening_the_light_makes_yale_s_faces_recognisable(need_data):
    need_data(sources.YALE_B.name)
    raw, even = loaders.yale_b(raw=True), loaders.yale_b()
    np.testing.assert_allclose(np.linalg.norm(even.X, axis=1), 1)
    assert nn_error(raw, Output(raw.X)).value > 30
    assert nn_error(even, Output(even.X)).value < 2.5


def test_coil_s_bottle_stands_with_its_neck_up(need_data):
    need_data(sources.COIL20.name)
    outline = loaders.coil20(object=16).X.reshape(72, 32, 32).mean(axis=0) > 0.1
    assert outline.any(axis=1).sum() > 1.5 * outline.any(axis=0).sum()
    assert outline[:12].sum() < outline[-12:].sum()


def test_one_coil_object_is_a_closed_loop(need_data):
    need_data(sources.COIL20.name)
    X = loaders.coil20(object=1).X
    steps = np.linalg.norm(X - np.roll(X, 1, axis=0), axis=1)
    assert len(X) == 72
    assert steps.max() < np.linalg.norm(X - np.roll(X, 18, axis=0), axis=1).min()


@pytest.mark.parametrize("value", [0, 21, "duck", True, [1]])
def test_unknown_coil_object_is_refused(value):
    with pytest.raises(InputError, match="from 1 to 20"):
        loaders.coil20(object=value)


def test_published_figures_have_our_names():
    semeion = {(p.method, p.dim, p.metric): p for p in DATASETS["semeion"].published}
    assert len(semeion) == 245
    assert semeion["none", None, "nn_error"].value == 10.92
    atlas = semeion["atlas", 31, "nn_error"]
    assert (atlas.value, atlas.params) == (8.27, {"n_neighbors": 6, "chart_cost": 100})
    assert semeion["atlas", 1, "nn_error"].extras == {"n_charts": 93}
    clusters = semeion["smce", 3, "cluster_error"]
    assert (clusters.value, clusters.params) == (27.78, {"sparsity": 120})
    for figure in DATASETS["yale_b"].published:
        assert not figure.params
        assert "ordering only" in figure.source
