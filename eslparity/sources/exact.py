"""The arbiter: lm, logistic regression and LDA from their definitions, in 80 digits, on small problems.

It takes the inputs as the exact binary numbers that they are. It shares no arithmetic with our models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.methods.model import Model
from eslparity.models.labels import Labels
from eslparity.parity import Answer, Case, Values

Exacts = NDArray[np.object_]

_DIGITS = 80
_MOST_WORK = 200_000  # rows times columns squared
_NEWTON_STEPS = 40

_mp = mpmath.MPContext()
_mp.dps = _DIGITS
_exp, _sqrt = np.frompyfunc(_mp.exp, 1, 1), np.frompyfunc(_mp.sqrt, 1, 1)


@dataclass(frozen=True)
class Arbiter:
    """Its answer is empty for a case that is too large, of another kind, or without a finite solution."""

    name: str = "exact arithmetic"

    def answer(self, case: Case) -> Answer:
        solver = _solver_for(case.method) if isinstance(case.method, Model) else None
        if solver is None or np.size(case.inputs["x"]) * (np.shape(case.inputs["x"])[1] + 1) > _MOST_WORK:
            return Answer(partial=True)
        try:
            return Answer(solver(**case.inputs), partial=True, approximate=solver is _logistic)
        except ZeroDivisionError:
            return Answer(partial=True)


def _least_squares(x: Any, y: Any, tol: float = 1e-7, **options: Any) -> Values:
    if np.ndim(y) != 1:
        return {}
    design, names, w, offset = _regression(x, **options)
    kept = _independent(design, w, tol)
    if not kept:
        return {}
    design = design[:, kept]
    inverse = _inverse(design.T @ (design * w[:, None]))
    response = _exact(y) - offset
    coef = inverse @ (design.T @ (w * response))
    values = {"coef": _named(coef, kept, names)}
    if (dof := np.count_nonzero(w) - len(kept)) > 0:
        variance = w @ (response - design @ coef) ** 2 / dof
        values["se"] = _named(_sqrt(variance * np.diag(inverse)), kept, names)
    return values


def _logistic(x: Any, y: Any, family: str = "gaussian", link: str | None = None, **options: Any) -> Values:
    """The maximum itself, by Newton's method. R's stopping rule leaves it about 8 digits short of that."""
    if family != "binomial" or link not in (None, "logit") or np.ndim(y) != 1 or np.asarray(y).dtype.kind not in "fiub":
        return {}
    design, names, w, offset = _regression(x, **options)
    kept = _independent(design, w, 1e-11)
    design, coef = design[:, kept], _exact(np.zeros(len(kept)))
    for _ in range(_NEWTON_STEPS if kept else 0):
        eta = design @ coef + offset
        if max(abs(eta)) > 1000:
            break
        mean = 1 / (1 + _exp(-eta))
        step = _inverse(design.T @ (design * (w * mean * (1 - mean))[:, None])) @ (design.T @ (w * (_exact(y) - mean)))
        coef = coef + step
        if max(abs(design @ step)) < 1e-20:
            return {"coef": _named(coef, kept, names)}
    return {}


def _discriminant(x: Any, g: Any, new: Any, prior: Any = None, method: str = "moment", **options: Any) -> Values:
    labels, points = Labels.of(g), _exact(x)
    if not labels.counts.all():
        return {}
    means = np.array([points[labels.codes == k].sum(axis=0) / int(n) for k, n in enumerate(labels.counts)])
    within = points - means[labels.codes]
    dof = len(points) - len(means) * (method == "moment")
    slopes = means @ _inverse(within.T @ within) * dof
    odds = _exp(_exact(new) @ slopes.T - (slopes * means).sum(axis=1) / 2)
    odds = odds * _exact(labels.counts if prior is None else prior)
    return {"posterior": (odds / odds.sum(axis=1, keepdims=True)).astype(float)}


def _solver_for(model: Model) -> Callable[..., Values] | None:
    if model.has_family:
        return _logistic
    if model.covariance == "pooled" and not model.independent_features:
        return _discriminant
    return _least_squares if model.is_least_squares and not model.tuned_by else None


def _regression(
    x: Any, weights: Any = None, offset: Any = None, intercept: bool = True, **options: Any
) -> tuple[Exacts, list[str], Exacts, Exacts]:
    rows, columns = np.shape(x)
    design = np.column_stack([np.ones((rows, int(intercept))), x])
    names = ["(Intercept)"] * intercept + [f"x{j + 1}" for j in range(columns)]
    w = np.ones(rows) if weights is None else weights
    return _exact(design), names, _exact(w), _exact(np.zeros(rows) if offset is None else offset)


def _independent(design: Exacts, w: Exacts, tol: float) -> list[int]:
    """Gaussian elimination on X'WX: a pivot is the squared length of what is new in its column."""
    gram = design.T @ (design * w[:, None])
    lengths, kept = np.diag(gram).copy(), []
    for j, length in enumerate(lengths):
        if gram[j, j] > max(tol**2, 1e-60) * length:
            gram = gram - np.outer(gram[j], gram[j]) / gram[j, j]
            kept.append(j)
    return kept


def _exact(values: Any) -> Exacts:
    return np.asarray(np.frompyfunc(_mp.mpf, 1, 1)(np.asarray(values, dtype=float)))


def _inverse(square: Exacts) -> Exacts:
    return np.array(_mp.inverse(_mp.matrix(square.tolist())).tolist(), dtype=object)


def _named(values: Exacts, kept: list[int], names: list[str]) -> "pd.Series[float]":
    full = np.full(len(names), np.nan)
    full[kept] = values.astype(float)
    return pd.Series(full, index=names)
