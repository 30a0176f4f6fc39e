"""From a file and a formula to the one problem that every source is given."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eslparity import arrays
from eslparity.compare.translation import FACTOR_CALLS
from eslparity.errors import InputError
from eslparity.formula.evaluation import CONSTANTS
from eslparity.formula.frame import ModelFrame, model_frame
from eslparity.formula.syntax import Node
from eslparity.formula.terms import parse_formula, read_terms
from eslparity.formula.variables import Factor
from eslparity.methods.formula import FORMULA
from eslparity.methods.model import Model
from eslparity.methods.registry import all_models
from eslparity.models.families import FAMILIES
from eslparity.parity import Case
from eslparity.tables import Mark, Table, Wanted, list_lines, read_table

_FEW_ROWS = 20


@dataclass(frozen=True)
class Reading:
    """What became of the file."""

    file: str
    form: str
    rows: int
    rows_used: int
    rows_dropped: int
    factors: dict[str, list[str]]
    """The levels of each, the baseline first."""
    notes: list[str]


@dataclass(frozen=True)
class Job:
    model: Model
    call: str
    """The model as an R user would type it."""
    reading: Reading
    warnings: tuple[str, ...]
    """About the data."""
    data: pd.DataFrame
    kept: Any
    """Whether each row of the data is in the frame."""
    frame: ModelFrame
    by_formula: Case
    """For R and for us: the data and the formula, or the model matrix if the model takes no formula."""
    by_arrays: Case
    """The model matrix."""


def comparable_models() -> dict[str, Model]:
    models = all_models().items()
    return {name: model for name, model in models if model.takes_formula or (model.tuned_by and model.has_coefficients)}


def prepare(
    path: Path,
    formula: str,
    name: str,
    family: str | None = None,
    link: str | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    tuning: Mapping[str, float | None] | None = None,
) -> Job:
    arrays.one_of(name, "--model", tuple(comparable_models()))
    model = comparable_models()[name]
    options = _family(model, family, link) | _tuning(model, tuning or {})
    formula = " ".join(formula.splitlines())  # R would end the expression there
    names = set(parse_formula(formula).names())
    with warnings.catch_warnings(action="ignore"):  # the fit repeats them
        wanted = Wanted(names, "." in names, partial(_labels, formula), CONSTANTS)
        table = read_table(path, wanted, sheet=sheet, decimal=decimal)
        counters = _identifiers(formula, table)
        frame, kept = _model_frame(formula, table)
    inputs = {"formula": formula, "data": table.frame, "model": name, **options}
    if model.task == "classification":
        data = _without_lost_levels(table.frame, kept)
        inputs |= {"data": data, "new": data[kept]}
    by_arrays = Case(name, model, _arrays(frame, model) | options)
    setting = (
        ', family = {family}("{link}")' if model.has_family else "".join(f", {each} = {{{each}}}" for each in options)
    )
    return Job(
        model,
        f"{name}({formula}{setting.format(**options)})",
        _reading(path, table, frame, kept),
        (*table.warnings, *counters),
        table.frame,
        kept,
        frame,
        Case(name, FORMULA, inputs) if model.takes_formula else by_arrays,
        by_arrays,
    )


def _family(model: Model, family: str | None, link: str | None) -> dict[str, Any]:
    if not model.has_family:
        if family or link:
            owners = " or ".join(name for name, each in comparable_models().items() if each.has_family)
            raise InputError(f"--family and --link belong to --model {owners}. Leave them out for {model.name}.")
        return {}
    family = family or "gaussian"
    arrays.one_of(family, "--family", tuple(FAMILIES))
    return {"family": family, "link": link or FAMILIES[family].links[0]}


def _tuning(model: Model, given: Mapping[str, float | None]) -> dict[str, Any]:
    for name, value in given.items():
        if (value is None) == (name == model.tuned_by):
            owners = " or ".join(own for own, each in comparable_models().items() if each.tuned_by == name)
            raise InputError(f"--{name} belongs to --model {owners}. {'Give it' if value is None else 'Leave it out'}.")
    return {name: value for name, value in given.items() if value is not None}


def _labels(formula: str, header: Sequence[str]) -> set[str]:
    """The columns that the formula uses only as categories, or removes."""

    def as_given(node: Node) -> Iterator[str]:
        if node.kind == "name":
            yield node.value
        elif not (
            node.kind == "call" and node.value in FACTOR_CALLS and [each.kind for each in node.operands] == ["name"]
        ):
            for operand in node.operands:
                yield from as_given(operand)

    terms = read_terms(formula, header)
    nodes = [terms.response, *terms.offsets, *(terms.variables[index] for term in terms.terms for index in term)]
    return set(header).difference(*map(as_given, nodes))


def _identifiers(formula: str, table: Table) -> list[str]:
    """A text that tells the rows apart would get a coefficient a row, and is refused. A row number gets a warning."""
    said, as_labels, named = [], _labels(formula, table.header), set(parse_formula(formula).names())
    for name, column in table.frame.items():
        term, rows = Node("name", str(name)), len(column)
        if name in as_labels or rows <= _FEW_ROWS:
            continue
        if isinstance(column.dtype, pd.CategoricalDtype) and (levels := column.nunique()) > max(_FEW_ROWS, rows / 2):
            remedy = "Leave it out" if name in named else f"Add - {term} to the formula"
            raise InputError(
                f"The column {name!r} looks like an identifier: it has {levels:,} different texts in {rows:,} rows."
                f" {remedy}, or write factor({term}) if each needs a coefficient."
            )
        if name not in named and column.dtype == float and (np.diff(column) == 1).all():
            said.append(f"The column {name!r} counts the rows, and `.` makes it a predictor. Add - {term} to drop it")
    return said


def _model_frame(formula: str, table: Table) -> tuple[ModelFrame, Any]:
    """And which rows it keeps."""
    # The columns that were not read are there by name, so that a misspelling finds the nearest of all.
    unread = pd.DataFrame(np.int8(0), table.frame.index, sorted(set(table.header) - set(table.frame.columns)))
    data, positions = pd.concat([table.frame, unread], axis=1), np.arange(len(table.frame))
    frame = model_frame(formula, data, weights=positions)
    return frame, np.isin(positions, np.asarray(frame.weights))


def _without_lost_levels(data: pd.DataFrame, kept: Any) -> pd.DataFrame:
    """R's classifiers keep a factor's unused levels, which a column of text would not have."""
    factors = data.select_dtypes("category").items()
    return data.assign(**{str(name): column.where(kept).cat.remove_unused_categories() for name, column in factors})


def _arrays(frame: ModelFrame, model: Model) -> dict[str, Any]:
    design, response = frame.design, frame.response
    if not design.names:
        raise InputError("The model has no coefficients to compare. Add a term.")
    x = design.matrix[:, int(design.intercept) :]
    if model.task == "classification":
        return {"x": x, "g": _texts(response.as_factor().without_unused_levels()), "new": x}
    if isinstance(response, Factor):
        y: Any = _texts(response)
    elif not model.has_family and response.values.shape[1] > 1:
        raise InputError(f"{frame.response_name} is several responses. Compare one at a time.")
    else:
        y = response.values[:, 0] if response.values.shape[1] == 1 else response.values
    if model.tuned_by:
        if design.offset is not None or not design.intercept or isinstance(response, Factor):
            raise InputError(f"{model.name} is compared for a numeric response, with an intercept and no offset.")
        return {"x": x, "y": y, "new": x}
    offsets = {} if design.offset is None else {"offset": design.offset, "new_offset": design.offset}
    return {"x": x, "y": y, "new": x, "intercept": design.intercept, **offsets}


def _texts(factor: Factor) -> Any:
    return pd.Categorical.from_codes(factor.codes, pd.Index(factor.texts))


def _reading(path: Path, table: Table, frame: ModelFrame, kept: Any) -> Reading:
    layout: Any = frame.design.recipe
    factors = {frame.response_name: frame.response.texts} if isinstance(frame.response, Factor) else {}
    factors |= {str(layout.terms.variables[index]): factor.texts for index, factor in layout.factors.items()}
    dropped = table.frame.index[~kept].tolist()
    notes = [f"Dropped for a missing value: {list_lines(table.unit, dropped)}."] if dropped else []
    return Reading(str(path), table.form, len(kept), int(kept.sum()), len(dropped), factors, [*table.notes, *notes])
