import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from manibench.report.build import build_report
from manibench.report.contents import gather
from manibench.report.figures.draw import draw
from manibench.report.figures.plots import Gallery, Panel
from manibench.store import Store
from manibench.store.records import Measurement

POINTS = np.random.default_rng(0).uniform(size=(60, 3))


def filled(root, records, arrays=None):
    store = Store(root)
    for record in records:
        store.save(record, arrays or {})
    return store


def page(out):
    return (out / "index.html").read_text("utf-8")


def test_an_empty_store_and_one_of_failures_give_a_page(run, tmp_path):
    build_report([Store(tmp_path)], tmp_path)
    assert "<h1>No runs yet" in page(tmp_path)
    build_report([filled(tmp_path, [run("x", status="failed", message="It broke.")])], tmp_path)
    assert "<h1>No run finished" in page(tmp_path) and "It broke." in page(tmp_path)


def test_stores_merge_the_newer_run_wins_and_damage_is_named(run, tmp_path):
    first = filled(tmp_path / "one", [run("x", 11.11), run("y", 22.22)])
    broken = run("z", 1)
    second = filled(tmp_path / "two", [run("x", 33.33), broken])
    second.path(broken.run_id).write_bytes(b"half")
    build_report([second, first], tmp_path)
    text = page(tmp_path)
    assert "<h1>y ranks first" in text and "33.33" in text and "11.11" not in text
    assert f"{broken.run_id}.zip" in text and str(tmp_path) not in text


def test_only_the_reports_own_outdated_files_are_removed(run, tmp_path):
    build_report([filled(tmp_path / "one", [run("x", 1, "old")])], tmp_path)
    (tmp_path / "tables" / "old-mine.md").write_text("Mine")
    build_report([filled(tmp_path / "two", [run("x", 1, "new")])], tmp_path)
    assert [path.name for path in tmp_path.glob("tables/old*")] == ["old-mine.md"]
    assert (tmp_path / "tables" / "new-fixed-error.tex").exists()


def test_a_figure_is_drawn_again_only_if_it_changed_or_is_missing(run, tmp_path):
    store = filled(tmp_path, [run("x", dim, dim=dim) for dim in (2, 3)])
    build_report([store], tmp_path)
    figure = tmp_path / "figures" / "a-fixed-dimension.png"
    drawn = figure.read_bytes()
    script = """
import pathlib, sys
from manibench.report.build import build_report
from manibench.store import Store
build_report([Store(pathlib.Path())], pathlib.Path())
sys.exit(bool({"matplotlib", "seaborn", "pandas"} & set(sys.modules)))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    figure.unlink()
    build_report([store], tmp_path)
    assert figure.read_bytes() == drawn
    build_report([filled(tmp_path, [run("x", 9, dim=3)])], tmp_path)
    assert figure.read_bytes() != drawn


def test_each_kind_of_figure_is_drawn_from_what_the_store_has(run, tmp_path):
    time = {"fit_seconds": Measurement(0)}
    records = [run(m, e, d, metrics=time) for e, m in enumerate("xy") for d in "abcd"]
    store = filled(tmp_path, records)
    charts = {"charts": np.arange(60) // 4, "overlap": 1 + np.arange(60) % 2}
    store.save(run("x", 1, dim=3), {"embedding": POINTS, **charts})
    images = np.zeros((60, 7, 5), np.uint8)
    store.save_preview(records[0].dataset.checksum, {"points": POINTS, "images": images})
    plots = {plot.name: plot for plot in gather(store.records(), [store]).plots()}
    expected = ["a-fixed-dimension", "a-fixed-time", "leaderboard.real-fixed-error"]
    expected += [f"a-fixed-d3-{kind}" for kind in ("embeddings", "charts", "thumbnails")]
    for name in expected:
        files = draw(plots[name].content)
        assert files["pdf"].startswith(b"%PDF") and b"/Type3" not in files["pdf"]
        assert np.asarray(Image.open(io.BytesIO(files["png"])).convert("L")).std() > 5
    assert [panel.hollow.sum() for panel in plots["a-fixed-d3-charts"].content.panels] == [30, 30]


def test_a_mirrored_embedding_is_shown_facing_the_truth_at_its_own_shape(run, tmp_path):
    record, truth = run("x", 1), POINTS[:, :2] * [5, 1]
    store = filled(tmp_path, [record], {"embedding": 3 * truth[:, ::-1]})
    store.save_preview(record.dataset.checksum, {"truth": truth})
    [plot] = gather([record], [store]).plots()
    shown_truth, shown = plot.content.panels
    np.testing.assert_allclose(shown.points, 3 * shown_truth.points, atol=1e-9)


def test_a_panel_keeps_the_aspect_of_its_points():
    corners = np.array([[0, 0], [4, 0], [0, 1], [4, 1.0]]) * 1e-6
    png = draw(Gallery("", [Panel("", "", corners, np.zeros(4))], 1, classes=True))["png"]
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
    rows, columns = np.nonzero(np.ptp(pixels, axis=2) > 100)
    assert columns.std() / rows.std() == pytest.approx(4, rel=0.02)


def colours_in(content):
    image = Image.open(io.BytesIO(draw(content)["png"])).convert("RGB")
    return {"#" + bytes(colour).hex() for _, colour in image.getcolors()}


def test_a_png_keeps_the_colour_of_every_method_and_of_a_class_of_one(run):
    contents = gather([run(f"m{i}", i, d) for i in range(13) for d in "abcd"], [])
    [diagram] = contents.plots()
    assert colours_in(diagram.content) >= {look.colour for look in contents.looks.values()}
    points = np.random.default_rng(0).uniform(size=(2000, 2))
    panel = Panel("", "", points, np.arange(2000) == 1999)
    assert colours_in(Gallery("", [panel], 6, classes=True)) >= {"#0173b2", "#de8f05"}


def test_an_entrant_has_one_look_and_no_two_share_one(run):
    records = [
        run(f"m{i}", i, d, dim) for i in range(25) for d in "ab" for dim in (2, 3) if i or d == "a"
    ]
    contents = gather(records, [])
    shown = {(s.name, s.look) for plot in contents.plots() for s in plot.content.series}
    assert len(shown) == len({look for _, look in shown}) == 25
