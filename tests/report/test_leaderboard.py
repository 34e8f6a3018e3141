import math

import numpy as np
import pytest

from manibench.report.figures.plan import rank_diagram
from manibench.report.palette import Look
from manibench.report.verdict import verdict
from manibench.specs import Published
from manibench.store.records import Measurement


def ranks(board):
    return {s.name: s.mean_rank for s in board.standings if not math.isnan(s.mean_rank)}


def test_every_data_set_weighs_the_same(run, boards):
    records = [run(m, e, dim=dim) for m, e in [("x", 1), ("y", 2)] for dim in range(1, 10)]
    [board] = boards([*records, run("x", 2, "b"), run("y", 1, "b")])
    assert ranks(board) == {"x": 1.5, "y": 1.5}
    assert verdict(board).headline == "x and y are tied on error"


def test_direction_follows_the_metric(run, boards):
    [board] = boards([run(m, Measurement(v, True)) for m, v in [("x", 0.1), ("y", 0.9)]])
    assert ranks(board) == {"y": 1, "x": 2}


def test_failures_rank_last_and_skips_are_absent(run, boards):
    unfinished = [run(status, status=status) for status in ("failed", "timeout", "skipped")]
    [board] = boards([run("x", 99), *unfinished])
    assert ranks(board) == {"x": 1, "failed": 2.5, "timeout": 2.5}
    assert [(s.cases, s.failures) for s in board.standings] == [(1, 0), (1, 1), (1, 1), (0, 0)]


def test_a_failure_does_not_count_on_a_metric_that_the_method_never_has(run, boards):
    extra = {"extra": Measurement(1, False)}
    records = [run(m, 1, dim=dim, metrics=extra) for m in "xy" for dim in (2, 3)]
    error, extra = boards([*records, run("z", 0), run("z", dim=3, status="failed")])
    assert "z" in ranks(error) and "z" not in ranks(extra)


def test_a_method_gains_nothing_by_missing_the_crowded_cases(run, boards):
    crowd = [run(m, error, dim=3) for error, m in enumerate("uvwx")]
    [board] = boards([*crowd, run("x", 1), run("late", 2)])
    assert ranks(board)["late"] == 5
    assert (board.standings[-1].cases, board.cases) == (1, 2)


def test_other_seeds_dimensions_and_versions_are_not_compared(run, boards):
    others = [run("y", 2, seed=1), run("z", 3, dim=3), run("w", 4, checksum="edited")]
    [board] = boards([run("x", 1), *others])
    assert ranks(board) == {}
    assert verdict(board).sureness == "no contest"


def test_what_must_not_be_ranked_is_not(run, boards, comparisons):
    records = [
        run("x", 5, published=[Published("y", 2, "error", 0.1)]),
        run("y", 6),
        run("y", 0, params={"k": 1}, selection="grid"),
        run("chance", 0, role="control"),
        run("whole", 0, dim=3, role="reference"),
        run("cheat", Measurement(0, False, ranked=False)),
    ]
    [board] = boards(records)
    assert ranks(board) == {"x": 1, "y": 2}
    assert [comparison.rows[0].best for comparison in comparisons(records)] == [["x"], []]
    assert "The reference whole scores better than x in 1 of 1 case." in verdict(board).evidence


def test_kinds_and_rules_have_boards_of_their_own_with_the_oracle_last(run, boards):
    scopes = [{"data": "t", "kind": "toy"}, {"selection": "oracle", "grid": {"k": [1]}}, {}]
    found = boards([run(m, e, **scope) for scope in scopes for m, e in [("x", 1), ("y", 2)]])
    assert [(board.kind, board.rule.selection) for board in found] == [
        ("real", "fixed"),
        ("toy", "fixed"),
        ("real", "oracle"),
    ]


def test_pairing_finds_a_gap_that_the_intervals_hide(run, jackknifed, comparisons):
    scores = {"x": jackknifed(10, 1), "like": jackknifed(11, 1.1), "unlike": jackknifed(11, 1, 1)}
    [comparison] = comparisons([run(name, score) for name, score in scores.items()])
    [row] = comparison.rows
    assert (row.best, row.tied) == (["x"], ["unlike"])
    assert row.margins["x"] == pytest.approx(2.0227, abs=1e-4)


def test_a_crowd_of_equal_methods_rarely_has_a_clear_difference(run, jackknifed, comparisons):
    rng = np.random.default_rng(0)
    records = [
        run(f"m{m}", jackknifed(rng.normal(10), 1, m), dim=dim)
        for m in range(10)
        for dim in range(1, 101)
    ]
    [comparison] = comparisons(records)
    assert sum(len(row.tied) < 9 for row in comparison.rows) <= 8


def test_surviving_seeds_do_not_make_a_method_best(run, comparisons):
    records = [run("steady", 5 + seed, seed=seed) for seed in range(3)]
    records += [run("x", 1), run("x", 2.5, seed=1), run("x", seed=2, status="failed")]
    assert comparisons(records)[0].rows[0].best == ["steady"]


def test_the_best_is_judged_on_shared_seeds(run, comparisons):
    records = [run("x", 1), run("x", 50, seed=1), run("y", 2)]
    assert comparisons(records)[0].rows[0].best == ["x"]


@pytest.mark.parametrize(("gap", "sureness"), [(0.5, "tied"), (9, "significant")])
def test_the_verdict_is_as_sure_as_the_test(run, jackknifed, boards, gap, sureness):
    [board] = boards([run("x", jackknifed(10, 1)), run("y", jackknifed(10 + gap, 1, 1))])
    assert verdict(board).sureness == sureness


def test_one_seed_leaves_a_lead_untested(run, boards):
    assert verdict(boards([run("x", 1), run("y", 90)])[0]).sureness == "untested"


def test_one_lucky_dimension_in_many_is_no_lead(run, jackknifed, boards):
    records = [run("x", jackknifed(10, 1), dim=dim) for dim in range(1, 21)]
    records += [run("y", jackknifed(10.1, 1, 1), dim=dim) for dim in range(1, 20)]
    [board] = boards([*records, run("y", jackknifed(13.5, 1, 1), dim=20)])
    assert board.standings[1].tally.worse == 1
    assert verdict(board).sureness == "tied"


def test_dimensions_seeds_and_noise_levels_are_not_blocks(run, boards):
    records = [
        run(m, e, dim=dim, seed=seed, data_params={"noise": noise})
        for m, e in [("x", 1), ("y", 2)]
        for dim in range(1, 5)
        for seed in range(4)
        for noise in range(4)
    ]
    assert boards(records)[0].friedman is None


def test_each_of_a_users_files_is_a_block(run, boards):
    records = [
        run(m, e, "file", data_params={"path": name}, file=name)
        for m, e in [("x", 1), ("y", 2)]
        for name in ("a.csv", "b.csv", "c.csv", "d.csv")
    ]
    [board] = boards(records)
    assert (board.friedman.blocks, board.datasets[0]) == (4, "a.csv")


def test_friedman_uses_the_complete_design_and_joins_neighbours(run, boards):
    records = [
        run(m, e, f"d{d}", dim) for e, m in enumerate("wxyz") for d in range(8) for dim in (2, 3)
    ]
    [board] = boards([*records, run("late", 9, "d0")])
    assert (board.friedman.blocks, board.friedman.ranks) == (8, {"w": 1, "x": 2, "y": 3, "z": 4})
    assert [s.relation for s in board.standings] == [
        "leader",
        "tied",
        "behind",
        "behind",
        "untested",
    ]
    diagram = rank_diagram(board, dict.fromkeys("wxyz", Look("#000000", "o")))
    assert diagram.content.cliques == [(1, 2), (2, 3), (3, 4)]
