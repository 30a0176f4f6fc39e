"""Generalized linear models, as R's `glm`."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError, warn
from eslparity.models.boundary import Boundary
from eslparity.models.design import Design
from eslparity.models.families import FAMILIES
from eslparity.models.irls import Irls, Outcome
from eslparity.models.links import EPSILON, LINKS
from eslparity.models.profile import profile_limits
from eslparity.models.regression import Regression, checked_weights, upper_probability, with_aliased_missing
from eslparity.models.summary import Summary, summarise_generalized

if TYPE_CHECKING:
    import pandas as pd

CONVERGENCE = 1e-8
MOST_ITERATIONS = 25


@dataclass(frozen=True, eq=False, repr=False)
class GeneralizedFit(Regression):
    _irls: Irls
    _outcome: Outcome

    @property
    def family(self) -> str:
        return self._irls.family.name

    @property
    def link(self) -> str:
        return self._irls.link.name

    @property
    def iterations(self) -> int:
        return self._outcome.iterations

    @property
    def converged(self) -> bool:
        return self._outcome.converged

    @property
    def deviance(self) -> float:
        return self._outcome.point.deviance

    @cached_property
    def null_deviance(self) -> float:
        """Of the model with the intercept and the offset alone, where the fit has them."""
        design, rows = self._design, len(self.y)
        if not design.intercept:
            return self._irls.at(np.zeros(rows) + _offset(design)).deviance
        if design.offset is None:
            return self._irls.deviance(np.full(rows, np.average(self.y, weights=self.weights)))
        return self._irls.run(np.ones((rows, 1)), design.offset, self._irls.link.apply(self.fitted)).point.deviance

    @property
    def df_null(self) -> int:
        return self.nobs - self._design.intercept

    @cached_property
    def dispersion(self) -> float:
        if not self._estimates_dispersion:
            return 1.0
        working = (self.y - self.fitted) / self._outcome.point.slope
        return float(self._solve_weights @ working**2) / self.df_residual if self.df_residual else np.nan

    @cached_property
    def loglik(self) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._irls.family.loglik(self._irls.response, self.fitted, self.deviance)

    @property
    def bic(self) -> float:
        # Unlike lm, R's glm counts rows of weight zero here.
        return -2 * self.loglik + float(np.log(len(self.y))) * self._parameters

    @property
    def working_weights(self) -> Floats:
        """Those of the last solve, from which the standard errors come."""
        return arrays.read_only(self._outcome.solve_weights)

    @property
    def deviance_residuals(self) -> Floats:
        squares = self.weights * self._irls.family.unit_deviance(self.y, self.fitted)
        return np.asarray(np.sign(self.y - self.fitted) * np.sqrt(np.maximum(squares, 0)))

    def predict(self, X: Any = None, *, type: Literal["link", "response"], offset: ArrayLike | None = None) -> Floats:
        """`type` has no default: R's default, the link scale, is too often taken for a probability."""
        arrays.one_of(type, "type", ("link", "response"))
        eta = self._linear_predictor(X, offset)[1]
        with np.errstate(over="ignore", divide="ignore"):
            return eta if type == "link" else self._irls.link.invert(eta)[0]

    def confint(self, level: float = 0.95, *, method: Literal["profile", "wald"]) -> "pd.DataFrame":
        """`profile` is R's `confint`, and `wald` its `confint.default`."""
        arrays.one_of(method, "method", ("profile", "wald"))
        reach = special.ndtri(upper_probability(level)) * self.se
        if method == "wald":
            return self._interval_table(self.coef - reach, self.coef + reach, level)
        if not self.dispersion > 0:
            raise InputError("The fit leaves nothing to estimate the dispersion from, so it has no profile.")
        x, offset = self._design.matrix, _offset(self._design)
        limits = profile_limits(self._irls, x, offset, self._outcome, self.se, self.dispersion, level)
        return self._interval_table(limits[:, 0], limits[:, 1], level)

    def boundary(self, cut: float = 0.5) -> Boundary:
        """Where the fitted mean equals `cut`."""
        with np.errstate(divide="ignore", invalid="ignore"):
            point = self._irls.link.apply(np.array([cut], dtype=float))[0]
        if not np.isfinite(point) or self.link == "inverse":
            raise InputError(f"The {self.link} link has no boundary at a mean of {cut}. Use predict instead.")
        return self._boundary(point)

    def summary(self) -> Summary:
        return summarise_generalized(self)

    @property
    def _estimates_dispersion(self) -> bool:
        return self._irls.family.estimates_dispersion

    @property
    def _solve_weights(self) -> Floats:
        return self.working_weights


def glm(
    X: ArrayLike,
    y: ArrayLike,
    family: str = "gaussian",
    link: str | None = None,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    intercept: bool = True,
    start: ArrayLike | None = None,
    etastart: ArrayLike | None = None,
    mustart: ArrayLike | None = None,
    epsilon: float = CONVERGENCE,
    maxit: int = MOST_ITERATIONS,
) -> GeneralizedFit:
    """Maximum likelihood by IRLS, with no penalty.

    A binomial `y` is 0/1, labels (the first level is failure), proportions with the trials as `weights`,
    or two columns of successes and failures.
    """
    design = Design.of(X, intercept, offset)
    return fit_generalized(design, y, family, link, weights, epsilon, maxit, start, etastart, mustart)


def fit_generalized(
    design: Design,
    y: Any,
    family: str,
    link: str | None,
    weights: ArrayLike | None,
    epsilon: float,
    maxit: int,
    start: ArrayLike | None,
    etastart: ArrayLike | None = None,
    mustart: ArrayLike | None = None,
) -> GeneralizedFit:
    arrays.one_of(family, "family", tuple(FAMILIES))
    chosen = FAMILIES[family]
    link = link or chosen.links[0]
    arrays.one_of(link, f"The link of the {family} family", chosen.links)
    if not epsilon > 0:
        raise InputError(f"epsilon is {epsilon}. It must be positive; R's default is {CONVERGENCE}.")
    x, offset = design.matrix, _offset(design)
    response = chosen.read(y, checked_weights(weights, len(x)))
    irls = Irls(chosen, LINKS[link], response, epsilon, arrays.whole(maxit, "maxit", 1))

    coef = None
    if etastart is not None:
        eta = arrays.vector(etastart, "etastart", len(x))
    elif start is not None:
        coef = arrays.vector(arrays.by_name(start, design.names, "start"), "start", x.shape[1], "coefficients")
        eta = x @ coef + offset
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            eta = irls.link.apply(response.first_mean if mustart is None else arrays.vector(mustart, "mustart", len(x)))
    outcome = irls.run(x, offset, eta, coef)
    for doubt in _doubts(family, outcome):
        warn(doubt)
    coef = with_aliased_missing(outcome.coef, outcome.solution)
    return GeneralizedFit(coef, outcome.point.mu, response.y, response.weights, design, outcome.solution, irls, outcome)


def _offset(design: Design) -> Floats | float:
    return 0.0 if design.offset is None else design.offset


def _doubts(family: str, outcome: Outcome) -> list[str]:
    """R's warnings, in its words so that they can be looked up."""
    mu, edge = outcome.point.mu, 10 * EPSILON
    doubts = {
        "algorithm did not converge": not outcome.converged,
        "algorithm stopped at boundary value": outcome.was_halved,
        "fitted probabilities numerically 0 or 1 occurred": family == "binomial"
        and (mu.min() < edge or mu.max() > 1 - edge),
        "fitted rates numerically 0 occurred": family == "poisson" and mu.min() < edge,
    }
    return [doubt for doubt, applies in doubts.items() if applies]
