"""How far a regression's results can move when its inputs move in the last bit.

These are the first-order bounds of least-squares perturbation theory (Higham, Accuracy and Stability of
Numerical Algorithms, chapter 20), for columns scaled to unit length. They come from numpy's SVD and from the
reference answer, never from the fit under test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eslparity.arrays import Floats
from eslparity.parity import Close, Comparison, Values, tolerance


@dataclass(frozen=True)
class Problem:
    """A regression as arrays, with the intercept among the columns."""

    x: Floats
    y: Floats
    weights: Floats
    offset: Floats
    new: Floats

    @classmethod
    def of(cls, inputs: Values, y: Any = None) -> "Problem":
        rows, width = np.shape(inputs["x"])

        def columns(x: Any) -> Floats:
            return np.column_stack([np.ones((len(x), int(inputs.get("intercept", True)))), x])

        def given(name: str, default: Floats) -> Floats:
            return default if inputs.get(name) is None else np.asarray(inputs[name], dtype=float)

        response = np.asarray(inputs["y"] if y is None else y, dtype=float)
        weights, offset = given("weights", np.ones(rows)), given("offset", np.zeros(rows))
        return cls(columns(inputs["x"]), response, weights, offset, columns(given("new", np.empty((0, width)))))


class Conditioning:
    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, coef: Any = None) -> None:
        """`coef` is the reference's, and tells which columns are aliased."""
        root = np.sqrt(problem.weights)
        self._kept = np.ones(problem.x.shape[1], dtype=bool) if coef is None else ~np.isnan(np.ravel(coef))
        weighted, response = problem.x * root[:, None], (problem.y - problem.offset) * root
        lengths = np.linalg.norm(weighted, axis=0)
        self._kept &= lengths > 0
        left, singular, right = np.linalg.svd((weighted / lengths)[:, self._kept], full_matrices=False)
        rank = len(singular) if coef is not None else np.count_nonzero(singular > tolerance.GROWTH)
        left, singular, right = left[:, :rank], singular[:rank], right[:rank]
        self._whitening = np.zeros((len(lengths), len(singular)))
        self._whitening[self._kept] = right.T / singular / lengths[self._kept, None]
        self._coef = self._whitening @ (left.T @ response)
        outside = np.linalg.norm((np.abs(problem.y) + np.abs(problem.offset)) * root)

        self.kappa = float(singular.max(initial=1.0) / singular.min(initial=1.0))
        self.size = outside + lengths @ np.abs(self._coef)
        """Of the terms that cancel to leave the residual."""
        self.residual = max(np.linalg.norm(response - weighted @ self._coef), tolerance.EPSILON * self.size)
        self.movement = self.size + self.kappa * self.residual
        """Of the fitted values, as a whole."""
        self.residual_condition = self.size / self.residual + self.kappa
        self.unscaled_se = np.linalg.norm(self._whitening, axis=1)
        self.coef_scale = outside / lengths
        self.response_scale = outside / np.linalg.norm(root)

    @property
    def coef(self) -> Close:
        return Close(noise=self.unscaled_se * self.movement, scale=self.coef_scale)

    def reach(self, x: Floats) -> Floats:
        """The standard error of a prediction at each row, per unit of noise."""
        return np.asarray(np.linalg.norm(np.nan_to_num(x) @ self._whitening, axis=1))

    def movement_at(self, x: Floats) -> Floats:
        return np.asarray(self.reach(x) * self.movement + np.abs(np.nan_to_num(x)) @ np.abs(self._coef))

    @np.errstate(all="ignore")
    def inference(self, sigma: Any, condition: Any, dof: float) -> dict[str, Comparison]:
        """Comparisons for the coefficient table, given the relative condition of the standard errors."""
        sigma = np.fmax(sigma, tolerance.EPSILON * self.response_scale)
        se = sigma * self.unscaled_se
        t, t_noise = np.abs(self._coef) / se, self.movement / sigma
        tail_slope = np.fmin(1 + t, (1 + dof) / t)  # bounds |d log p / dt|
        return {
            "coef": self.coef,
            "se": Close(condition),
            "vcov": Close(2 * condition, 2 * condition * np.outer(se, se), np.outer(se, se)),
            "statistic": Close(condition, t_noise, 1.0),
            "p_value": Close(tail_slope * (t * condition + t_noise) + condition),
        }

    @np.errstate(all="ignore")
    def diagnostics(self, problem: Problem, sigma: Any, condition: Any, reference: Values) -> dict[str, Comparison]:
        """A standardised residual divides by 1 - leverage, and a studentised one by what is left of the deviance."""
        leverages = np.ravel(reference.get("leverages", 0.0))
        relative = (condition + self.kappa) / np.abs(1 - leverages)
        noise = self.movement / np.fmax(sigma, tolerance.EPSILON * self.response_scale) / np.abs(1 - leverages)
        standardised = np.nan_to_num(np.abs(reference.get("rstandard", 0.0)))
        left = np.abs(1 - standardised**2 / reference.get("df_residual", np.inf))
        centred = problem.new - problem.x.mean(axis=0)
        by_column = self.unscaled_se * self.movement + np.abs(self._coef)
        term_noise = (np.abs(np.nan_to_num(centred)) + np.abs(problem.x).mean(axis=0)) @ by_column
        return {
            "leverages": Close.beside(1.0, self.kappa + condition),
            "rstandard": Close(relative, noise, 1.0),
            "rstudent": Close((relative + standardised * noise) / left, noise / left, 1.0),
            "cooks_distance": Close(3 * relative, (1 + standardised) * (2 * noise + relative) / (1 - leverages), 1.0),
            "vif": Close(2 * len(self._coef) * (self.kappa + condition)),
            "by_term": Close(noise=term_noise[:, None], scale=self.response_scale),
        }

    @np.errstate(all="ignore")
    def interval(self, centre: Close, half_width: Any, condition: Any) -> Close:
        """For a table of limits with a row for each element of `centre`."""
        noise, scale = centre.noise + half_width * condition, np.fmax(centre.scale, half_width)
        return Close(condition, np.reshape(noise, (-1, 1)), np.reshape(scale, (-1, 1)))


@np.errstate(all="ignore")
def table_comparisons(prefix: str, deviances: Sequence[Close], reference: Values) -> dict[str, Comparison]:
    """For a table of deviances, their differences and a test of each. `deviances` has the comparison of each fit's."""
    if f"{prefix}_left" not in reference:
        return {}
    left, df_left = np.ravel(reference[f"{prefix}_left"]), np.ravel(reference[f"{prefix}_df_left"])
    noise, scale = (max(float(np.max(getattr(each, part))) for each in deviances) for part in ("noise", "scale"))
    gain, smallest = np.abs(np.diff(left, prepend=np.nan)), left[df_left.argmin()]
    relative = 2 * noise / gain + noise / smallest
    # |d log p / d log F| is at most half the chi-square, and at most half the residual degrees of freedom.
    chi_square = np.fmax(gain, gain / smallest * df_left.min())
    return {
        f"{prefix}_left": Close(noise=noise, scale=scale),
        f"{prefix}_gain": Close(noise=2 * noise, scale=scale),
        f"{prefix}_f": Close(relative, 2 * noise / smallest * df_left.min(), 1.0),
        f"{prefix}_p": Close(relative * np.fmax(chi_square, np.sqrt(chi_square))),
    }
