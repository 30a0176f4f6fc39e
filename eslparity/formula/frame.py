"""R's model frame: evaluate on all rows, then take the subset, then drop incomplete rows and unused levels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError
from eslparity.formula.arguments import is_typed, typed_numbers
from eslparity.formula.bins import Bins
from eslparity.formula.evaluation import Evaluator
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
    rows: Ints
    """Where in the data each of its rows comes from."""


def model_frame(
    formula: str,
    data: pd.DataFrame,
    *,
    subset: PerRow = None,
    weights: PerRow = None,
    keep_unused_levels: bool = False,
) -> ModelFrame:
    terms = read_terms(formula, [str(name) for name in require_frame(data).columns])
    evaluator = Evaluator(data)
    response = evaluator.variable(terms.response)
    values = [evaluator.variable(node) for node in terms.variables]
    offset = total_offset(terms, evaluator)
    weight = None if weights is None else _per_row(weights, "weights", evaluator, data).values[:, 0]
    if weight is not None:
        arrays.same_length(len(weight), "weights", len(data))

    incomplete = np.any([each.missing for each in (response, *values)], axis=0)
    for extra in (offset, weight):
        incomplete |= False if extra is None else np.isnan(extra)
    wanted = np.arange(len(data)) if subset is None else _subset(subset, evaluator, data)
    kept = wanted[(wanted >= 0) & ~incomplete[wanted]]
    if not kept.size:
        raise InputError("No rows are left after the subset and dropping those with a missing value. Check both.")

    def fitted_rows(value: Variable) -> Variable:
        value = value.rows(kept)
        drops = isinstance(value, Factor) and not (keep_unused_levels and value.declared)
        return value.as_factor().without_unused_levels() if drops else value

    rows = dict(enumerate(map(fitted_rows, values)))
    layout = Layout.learn(terms, evaluator.bases, rows)
    matrix, names, owners = layout.columns(rows, len(kept))
    arrays.finite(matrix, "The model matrix")
    offset = None if offset is None else arrays.finite(offset[kept], "offset")
    used = {name for node in (*terms.variables, *terms.offsets) for name in node.names()}
    design = Design(
        matrix,
        tuple(names),
        tuple(owners),
        layout,
        terms.intercept,
        offset,
        " ".join(formula.split()),
        len(wanted) - len(kept),
        _Relearning(layout, data.iloc[kept, data.columns.map(str).isin(used)]) if layout.depends_on_rows else None,
    )
    return ModelFrame(
        design, fitted_rows(response), str(terms.response), None if weight is None else weight[kept], kept
    )


@dataclass(frozen=True, eq=False)
class _Relearning:
    layout: Layout
    data: pd.DataFrame

    def __call__(self, rows: Ints) -> Floats:
        """Bins stay, since they name the columns."""
        bins = {call: basis for call, basis in self.layout.bases.items() if isinstance(basis, Bins)}
        evaluator = Evaluator(self.data.iloc[rows], dict(bins))
        for node in self.layout.terms.variables:
            evaluator.variable(node)
        return replace(self.layout, bases=evaluator.bases).build(self.data)[0]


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


def _subset(given: str | ArrayLike, evaluator: Evaluator, data: pd.DataFrame) -> Ints:
    """The positions of the rows, and -1 where a condition is missing."""
    if isinstance(given, str) and is_typed(node := parse(given)) and node.value not in ("TRUE", "FALSE"):
        return _positions(typed_numbers(node), len(data))
    if _holds_labels(given):
        raise InputError(
            "subset holds labels of the index, and row numbers count from 1, as in R. To choose rows by their labels,"
            " pass subset=data.index.isin(labels), or data.loc[labels] as the data."
        )
    is_numbered = isinstance(given, pd.Series) and given.dtype.kind in "iuf"  # then its index does not matter
    value = _per_row(np.asarray(given) if is_numbered else given, "subset", evaluator, data)
    wanted = value.values[:, 0]
    if not value.logical:
        return _positions(wanted, len(data))
    arrays.same_length(len(wanted), "subset", len(data))
    return np.asarray(np.where(np.isnan(wanted), -1, np.arange(len(data)))[wanted != 0])


def _holds_labels(given: object) -> bool:
    """An Index, or the Series that is made from one."""
    if isinstance(given, pd.Series) and len(given) and given.index.equals(pd.Index(given)):
        given = given.index
    return isinstance(given, pd.Index) and given.dtype.kind != "b"


def _positions(numbers: Floats, rows: int) -> Ints:
    if (numbers == 0).any():
        raise InputError(
            "subset holds 0, and row numbers count from 1, as in R. Add 1 to positions, and turn 0/1 into booleans."
        )
    if not ((numbers % 1 == 0) & (np.abs(numbers) <= rows)).all() or len(np.unique(np.sign(numbers))) > 1:
        raise InputError(f"The row numbers in subset must be whole, from 1 to {rows}, or all negative to leave out.")
    positions = np.abs(numbers).astype(np.intp) - 1
    return np.asarray(np.setdiff1d(np.arange(rows), positions) if (numbers < 0).any() else positions)
