"""Subsets and component regressions, from a formula and a data frame."""

import pandas as pd
from numpy.typing import ArrayLike

from eslparity.errors import InputError
from eslparity.formula.fitting import _features, _numeric_response
from eslparity.formula.frame import ModelFrame, PerRow, model_frame
from eslparity.models.component_regression import (
    ComponentFit,
    Validation,
    fit_components,
    partial_directions,
    principal_directions,
)
from eslparity.models.design import Design
from eslparity.models.subsets import Search, Subsets, fit_subsets
from eslparity.rng import RStream


def regsubsets(
    formula: str,
    data: pd.DataFrame,
    nvmax: int | None = 8,
    method: Search = "exhaustive",
    *,
    subset: PerRow = None,
    weights: PerRow = None,
    force_in: ArrayLike = (),
) -> Subsets:
    """`eslparity.regsubsets` from an R formula. Each column of a factor is chosen by itself."""
    frame = model_frame(formula, data, subset=subset, weights=weights)
    return fit_subsets(*_columns_and_response(frame), nvmax, method, frame.weights, frame.design.intercept, force_in)


def pcr(
    formula: str,
    data: pd.DataFrame,
    ncomp: int | None = None,
    scale: bool = False,
    *,
    subset: PerRow = None,
    validation: Validation = "none",
    segments: int | ArrayLike = 10,
    rng: RStream | None = None,
) -> ComponentFit:
    """`eslparity.pcr` from an R formula."""
    design, y = _columns_and_response(model_frame(formula, data, subset=subset))
    return fit_components(principal_directions, design, y, ncomp, scale, validation, segments, rng)


def plsr(
    formula: str,
    data: pd.DataFrame,
    ncomp: int | None = None,
    scale: bool = False,
    *,
    subset: PerRow = None,
    validation: Validation = "none",
    segments: int | ArrayLike = 10,
    rng: RStream | None = None,
) -> ComponentFit:
    """`eslparity.plsr` from an R formula."""
    design, y = _columns_and_response(model_frame(formula, data, subset=subset))
    return fit_components(partial_directions, design, y, ncomp, scale, validation, segments, rng)


def _columns_and_response(frame: ModelFrame) -> tuple[Design, ArrayLike]:
    if frame.design.offset is not None:
        raise InputError("This model takes no offset(). Subtract it from the response instead.")
    return _features(frame.design), _numeric_response(frame).values
