"""All that follows the trace is a function of it, so a rule can be tried on one that is written by hand, with no R."""

import numpy as np
import pytest

from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.rules import RULES
from eslparity.check.trace.statements import Statement
from eslparity.check.trace.steps import NO_VALUE, Step

TRUTH, GUESS = np.array([1.5, 2.2, 3.9, 4.1, 6.3, 7.7]), np.array([1.1, 2.6, 3.3, 4.9, 6.0, 7.1])


def trace_of(name, summary):
    """Of `name <- summary((y - predict(any_model(), new))^2)`."""
    steps = []

    def step(op, value=None, *args, **fields):
        value = NO_VALUE if value is None else as_value(value)
        steps.append(Step(op=op, value=value, args=args, line=1, statement=0, order=len(steps), **fields))
        return steps[-1]

    guess = step("predict", GUESS, step("any_model", role="fit"), step("name", label="new"), role="predict")
    residuals = step("-", TRUTH - GUESS, step("name", TRUTH, label="y"), guess)
    squares = step("^", (TRUTH - GUESS) ** 2, residuals, step("literal", 2.0))
    value = getattr(np, summary)(squares.value.cells)
    step("<-", value, step(summary, value, squares), label=name)
    statement = Statement(line=1, statement=0, order=0, last=1)
    return Evidence(["..."], [statement], steps, frozenset(), frozenset([1]), "r")


def test_a_sum_that_is_called_a_mean_is_flagged_with_the_mean():
    (flag,) = RULES["wrong-number"](trace_of("mse", "sum"))
    (right,) = flag.mended.values()
    assert (flag.severity, right.cells[0]) == ("mistake", pytest.approx(np.mean((TRUTH - GUESS) ** 2)))


@pytest.mark.parametrize(("name", "summary"), [("mse", "mean"), ("rss", "sum")])
def test_no_rule_speaks_of_a_number_that_is_what_it_is_called(name, summary):
    assert [flag for rule in RULES.values() for flag in rule(trace_of(name, summary))] == []
