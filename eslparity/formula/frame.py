"""R's model frame: evaluate on all rows, then take the subset, then drop incomplete rows and unused levels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.evaluation import Basis, Evaluator
from eslparity.formula.layout import Layout, require_frame, total_offset
from eslparity.formula.syntax import parse
from eslparity.formula.terms import read_terms
from eslparity.formula.variables import Factor, Numbers, Variable, read_column
from eslparity.models.design import Design

PerRow = str | ArrayLike | None
"""An R expression in the data's columns, or a value for each row."""


@dataclass(frozen=True, eq=False)
class ModelFrame:
    design: Design
    response: Variable
    response_name: str
    weights: Floats | None


def model_frame(
    formula: str,
    data: pd.DataFrame,
    *,
    subset: PerRow = None,
    weights: PerRow = None,
    keep_unused_levels: bool = False,
) -> ModelFrame:
    terms = read_terms(formula, [str(name) for name in require_frame(data).columns])
    bases: dict[str, Basis] = {}
    evaluator = Evaluator(data, bases)
    response = evaluator.variable(terms.response)
    values = [evaluator.variable(node) for node in terms.variables]
    offset = total_offset(terms, evaluator)
    weight = None if weights is None else _per_row(weights, "weights", evaluator, data).values[:, 0]
    if weight is not None:
        arrays.same_length(len(weight), "weights", len(data))

    incomplete = np.any([each.missing for each in (response, *values)], axis=0)
    for extra in (offset, weight):
        incomplete |= False if extra is None else np.isnan(extra)
    wanted = np.ones(len(data)) if subset is None else _subset(subset, evaluator, data)
    kept = (wanted == 1) & ~incomplete
    if not kept.any():
        raise InputError("No rows are left after the subset and dropping those with a missing value. Check both.")

    def fitted_rows(value: Variable) -> Variable:
        value = value.rows(kept)
        drops = isinstance(value, Factor) and not (keep_unused_levels and value.declared)
        return value.as_factor().without_unused_levels() if drops else value

    rows = dict(enumerate(map(fitted_rows, values)))
    layout = Layout.learn(terms, bases, rows)
    matrix, names, owners = layout.columns(rows, int(kept.sum()))
    arrays.finite(matrix, "The model matrix")
    offset = None if offset is None else arrays.finite(offset[kept], "offset")
    dropped = int(np.sum((wanted != 0) & ~kept))
    design = Design(
        matrix,
        tuple(names),
        tuple(owners),
        layout,
        terms.intercept,
        offset,
        " ".join(formula.split()),
        dropped,
    )
    return ModelFrame(design, fitted_rows(response), str(terms.response), None if weight is None else weight[kept])


def _per_row(given: str | ArrayLike, name: str, evaluator: Evaluator, data: pd.DataFrame) -> Numbers:
    if isinstance(given, str):
        value = evaluator.variable(parse(given))
    elif np.ndim(given) != 1:
        raise InputError(f"{name} must be an R expression such as 'x > 0', or have one value a row.")
    elif isinstance(given, pd.Series) and len(given) == len(data) and not given.index.equals(data.index):
        raise InputError(f"The index of {name} is not that of the data. Reindex it, or pass {name}.to_numpy().")
    else:
        value = read_column(pd.Series(given, name=name))
    if not isinstance(value, Numbers) or len(value.suffixes) > 1:
        raise InputError(f"{name} must be one column of numbers or booleans, not categories or text.")
    return value


def _subset(given: str | ArrayLike, evaluator: Evaluator, data: pd.DataFrame) -> Floats:
    value = _per_row(given, "subset", evaluator, data)
    if not value.logical:
        raise InputError(
            "subset must be true or false for each row, as in 'year < 2005'. Row numbers are refused, because R"
            " counts them from 1 and pandas from 0: pass np.isin(np.arange(1, n + 1), rows), or data.iloc[...]."
        )
    arrays.same_length(len(value.values), "subset", len(data))
    return value.values[:, 0]
