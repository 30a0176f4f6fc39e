"""The Bayes rule for Gaussian classes, exact risks, and population least squares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from eslparity import theory
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, carries_over, true_that, unchanged
from eslparity.catalog.samples import mixing, normals, seeds
from eslparity.models.boundary import Boundary
from eslparity.parity import Agreement, Case, Close, Method, Source, Values, tolerance
from eslparity.rng import RStream


def _compute(means: Any, covariance: Any, prior: Any, loss: Any, new: Any, rule: Any) -> Values:
    """`rule` holds the intercept and slopes of any linear rule."""
    model = theory.GaussianModel(means, covariance, prior)
    best = model.boundary(loss)
    return {
        "posterior": model.posterior(new),
        "decisions": model.predict(new, loss),
        "boundary": np.append(best.intercept, best.slope),
        "bayes_risk": model.bayes_risk(loss),
        "risk": model.risk(Boundary(rule[0], rule[1:]), loss),
        "least_squares": model.population_least_squares(),
    }


BAYES = Method("bayes", "bayes", _compute, lambda *_: {"boundary": Close.beside(1.0)})


def _course(loss: Any) -> dict[str, Any]:
    return {
        "means": np.array([[2.0, 1], [1, 2]]),
        "covariance": np.eye(2),
        "prior": [0.5, 0.5],
        "loss": np.array(loss, dtype=float),
        "new": normals(RStream(81), 12, 2) + 1.5,
        "rule": np.array([-1.5, 0, 1]),
    }


def _random(seed: int) -> dict[str, Any]:
    rng = RStream(seed)
    root, first = (2 * mixing(rng, 2, 3)).round(3), rng.runif(1, 0.2, 0.8).round(3)[0]
    return {
        "means": normals(rng, 2, 2),
        "covariance": (root @ root.T).round(6),
        "prior": [first, 1 - first],
        "loss": (rng.runif(4, [0, 1, 1, 0], [0.5, 4, 4, 0.5])).reshape(2, 2).round(2),
        "new": 2 * normals(rng, 12, 2),
        "rule": normals(rng, 3),
    }


def _cases() -> Iterator[Case]:
    yield Case("bayes/course-model", BAYES, _course([[0, 1], [1, 0]]))
    yield Case("bayes/priors-and-costs", BAYES, _random(82))


def _course_model(loss: Any, new: Any, **model: Any) -> Values:
    """x2 - x1 is the log-odds, and is N(-1, 2) or N(1, 2). The other rule cuts x2 midway between its means."""
    cut = np.log(loss[0, 1] / loss[1, 0])
    errors = special.ndtr(np.array([-1 - cut, cut - 1]) / np.sqrt(2))
    return {
        "boundary": np.array([-cut, -1, 1]),
        "decisions": (new[:, 1] - new[:, 0] > cut).astype(int),
        "bayes_risk": errors @ [loss[0, 1], loss[1, 0]] / 2,
        "risk": special.ndtr(-0.5) * loss.sum() / 2,
        "least_squares": np.array([1 / 2, -1 / 6, 1 / 6]),
    }


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(Case("bayes/x1-equals-x2", BAYES, _course([[0, 1], [1, 0]])), _course_model)
    yield ClosedForm(Case("bayes/costs-shift-the-line", BAYES, _course([[0, 3], [1, 0]])), _course_model)


def _nothing_beats_it(source: Source, seed: int) -> Agreement:
    """Not even a small step away from it."""
    case = Case("bayes/generated", BAYES, _random(seed))
    best = ask(source, case).values
    nearby = ask(source, case.changed(rule=best["boundary"] + case.inputs["rule"] / 20)).values
    return true_that(no_better=np.array([best["risk"], nearby["risk"]]) >= best["bayes_risk"] - tolerance.ROUNDING)


def _affine(source: Source, seed: int) -> Agreement:
    case = Case("bayes/generated", BAYES, _random(seed))
    linear = mixing(RStream(seed + 1), 2, 5)
    moved = {name: case.inputs[name] @ linear + 1 for name in ("means", "new")}
    after = ask(source, case.changed(covariance=linear.T @ case.inputs["covariance"] @ linear, **moved))
    return carries_over(ask(source, case), after, dict.fromkeys(("posterior", "decisions", "bayes_risk"), unchanged))


ENTRY = Entry(
    "bayes",
    _cases,
    _closed_forms,
    (Law("bayes/nothing-beats-it", seeds, _nothing_beats_it), Law("bayes/affine", seeds, _affine)),
)
