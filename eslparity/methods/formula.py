"""The formula method: any model from a formula and a frame, with its model matrix among the quantities."""

import re
from typing import Any

import numpy as np
import pandas as pd

from eslparity import formula as fitting
from eslparity import models
from eslparity.arrays import Floats
from eslparity.methods.model import Fitted
from eslparity.methods.quantities import label_texts
from eslparity.methods.registry import all_models
from eslparity.parity import Close, Comparisons, Method, Values, tolerance

_POLYNOMIAL_CONDITION = 1e3
"""R gets poly's columns from the QR of a table of powers, which costs it up to this much."""
_POLYNOMIAL_CONTRAST = re.compile(r"(\.[LQC]|\^\d+)(:|$)")


def _compute(formula: str, data: pd.DataFrame, model: str, new: pd.DataFrame | None = None, **options: Any) -> Values:
    """A classifier needs `new`. `weights` and `subset` are R expressions."""
    described = all_models()[model]
    fit = getattr(fitting, model)(formula, data, **options)
    single = fit.fits[0] if isinstance(fit, models.MultipleFit) else fit
    design = single._design
    values = Fitted(described, fit).values({"new": new, "seed": 1})
    values["design"] = pd.DataFrame(design.matrix, columns=design.names)
    if new is not None:
        values["new_design"] = pd.DataFrame(design.new_rows(new), columns=design.names)
    if described.task == "classification":
        return values | {"groups": label_texts(fit.levels[fit._codes])}
    values["y"] = fit.y if single is fit else np.column_stack([each.y for each in fit.fits])
    values["weights"] = single.weights
    values["offset"] = np.zeros(len(single.y)) if design.offset is None else design.offset
    return values


def _column_sizes(design: pd.DataFrame, coef: Any) -> Floats:
    """R's contr.poly leaves about 1e-16 for a zero, and an interaction can keep only those rows.

    Such a column is rounding error alone, and R drops it as aliased. It takes the size of the matrix.
    """
    sizes = np.abs(np.asarray(design, dtype=float)).max(axis=0)
    if coef is None:
        return np.asarray(sizes)
    largest, aliased = sizes.max(initial=0.0), pd.DataFrame(np.atleast_1d(coef)).isna().any(axis=1).to_numpy()
    has_contrast = np.array([bool(_POLYNOMIAL_CONTRAST.search(name)) for name in design.columns], dtype=bool)
    return np.asarray(np.where(has_contrast & aliased & (sizes < tolerance.GROWTH * largest), largest, sizes))


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    if "design" not in reference:
        return {}
    x = np.asarray(reference["design"], dtype=float)
    new = np.asarray(reference.get("new_design", x[:0]), dtype=float)
    model = all_models()[inputs["model"]]
    coef = reference.get("coef") if model.task == "regression" else None
    columns = Close.beside(_column_sizes(reference["design"], coef), _POLYNOMIAL_CONDITION)
    comparisons = {"design": columns, "new_design": columns}
    arrays = {**inputs, "x": x, "new": new, "intercept": False, "seed": 1}
    if model.task == "classification":
        return {**comparisons, **model.comparisons(arrays | {"g": np.ravel(reference["groups"])}, reference)}
    arrays |= {name: np.array(reference[name], dtype=float, ndmin=1) for name in ("y", "weights", "offset")}
    comparisons |= {name: Close.beside(np.abs(arrays[name]).max()) for name in ("y", "offset")}
    return {**comparisons, **model.comparisons(arrays, reference)}


FORMULA = Method("formula", "formula", _compute, _comparisons, ("data",), ("data",))
