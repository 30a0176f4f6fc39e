"""The checker itself: what it passes, excuses and fails, and what it says."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from eslparity.errors import RUnavailableError
from eslparity.parity import (
    Agreement,
    Answer,
    Case,
    Check,
    Close,
    Exact,
    Finding,
    Method,
    Report,
    RInfo,
    TiedLabels,
    WithinErrorBars,
    check,
    compare,
    compare_values,
    correct_digits,
)
from eslparity.parity.tolerance import EPSILON, GROWTH

NAN, INF = np.nan, np.inf
ILL = "; so ill-conditioned that both lie within the bound on rounding error"


def judge(actual, expected, rule=None, **options):
    return compare_values({"q": actual}, {"q": expected}, rule and {"q": rule}, **options)


@pytest.mark.parametrize(
    ("actual", "expected", "rule", "status"),
    [
        (1 + 0.9e-11, 1.0, None, "pass"),
        (1 + 1.1e-11, 1.0, None, "fail"),
        (1 + EPSILON, 1, None, "pass"),
        (1, 1 + EPSILON, None, "pass"),
        (10**15 + 1, 10**15, None, "fail"),
        (1e-20, 2e-20, None, "fail"),
        (1e-300, 0.0, None, "pass"),
        (1 + EPSILON, 1.0, Exact(), "fail"),
        ([NAN, INF, -INF], [NAN, INF, -INF], None, "pass"),
        (NAN, 1.0, None, "fail"),
        (1.0, NAN, None, "fail"),
        (1e308, INF, None, "fail"),
        (-INF, INF, None, "fail"),
        ("1.0", 1.0, None, "fail"),
        (1.0, "1.0", Close(), "fail"),
        (True, 1, None, "pass"),
        (["a", None], ["a", None], None, "pass"),
        (["a", None], ["a", ""], None, "fail"),
        (pd.array(["a", pd.NA], dtype=object), ["a", None], None, "pass"),
        (["a", None], pd.array(["a", pd.NA], dtype=object), None, "pass"),
        ([], [], None, "pass"),
        (5 + 4e-6, 5.0, Close(1e-6 / GROWTH), "pass"),
        (5 + 6e-6, 5.0, Close(1e-6 / GROWTH), "fail"),
        ([1 + 1e-7, 1.0], [1.0, 1.0], Close([1, 1e-6 / GROWTH]), "fail"),
        (0.9e-6, 0.0, Close(noise=1e-6 / GROWTH, scale=1), "pass"),
        (1.1e-6, 0.0, Close(noise=1e-6 / GROWTH, scale=1), "fail"),
        (0.9e-6, 0.0, Close(noise=1e-6 / GROWTH), "excused"),
        (5 * GROWTH, 0.0, Close.beside(2, 3), "pass"),
        (7 * GROWTH, 0.0, Close.beside(2, 3), "fail"),
        (3 * GROWTH, 0.0, Close.beside(2), "fail"),
        (2.0019, 2.0, Close(0.1 / GROWTH), "pass"),
        (2.0021, 2.0, Close(0.1 / GROWTH), "excused"),
        (2.3, 2.0, Close(0.1 / GROWTH), "fail"),
        (NAN, 2.0, Close(0.9 / GROWTH), "fail"),
        (NAN, 2.0, Close(1 / GROWTH), "excused"),
        (1 + 1e-7, 1.0, Close(NAN, NAN), "fail"),
        (1 + EPSILON, 1.0, Close(NAN, NAN), "pass"),
        (1e-15, 0.0, Close(), "fail"),
        ([[-1, 2], [-3, 4]], [[1.0, 2], [3, 4]], Close(up_to_sign=True), "pass"),
        ([[-1, 2], [3, 4]], [[1.0, 2], [3, 4]], Close(up_to_sign=True), "fail"),
        ([[-1, -2], [3, 4]], [[1.0, 2], [3, 4]], Close(up_to_sign=True), "fail"),
        ([-0.1, NAN, 0.2], [0.1, NAN, -0.2], Close(up_to_sign=True), "pass"),
        ([-1, -3], [1.0, 3], Close(), "fail"),
        (10.53, 10.0, WithinErrorBars(0.1), "pass"),
        (9.46, 10.0, WithinErrorBars(0.1), "fail"),
        (NAN, 10.0, WithinErrorBars(0.1), "fail"),
        (1000 + 1e-9, 1000.0, WithinErrorBars(0), "pass"),
        (1000 + 1e-7, 1000.0, WithinErrorBars(0), "fail"),
    ],
)
def test_status(actual, expected, rule, status):
    assert judge(actual, expected, rule).status == status


@pytest.mark.parametrize(
    ("actual", "expected", "rule", "status"),
    [
        (1 + 0.9e-6, 1.0, None, "pass"),
        (1 + 1.1e-6, 1.0, None, "fail"),
        (0.9e5 * GROWTH, 0.0, Close.beside(1), "pass"),
        (1.1e5 * GROWTH, 0.0, Close.beside(1), "fail"),
        (1 + 0.9e-4, 1.0, Close(relative=1e-4), "pass"),
        (1 + 1.1e-4, 1.0, Close(relative=1e-4), "fail"),
        (1 + EPSILON, 1.0, Exact(), "fail"),
    ],
)
def test_status_of_an_approximate_answer(actual, expected, rule, status):
    assert judge(actual, expected, rule, approximate=True).status == status


@pytest.mark.parametrize(
    ("own", "within", "relative", "noise"),
    [(1e-11, 1e-3, 1e-3, 1e8), (1e-11, 1e-13, 1e-13, 1), (1e-8, 1e-13, 1e-8, 1), (1e-8, 1e-4, 1e-4, 1e4)],
)
def test_stated_digits_replace_the_default_but_not_a_comparison_s_own(own, within, relative, noise):
    loosened = Close(relative=own, noise=1.0).approximate(within)
    assert (loosened.relative, loosened.noise) == (relative, pytest.approx(noise))


@pytest.mark.parametrize(
    ("actual", "expected", "rule", "digits"),
    [
        (2.0, 2.0, None, 16),
        ([200.002, 3.0], [200.0, 3.0], None, 5),
        (100.0, 1.0, None, 0),
        (NAN, 1.0, None, 0),
        ([1e-17, 1.001], [-1e-17, 1.0], Close.beside(1), 3),
        ([1e-17], [-1e-17], Close(noise=1), 0),
        ([0.5], [0.0], Close.beside(1), 0),
        (1, 1, None, None),
    ],
)
def test_digits_are_those_of_the_worst_element(actual, expected, rule, digits):
    assert judge(actual, expected, rule).digits == pytest.approx(digits)


SERIES = pd.Series({"a": 1.0, "b": 2.0, "c": 3.0})
FRAME = pd.DataFrame({"u": SERIES, "v": SERIES * 10})


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (SERIES[::-1], SERIES, ""),
        (FRAME.iloc[[1, 2, 0], ::-1], FRAME, ""),
        (SERIES.set_axis(list("aab")), SERIES.set_axis(list("aab")), ""),
        (1.5, 2.0, "q is 1.5, expected 2.0"),
        ("a", "b", "q is 'a', expected 'b'"),
        ([1, 5], [1, 2], "q[1] is 5, expected 2 (1 of 2 elements differ)"),
        ([[1.1, 4], [3, 4]], [[1.0, 2], [3, 4]], "q[0, 1] is 4.0, expected 2.0 (2 of 4 elements differ)"),
        ([1, 2.5, 3], SERIES, "q[b] is 2.5, expected 2.0 (1 of 3 elements differ)"),
        (SERIES[:1], [2.0], "q[a] is 1.0, expected 2.0"),
        (FRAME.replace(30, 31), FRAME, "q[c, v] is 31.0, expected 30.0 (1 of 6 elements differ)"),
        ([1.0, 2], SERIES, "q has shape (2,), expected (3,)"),
        (FRAME, SERIES, "q has shape (3, 2), expected (3,)"),
        (SERIES.rename({"c": "z"}), SERIES, "q has the names 'z', 'a', 'b', expected 'c', 'a', 'b'"),
        (SERIES[:0], SERIES[:1], "q has the names (none), expected 'a'"),
        (SERIES.set_axis(list("aab")), SERIES[:2], "q has the names 'a', 'a', 'b', expected 'a', 'b'"),
        (
            SERIES.set_axis(list("aab")),
            SERIES.set_axis(list("abb")),
            "q has the names 'a', 'a', 'b', expected 'a', 'b', 'b'",
        ),
        (pd.Series(range(7)), pd.Series(range(6)), "q has the names 6, 0, 1, 2, 3, 4, ..., expected 0, 1, 2, 3, 4, 5"),
    ],
)
def test_alignment_and_messages(actual, expected, message):
    agreement = judge(actual, expected)
    assert (agreement.status, agreement.message) == ("fail" if message else "pass", message)


def test_the_messages_of_each_rule():
    assert judge([2.1, 2.2], [2.0, 2], Close(1 / GROWTH)) == Agreement(
        "excused", pytest.approx(1), f"q[1] is 2.2, expected 2.0 (2 of 2 elements differ){ILL}"
    )
    terms = "within 5.3 standard errors (at most +-1.1, false-alarm rate 2e-07)"
    assert judge([1, 1], [1, 1], WithinErrorBars([0.1, 0.2])) == Agreement("pass", None, f"q {terms}")
    assert judge([3, 4], [1, 1], WithinErrorBars([0.1, 0.2])).message == (
        f"q[1] is 4, expected 1 (2 of 2 elements differ), not {terms}"
    )


@pytest.mark.parametrize(
    ("actual", "expected", "status", "message"),
    [
        ("ab", "ab", "pass", ""),
        ("bb", "ab", "excused", "q[0] is 'b', expected 'a' (1 of 2 elements differ); their scores are tied"),
        ("ba", "ab", "fail", "q[1] is 'a', expected 'b' (1 of 2 elements differ)"),
        ("cb", "ab", "fail", "q[0] is 'c', expected 'a' (1 of 2 elements differ)"),
        ("ab", "cb", "fail", "q[0] is 'a', expected 'c' (1 of 2 elements differ)"),
        ("?b", "ab", "fail", "q[0] is '?', expected 'a' (1 of 2 elements differ)"),
    ],
)
def test_labels_are_excused_only_where_the_scores_tie(actual, expected, status, message):
    rule = TiedLabels([[0.4, 0.399997, 0.2], [39.9995, 40, 20]], ["a", "b", "c"])
    assert judge(list(actual), list(expected), rule) == Agreement(status, None, message)


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_a_tie_is_relative_to_the_best_score(unit):
    rule = TiedLabels(unit * np.array([[1, 0.999999, 0.999]]), ["a", "b", "c"])
    assert [judge([label], ["a"], rule).status for label in "bc"] == ["excused", "fail"]


def test_rounding_does_not_choose_among_equally_wrong_elements():
    assert judge([1.1, -2.0, -3.000000001], [1.0, 2.0, 3.0], Close()).message.startswith("q[1] is -2.0")
    assert judge([1.1, -2.0, -3.001], [1.0, 2.0, 3.0], Close()).message.startswith("q[2] is -3.001")


def test_the_worst_quantity_decides_and_every_failure_is_counted():
    expected = dict.fromkeys("abcdef", 1.0) | {"g": 2.0}
    actual = {"a": 1.0, "b": 1.1, "c": 1.01, "e": 2.0, "f": 3.0, "g": 2.1}
    assert compare_values(actual, expected, {"g": Close(1 / GROWTH)}) == Agreement(
        "fail", 0, "b is 1.1, expected 1.0; c is 1.01, expected 1.0; d is missing; and 2 more"
    )
    assert compare_values({}, dict.fromkeys("abc", 1)).message == "a is missing; b is missing; c is missing"
    assert compare_values(actual, {"a": 1.0, "g": 2.0}, {"g": Close(1 / GROWTH)}).status == "excused"


METHOD = Method(
    "toy",
    "subject",
    dict,
    lambda inputs, reference: {"loose": Close(inputs["c"] * reference["loose"])} if "loose" in reference else {},
    ("x", "absent"),
)
CASE = Case("id", METHOD, {"x": np.array([1.0, 3.0]), "c": 1e9, "absent": None})


@dataclass
class Stub:
    reply: object
    name: str = "stub"

    def answer(self, case):
        return self.reply(**case.inputs) if callable(self.reply) else self.reply


@pytest.mark.parametrize(
    ("actual", "expected", "status", "message"),
    [
        (Answer({"a": 1, "extra": 2}), Answer({"a": 1}), "pass", ""),
        (Answer({"a": 1}), Answer({"a": 1, "b": 2}), "fail", "b is missing"),
        (Answer({"a": 1}, partial=True), Answer({"a": 1, "b": 2}), "pass", ""),
        (
            Answer({"a": 1}, partial=True),
            Answer({"b": 2}),
            "fail",
            "the two sides have no quantity in common, so nothing was compared",
        ),
        (Answer({"loose": 1 + 1e-6}), Answer({"loose": 1.0}), "pass", ""),
        (Answer({"a": 1 + 1e-7}, approximate=True), Answer({"a": 1.0}), "pass", ""),
        (Answer({"a": 1 + 1e-7}), Answer({"a": 1.0}, approximate=True), "pass", ""),
        (Answer({"a": 1 + 1e-7}), Answer({"a": 1.0}), "fail", "a is 1.0000001, expected 1.0"),
        (Answer(refusal="ours"), Answer(refusal="theirs"), "pass", "both refuse: theirs"),
        (Answer(refusal="ours"), Answer({"a": 1}), "fail", "refused a case that has an answer: ours"),
        (Answer({"a": 1}), Answer(refusal="theirs"), "fail", "answered a case that the reference refuses: theirs"),
    ],
)
def test_answers(actual, expected, status, message):
    result = check(CASE, Stub(actual), Stub(expected), "analytic")
    assert replace(result, digits=None) == Check("id", "subject", "analytic", "stub", status, message=message)


def test_compare_defaults_to_us_against_r():
    answer = Answer({"a": 1.0})
    assert compare(CASE, answer, answer) == Check("id", "subject", "r", "eslparity", "pass", 16)


def test_a_crash_is_a_check_in_error_but_a_lost_r_ends_the_run():
    def lost(**inputs):
        raise RUnavailableError("gone")

    result = check(CASE, Stub(lambda **_: 1 / 0), Stub(Answer({"a": 1})), "r")
    assert result == Check(
        "id", "subject", "r", "stub", "error", message="stub raised ZeroDivisionError: division by zero"
    )
    with pytest.raises(RUnavailableError):
        check(CASE, Stub(lost), Stub(Answer({"a": 1})), "r")


def test_the_arbiter_says_how_many_digits_each_has():
    ours, theirs = Answer({"a": 1.001, "b": 9.0}), Answer({"a": 1.000001})
    arbiter = Stub(lambda x, **_: Answer({"a": x[0], "b": 1.0}))
    result = check(CASE, Stub(ours, "ours"), Stub(theirs, "R"), "r", arbiter=arbiter)
    assert result.message == "a is 1.001, expected 1.000001. Correct digits of a: ours 3.0, R 6.0"
    assert check(CASE, Stub(ours), Stub(ours), "r", arbiter=arbiter).message == ""
    assert check(CASE, Stub(ours), Stub(theirs), "r", arbiter=Stub(Answer())).message == "a is 1.001, expected 1.000001"
    assert correct_digits(CASE, {"ours": ours, "R": Answer(refusal="no")}, arbiter) == {"ours": 0}


def report(*statuses, severity=None):
    findings = (Finding("code", severity, "a.R", 1, "text"),) if severity else ()
    return Report(RInfo("live", "4.5.3"), tuple(Check("id", "lm", "r", "us", each) for each in statuses), findings)


def test_a_run_that_compared_nothing_is_not_a_pass():
    good = [report("pass", "excused", "skipped"), report("pass", severity="note")]
    bad = [report(), report("skipped"), report("excused"), report("pass", "fail"), report("pass", "error")]
    assert all(each.ok for each in good)
    assert not any(each.ok for each in [*bad, report("pass", severity="mistake"), report("pass", severity="error")])
    assert str(report()) == "nothing was compared"
    assert str(report("pass", "skipped", "pass", "excused", "error", "fail")).splitlines() == [
        *(f"{status} id (r, us)" for status in ("skipped", "excused", "error", "fail")),
        "1 failed, 1 in error, 2 passed, 1 excused, 1 skipped",
    ]


def test_the_json_form():
    failed = Check("course/lda", "lda", "r", "eslparity", "fail", 14.64, "l2-penalty", "text")
    document = json.loads(json.dumps(replace(report(severity="note"), checks=(failed,)).to_dict()))
    assert str(failed) == "fail course/lda (r, eslparity) [l2-penalty]: text"
    assert document.pop("findings")[0].items() >= {"code": "code", "severity": "note", "file": "a.R", "line": 1}.items()
    assert document == {
        "schema": 1,
        "ok": False,
        "r": {"mode": "live", "version": "4.5.3"},
        "checks": [vars(failed) | {"digits": 14.6, "file": None, "line": None}],
    }
    assert report("pass").to_dict()["checks"][0]["digits"] is None


def test_correct_digits_follow_the_rules_of_the_method():
    method = Method("toy", "subject", dict, lambda inputs, _: {"a": Close(up_to_sign=inputs["flip"])})
    case, exact = Case("id", method, {"flip": True}), Stub(Answer({"a": 1.0}))
    assert correct_digits(case, {"ours": Answer({"a": -1.001})}, exact) == {"ours": pytest.approx(3)}
