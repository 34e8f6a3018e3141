import io

from rich.console import Console

from manibench.report.terminal import print_table
from manibench.store.records import Measurement


def printed(records, width=80):
    console = Console(file=io.StringIO(), width=width)
    print_table(records, console)
    return console.file.getvalue()


def line_of(text, word):
    return next(line.split() for line in text.splitlines() if word in line.split())


def test_seeds_are_averaged_with_the_count_beside_the_score(run):
    facts = {"spread": Measurement(0.25), "n_pieces": Measurement(12)}
    records = [run("x", error, seed=seed, metrics=facts) for seed, error in enumerate((4, 6))]
    text = printed([*records, run("y", 9), run("y", 9, seed=1)])
    assert line_of(text, "x") == ["2", "x", "*5.00", "±12.71", "12", "0.25"]
    assert "mean of 2 seeds" in text


def test_grid_points_fold_into_the_marked_choice(run):
    points = [run("x", 70 + k, params={"k": k}, selection="grid") for k in (1, 2)]
    choice = run("x", 71, params={"k": 1}, selection="oracle", grid={"k": [1, 2]})
    text = printed([*points, choice])
    assert "oracle" in text and "72.00" not in text
    assert line_of(text, "x") == ["2", "x", "71.00", "k=1"]
    assert "72.00" in printed(points) and "*" not in printed(points)


def test_many_metrics_lose_no_digit_at_80_columns(run):
    metrics = {f"a_long_metric_{i}": Measurement(0.1001 + i / 100, True) for i in range(15)}
    text = printed([run("a_method_with_a_long_name", metrics=metrics)])
    assert max(map(len, text.splitlines())) <= 80
    assert all(f"{m.value:.4f}" in text and name in text for name, m in metrics.items())


def test_problems_come_with_their_reasons(run):
    records = [run("x", dim=dim, status="skipped", message="Too few.") for dim in (1, 2, 3, 7)]
    text = printed(
        [*records, run("y", status="timeout", message="Slow."), run("z", 1, message="Hm.")]
    )
    assert text.splitlines()[-3:] == [
        "timeout: y on a (d 2, seed 0): Slow.",
        "warning: z on a (d 2, seed 0): Hm.",
        "skipped: x on a (d 1–3, 7, seed 0): Too few.",
    ]


def test_awkward_names_are_printed_as_they_are(awkward_records, awkward):
    text = printed(awkward_records, width=200)
    assert all(name in text for name in awkward)
    assert "\x1b" not in text
