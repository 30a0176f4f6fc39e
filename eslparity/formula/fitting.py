"""The models, from a formula and a data frame."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.frame import ModelFrame, PerRow, model_frame
from eslparity.formula.syntax import parse
from eslparity.formula.variables import Factor, Numbers
from eslparity.models.design import Design, Recipe
from eslparity.models.discriminant import Estimator
from eslparity.models.families import family_named
from eslparity.models.generalized import CONVERGENCE, MOST_ITERATIONS, GeneralizedFit, fit_generalized
from eslparity.models.labels import Labels
from eslparity.models.linear import ALIASING, LinearFit, fit_linear
from eslparity.models.linear_discriminant import SINGULAR, LdaFit, fit_lda
from eslparity.models.multinomial import MultinomialFit, fit_multinomial
from eslparity.models.negative_binomial import NegativeBinomialFit, fit_negative_binomial
from eslparity.models.quadratic_discriminant import QdaFit, fit_qda


def model_matrix(formula: str, data: pd.DataFrame) -> pd.DataFrame:
    """R's `model.matrix`, without the incomplete rows. The response may be left out, as in "~ x + g"."""
    is_one_sided = (tree := parse(formula)).is_operator("~") and len(tree.operands) == 1
    frame = model_frame(f"0 {formula}" if is_one_sided else formula, data, keep_unused_levels=True)
    return pd.DataFrame(frame.design.matrix, data.index[frame.rows], list(frame.design.names), copy=True)


def lm(
    formula: str, data: pd.DataFrame, *, subset: PerRow = None, weights: PerRow = None, tol: float = ALIASING
) -> LinearFit | Any:
    """`eslparity.lm` from an R formula. A `cbind` response gives a `MultipleFit`."""
    frame = model_frame(formula, data, subset=subset, weights=weights)
    response = _numeric_response(frame)
    names = [name if name and not name.isdecimal() else f"Y{j + 1}" for j, name in enumerate(response.suffixes)]
    return fit_linear(frame.design, response.values, names, frame.weights, tol)


def glm(
    formula: str,
    data: pd.DataFrame,
    family: str = "gaussian",
    link: str | None = None,
    *,
    subset: PerRow = None,
    weights: PerRow = None,
    start: ArrayLike | None = None,
    epsilon: float = CONVERGENCE,
    maxit: int = MOST_ITERATIONS,
    theta: float | None = None,
    variance: str | None = None,
) -> GeneralizedFit:
    """`eslparity.glm` from an R formula."""
    frame = model_frame(formula, data, subset=subset, weights=weights)
    has_classes = isinstance(frame.response, Factor) and family in ("binomial", "quasibinomial")
    y = _labels(frame) if has_classes else _numeric_response(frame).values
    return fit_generalized(
        frame.design, y, family_named(family, theta, variance), link, frame.weights, epsilon, maxit, start
    )


def glm_nb(
    formula: str, data: pd.DataFrame, link: str = "log", *, subset: PerRow = None, weights: PerRow = None
) -> NegativeBinomialFit:
    """`eslparity.glm_nb` from an R formula."""
    frame = model_frame(formula, data, subset=subset, weights=weights)
    return fit_negative_binomial(frame.design, _numeric_response(frame).values, link, frame.weights)


def multinom(formula: str, data: pd.DataFrame, *, subset: PerRow = None, weights: PerRow = None) -> MultinomialFit:
    """`eslparity.multinom` from an R formula."""
    frame = model_frame(formula, data, subset=subset, weights=weights)
    return fit_multinomial(frame.design, _labels(frame), frame.weights)


def lda(
    formula: str,
    data: pd.DataFrame,
    prior: ArrayLike | None = None,
    *,
    subset: PerRow = None,
    method: Estimator = "moment",
    tol: float = SINGULAR,
) -> LdaFit:
    """`eslparity.lda` from an R formula. Unlike lm, it keeps the unused levels of a categorical, as R does."""
    frame = model_frame(formula, data, subset=subset, keep_unused_levels=True)
    return fit_lda(_features(frame.design), _labels(frame), prior, method, tol)


def qda(
    formula: str,
    data: pd.DataFrame,
    prior: ArrayLike | None = None,
    *,
    subset: PerRow = None,
    method: Estimator = "moment",
) -> QdaFit:
    """`eslparity.qda` from an R formula."""
    frame = model_frame(formula, data, subset=subset, keep_unused_levels=True)
    return fit_qda(_features(frame.design), _labels(frame), prior, method)


def _numeric_response(frame: ModelFrame) -> Numbers:
    if isinstance(frame.response, Factor):
        raise InputError(
            f"The response {frame.response_name} holds categories or text, and this model needs numbers."
            " Convert it, or classify with a binomial glm, lda or qda."
        )
    arrays.finite(frame.response.values.squeeze(), frame.response_name)
    return frame.response


def _labels(frame: ModelFrame) -> Labels:
    if isinstance(frame.response, Numbers) and len(frame.response.suffixes) > 1:
        raise InputError(f"The response {frame.response_name} has several columns. Give one column of classes.")
    factor = frame.response.as_factor()
    return Labels(factor.levels, factor.codes)


@dataclass(frozen=True)
class _WithoutIntercept:
    recipe: Recipe

    def build(self, data: Any) -> tuple[Floats, None]:
        return self.recipe.build(data)[0][:, 1:], None


def _features(design: Design) -> Design:
    """The intercept decides how factors are coded, but is no feature."""
    if design.offset is not None:
        raise InputError("offset() has no meaning in discriminant analysis. Remove it from the formula.")
    if not design.intercept:
        return design
    matrix, names, terms = design.matrix[:, 1:], design.names[1:], design.terms[1:]
    return replace(
        design,
        matrix=matrix,
        names=names,
        terms=terms,
        recipe=_WithoutIntercept(design.recipe),
        intercept=False,
    )
