"""Evaluating a variable on a data frame. Only the functions and operators listed here exist."""

import difflib
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.bases import OrthogonalPolynomials, Scaling, numbered
from eslparity.formula.syntax import Node
from eslparity.formula.variables import Factor, Numbers, Variable, read_column

Basis = Callable[[Floats], Numbers]

_HIGHEST_DEGREE = 25
CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "pi": np.pi}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_MATHS = {name: getattr(np, name) for name in ("abs", "cos", "exp", "log", "log10", "log1p", "log2", "sin", "sqrt")}
_PARAMETERS = dict.fromkeys([*_MATHS, "I", "offset", "factor", "as.factor", "ordered"], ("x",)) | {
    "log": ("x", "base"),
    "poly": ("x", "degree", "raw"),
    "scale": ("x", "center", "scale"),
}


class Evaluator:
    def __init__(self, data: pd.DataFrame, bases: dict[str, Basis]) -> None:
        """`bases` holds what poly and scale learnt from the training data. A new one is learnt and added."""
        self._data = data
        self._columns = [str(name) for name in data.columns]
        self._bases = bases

    @np.errstate(all="ignore")
    def variable(self, node: Node) -> Variable:
        if node.kind == "call" and node.value in ("poly", "scale"):
            arguments = _bind(node)
            x = self.numbers(arguments.pop("x"))
            if str(node) not in self._bases:
                self._bases[str(node)] = _learn_basis(node, x, arguments)
            return self._bases[str(node)](x)
        return self._cbind(node) if node.kind == "call" and node.value == "cbind" else self._value(node)

    @np.errstate(all="ignore")
    def numbers(self, node: Node) -> Floats:
        value = self._value(node)
        if isinstance(value, Factor):
            raise InputError(f"{node} holds categories or text where numbers are needed. Convert it first.")
        return value.values[:, 0]

    def _value(self, node: Node) -> Variable:
        rows = len(self._data)
        if node.kind == "name" and node.value in self._columns:
            if self._columns.count(node.value) > 1:
                raise InputError(f"The data has several columns named {node.value!r}. Rename all but one.")
            return read_column(self._data.iloc[:, self._columns.index(node.value)])
        if node.kind in ("name", "constant") and node.value in CONSTANTS:
            return Numbers.column(np.full(rows, CONSTANTS[node.value]), type(CONSTANTS[node.value]))
        match node.kind:
            case "number":
                return Numbers.column(np.full(rows, float(node.value)))
            case "text":
                return Factor(np.array([node.value], dtype=object), np.zeros(rows, dtype=np.intp))
            case "operator":
                return self._operate(node)
            case "call":
                return self._call(node)
            case "constant":
                raise InputError(f"{node} is not supported in a formula. For a column so named, write `{node}`.")
        raise self._no_such_column(node.value)

    def _operate(self, node: Node) -> Variable:
        if node.value == "(":
            return self._value(node.operands[0])
        if node.value in _COMPARISONS:
            return self._compare(node)
        if node.value not in (*_ARITHMETIC, "!", "&", "|"):
            raise InputError(f"{node.value!r} is not supported in {node}. Compute that column beforehand.")
        values = [self.numbers(operand) for operand in node.operands]
        if node.value in _ARITHMETIC:
            return Numbers.column(reduce(_ARITHMETIC[node.value], [np.zeros(1)] * (len(values) == 1) + values))
        # R's logic has three values. With 1/2 for unknown, "and" is the minimum and "or" the maximum.
        truths = np.where(np.isnan(values), 0.5, np.not_equal(values, 0))
        truth = {"!": 1 - truths[0], "&": truths.min(axis=0), "|": truths.max(axis=0)}[node.value]
        return Numbers.column(np.where(truth == 0.5, np.nan, truth), bool)

    def _compare(self, node: Node) -> Numbers:
        left, right = (self._value(operand) for operand in node.operands)
        if isinstance(left, Numbers) and isinstance(right, Numbers):
            sides = [left.values[:, 0], right.values[:, 0]]
        elif node.value in ("==", "!="):
            sides = [np.array([*f.texts, ""])[f.codes] for f in (left.as_factor(), right.as_factor())]
        else:
            raise InputError(f"{node} orders categories or text, which is not supported. Use == or !=.")
        return Numbers.column(np.where(left.missing | right.missing, np.nan, _COMPARISONS[node.value](*sides)), bool)

    def _call(self, node: Node) -> Variable:
        if node.value in ("poly", "scale", "cbind"):
            raise InputError(f"{node} is supported only as a whole variable, not inside another expression.")
        arguments = _bind(node)
        if node.value in _MATHS:
            value = _MATHS[node.value](self.numbers(arguments["x"]))
            return Numbers.column(value / np.log(self.numbers(arguments["base"])) if "base" in arguments else value)
        if node.value in ("I", "offset"):
            return self._value(arguments["x"])
        factor = replace(self._value(arguments["x"]).as_factor(), declared=True)
        if node.value == "as.factor":
            return factor
        return replace(factor.without_unused_levels(), ordered=factor.ordered or node.value == "ordered")

    def _cbind(self, node: Node) -> Numbers:
        if not node.operands:
            raise InputError("cbind() is empty. Name the columns to bind.")
        columns = np.column_stack([self.numbers(operand) for operand in node.operands])
        names = tuple(
            keyword or (operand.value if operand.kind == "name" else "")
            for keyword, operand in zip(node.keywords, node.operands, strict=True)
        )
        return Numbers(columns, names) if any(names) and len(names) > 1 else numbered(columns)

    def _no_such_column(self, name: str) -> InputError:
        spellings = {column.casefold(): column for column in self._columns}
        if nearest := difflib.get_close_matches(name.casefold(), spellings, n=1):
            return InputError(f"The data has no column {name!r}. Did you mean {Node('name', spellings[nearest[0]])}?")
        shown = ", ".join(map(repr, self._columns[:12])) + ", ..." * (len(self._columns) > 12)
        return InputError(f"The data has no column {name!r}. Its columns are {shown}.")


def _bind(call: Node) -> dict[str, Node]:
    """Match arguments as R does: by name, then by position."""
    if call.value not in _PARAMETERS:
        known = ", ".join(sorted([*_PARAMETERS, "cbind"], key=str.lower))
        raise InputError(f"{call.value}() is not supported in a formula. Compute it beforehand, or use {known}.")
    parameters = _PARAMETERS[call.value]
    pairs = list(zip(call.keywords, call.operands, strict=True))
    bound = {keyword: operand for keyword, operand in pairs if keyword}
    free = [name for name in parameters if name not in bound and name != "raw"]  # R takes raw by name only
    bound |= zip(free, (operand for keyword, operand in pairs if not keyword), strict=False)
    if len(bound) < len(pairs) or "x" not in bound or not set(bound) <= set(parameters):
        raise InputError(f"{call} is not supported. Here {call.value}() takes only {', '.join(parameters)}.")
    return bound


def _learn_basis(call: Node, x: Floats, options: dict[str, Node]) -> Basis:
    def flag(name: str, default: bool) -> bool:
        text = str(options.get(name, str(default).upper()))
        if text not in ("TRUE", "T", "FALSE", "F"):
            raise InputError(f"In {call}, {name} = {text} is not supported. Use TRUE or FALSE.")
        return text.startswith("T")

    if call.value == "scale":
        return Scaling.of(x, flag("center", True), flag("scale", True))
    degree = str(options.get("degree", 1))
    if not degree.isdecimal() or not 1 <= int(degree) <= _HIGHEST_DEGREE:
        raise InputError(f"{call} is not supported. poly takes one variable and a degree from 1 to {_HIGHEST_DEGREE}.")
    if flag("raw", False):
        return partial(_powers, int(degree))
    return OrthogonalPolynomials.of(x, int(degree))


def _powers(degree: int, x: Floats) -> Numbers:
    return numbered(x[:, None] ** np.arange(1, degree + 1))
