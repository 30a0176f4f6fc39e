"""Generalized linear models, as R's `glm`."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import FitWarning, InputError, warn
from eslparity.models import anova
from eslparity.models.anova import Test
from eslparity.models.boundary import Boundary
from eslparity.models.design import Design
from eslparity.models.families import Family, family_named
from eslparity.models.formatting import alone, as_text, together
from eslparity.models.irls import Irls, Outcome
from eslparity.models.links import EPSILON, LINKS
from eslparity.models.profile import profile_limits
from eslparity.models.regression import RegressionFit, checked_weights, frame, upper_probability, with_aliased_missing
from eslparity.models.summary import DIGITS, Summary, aligned, missing_lines, summarise

if TYPE_CHECKING:
    import pandas as pd

CONVERGENCE = 1e-8
MOST_ITERATIONS = 25
Scale = Literal["link", "response", "terms"]


@dataclass(frozen=True, eq=False, repr=False)
class GeneralizedFit(RegressionFit):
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

    @property
    def pearson_residuals(self) -> Floats:
        return np.asarray((self.y - self.fitted) * np.sqrt(self.weights / self._irls.family.variance(self.fitted)))

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, X: Any = None, *, type: Literal["link", "response"], offset: ArrayLike | None = None
    ) -> Floats: ...

    @overload
    def predict(
        self, X: Any = None, *, type: Scale, offset: ArrayLike | None = None, se_fit: bool = False
    ) -> "pd.DataFrame": ...

    def predict(
        self, X: Any = None, *, type: Scale, offset: ArrayLike | None = None, se_fit: bool = False
    ) -> "Floats | pd.DataFrame":
        """`type` has no default: R's default, the link scale, is too often taken for a probability.

        With `se_fit`, the columns fit and se_fit. For `terms`, a column a term.
        """
        arrays.same_rows(X=X, offset=offset)
        arrays.one_of(type, "type", ("link", "response", "terms"))
        x, eta = self._linear_predictor(X, offset)
        if type == "terms":
            return self._by_term(x, se_fit)
        with np.errstate(over="ignore", divide="ignore"):
            fit, slope = (eta, np.ones(1)) if type == "link" else self._irls.link.invert(eta)
        return frame({"fit": fit, "se_fit": self._se_fit(x) * np.abs(slope)}) if se_fit else fit

    def anova(self, *others: "GeneralizedFit", test: Test | None = None) -> "pd.DataFrame":
        """The deviance that each term removes, or the comparison with `others`.

        The default test is F where the dispersion is estimated, and Chisq where it is not.
        """
        if others:
            return anova.between((self, *others), ("Resid. Df", "Resid. Dev", "Df", "Deviance"), test)
        design, steps = self._design, {"NULL": (self.df_null, self.null_deviance)}
        ends = {term: end for end, term in enumerate(design.terms, 1) if end > design.intercept}
        with warnings.catch_warnings(action="ignore", category=FitWarning):
            irls = replace(self._irls, response=self._irls.family.read(self.y, self.weights))
        for term, end in ends.items():
            outcome = self._outcome
            if end < len(design.terms):
                outcome = irls.run(design.matrix[:, :end], _offset(design), irls.first_eta)
            steps[term] = self.nobs - len(outcome.solution.kept), outcome.point.deviance
        return anova.of_deviance(self, steps, test)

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
        null, residual = aligned(together([self.null_deviance, self.deviance], DIGITS + 1))
        df_null, df_residual = aligned([str(self.df_null), str(self.df_residual)])
        lines = [
            f"(Dispersion parameter for {self._irls.family.title} family taken to be {alone(self.dispersion, 7)})",
            "",
            f"    Null deviance: {null}  on {df_null}  degrees of freedom",
            f"Residual deviance: {residual}  on {df_residual}  degrees of freedom",
            *missing_lines(self),
            f"AIC: {alone(self.aic, DIGITS + 1).replace('NaN', 'NA')}",
            "",
            f"Number of Fisher Scoring iterations: {self.iterations}",
        ]
        return summarise(self, *self._call, [], lines)

    @property
    def _call(self) -> tuple[str, str]:
        family = self._irls.family
        theta = as_text(family.theta) if family.theta else None
        variance = family.variance_name and f'"{family.variance_name}"'
        return "glm", f", family = {self.family}({', '.join(filter(None, (theta, self.link, variance)))})"

    @property
    def _parameters(self) -> int:
        return self.rank + self._irls.family.own_parameters

    @property
    def _studentises(self) -> bool:
        return self.family not in ("binomial", "poisson")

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
    theta: float | None = None,
    variance: str | None = None,
) -> GeneralizedFit:
    """Maximum likelihood by IRLS, with no penalty.

    A binomial `y` is 0/1, labels (the first level is failure), proportions with the trials as `weights`,
    or two columns of successes and failures. The family "negative.binomial" needs `theta`, and "quasi" takes a
    `variance`.
    """
    arrays.same_rows(X=X, y=y, weights=weights, offset=offset, etastart=etastart, mustart=mustart)
    design = Design.of(X, intercept, offset)
    chosen = family_named(family, theta, variance)
    return fit_generalized(design, y, chosen, link, weights, epsilon, maxit, start, etastart, mustart)


def fit_generalized(
    design: Design,
    y: Any,
    family: Family,
    link: str | None,
    weights: ArrayLike | None,
    epsilon: float,
    maxit: int,
    start: ArrayLike | None,
    etastart: ArrayLike | None = None,
    mustart: ArrayLike | None = None,
) -> GeneralizedFit:
    link = link or family.links[0]
    arrays.one_of(link, f"The link of the {family.name} family", family.links)
    if not epsilon > 0:
        raise InputError(f"epsilon is {epsilon}. It must be positive; R's default is {CONVERGENCE}.")
    x, offset = design.matrix, _offset(design)
    response = family.read(y, checked_weights(weights, len(x)))
    irls = Irls(family, LINKS[link], response, epsilon, arrays.whole(maxit, "maxit", 1))

    coef = None
    if etastart is not None:
        eta = arrays.vector(etastart, "etastart", len(x))
    elif start is not None:
        coef = arrays.vector(arrays.by_name(start, design.names, "start"), "start", x.shape[1], "coefficients")
        eta = x @ coef + offset
    elif mustart is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            eta = irls.link.apply(arrays.vector(mustart, "mustart", len(x)))
    else:
        eta = irls.first_eta
    outcome = irls.run(x, offset, eta, coef)
    for doubt in _doubts(family.name, outcome):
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
