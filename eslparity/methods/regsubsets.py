"""The regsubsets method: its quantities, and when two subsets tie."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eslparity import models
from eslparity.arrays import Floats
from eslparity.methods.conditioning import Conditioning, Problem
from eslparity.methods.model import Model, Recomputed
from eslparity.methods.quantities import attributes
from eslparity.parity import Agreement, Close, Comparisons, Values, tolerance, worst
from eslparity.parity.alignment import Pair


def _quantities(fit: models.Subsets, new: Any = None, sizes: Any = None) -> dict[str, Any]:
    values = attributes(fit, "which", "coef", "rss", "rsq", "adjr2", "cp", "bic")
    if sizes is not None:
        values["coef_at"] = lambda: fit.coef[np.searchsorted(fit.sizes, np.ravel(sizes))]
    return values | ({} if new is None else {"by_size": lambda: fit.predict(new)})


@dataclass(frozen=True)
class _SameOrTied:
    """For a table with a row a model, of flags or coefficients. Rows may use other columns only to fit as well."""

    problem: Problem

    def judge(self, pair: Pair) -> Agreement:
        verdicts = []
        for row, (ours, theirs) in enumerate(zip(pair.actual != 0, pair.expected != 0, strict=True)):
            is_here = np.arange(len(pair.actual))[:, None] == row
            alone = Pair(np.where(is_here, pair.actual, pair.expected), pair.expected, pair.axes)
            fit = _within(self.problem, theirs)
            verdict = fit.coef.judge(alone)
            if verdict.status == "fail" and (ours != theirs).any() and ours.sum() == theirs.sum():
                other = _within(self.problem, ours)
                if abs(other.residual - fit.residual) <= tolerance.GROWTH * fit.movement:
                    verdict = Agreement("excused", None, f"{verdict.message}; the two subsets fit equally well")
            verdicts.append(verdict)
        return worst(verdicts)


def _within(problem: Problem, chosen: Any) -> Conditioning:
    return Conditioning(problem, np.where(chosen, 0.0, np.nan))


def _compressed(problem: Problem) -> Problem:
    """The same least-squares problem in no more rows than columns, since each size takes a decomposition."""
    weighted = np.column_stack([problem.x, problem.y]) * np.sqrt(problem.weights)[:, None]
    factor = np.asarray(np.linalg.qr(weighted, mode="r"))
    return Problem(factor[:, :-1], factor[:, -1], np.ones(len(factor)), np.zeros(len(factor)), problem.new)


@np.errstate(all="ignore")
def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    whole = Problem.of(inputs)
    problem, rows = _compressed(whole), len(whole.y)
    fits = [_within(problem, chosen) for chosen in np.asarray(reference["which"])]
    condition: Floats = 2 * np.array([fit.residual_condition for fit in fits])
    of_all = 2 * Conditioning(problem).residual_condition
    share = Close(noise=condition * (1 - np.ravel(reference.get("rsq", 0.0))) + condition[0], scale=1.0)
    return {
        **dict.fromkeys(("which", "coef", "coef_at"), _SameOrTied(problem)),
        "rss": Close(condition, scale=fits[0].size ** 2),
        "rsq": share,
        "adjr2": replace(share, noise=np.multiply(share.noise, rows)),
        "cp": Close(condition + of_all, rows * (condition + of_all), rows),
        "bic": Close(condition, rows * (condition + condition[0]), rows),
        "by_size": Close(noise=np.column_stack([fit.movement_at(problem.new) for fit in fits])),
    }


def _with_its_cause(call: Recomputed) -> Agreement | None:
    """leaps has two ways of giving a wrong answer. They stay mismatches."""
    if call.evidence.get("abandoned"):
        cause = (
            "leaps gave up its search, with only the warning 'XHAUST returned error code', so its subsets are not"
            " the best. Scale the columns first"
        )
    elif call.evidence.get("reordered") and "coef_at" in call.ours:
        cause = (
            "leaps has moved linearly dependent columns to the end, and its coef() then fits other columns than those"
            " that summary() shows. Drop the dependent columns first"
        )
    else:
        return None
    return replace(call.agreement, message=f"{call.agreement.message}; {cause}")


REGSUBSETS = Model(
    name="regsubsets",
    task="regression",
    fit=lambda x, y, **options: models.regsubsets(x, y, **options),
    quantities=_quantities,
    comparisons=_comparisons,
    measured=("x", "y"),
    stands_for=("leaps::regsubsets",),
    second_look=_with_its_cause,
)
