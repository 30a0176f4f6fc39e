"""Values on their way through R, and an R that fails."""

import json
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from eslparity.errors import EslparityError, InputError, RCodeError, RUnavailableError
from eslparity.r import home, install
from eslparity.r.session import RSession
from eslparity.r.text import dumps, tree_from_json, tree_to_json
from eslparity.r.values import from_r, to_r

FRAME = pd.DataFrame(
    {
        "x": [0.1, np.nan],
        "n": [1, 2],
        "text": ["'); quit() #", None],
        "f": pd.Categorical(["b", None], ["b", "a"], True),
    },
    index=["first", "zweite \u00e4"],
)
VALUES = [
    None,
    1.5,
    3,
    True,
    "\u4e2d",
    np.arange(6.0).reshape(2, 3),
    np.array([np.inf, -np.inf, np.nan, 5e-324]),
    {"a": {"b": 1}},
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_value_comes_back_from_r_and_from_text(run_r, value):
    np.testing.assert_equal(run_r("x", x=value), value)
    np.testing.assert_equal(from_r(tree_from_json(json.loads(dumps(tree_to_json(to_r(value)))))), value)


def test_a_frame_is_a_real_data_frame_in_r(run_r):
    assert run_r("c(is.data.frame(d), is.ordered(d$f), is.integer(d$n), is.na(d$text[2]))", d=FRAME).all()
    pd.testing.assert_frame_equal(run_r("d", d=FRAME), FRAME, check_dtype=False)


def test_errors_in_r_and_values_with_no_counterpart(run_r):
    with pytest.raises(RCodeError, match="boom"):
        run_r("stop('boom')")
    with pytest.raises(RCodeError, match="closure has no Python form"):
        run_r("mean")
    with pytest.raises(InputError, match="Cannot pass complex"):
        run_r("x", x=1j)


@pytest.mark.parametrize(
    ("code", "says"),
    [("quit()", "R died"), ("tools::pskill(Sys.getpid(), 9)", "R died"), ("repeat {}", "no answer within 0.5 s")],
)
def test_an_r_that_dies_or_hangs_gets_a_message_and_leaves_no_files(r_session, code, says):
    with RSession() as session:
        session.load(Path(__file__).with_name("evaluate.R"))
        folder = Path(session.call("evaluate_for_test", text="tempdir()", variables={}))
        session.timeout = 0.5
        with pytest.raises(RUnavailableError, match=f"{says}.*eslparity r install"):
            session.call("evaluate_for_test", text=code, variables={})
    assert not folder.parent.exists()


def test_an_rpy2_that_does_not_match_r_gets_the_fix(tmp_path, monkeypatch):
    (tmp_path / "rpy2.py").write_text("raise ImportError('libR.so: undefined symbol: R_getVar')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(RUnavailableError, match=r"R_getVar.*does not match your R.*rpy2==3\.5\.17"):
        RSession(home.Installation("own", Path(sys.executable)))


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """`install` with conda-forge and R replaced, so that its bookkeeping can be tried quickly."""
    state = SimpleNamespace(built=[], failure=None)

    async def solve(current, packages):
        return [SimpleNamespace(size=2e6)]

    async def fetch(records, prefix, cache, show_progress):
        (prefix / "bin").mkdir()
        (prefix / "bin" / "python").touch()
        if state.failure:
            raise state.failure
        state.built.append(prefix)

    monkeypatch.setenv("ESLPARITY_HOME", str(tmp_path))
    monkeypatch.setenv("ESLPARITY_R", "private")
    monkeypatch.setattr(install, "_solve", solve)
    monkeypatch.setattr(install.rattler, "install", fetch)
    monkeypatch.setattr(install, "RSession", lambda installation: SimpleNamespace(close=lambda: None))
    monkeypatch.setattr(install, "_missing", lambda private, wanted: sorted(set(wanted) - set(private.packages)))
    state.run = lambda *packages: install.install(packages, lambda text: None, show_progress=False)
    return state


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError("full"), EslparityError)]
)
def test_an_interrupted_install_leaves_the_old_r_and_is_cleared_away(installer, tmp_path, failure, raised):
    first, installer.failure = installer.run("ISLR2"), failure
    with pytest.raises(raised):
        installer.run("nnet")
    assert home.find_r().prefix == first.prefix
    installer.failure = None
    assert installer.run("nnet").packages == ("ISLR2", "nnet")
    assert sorted(tmp_path.glob("r-env-*")) == sorted(installer.built)


def test_two_installs_at_once_build_one_r(installer):
    threads = [threading.Thread(target=installer.run) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert installer.built == [home.find_r().prefix]


def test_the_users_own_r_serves_when_rpy2_is_installed(installer, monkeypatch):
    installer.run()
    monkeypatch.setenv("R_HOME", "elsewhere")
    monkeypatch.setattr(home.importlib.util, "find_spec", lambda name: name == "rpy2")
    assert home.find_r().environment()["R_HOME"].startswith(str(installer.built[0]))
    monkeypatch.delenv("ESLPARITY_R")
    assert home.find_r() == home.Installation("own", Path(sys.executable))
