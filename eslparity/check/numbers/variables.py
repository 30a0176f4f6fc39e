"""For a prediction by hand: which of a fit's variables a value is, and what the fit's design makes of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.numbers.flow import Flow, Model
from eslparity.check.numbers.rows import Lineages
from eslparity.check.trace.calls import Fit
from eslparity.check.trace.steps import Step, Value

_NAME = r"[A-Za-z.][\w.$]*"
_POWER = re.compile(rf"I\(({_NAME})\^(\d+)\)|poly\(({_NAME}), [^)]*raw = T\w*\)(\d+)")
_ORTHOGONAL = re.compile(rf"poly\(({_NAME}), (?:degree = )?\w+\)(\d+)")
_TRANSFORMED = re.compile(rf"(log|sqrt|exp)\(({_NAME})\)")


@dataclass(frozen=True)
class Variable:
    name: str
    beside: Mapping[str, Floats]
    """It and the other columns of the same rows."""


def identify(leaf: Step, fit: Fit, flow: Flow, lineages: Lineages) -> Variable | None:
    values = leaf.value.cells.ravel()
    features = [fit.rows.columns[j] for j in fit.rows.features]
    for table in (
        _table_behind(leaf, features, flow, lineages),
        dict(zip(fit.rows.columns, fit.rows.X.T, strict=True)),
    ):
        names = [name for name, column in table.items() if np.array_equal(column, values)]
        if name := next((name for name in names if _is_used(name, features)), None):
            return Variable(name, table)
    step = leaf
    while step.op in ("<-", "name"):
        if _is_used(step.label, features):
            return Variable(step.label, {step.label: values})
        step = next(iter(step.inputs), Step(op=""))
    return None


def _is_used(name: str, features: list[str]) -> bool:
    return any(name == each or name in re.findall(_NAME, each) for each in features)


def _table_behind(leaf: Step, features: list[str], flow: Flow, lineages: Lineages) -> dict[str, Floats]:
    """The columns of the data frame, the matrix or the single row from which the leaf was picked."""
    for earlier, at in lineages.of(leaf):
        value = earlier.value
        if value.kind == "frame":
            numeric = {name: each.cells for name, each in value.columns.items() if each.kind == "number"}
            return {name: cells[at] for name, cells in numeric.items() if cells.ndim == 1}
        if value.kind == "number" and value.cells.ndim == 2 and value.cells.shape[1] > 1:
            return named_columns(value.cells[at], value.column_names, features)
    source = flow.source(leaf)
    if source.op in ("[", "[[") and (row := source.inputs[0].value).cells.ndim == 1 and leaf.value.cells.size == 1:
        is_row = row.row_names or flow.source(source.inputs[0]).op != "c"
        return named_columns(row.cells[None], row.row_names, features) if is_row else {}
    return {}


def named_columns(cells: Floats, names: tuple[str, ...], features: list[str]) -> dict[str, Floats]:
    """`lm(y ~ x)` puts an x before the names of a matrix's columns, or numbers them."""
    is_one_matrix = len({re.sub(r"\d+$", "", name) for name in features}) == 1
    if cells.shape[1] == len(features) and (all(map(str.endswith, features, names)) if names else is_one_matrix):
        names = tuple(features)
    return dict(zip(names, cells.T, strict=False))


def design_column(name: str, variables: Mapping[str, Floats], model: Model, flow: Flow) -> Floats | None:
    """None where the column cannot be built, as for a level of a factor."""
    if name in variables:
        return variables[name]
    if name == "(Intercept)":
        return np.ones(1)
    if (found := _POWER.fullmatch(name)) and (found[1] or found[3]) in variables:
        return variables[found[1] or found[3]] ** int(found[2] or found[4])
    if (found := _TRANSFORMED.fullmatch(name)) and found[2] in variables:
        return np.asarray(getattr(np, found[1])(variables[found[2]]))
    if (found := _ORTHOGONAL.fullmatch(name)) and found[1] in variables:
        return _orthogonal(name, found[1], int(found[2]), variables[found[1]], model, flow)
    parts = [design_column(part, variables, model, flow) for part in name.split(":")] if ":" in name else [None]
    present = [part for part in parts if part is not None]
    return np.prod(np.broadcast_arrays(*present), axis=0) if len(present) == len(parts) else None


def raw_power(name: str) -> tuple[str, int] | None:
    """The variable and the degree of a column of `poly`'s orthogonal basis."""
    found = _ORTHOGONAL.fullmatch(name)
    return (found[1], int(found[2])) if found else None


def _orthogonal(name: str, variable: str, degree: int, at: Floats, model: Model, flow: Flow) -> Floats | None:
    """The column is a polynomial in the training values, which are found among the fit's own arguments."""
    assert model.fit
    column = model.fit.rows.X[:, model.fit.rows.columns.index(name)]
    for step in flow.behind(model.step):
        value: Value | None = step.value if step.label == variable else step.value.columns.get(variable)
        if value is not None and value.kind == "number" and value.cells.shape == column.shape:
            polynomial = np.polynomial.Polynomial.fit(value.cells, column, degree)
            if np.allclose(polynomial(value.cells), column):
                return np.asarray(polynomial(at))
    return None
