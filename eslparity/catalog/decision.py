"""Decision theory: loss matrices, and the mean and median as minimisers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from eslparity import theory
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, carries_over, true_that, unchanged
from eslparity.catalog.samples import normals, seeds
from eslparity.parity import Agreement, Case, Method, Source, Values, tolerance
from eslparity.rng import RStream


def _decide(posterior: Any, loss: Any) -> Values:
    return {"expected_loss": theory.expected_loss(posterior, loss), "decisions": theory.bayes_decision(posterior, loss)}


def _best_constants(y: Any, weights: Any) -> Values:
    return {loss: theory.best_constant(y, loss, weights) for loss in ("squared", "absolute")}


DECISION = Method("decision", "decision", _decide)
BEST_CONSTANT = Method("best_constant", "decision", _best_constants)


def _choices(seed: int, classes: int) -> Values:
    rng = RStream(seed)
    chances = rng.runif(12 * classes, 0.01, 1).reshape(12, classes).round(4)
    loss = rng.runif(classes**2, 0.5, 5).reshape(classes, classes).round(3) * (1 - np.eye(classes))
    return {"posterior": chances / chances.sum(axis=1, keepdims=True), "loss": loss}


def _skewed(seed: int, n: int) -> Values:
    rng = RStream(seed)
    return {"y": normals(rng, n) ** 2, "weights": rng.sample(4, n, replace=True)}


def _cases() -> Iterator[Case]:
    yield Case("decision/loss-matrix", DECISION, _choices(91, 4))
    yield Case("decision/mean-and-median", BEST_CONSTANT, _skewed(92, 25))
    yield Case("decision/even-count", BEST_CONSTANT, {"y": [9.0, 1, 4, 2], "weights": [1, 1, 1, 1]})


def _odds_against_costs(posterior: Any, loss: Any) -> Values:
    return {"decisions": (posterior[:, 1] / posterior[:, 0] > loss[0, 1] / loss[1, 0]).astype(int)}


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(Case("decision/two-classes", DECISION, _choices(93, 2)), _odds_against_costs)
    # The value t has the weight t, for t up to n = 20: the mean is (2n + 1) / 3, and 1 + ... + 14 is half of all.
    ramp = Case("decision/ramp", BEST_CONSTANT, {"y": np.arange(1, 21), "weights": np.arange(1, 21)})
    yield ClosedForm(ramp, lambda **_: {"squared": 41 / 3, "absolute": 14.5})


def _minimise(source: Source, example: tuple[int, int]) -> Agreement:
    inputs = _skewed(*example)
    best = ask(source, Case("decision/generated", BEST_CONSTANT, inputs)).values
    facts = {}
    for name, power in (("squared", 2), ("absolute", 1)):
        rivals = np.concatenate([[best[name]], best[name] + np.array([-1e-3, 1e-3]), inputs["y"]])
        losses = np.abs(rivals[:, None] - inputs["y"]) ** power @ inputs["weights"]
        facts[f"least_{name}_loss"] = losses[0] <= losses + tolerance.ROUNDING * losses.max()
    return true_that(**facts)


def _only_regret_counts(source: Source, example: tuple[int, int]) -> Agreement:
    """Changing the currency, or adding a cost that depends only on the true class, changes no decision."""
    case = Case("decision/generated", DECISION, _choices(*example))
    after = ask(source, case.changed(loss=3 * case.inputs["loss"] + 5 * np.arange(example[1])[:, None]))
    return carries_over(ask(source, case), after, {"decisions": unchanged})


ENTRY = Entry(
    "decision",
    _cases,
    _closed_forms,
    (
        Law("decision/minimisers", st.tuples(seeds, st.integers(1, 30)), _minimise),
        Law("decision/only-regret-counts", st.tuples(seeds, st.integers(2, 6)), _only_regret_counts),
    ),
)
