"""Mistakes get one clear line before any work, and text stays text."""

import getpass
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manibench.cli.main import main
from manibench.cli.options import register
from manibench.cli.overrides import read_parameters
from manibench.cli.preflight import preflight
from manibench.registry import installed
from manibench.run.provenance import command, scrub

MISTAKES = {
    "method=atlass": "Unknown method 'atlass'. Did you mean 'atlas'?",
    "-m method=atlas,LLE": "Did you mean 'lle'?",
    "dataset=semion": "Unknown data set 'semion'. Did you mean 'semeion'?",
    "method=lle method.n_neighbours=5": "Did you mean 'n_neighbors'?",
    "dataset=swiss_roll dataset.nosie=1": "Did you mean 'noise'?",
    "method=lle grid.lle.n_neigbors=[5,8]": "Did you mean 'n_neighbors'?",
    "grid.atals.graph=[directed]": "Did you mean 'atlas'?",
    "method=pca grid.lle.n_neighbors=[5]": "lle is not among the methods",
    "method=lle grid.lle.n_neighbors=[]": "selects nothing",
    "grid.lle=5": "grid.<method>.<parameter>",
    "metrics=[trustworthyness]": "Did you mean 'trustworthiness'?",
    "metrics=[]": "selects nothing",
    "dims=2": "Unknown option 'dims'. Did you mean 'dim'?",
    "select=orcale": "Did you mean 'oracle'?",
    "lsit": "Unknown command 'lsit'. Did you mean 'list'?",
    "+experiment=semeion_tabel": "Did you mean 'semeion_table'?",
    "-m +experiment=faces,leaderboard": "cannot be swept",
    "hydra/launcher=jobilb": "Did you mean 'joblib'?",
    "-m method=glob(zz*)": "selects nothing",
    "-m seed=range(0,0)": "selects nothing",
    "-m seed=range(0,100000)": "The limit is 10000",
    "-m method=pca,lle method.reg=0.1": "write grid.lle.reg=",
    "method=columns method.first=1.5": "method.first: Value '1.5'",
    "method=lle method.n_components=3": "Set dim",
    "method=optional": "Install it with: pip install x",
    "method=custom": "needs method.estimator",
    "method=custom method.estimator=nowhere:X": "No module 'nowhere'",
    "dataset=file": "needs dataset.path",
    "dataset=file dataset.path=été.csv": "No such file: été.csv",
    "dim=0": "dim must be a whole number",
    "-m dim=2,two": "not 'two'",
    "dim=[2": "Cannot read 'dim=[2'",
    "timeout=-1": "positive number",
    "tune=yes": "true or false",
    "method=lle dataset=digits published=true": "no published figure",
    "report nowhere": "nowhere is not a result store",
    "check atlass": "Did you mean 'atlas'?",
    "new-plugin ../up": "cannot name a plugin",
    "new-plugin lle": "already uses the name",
}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_gets_one_line_and_starts_nothing(notebook, monkeypatch, capsys, line):
    monkeypatch.setattr(sys, "argv", ["manibench", *line.split()])
    with pytest.raises(SystemExit, match="2"):
        main()
    [message] = capsys.readouterr().err.splitlines()
    assert MISTAKES[line] in message
    assert not list(notebook.cwd.iterdir())


def test_a_glob_leaves_out_what_needs_a_setting_and_says_so(notebook, capsys):
    register(installed())
    sweep = preflight(["method=glob([c*,optional])"], installed())
    assert sweep.overrides == ["method=collapsed,columns,optional"]
    assert "method=custom, which needs method.estimator" in capsys.readouterr().err


@pytest.mark.parametrize("preset", sorted(Path(__file__).parents[2].glob("conf/experiment/*.yaml")))
def test_every_preset_is_a_valid_sweep(preset):
    register(installed())
    assert preflight([f"+experiment={preset.stem}"], installed()).n_jobs > 1


TEXT = st.text(st.sampled_from("a1 ,=()[]{}'\"\\$~é*:#.-"))
VALUES = st.one_of(TEXT, st.integers(), st.floats(allow_nan=False), st.booleans(), st.none())


@given(st.lists(VALUES, max_size=6))
def test_a_value_survives_the_shell_and_hydra(values):
    values += ["${x}", "\\${x}", "null", "1e3", "True"]
    params = {"listed": values} | {f"p{i}": value for i, value in enumerate(values)}
    assert read_parameters(shlex.split(command(params))[1:]) == params


def test_home_paths_and_user_names_are_scrubbed(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(getpass, "getuser", lambda: "data")
    assert scrub(f"in {Path.home()}/x.csv") == "in ~/x.csv"
    assert scrub({"path": [f"{Path.cwd()}/a/x.csv"]}) == {"path": ["a/x.csv"]}
    assert scrub("/scratch/of-data/x.csv") == "/scratch/of-<user>/x.csv"
    assert scrub(r"C:\Users\someone\x.csv") == r"C:\Users\<user>\x.csv"
    assert scrub("the data in data/data.csv") == "the data in data/data.csv"
