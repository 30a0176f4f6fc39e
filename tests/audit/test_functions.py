"""Plain functions in Python and R: every right one passes, and every wrong one fails with its true cause or none."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from eslparity import cli, testing

HERE = Path(__file__).parent
PYTHON = {
    "ols": "lm",
    "centred_line": "lm",
    "by_statsmodels": "lm",
    "newton": "logit",
    "knn_classify": "knn",
    "knn_left_out": "knn",
    "fisher": "lda",
    "quadratic": "qda",
    "ridge": "ridge",
}
R = {
    "my_lm": ("my_lm(X, y)", "lm"),
    "by_formula": ("by_formula(X, y)", "lm"),
    "my_logit": ("my_logit(X, y)", "logit"),
    "my_lda": ("my_lda(X, y, X_new)", "lda"),
    "my_knn": ("my_knn(X_new, X, y, k)", "knn"),
    "my_bayes": ("my_bayes(X, y, X_new)", "naive_bayes"),
    "my_pcr": ("my_pcr(X, y, X_new, ncomp)", "pcr"),
}
WRONG = [
    ("ols", "(len(y) - A.shape[1])", "len(y)", ["residual-df"]),
    ("ols", "np.sqrt(variance", "100 * np.sqrt(variance", []),
    ("newton", "A.T @ (y - p))", "A.T @ (y - p) - 0.01 * w)", ["l2-penalty"]),
    ("knn_classify", "axis=1))[:k]", "axis=1))[1 : k + 1]", ["skips-nearest"]),
    ("knn_classify", "(train - row) ** 2", "np.abs(train - row)", ["manhattan-distance"]),
    ("knn_left_out", "np.fill_diagonal(distances, np.inf)", "pass", ["counts-itself"]),
    ("fisher", "(len(X) - 2)", "(len(X) - 1)", ["n-minus-1-covariance"]),
    ("fisher", "within.T @ within / (len(X) - 2)", "np.atleast_2d(np.cov(X.T))", ["total-covariance"]),
    ("quadratic", "- np.linalg.slogdet(spread)[1] / 2", "", ["no-log-determinant"]),
    ("ridge", "len(y) * lam / y.std()", "lam", ["penalty-scale"]),
    ("my_lm", "(length(y) - design$rank)", "(length(y) - 1)", ["residual-df"]),
    ("my_logit", "1:30", "1:3", ["not-converged"]),
    ("my_lda", "log(mean(y == k)) ", "", ["equal-priors"]),
    ("my_lda", "(nrow(x) - nlevels(y))", "nrow(x)", ["ml-covariance"]),
    ("my_knn", "[1:k]", "[1:k + 1]", ["skips-nearest"]),
    ("my_bayes", "vapply(own, sd, 0)", "vapply(own, var, 0)", []),
]


def edited(file, old, new):
    text = (HERE / file).read_text()
    assert old in text
    return text.replace(old, new)


def python_function(name, old="", new=""):
    names = {}
    exec(edited("functions.py", old, new), names)
    return names[name]


@pytest.fixture
def command(tmp_path):
    def run(file, text, call, like, *flags):
        (tmp_path / file).write_text(text)
        return CliRunner().invoke(cli.app, ["audit", str(tmp_path / file), "--call", call, "--like", like, *flags])

    return run


@pytest.fixture
def audited(request, command):
    def audit(name, old="", new=""):
        if name in PYTHON:
            return testing.audit(python_function(name, old, new), PYTHON[name]).to_dict()
        request.getfixturevalue("r_session")
        return json.loads(command("own.R", edited("functions.R", old, new), *R[name], "--json").stdout)

    return audit


@pytest.mark.parametrize("name", PYTHON | R)
def test_a_right_function_passes(audited, name):
    report = audited(name)
    assert [(each["id"], each["message"]) for each in report["checks"] if each["status"] in ("fail", "error")] == []
    assert {each["way"] for each in report["checks"] if each["status"] == "pass"} == {"r", "analytic", "property"}


@pytest.mark.parametrize(("name", "old", "new", "causes"), WRONG)
def test_a_wrong_function_fails(audited, name, old, new, causes):
    report = audited(name, old, new)
    assert not report["ok"]
    assert [code for cause in report["causes"] for code in cause["codes"]] == causes


def test_a_function_for_two_classes_is_judged_on_those():
    report = testing.audit(python_function("fisher"), "lda")
    assert "has 3 classes, and fisher is for two" in str(report).partition("Not checked")[2]


def test_more_digits_find_a_fit_that_went_through_single_precision():
    rounded = python_function("ols", "beta.reshape(-1, 1)", "beta.astype(np.float32)")
    assert testing.audit(rounded, "lm").ok
    assert testing.audit(rounded, "lm", digits=10).causes == ["single-precision"]


def test_the_small_input_runs_and_shows_the_difference():
    names = {}
    exec(edited("functions.py", "axis=1))[:k]", "axis=1))[1 : k + 1]"), names)
    *data, call, gives, wanted = testing.audit(names["knn_classify"], "knn").example.splitlines()
    exec("\n".join(data), names)
    assert len(names["X"]) < 10
    assert gives.endswith(str(eval(call, names)[0]))
    assert wanted.endswith(str(eval(call, names | {"knn_classify": python_function("knn_classify")})[0]))


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("a.py", "def f(X, y):\n    return 1 / 0\ninput()", "ZeroDivisionError: division by zero (line 2)"),
        ("a.py", "def f(X, y):\n    while True: pass", "had not returned after 1 s"),
        ("a.py", "def g(X, y): pass", "--call uses f, which"),
        ("a.R", "f <- function(x, y) stop('not yet')\nread.csv('gone.csv')", "it stopped: not yet"),
        ("a.R", "f <- function(x, y) repeat {}", "had not returned after 1 s"),
    ],
)
def test_code_that_misbehaves_ends_in_a_report(request, command, file, text, said):
    if file.endswith(".R"):
        request.getfixturevalue("r_session")
    result = command(file, text, "f(X, y)", "lm", "--timeout", "1")
    assert result.exit_code
    assert said in " ".join(f"{result.output} {result.exception}".split())
