"""R's formula as a user of statsmodels writes it, and the columns that statsmodels makes of it.

Its formulas are Python code, so this one is made of placeholders (_0_, _1_, ...) and holds no text of the user's.
A variable that means the same in both languages, such as log(x), is handed over as its values. Factors and bases
are left to statsmodels, since those are where the two part.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.formula.evaluation import Evaluator
from eslparity.formula.syntax import Node
from eslparity.formula.terms import Terms
from eslparity.formula.variables import Factor, Variable
from eslparity.models.design import Design
from eslparity.parity import tolerance
from eslparity.sources.peers import statsmodels_columns

FACTOR_CALLS = ("factor", "as.factor", "ordered")
_SPLINES = {"bs": "bs({x}, df={size})", "ns": 'cr({x}, df={size}, constraints="center")'}


@dataclass(frozen=True)
class Translation:
    formula: str
    """The right-hand side, with the user's names."""
    matrix: Floats
    names: tuple[str, ...]
    """Of the columns. One that R has too has R's name."""
    only_theirs: tuple[str, ...]
    only_ours: tuple[str, ...]
    causes: tuple[str, ...]
    """Of the columns that only one has: another baseline, another basis, or both."""


def translate(design: Design, data: pd.DataFrame, kept: Any) -> Translation:
    layout: Any = design.recipe
    terms: Terms = layout.terms
    writer = _Writer(Evaluator(data, layout.bases), kept)
    codes = {index: writer.code(terms.variables[index]) for term in terms.terms for index in term}
    products = [":".join(codes[index] for index in term) for term in terms.terms]
    code = " + ".join(["0"] * (not terms.intercept) + products) or "1"
    matrix, raw_names = statsmodels_columns(code, writer.columns, len(design.matrix))
    same = _same_columns(matrix, design.matrix)
    names = tuple(design.names[same[at]] if at in same else writer.restored(raw) for at, raw in enumerate(raw_names))
    only_theirs = tuple(name for at, name in enumerate(names) if at not in same)
    only_ours = tuple(name for at, name in enumerate(design.names) if at not in same.values())
    differing = [term for name, term in zip(design.names, design.terms, strict=True) if name in only_ours]
    moved = [str(terms.variables[at]) for at, factor in layout.factors.items() if _is_reordered(factor)]
    causes = {"baseline" if set(term.split(":")) & set(moved) else "basis" for term in differing} or {"basis"}
    return Translation(writer.restored(code), matrix, names, only_theirs, only_ours, tuple(sorted(causes)))


class _Writer:
    def __init__(self, evaluator: Evaluator, kept: Any) -> None:
        self._evaluator, self._kept = evaluator, kept
        self._nodes: dict[str, Node] = {}
        self.columns: dict[str, Any] = {}

    def code(self, node: Node) -> str:
        value = self._evaluator.variable(node)
        if node.kind != "call" or node.keywords[:1] not in ((None,), ("x",)):
            return self._placeholder(node)
        inner, keywords = node.operands[0], node.keywords[1:]
        if isinstance(value, Factor):
            return f"C({self._placeholder(inner)})" if node.value in FACTOR_CALLS else self._placeholder(node)
        size = len(value.suffixes)
        if node.value == "poly" and size > 1:  # statsmodels has none, and its users write out the powers
            x = self._placeholder(inner)
            return f"({' + '.join([x, *(f'I({x}**{power})' for power in range(2, size + 1))])})"
        if node.value == "scale" and not keywords:
            return f"scale({self._placeholder(inner)})"
        if node.value in _SPLINES and keywords in ((None,), ("df",)) and size > 1:
            return _SPLINES[node.value].format(x=self._placeholder(inner), size=size)
        return self._placeholder(node)

    def restored(self, code: str) -> str:
        return re.sub(r"\b_\d+_\b", lambda found: str(self._nodes.get(found[0], found[0])), code)

    def _placeholder(self, node: Node) -> str:
        known = (name for name, other in self._nodes.items() if str(other) == str(node))
        name = next(known, f"_{len(self._nodes)}_")
        self._nodes[name], self.columns[name] = (
            node,
            _as_read_by_pandas(self._evaluator.variable(node).rows(self._kept)),
        )
        return name


def _as_read_by_pandas(value: Variable) -> Any:
    if isinstance(value, Factor):
        return value.levels[value.codes]
    if len(value.suffixes) > 1:
        return value.values
    column = value.values[:, 0]
    return column.astype(bool) if value.logical else column


def _is_reordered(factor: Factor) -> bool:
    return not factor.ordered and min(levels := factor.levels.tolist()) != levels[0]


def _same_columns(theirs: Floats, ours: Floats) -> dict[int, int]:
    """For each of their columns that equals one of ours, which."""
    # Equal columns have equal sums under any weights, which spares holding each against all.
    weights = np.sqrt(np.arange(2, len(ours) + 2))
    sums, sizes = weights @ ours, weights @ np.abs(ours)
    same: dict[int, int] = {}
    for at, column in enumerate(theirs.T):
        for near in np.flatnonzero(np.abs(sums - weights @ column) <= tolerance.ROUNDING * sizes).tolist():
            is_equal = np.abs(column - ours[:, near]).max() <= tolerance.ROUNDING * np.abs(column).max()
            if is_equal and near not in same.values():
                same[at] = near
                break
    return same
