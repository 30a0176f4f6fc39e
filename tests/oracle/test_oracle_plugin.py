"""The plugin as users meet it: pytest run on the example project of the docs."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from eslparity.r.home import install_line
from tests import forked

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "regression_suite"


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(EXAMPLE, tmp_path / "project", ignore=shutil.ignore_patterns("__pycache__", ".*")))


def run(project, *arguments, with_r=False, new_python=False):
    no_r = {} if with_r else {"ESLPARITY_HOME": str(project / "no R here"), "ESLPARITY_R": "private"}
    if new_python:
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        done = subprocess.run(command, cwd=project, env=os.environ | no_r, capture_output=True, text=True, check=False)
    else:
        done = forked.module("pytest", project, "-q", *arguments, **no_r)
    return done.returncode, done.stdout + done.stderr


def test_the_example_passes_as_committed_with_no_r(project):
    status, output = run(project, new_python=True)
    assert status == 0, output


def test_record_with_r_then_pass_without(project, r_session):
    shutil.rmtree(project / "r_recordings")
    status, output = run(project, "--r-record", "-n", "2", "-k", "not audit", with_r=True)
    assert status == 0, output
    assert sorted(path.name for path in (project / "r_recordings").rglob("*")) == sorted(
        path.name for path in (EXAMPLE / "r_recordings").rglob("*")
    )
    status, output = run(project, "-k", "not audit")
    assert (status, "4 passed" in output) == (0, True), output


def test_a_stale_recording_fails_with_the_command_that_mends_it(project, r_session):
    tests = project / "test_line.py"
    tests.write_text(tests.read_text(encoding="utf-8").replace("[0.8, 0.95]", "[0.8, 0.9]"), encoding="utf-8")
    status, output = run(project, "-k", "not audit")
    assert (status, "is not recorded" in output) == (1, True), output
    command = next(line for line in output.splitlines() if line.startswith("To record")).split("run: pytest ")[1]
    assert run(project, *shlex.split(command), with_r=True)[0] == 0
    status, output = run(project, "--r-live", "-k", "not audit", with_r=True)
    assert (status, "4 passed" in output) == (0, True), output


def test_the_flags_never_fall_back(project):
    before = {path: path.read_bytes() for path in project.rglob("*.json")}
    status, output = run(project, "--r-record", "-k", "coefficients")
    assert (status, "--r-record needs a working R" in output, "eslparity r install" in output) == (1, True, True)
    assert {path: path.read_bytes() for path in before} == before
    assert run(project, "--r-record", "--r-live")[0] == pytest.ExitCode.USAGE_ERROR


def test_a_run_that_does_not_use_it_loads_nothing_heavy(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    loaded = {name for name in sys.modules if name.startswith(('eslparity', 'numpy'))}\n"
        "    assert loaded == {'eslparity', 'eslparity.pytest_plugin'}\n"
    )
    status, output = run(tmp_path, "-p", "no:hypothesispytest", new_python=True)
    assert status == 0, output
    assert not (tmp_path / "r_recordings").exists()


SCOPES = """
import pytest
from hypothesis import example, given, settings, strategies as st

@pytest.fixture(scope="module", params=[1.0, 4.0])
def number(request):
    return request.param

@pytest.fixture(scope="module")
def root(r_oracle, number):
    return r_oracle("sqrt(x)", x=number)

def test_first(root, number, pi):
    assert (root**2, round(pi)) == (number, 3)

def test_second(root, number, pi, r_oracle):
    assert r_oracle("x * x", x=root) == number

class TestGiven:
    @pytest.mark.parametrize("times", [1, 2])
    @settings(max_examples=12)
    @example(xs=[7])
    @given(xs=st.lists(st.integers(-1000, 1000), min_size=1))
    def test_sum(self, r_oracle, pi, times, xs):
        print("example", times, xs)
        assert r_oracle("n * sum(x)", x=xs, n=times) == times * sum(xs)
"""


def test_fixtures_of_any_scope_and_generated_examples(tmp_path, r_session):
    def examples(output):
        return {line.lstrip(".") for line in output.splitlines() if "example " in line}

    (tmp_path / "conftest.py").write_text(
        "import pytest\n@pytest.fixture(scope='session')\ndef pi(r_oracle):\n    return r_oracle('pi')\n"
    )
    (tmp_path / "test_scopes.py").write_text(SCOPES)
    status, recorded = run(tmp_path, "--r-record", "-s", with_r=True)
    assert status == 0, recorded
    # The fixtures were recorded while another test ran.
    status, output = run(tmp_path, "-s", "-k", "second or Given", "--hypothesis-seed=3")
    assert (status, "4 passed" in output) == (0, True), output
    assert examples(output) == examples(recorded)
    assert len(examples(output)) > 20

    (tmp_path / "test_scopes.py").write_text(SCOPES.replace("print(", "if len(xs) > 1: return\n        print("))
    status, output = run(tmp_path, "-k", "Given")
    assert (status, "2 failed" in output, "examples ran" in output) == (1, True, True), output


def test_an_old_pytest_still_runs_other_tests(tmp_path):
    """pytest 6 exports none of these names."""
    (tmp_path / "aged.py").write_text(
        "import pytest\npytest.__version__ = '6.2.5'\ndel pytest.Parser, pytest.Config, pytest.FixtureRequest\n"
    )
    (tmp_path / "test_other.py").write_text("def test_other(tmp_path): pass\ndef test_r(r_oracle): pass\n")
    _, output = run(tmp_path, "-p", "aged", "-p", "no:hypothesispytest", "-p", "no:xdist", new_python=True)
    assert ("1 passed, 1 error" in output, "r_oracle needs pytest 7 or later" in output) == (True, True), output


TWO_CALLS = """
import os

def test_two(r_oracle):
    assert r_oracle("1 + 1") == 2
    assert not os.environ.get("STOP_EARLY")
    assert r_oracle('eval(str2expression(Sys.getenv("FAULT"))); 3') == 3
"""


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("FAULT", "library(notHere)", f"Run `{install_line(['notHere'])}`"),
        ("FAULT", "notHere::f()", f"Run `{install_line(['notHere'])}`"),
        ("FAULT", "require(notHere); f()", f"Run `{install_line(['notHere'])}`"),
        ("FAULT", "stop('no licence')", "no licence"),
        ("STOP_EARLY", "yes", "AssertionError"),
    ],
)
def test_a_recording_outlives_a_run_that_could_not_renew_it(tmp_path, r_session, monkeypatch, variable, value, advice):
    (tmp_path / "test_it.py").write_text(TWO_CALLS)
    assert run(tmp_path, "--r-record", with_r=True)[0] == 0
    [recording] = tmp_path.rglob("*.json")
    before = recording.read_bytes()
    monkeypatch.setenv(variable, value)
    status, output = run(tmp_path, "--r-record", with_r=True)
    assert (status, advice in output, recording.read_bytes()) == (1, True, before), output
