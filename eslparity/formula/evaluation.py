"""Evaluating a variable on a data frame. Only the functions and operators listed here exist."""

import difflib
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.arguments import MATHS, Arguments, typed_numbers, typed_texts
from eslparity.formula.bases import Standardisation, polynomials
from eslparity.formula.bins import Bins
from eslparity.formula.splines import Spline
from eslparity.formula.syntax import Node
from eslparity.formula.variables import Factor, Numbers, Variable, numbered, read_column
from eslparity.models.formatting import as_text

Basis = Callable[[Floats], Variable]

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
_BASES: dict[str, Callable[[Floats, Arguments], Basis]] = {
    "poly": polynomials,
    "scale": Standardisation.of,
    "ns": Spline.of,
    "bs": Spline.of,
    "cut": Bins.of,
}


class Evaluator:
    def __init__(self, data: pd.DataFrame, learnt: dict[str, Basis] | None = None) -> None:
        """`learnt` holds the `bases` of the training data. Without it, this is the training data."""
        self._data = data
        self._columns = [str(name) for name in data.columns]
        self._is_training = learnt is None
        self.bases = dict(learnt or {})
        """What poly, ns and the like have learnt, by the text of the call."""

    @np.errstate(all="ignore")
    def variable(self, node: Node) -> Variable:
        if node.function in _BASES:
            arguments = Arguments.of(node)
            x = self.numbers(arguments.given["x"])
            if str(node) not in self.bases:
                self.bases[str(node)] = _BASES[node.function](x, arguments)
            return self.bases[str(node)](x)
        return self._cbind(node) if node.function == "cbind" else self._value(node)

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
        if node.value == "%in%":
            return self._among(*node.operands)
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

    def _among(self, left: Node, right: Node) -> Numbers:
        value, texts = self._value(left), typed_texts(right)
        if isinstance(value, Numbers) and texts is None:
            return Numbers.column(np.isin(value.values, typed_numbers(right)), bool)
        factor, wanted = value.as_factor(), texts or [as_text(number) for number in typed_numbers(right).tolist()]
        return Numbers.column(np.array([*(text in wanted for text in factor.texts), False])[factor.codes], bool)

    def _call(self, node: Node) -> Variable:
        if node.function == "cut":
            return self.variable(node)
        if node.function in (*_BASES, "cbind"):
            raise InputError(f"{node} is supported only as a whole variable, not inside another expression.")
        arguments = Arguments.of(node).given
        if node.value in MATHS:
            value = MATHS[node.value](self.numbers(arguments["x"]))
            return Numbers.column(value / np.log(self.numbers(arguments["base"])) if "base" in arguments else value)
        if node.value in ("I", "offset"):
            return self._value(arguments["x"])
        if node.value == "relevel":
            return self._relevel(node, arguments)
        factor = replace(self._value(arguments["x"]).as_factor(), declared=True)
        if node.value == "as.factor":
            return factor
        return replace(factor.without_unused_levels(), ordered=factor.ordered or node.value == "ordered")

    def _relevel(self, node: Node, arguments: dict[str, Node]) -> Factor:
        factor, ref = self._value(arguments["x"]), arguments.get("ref")
        if not self._is_training:
            return factor.as_factor()  # its levels are matched by name, and need not include the baseline
        if not isinstance(factor, Factor) or factor.ordered:
            raise InputError(f"{node} needs unordered categories or text. For numbers write relevel(factor(x), ...).")
        choices = [str(Node("text", text)) for text in factor.texts] + [str(j + 1) for j in range(len(factor.texts))]
        if str(ref) not in choices:
            raise InputError(f"The ref of {node} must be a level, in quotes: {', '.join(factor.texts[:12])}.")
        return factor.led_by(choices.index(str(ref)) % len(factor.texts))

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
