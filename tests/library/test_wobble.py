"""An excuse needs evidence: that the reference's own answer moves."""

import numpy as np
import pandas as pd
import pytest

from eslparity.parity import (
    Answer,
    Case,
    Method,
    check,
)
from eslparity.parity.tolerance import EPSILON
from tests.library.test_engine import CASE, NAN, Stub


def jittery(x, **_):
    """The first element magnifies the last bit of x to about 0.02; the second ignores it."""
    return Answer(
        {"a": np.array([7 + (x[0] - 1) / EPSILON / 100, 5.0]), "label": "p" if x[0] == 1 else "q", "b": "fixed"}
    )


MOVES = "; R's own answer moves as much when the inputs change in their last bit"


@pytest.mark.parametrize(
    ("values", "status"),
    [
        ({"a": [7.19, 5 + 1e-12]}, "excused"),
        ({"a": [7.21, 5]}, "fail"),
        ({"a": [7.1, 5 + 4e-11]}, "excused"),
        ({"a": [7.1, 5 + 6e-11]}, "fail"),
        ({"a": [NAN, 5]}, "fail"),
        ({"a": [7]}, "fail"),
        ({"label": "q"}, "excused"),
        ({"b": "other"}, "fail"),
    ],
)
def test_a_difference_is_excused_only_as_far_as_the_reference_wobbles(values, status):
    ours, theirs = Stub(Answer(values, partial=True)), Stub(jittery, "R")
    result = check(CASE, ours, theirs, "r", wobble=True)
    assert (result.status, result.message.endswith(MOVES)) == (status, status == "excused")
    assert check(CASE, ours, theirs, "r").status == "fail"


def test_a_refusal_is_excused_only_on_a_knife_edge():
    undecided = Stub(lambda x, **_: Answer(refusal="no") if x[1] > 3 else Answer({"a": 1}), "R")
    refusing, wrong = Stub(Answer(refusal="no")), Stub(Answer({"a": 2}))
    assert check(CASE, refusing, undecided, "r", wobble=True).message == f"refused a case that has an answer: no{MOVES}"
    assert check(CASE, refusing, undecided, "r", wobble=True).status == "excused"
    assert check(CASE, wrong, undecided, "r", wobble=True).message == f"a is 2, expected 1{MOVES}"
    assert check(CASE, refusing, wrong, "r", wobble=True).status == "fail"
    assert check(CASE, wrong, refusing, "r", wobble=True).status == "fail"


@pytest.mark.parametrize(
    ("values", "status"),
    [({"first": 4}, "excused"), ({"first": 3}, "fail"), ({"paired": 0}, "fail"), ({"rows": [4, 2, 0]}, "fail")],
)
def test_a_value_is_excused_if_the_reference_gives_it_for_another_order_of_the_rows(values, status):
    method = Method("toy", "subject", dict, by_row=("x", "y", "weights"))
    case = Case("id", method, {"x": np.array([[1], [2], [4]]), "y": [1, 10, 100], "weights": None})
    theirs = Stub(lambda x, y, **_: Answer({"first": x[0, 0], "paired": x[:, 0] @ y, "rows": x[:, 0]}), "R")
    result = check(case, Stub(Answer(values, partial=True)), theirs, "r", wobble=True)
    moves = "; R's own answer moves to this when the rows change their order"
    assert (result.status, result.message.endswith(moves)) == (status, status == "excused")


def test_only_the_measurements_of_a_frame_are_nudged():
    frame, seen = pd.DataFrame({"measured": [0.3, 1.7], "code": [1.0, 3.0], "text": ["a", "b"]}), []
    spy = Stub(lambda x, **_: seen.append(x) or Answer({"a": 1}))
    check(CASE.changed(x=frame), Stub(Answer({"a": 2})), spy, "r", wobble=True)
    moves = np.array([each.measured / frame.measured - 1 for each in seen]) / EPSILON
    assert all(each.drop(columns="measured").equals(frame.drop(columns="measured")) for each in seen)
    assert -3 < moves.min() < -1 < 1 < moves.max() < 3
    assert (np.abs(moves[:, 0] - moves[:, 1]) > 2).any()


def test_a_reference_that_turns_missing_under_a_nudge_excuses_any_value():
    theirs = Stub(lambda x, **_: Answer({"a": 1.0 if x[0] == 1 else NAN}), "R")
    assert check(CASE, Stub(Answer({"a": 9.0})), theirs, "r", wobble=True).status == "excused"


def test_the_evidence_for_an_excuse_is_the_same_in_every_run():
    def asked():
        seen = []
        spy = Stub(lambda x, **_: seen.append(x.tolist()) or Answer({"a": 1}))
        case = Case("id", Method("toy", "subject", dict, measured=("x",), by_row=("x",)), {"x": np.arange(9) / 7})
        check(case, Stub(Answer({"a": 2})), spy, "r", wobble=True)
        return seen

    assert asked() == asked()
