"""The answer says only what was tested, and the terminal and the tables agree with it."""

import pytest

from manibench.report.analysis import analyse
from manibench.report.analysis.points import winning_run
from manibench.report.tables.formats import as_markdown
from manibench.report.wording.answers import answers, caveats_of
from manibench.store.records import Measurement


def said(records):
    return answers(analyse(records).leaderboards)[0]


@pytest.fixture
def everything(printed, tables):
    """All that the terminal and the tables say, on one line."""

    def make(records):
        return " ".join(
            " ".join([printed(records), *map(as_markdown, tables(records).values())]).split()
        )

    return make


def test_a_timeout_is_named_and_is_no_evidence(run, jackknifed, everything):
    records = [run("pca", jackknifed(10, 1)), run("tsne", status="timeout")]
    [answer] = said(records)
    assert (answer.headline, answer.strength) == (
        "At d = 2, only pca has a score on error",
        "no contest",
    )
    assert "tsne timed out (1 run)" in " ".join(answer.caveats)
    assert not any(
        word in everything(records) for word in ("significant", "paired", "Bold", "leads")
    )


def test_methods_that_share_no_seed_are_not_compared(run, jackknifed, everything):
    records = [run("x", jackknifed(10, 1)), run("y", jackknifed(10.1, 1), seed=1)]
    [answer] = said(records)
    assert answer.strength == "no contest" and "Not compared" in " ".join(answer.caveats)
    assert "| y | not compared |" in everything(records) and "separated" not in everything(records)


@pytest.mark.parametrize(
    ("gap", "strength", "claim", "word"),
    [
        (0.5, "not separated", "x ranks first on error, not separated from y", "not separated"),
        (9, "significant", "x leads on error", "behind"),
    ],
)
def test_the_headline_and_the_tables_tell_one_story(
    run, jackknifed, tables, gap, strength, claim, word
):
    records = [run("x", jackknifed(10, 1)), run("y", jackknifed(10 + gap, 1, 1))]
    [answer] = said(records)
    assert (answer.headline, answer.strength) == (f"At d = 2, {claim}", strength)
    for name in ("leaderboard.real-fixed-error-d2", "a-fixed-error-paired"):
        assert word in [cell.text for cell in tables(records)[name].rows[-1]]
    assert (tables(records)["a-fixed-error"].rows[1][1].style == "close") == (gap < 1)


def test_one_seed_leaves_a_lead_untested(run):
    [answer] = said([run("x", 1), run("y", 90)])
    assert answer.headline == "At d = 2, x ranks first on error, not tested against y"


def test_equal_scores_share_first_place(run):
    [answer] = said([run("x", 1), run("y", 1)])
    assert (answer.headline, answer.strength) == (
        "At d = 2, x and y share first place on error",
        "not tested",
    )


def test_each_dimension_has_its_answer_with_the_rivals_score_and_the_direction(run, printed):
    records = [run("x", 10), run("y", 20), run("x", 4, dim=30), run("y", 3, dim=30)]
    low, high = said(records)
    assert low.evidence[0] == "x scores 10.00 %, and y 20.00 % (lower is better)."
    assert high.evidence[0] == "y scores 3.00 %, and x 4.00 % (lower is better)."
    assert "At d = 30, y ranks first" in printed(records)


def test_a_noise_embedding_with_a_clever_ranking_leads_no_headline(run, model):
    cheat = run("cheat", metrics=model(1, own=True) | {"error": Measurement(90, False)})
    [answer] = said([cheat, run("pca", 40, metrics=model(40))])
    assert answer.headline.startswith("At d = 2, pca ranks first on error") and not answer.others
    aside = " ".join(caveats_of([answer]))
    assert "cheat ranks first on model" in aside and "No reduction scores 3.21 %" in aside


def test_that_metric_alone_gives_no_winner_and_its_standing_follows(run, model):
    [answer] = said([run("x", metrics=model(1, own=True)), run("y", metrics=model(2))])
    assert answer.headline == "At d = 2, model alone gives no winner"
    assert "x scores 1.00 %, and y 2.00 % (lower is better)." in answer.evidence
    assert "x ranks first on model, not tested against y." in caveats_of([answer])


def test_a_sentence_on_that_metric_begins_with_a_capital_unless_with_a_name(run, model):
    found = said([run("n", 5, metrics=model(1, own=True))])
    assert "Nothing can be ranked on model yet." in caveats_of(found)


def test_no_reduction_is_beside_that_metric_in_every_table(run, model, tables):
    records = [run(m, data=d, metrics=model(e, m == "x")) for e, m in enumerate("xy") for d in "ab"]
    assert all("3.21" in as_markdown(table) for table in tables(records).values())


def test_a_rival_whose_score_is_flagged_is_named(run):
    [answer] = said([run("x", 5), run("y", 6), run("odd", Measurement(1, False, ranked=False))])
    assert "Scores that error flags are not ranked: see odd in the table." in answer.caveats


def test_the_settings_of_one_data_set_are_counted_and_what_they_share_is_told(
    run, jackknifed, tables
):
    records = [
        run(m, jackknifed(10 + gap, 1, gap), data_params={"noise": noise, "subsample": 50})
        for m, gap in [("x", 0), ("y", 9)]
        for noise in (1, 2, 3)
    ]
    assert "y beats x on 0 of 3 settings" in " ".join(said(records)[0].evidence)
    assert all("Data: subsample=50." in table.caveats for table in tables(records).values())


def test_a_method_without_the_leading_score_is_named(run, model):
    [answer] = said([run("old", metrics=model(1, own=True)), run("x", 5), run("y", 6)])
    assert "Not scored on error: old." in answer.caveats


def test_the_leaderboard_says_where_defaults_were_developed(run, tables):
    records = [run("x", 1, d, developed_on=["a", "z"]) for d in "ab"] + [
        run("y", 2, d) for d in "ab"
    ]
    told = "x: Defaults or grid developed on a (1 of these 2 data sets)."
    assert told in said(records)[0].caveats
    assert told in tables(records)["leaderboard.real-fixed-error-d2"].caveats


def test_each_of_a_users_files_counts_among_those_data_sets(run):
    files = [{"data": "file", "file": name, "data_params": {"path": name}} for name in "pq"]
    records = [run("x", 1, developed_on=["a", "b"], **where) for where in ({}, *files)]
    records += [run("y", 2, **where) for where in ({}, {"data": "b"}, *files)]
    assert (
        "x: Defaults or grid developed on a (1 of these 4 data sets)." in said(records)[0].caveats
    )


def test_a_control_or_no_reduction_that_beats_the_first_is_told_of(run):
    rivals = [run("x", 5), run("y", 6), run("chance", 1, role="control")]
    caveats = said([*rivals, run("whole", 2, dim=3, role="reference")])[0].caveats
    assert {
        "The control chance beats x in 1 of 1 case.",
        "No reduction scores 2.00 % on error.",
    } < {*caveats}


def test_a_caveat_is_said_once_and_names_its_dimensions_unless_it_has_all(run, model, printed):
    records = [
        run(name, error, dim=dim, metrics=model(error, name == "x"), developed_on=["a"])
        for name, error in [("x", 1), ("y", 2)]
        for dim in (2, 3, 4)
    ]
    records += [run("z", dim=dim, status="timeout") for dim in (2, 4)]
    told = printed(records, width=200).partition("Answer for")[2].splitlines()
    assert len(told) - told.count("") == len(set(told) - {""})
    assert "x, y: Defaults or grid developed on a." in told
    assert "model judges x by its own neighbors, not by an embedding." in told
    assert any(line.startswith("At d = 2, 4: z timed out") for line in told)


def test_the_run_to_export_is_the_answers_first_and_not_the_luckiest(run):
    def winner(records):
        name, record = winning_run(analyse(records).comparisons)
        assert said(records)[0].headline.startswith(f"At d = {record.dim}, {name} ")
        return record.method.name

    errors = {"lucky": (1, 9, 9), "steady": (4, 4, 4)}
    cases = [(name, error, i) for name in errors for i, error in enumerate(errors[name])]
    assert winner([run(m, e, seed=i) for m, e, i in cases]) == "steady"
    assert winner([run(m, e, data_params={"noise": i}) for m, e, i in cases]) == "steady"
    assert winner([run(m, e, "abc"[i]) for m, e, i in cases]) == "steady"
    assert winner([run("x", 5), run("mine", 1, imported=True), run("x", 0, dim=9)]) == "mine"
    assert winning_run(analyse([run("x", status="failed")]).comparisons) is None


def test_a_lead_on_few_data_sets_is_said_to_speak_for_them_only(run, jackknifed, everything):
    records = [run(m, jackknifed(e, 1, e), d) for m, e in [("x", 1), ("y", 20)] for d in "ab"]
    assert "tests speak for these only" in " ".join(said(records)[0].caveats)
    assert "x mean rank 1.00 and median 1.00 %" in everything(records)


def test_a_rival_that_a_test_favours_over_the_first_is_not_called_unseparated(
    run, jackknifed, plots
):
    errors = {"x": (10, 30), "y": (10.2, 10), "z": (10.1, 40)}
    records = [
        run(name, jackknifed(error, 1, pattern), data)
        for pattern, name in enumerate(errors)
        for data, error in zip("ab", errors[name], strict=True)
    ]
    [answer] = said(records)
    assert answer.claim == "x ranks first on error, but a paired test favours y"
    ranks = plots(records)["leaderboard.real-fixed-error-d2"].content
    assert (answer.strength, ranks.ahead, ranks.not_separated) == ("contested", ["y"], [])
