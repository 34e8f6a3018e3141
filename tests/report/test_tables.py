import csv
import io
import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from manibench.report.export import FORMATS, as_csv, as_latex, as_markdown
from manibench.report.results import results_csv, results_frame
from manibench.report.score_tables import paired_table, score_table
from manibench.report.table import Cell, Column, Table
from manibench.report.text import one_line, slug
from manibench.specs import Published
from manibench.store.records import Measurement


def read(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_results_have_a_row_per_metric_and_one_for_a_failure(run):
    records = [
        run("x", -1.5, params={"k": 5}, metrics={"fit_seconds": Measurement(2)}),
        run("y", status="timeout", message="=slow"),
    ]
    rows = read(results_csv(records))
    assert [(r["method"], r["metric"], r["value"], r["status"], r["ranked"]) for r in rows] == [
        ("x", "error", "-1.5", "ok", "True"),
        ("x", "fit_seconds", "2", "ok", "False"),
        ("y", "", "", "timeout", "False"),
    ]
    assert json.loads(rows[0]["params"]) == {"k": 5}
    assert rows[2]["message"] == "'=slow"
    assert results_frame(records).message[2] == "=slow"


def test_a_row_has_the_score_its_settings_its_counts_and_the_published_figure(run, comparisons):
    records = [
        run(
            "x",
            10 + dim + seed,
            dim=dim,
            seed=seed,
            params={"k": dim, "constant": 1},
            metrics={"n_pieces": Measurement(30 + seed)},
            published=[Published("x", dim, "error", 8.0, source="Table 2")],
        )
        for dim in (2, 3)
        for seed in (0, 2)
    ]
    [comparison] = comparisons([*records, run("y", 5), run("whole", 7, dim=9, role="reference")])
    table = score_table(comparison)
    first, second = read(as_csv(table))
    assert (first["x: error (%)"], first["x: k"], first["x: n_pieces"]) == ("13.0", "2", "31.0")
    assert float(first["x: error (%) ± (95 %)"]) == pytest.approx(12.706, abs=0.01)
    assert first["y: error (%) mark"] == "best; From 1 of 2 seeds."
    assert (first["x: published"], second["whole (reference): error (%)"]) == ("8.0", "7.0")
    assert "x: constant" not in first
    assert any("Published" in note and "Table 2" in note for note in table.notes)


def test_many_methods_get_a_row_each_with_their_counts(run, comparisons):
    records = [run(f"m{i}", i, metrics={"n_pieces": Measurement(i)}) for i in range(9)]
    rows = read(as_csv(score_table(comparisons(records)[0])))
    assert [row["d = 2: details"] for row in rows] == [f"n_pieces={i}" for i in range(9)]


@pytest.mark.parametrize("write", FORMATS.values())
def test_every_format_marks_an_oracle_and_an_unranked_score(run, jackknifed, comparisons, write):
    scores = [
        jackknifed(5, 1),
        jackknifed(6, 1, 1),
        Measurement(1, False, note="Odd.", ranked=False),
    ]
    records = [
        run(m, s, selection="oracle", grid={"k": [1]}) for m, s in zip("xyz", scores, strict=True)
    ]
    [comparison] = comparisons(records)
    assert "oracle" in write(score_table(comparison)) and "oracle" in write(
        paired_table(comparison)
    )
    assert "Not ranked. Odd." in write(score_table(comparison))


@given(st.text("ab1_*`|\\<>&[]()!#$~=;é \n", min_size=1) | st.sampled_from(["<script>", "&lt;"]))
def test_markdown_renders_as_the_text(text):
    table = Table("t", "c", [Column("one"), Column("two")], [[Cell(text), Cell("end")]])
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(as_markdown(table))
    cell, end = [token.children for token in tokens if token.type == "inline"][-2:]
    assert {child.type for child in cell} <= {"text"}
    assert ("".join(child.content for child in cell), end[0].content) == (one_line(text), "end")


def test_no_csv_cell_is_a_formula(awkward_report):
    paths = list(awkward_report.rglob("*.csv"))
    cells = [c for p in paths for row in csv.reader(io.StringIO(p.read_text("utf-8"))) for c in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_a_wide_latex_table_is_cut_between_methods_and_keeps_the_dimension(run, comparisons):
    facts = {f"a_long_diagnostic_{i}": Measurement(i) for i in range(2)}
    records = [run(m, 10, dim=dim, metrics=facts) for m in "wxyz" for dim in (17, 18)]
    floats = as_latex(score_table(comparisons(records)[0])).split(r"\begin{table}")[1:]
    assert [[m for m in "wxyz" if f"{{c}}{{{m}}}" in part] for part in floats] == [
        list("wx"),
        list("yz"),
    ]
    assert all("\n17 & " in part for part in floats)


def test_file_names_stay_distinct_and_inside_the_folder():
    slugs = [slug(name) for name in ("a b", "a_b", "A_B", "../a/b", "中", "文", "x" * 300)]
    assert len(set(slugs)) == len(slugs)
    assert all(name.replace("_", "").isalnum() and len(name) <= 40 for name in slugs)


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and poppler",
)
def test_latex_compiles_to_the_text_and_fits_the_page(awkward_report, tmp_path):
    tables = [path.read_text("utf-8") for path in sorted(awkward_report.glob("tables/*.tex"))]
    wide = Table("t", "c", [Column("wide")] * 40, [[Cell("12.34")] * 40] * 2)
    long = Table("t", "c", [Column("long")], [[Cell(f"[row {i}]")] for i in range(130)])
    wordy = Table("t", "c", [Column("wordy")], [[Cell("word " * 900)]])
    body = "\\clearpage\n".join([*tables, *map(as_latex, (wide, long, wordy))])
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout and "Float too large" not in done.stdout
    text = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    for name in ("<script>", "& c%", "a|b", "$x$", "=1+1", "[row 129]"):
        assert name in text
