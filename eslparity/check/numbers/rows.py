"""Which rows a value is about, and so which responses belong to a prediction.

`x[-train, ]`, `scale(x)` and `d$y` each keep some rows of their argument. Following that back gives a *lineage*:
the earlier values, each with the positions in it of our rows. Two values are about the same rows if their lineages
meet in one value, at the same positions.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.check.numbers.flow import Flow, Model, column_name, same_values
from eslparity.check.trace.steps import Step, Value

Positions = NDArray[np.intp]

_REORDER = frozenset(("sort", "rev", "order", "sample", "rep", "rbind", "c", "t", "seq", ":", "unseen", "table"))
_BY_VALUE = frozenset(("arrange", "merge", "sample_n", "sample_frac", "slice_sample", "slice", "bind_rows"))
_NEW_ROWS = ("newdata", "newx", "new_data", "test")


def selected(index: Step | None, size: int, names: tuple[str, ...] = ()) -> Positions | None:
    """The positions that an index picks, by R's rules."""
    if index is None:
        return np.arange(size)
    value = index.value
    cells = value.cells.ravel()
    if value.kind in ("frame", "other") or np.isnan(cells).any():
        return None
    if value.kind == "text":
        known = all(label in names for label in value.labels.flat)
        return np.array([names.index(label) for label in value.labels.flat], dtype=np.intp) if known else None
    if value.kind == "logical":
        return np.flatnonzero(np.resize(cells, size)) if 0 < len(cells) <= size else None
    at = cells.astype(np.intp)
    if (at < 0).any():
        return np.delete(np.arange(size), -at[(at < 0) & (at >= -size)] - 1)
    return at[at > 0] - 1 if (at <= size).all() else None


@dataclass(frozen=True)
class Truth:
    """The responses of the rows that were predicted."""

    value: Value
    is_training: bool


class Lineages:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.of = cache(self._lineage)
        self.truth = cache(self._truth)

    def _lineage(self, step: Step) -> list[tuple[Step, Positions]]:
        chain = [(step, np.arange(step.value.rows))]
        while link := self._parent(chain[-1][0]):
            parent, kept = link
            chain.append((parent, chain[-1][1] if kept is None else kept[chain[-1][1]]))
        return chain

    def _parent(self, step: Step) -> tuple[Step, Positions | None] | None:
        rows = step.value.rows
        inputs = self._flow.inputs[step] if step.op in ("name", "call") else step.inputs
        if not rows or not inputs or step.op in _REORDER:
            return None
        first = inputs[0]
        picks_columns = len(step.args) == 2 and first.value.kind == "frame"
        if step.op == "[" and len(step.args) > 1 and not picks_columns:
            kept = selected(step.args[1], first.value.rows, first.value.row_names)
            if kept is not None and len(kept) == rows:
                return first, kept
        elif step.op not in _BY_VALUE and (alike := [each for each in inputs if each.value.rows == rows]):
            return next((each for each in alike if each.value.kind == "frame"), alike[0]), None
        kept = _find_rows(step.value, first.value)
        return None if kept is None else (first, kept)

    def same_rows(self, one: Step, other: Step) -> bool | None:
        """None if their lineages never meet."""
        theirs = {earlier.value: positions for earlier, positions in self.of(other)}
        for earlier, positions in self.of(one):
            if earlier.value in theirs:
                return bool(np.array_equal(positions, theirs[earlier.value]))
        return None

    def new_rows(self, prediction: Step) -> Step | None:
        named = [arg for name, arg in prediction.named_args if name and any(n.startswith(name) for n in _NEW_ROWS)]
        unnamed = [arg for name, arg in prediction.named_args if not name]
        skipped = 0 if prediction.arg("object") or prediction.arg("train") else 1
        found = next(iter(named or unnamed[skipped:]), None)
        is_rows = found and found.value.rows and found.value.kind != "text" and prediction.op != "knn.cv"
        return found if is_rows else None

    def training(self, model: Model) -> tuple[Step | None, Step | None]:
        """The arguments that gave a fit its rows and, unless it has a formula, its responses."""
        step = model.step
        if any(arg.op == "~" or arg.value.r_class == "formula" for arg in step.inputs):
            return next((arg for arg in step.inputs if arg.value.kind == "frame"), None), None
        x = step.arg("train") or step.arg("x", 0)
        named = step.arg("y") or step.arg("cl") or step.arg("grouping")
        others = [arg for name, arg in step.named_args if not name and arg is not x and arg is not self._test(step)]
        return x, named or next((y for y in others if x and y.value.cells.size == x.value.rows), None)

    def _test(self, step: Step) -> Step | None:
        return self.new_rows(step) if step.role == "neighbours" else None

    def _truth(self, prediction: Step | None, model: Model | None) -> Truth | None:
        new = self.new_rows(prediction) if prediction else None
        x, y = self.training(model) if model else (None, None)
        if new is None:
            if y is not None:
                return Truth(y.value, True)
            return Truth(as_response(model.fit.rows.y), True) if model and model.fit and _has_one_y(model) else None
        assert prediction
        is_training = x is not None and model is not None and self._is_training(new, x, model)
        if given := prediction.arg(".truth"):
            return Truth(given.value, is_training)
        if y is not None and is_training:
            return Truth(y.value, True)
        found = self._beside(new, self.response_name(model)) or (self._in_parallel(new, x, y) if x and y else None)
        return Truth(found, is_training) if found else None

    def _is_training(self, new: Step, x: Step, model: Model) -> bool:
        is_whole = model.fit is None or len(model.fit.rows.X) == x.value.rows
        return is_whole and model.step.arg("subset") is None and same_values(new.value, x.value) and _is_known(x.value)

    def training_levels(self, model: Model | None) -> tuple[str, ...] | None:
        """Of the factor that a model with a formula was given as its response."""
        data, _ = self.training(model) if model else (None, None)
        column = data.value.columns.get(self.response_name(model) or "") if data else None
        return column.levels if column and column.kind == "factor" else None

    def response_name(self, model: Model | None) -> str | None:
        """If the responses are a plain column of a data frame."""
        if model is None:
            return None
        if formula := next((each for arg in model.step.inputs if (each := self._flow.source(arg)).op == "~"), None):
            return formula.label.partition("~")[0].strip()
        _, y = self.training(model)
        for earlier, positions in self.of(y) if y else ():
            name = column_name(earlier) if earlier.inputs and earlier.inputs[0].value.kind == "frame" else None
            if name and y and _agree(take(earlier.value, positions), y.value):
                return name
        return None

    def _beside(self, new: Step, name: str | None) -> Value | None:
        """The column of that name in the nearest data frame that the rows came from."""
        for earlier, positions in self.of(new):
            if name and name in earlier.value.columns and _is_known(column := earlier.value.columns[name]):
                return take(column, positions)
        return None

    def _in_parallel(self, new: Step, x: Step, y: Step) -> Value | None:
        """With x[train, ] fitted to y[train], the responses of x[test, ] are y[test]."""
        wanted = {earlier.value: positions for earlier, positions in self.of(new)}
        for whole_x, trained in self.of(x):
            for whole_y, positions in self.of(y) if whole_x.value in wanted else ():
                is_twin = whole_y.value.cells.size == whole_x.value.rows and np.array_equal(trained, positions)
                if is_twin and _agree(take(whole_y.value, positions), y.value):
                    return take(whole_y.value, wanted[whole_x.value])
        return None


def _has_one_y(model: Model) -> bool:
    return model.fit is not None and model.fit.rows.response is not None


def _is_known(value: Value) -> bool:
    return value.kind != "other"


def _agree(one: Value, other: Value) -> bool:
    return one.cells.size == other.cells.size > 0 and bool(np.array_equal(one.labels.ravel(), other.labels.ravel()))


def take(value: Value, positions: Positions) -> Value:
    if not value.cells.size:
        return value
    return Value(value.kind, value.r_class, len(positions), value.cells[positions], levels=value.levels)


def as_response(y: object) -> Value:
    if isinstance(y, pd.Categorical):
        return Value("factor", "factor", len(y), y.codes + 1.0, levels=tuple(map(str, y.categories)))
    cells = np.asarray(y, dtype=float)
    return Value("number", "numeric", len(cells), cells)


def _find_rows(part: Value, whole: Value) -> Positions | None:
    """Where the rows of one data frame stand in another. Of rows that are equal, any will do."""
    shared = [name for name, column in part.columns.items() if name in whole.columns and column.cells.ndim == 1]
    shared = [name for name in shared if part.columns[name].kind == whole.columns[name].kind == "number"]
    if not shared or any(whole.columns[name].cells.ndim != 1 for name in shared):
        return None
    ours, theirs = (
        pd.util.hash_pandas_object(pd.DataFrame({name: frame.columns[name].cells for name in shared}), index=False)
        for frame in (part, whole)
    )
    # Equal numbers may hide different labels, so most rows must stand out.
    if theirs.duplicated().any() and len(shared) < len(whole.columns):
        return None
    first = theirs.drop_duplicates()
    at = pd.Index(first).get_indexer(pd.Index(ours))
    return first.index.to_numpy()[at] if (at >= 0).all() else None
