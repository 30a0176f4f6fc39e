"""Works a stretch of the script out again: with one value mended, or with one slip of the pen undone."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from eslparity.check.numbers.flow import CARRIERS, Flow, same_values
from eslparity.check.numbers.rows import selected
from eslparity.check.trace.steps import Step, Value

Array = NDArray[Any]

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": np.divide,
    "^": np.float_power,
}
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "mean": np.nanmean,
    "sum": np.nansum,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "plogis": special.expit,
    "pnorm": special.ndtr,
    "diag": np.diag,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_CASTS = frozenset(("as.numeric", "as.integer", "as.character", "as.factor", "factor", "c", "$", "call", "name"))


class _UnknownError(Exception):
    """A step on the way is not one that we can work out."""


_CANNOT = (_UnknownError, ArithmeticError, LookupError, TypeError, ValueError)


def plain(value: Value) -> Array:
    """Numbers, or labels as text."""
    if not value.cells.size:
        raise _UnknownError
    return np.squeeze(value.cells if value.numbers is not None else value.labels, axis=None)


def what_if(flow: Flow, goal: Step, mended: Mapping[Step, Value]) -> Array | None:
    """The value of `goal` if some earlier steps had given other values. None if that cannot be worked out."""
    touched = {later for step in mended for later in flow.after(step)}
    on_the_way = sorted(
        (step for step in flow.behind(goal, mended.get) if step in touched), key=lambda step: step.order
    )
    values: dict[Step, Value] = dict(mended)
    try:
        for step in on_the_way:
            if step not in mended:
                values[step] = _redo(flow, step, values)
        return plain(values[goal])
    except _CANNOT:
        return None


def redone(step: Step, changed: Mapping[Step, Value]) -> Value | None:
    """The value of one step with other arguments."""
    try:
        return _apply(step, step.inputs, changed)
    except _CANNOT:
        return None


def _redo(flow: Flow, step: Step, values: Mapping[Step, Value]) -> Value:
    inputs = flow.inputs[step]
    if step.op in CARRIERS | _CASTS and same_values(step.value, inputs[0].value):
        return values[inputs[0]]
    # Our reading of the operation must first give what R gave.
    if not same_or_close(_apply(step, inputs, {}), step.value):
        raise _UnknownError
    return _apply(step, inputs, values)


def same_or_close(ours: Value, theirs: Value) -> bool:
    if ours.numbers is None or theirs.numbers is None or ours.cells.size != theirs.cells.size:
        return same_values(ours, theirs)
    return bool(np.allclose(ours.cells.ravel("F"), theirs.cells.ravel("F"), rtol=1e-9, atol=1e-12, equal_nan=True))


def _apply(step: Step, inputs: list[Step], values: Mapping[Step, Value]) -> Value:
    given = [values.get(each, each.value) for each in inputs]
    op, args = step.op, [plain(value) for value in given]
    if op in ("==", "!="):
        left, right = args if all(v.numbers is not None for v in given) else (v.labels.squeeze() for v in given)
        left, right = (np.resize(side, max(left.size, right.size)) for side in (left, right))
        return as_value((left == right) == (op == "=="))
    if op in OPERATORS | COMPARISONS:
        sides = args if len(args) == 2 else [np.zeros(()), *args]
        if all(side.ndim == 1 for side in sides):
            sides = [np.resize(side, max(map(len, sides))) for side in sides]
        return as_value((OPERATORS | COMPARISONS)[op](*sides))
    if op in FUNCTIONS:
        return as_value(FUNCTIONS[op](args[0]))
    if op in ("ifelse", "if_else"):
        return as_value(np.where(args[0] != 0, args[1], args[2]))
    if op == "round":
        return as_value(np.round(args[0], int(args[1]) if len(args) > 1 else 0))
    if op in ("factor", "as.factor", "as.character"):
        renamed = dict(zip(inputs[0].value.labels.flat, step.value.labels.flat, strict=True))
        return as_value(np.array([renamed[label] for label in given[0].labels.flat]))
    if op == "table":
        return _table(step.value, *given[:2])
    if op in ("[", "[[", "[<-"):
        return _subscript(step, given[0], [arg and _with(arg, values) for arg in step.args[1:]])
    raise _UnknownError


def _with(step: Step, values: Mapping[Step, Value]) -> Step:
    return Step(op=step.op, value=values[step]) if step in values else step


def _table(shown: Value, rows: Value, columns: Value) -> Value:
    names = [
        sorted({*had, *value.labels.ravel().tolist()} - {"NA"}, key=lambda n: had.index(n) if n in had else len(had))
        for had, value in ((shown.row_names, rows), (shown.column_names, columns))
    ]
    down, across = rows.labels.ravel(), columns.labels.ravel()
    cells = np.array([[np.sum((down == a) & (across == b)) for b in names[1]] for a in names[0]], dtype=float)
    return Value("number", "table", len(cells), cells, tuple(names[0]), tuple(names[1]))


def _subscript(step: Step, whole: Value, rest: list[Step | None]) -> Value:
    cells = whole.cells if whole.numbers is not None else whole.labels
    indices = rest[:-1] if step.op == "[<-" else rest
    cells = cells.ravel("F") if len(indices) == 1 else cells
    at = [
        selected(index, size, names)
        for index, size, names in zip(indices, cells.shape, (whole.row_names, whole.column_names), strict=False)
    ]
    if any(each is None for each in at):
        raise _UnknownError
    where = np.ix_(*(each for each in at if each is not None))
    if step.op != "[<-":
        return as_value(cells[where])
    assert rest[-1]
    changed = cells.astype(float if whole.numbers is not None else object)
    changed[where] = plain(rest[-1].value)
    return as_value(changed)


def as_value(array: Any) -> Value:
    array = np.atleast_1d(array)
    if array.dtype.kind in "biuf":
        return Value("logical" if array.dtype == bool else "number", "", len(array), array.astype(float))
    levels, codes = np.unique(array.astype(str), return_inverse=True)
    return Value("text", "", len(array), codes + 1.0, levels=tuple(levels.tolist()))


@dataclass(frozen=True, eq=False)
class Formula:
    """Arithmetic over the values of steps."""

    op: str
    parts: tuple["Formula", ...] = ()
    leaf: Step | None = None

    @classmethod
    def of(cls, flow: Flow, step: Step, depth: int = 8) -> "Formula":
        source = flow.source(step)
        inputs = flow.inputs[source]
        is_operation = (
            source.op in OPERATORS
            or (source.op == "pt" and len(inputs) == 2)
            or (source.op in FUNCTIONS and len(inputs) == 1)
        )
        if not depth or not is_operation or any(each.value.numbers is None for each in inputs):
            return cls("", leaf=source)
        return cls(source.op, tuple(cls.of(flow, each, depth - 1) for each in inputs))

    @property
    def leaves(self) -> list[Step]:
        return [self.leaf] if self.leaf else [leaf for part in self.parts for leaf in part.leaves]

    def evaluate(self, retyped: Mapping[float | None, float] | None = None) -> Array:
        if self.leaf:
            return np.asarray((retyped or {}).get(self.leaf.scalar, self.leaf.value.cells.squeeze()))
        values = [part.evaluate(retyped) for part in self.parts]
        if self.op in FUNCTIONS:
            return np.asarray(FUNCTIONS[self.op](values[0]))
        if self.op == "pt":
            return np.asarray(special.stdtr(values[1], values[0]))
        return np.asarray(OPERATORS[self.op](*(values if len(values) == 2 else [0.0, *values])))

    def neighbours(self) -> Iterator[tuple[str, "Formula"]]:
        """The formulas that one slip of the pen makes into this one, each with the slip."""
        yield from self._near_here()
        for i, part in enumerate(self.parts):
            for slip, near in part.neighbours():
                yield slip, Formula(self.op, (*self.parts[:i], near, *self.parts[i + 1 :]))

    def _near_here(self) -> Iterator[tuple[str, "Formula"]]:
        bracket = "A bracket is in the wrong place"
        if len(self.parts) == 2:
            left, right = self.parts
            for meant in _MISTYPED.get(self.op, ""):
                yield f"There is a {self.op} where a {meant} belongs", Formula(meant, self.parts)
            if len(right.parts) == 2:
                yield bracket, Formula(right.op, (Formula(self.op, (left, right.parts[0])), right.parts[1]))
            yield from ((bracket, near) for near in left._taking_in(self.op, right))
            if len(left.parts) == 2 and len((first := left.parts[0]).parts) == 2:
                rest = Formula(self.op, (Formula(left.op, (first.parts[1], left.parts[1])), right))
                yield bracket, Formula(first.op, (first.parts[0], rest))  # a / b - c - d, for a / (b - c - d)
            if self.op in ("+", "-") and len(right.parts) == 2 and len((power := right.parts[0]).parts) == 2:
                base = Formula(power.op, (Formula(self.op, (left, power.parts[0])), power.parts[1]))
                yield bracket, Formula(right.op, (base, right.parts[1]))  # a - b^2 / c, for (a - b)^2 / c
        elif self.parts and len(self.parts[0].parts) == 2:
            inner = self.parts[0]
            yield bracket, Formula(inner.op, (Formula(self.op, inner.parts[:1]), inner.parts[1]))

    def _taking_in(self, op: str, last: "Formula") -> Iterator["Formula"]:
        """With what follows it moved inside one of its closing brackets."""
        for end in self.parts[-1:]:
            for wider in (Formula(op, (end, last)), *end._taking_in(op, last)):
                yield Formula(self.op, (*self.parts[:-1], wider))


_MISTYPED = {"+": "-", "-": "+", "*": "/^", "/": "*", "^": "*"}
