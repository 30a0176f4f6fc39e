"""Where each value comes from: the steps behind it, and the models and predictions among them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eslparity.check.trace.calls import Fit
from eslparity.check.trace.steps import Step, Value

CARRIERS = frozenset(("<-", "print", "return", "unname", "drop", "as.vector", "as.double", "unlist", "I"))
"""They hand on their argument's numbers unchanged."""

GATHERERS = frozenset(
    {
        *("c", "append", "rbind", "cbind", "[<-", "[[<-", "$<-", "sapply", "vapply", "lapply", "mapply", "replicate"),
        *("map_dbl", "apply", "unseen", "unlist", "matrix", "t", "data.frame", "list", "names<-", "colnames<-"),
        *("setNames", "[", "[[", "$", "sort", "rev", "head", "tail", "name", "min", "max", "if"),
    }
)
"""They collect or pick numbers, and change none."""

_SHAPES = frozenset(
    ("length", "nrow", "NROW", "ncol", "dim", "names", "levels", "colnames", "rownames", "seq_along", "model.matrix")
)
_PICKS = frozenset(("$", "[", "[[", "pull"))


@dataclass(frozen=True, eq=False)
class Model:
    step: Step
    """The call that fitted it."""
    fit: Fit | None


@dataclass(frozen=True)
class Origin:
    models: frozenset[Model] = frozenset()
    predictions: frozenset[Step] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.models or self.predictions)

    @property
    def model(self) -> Model | None:
        return next(iter(self.models)) if len(self.models) == 1 else None

    @property
    def fit(self) -> Fit | None:
        return self.model.fit if self.model else None

    @property
    def prediction(self) -> Step | None:
        return next(iter(self.predictions)) if len(self.predictions) == 1 else None


class Flow:
    def __init__(self, steps: Sequence[Step], fits: Sequence[Fit]) -> None:
        self.steps = steps
        self.inputs: dict[Step, list[Step]] = {}
        """As a step's own, but a column or an element of a list comes straight from the step that made it."""
        self.consumers: dict[Step, list[Step]] = defaultdict(list)
        self.origins: dict[Step, Origin] = {}
        self._models: dict[Fit, Model] = {}
        self._fits = fits
        self._coefficients = _by_coefficient(fits)
        self._makers: dict[Value, Step] = {}
        for step in steps:
            self.inputs[step] = self._inputs(step)
            for each in self.inputs[step]:
                self.consumers[each].append(step)
            self.origins[step] = self._origin(step)
            if step.value.cells.size > 1:
                self._makers.setdefault(step.value, step)

    def source(self, step: Step) -> Step:
        """The step that computed this value, behind any assignment, argument, result or column that carries it."""
        while True:
            inputs = self.inputs.get(step, [])
            carried = inputs[-1:] if step.op in ("call", "if") else inputs[:1]
            may_carry = step.op in CARRIERS or step.op in ("call", "if", "name", "as.numeric", "c", "t", *_PICKS)
            if not (carried and may_carry and same_values(step.value, carried[0].value)):
                return step
            step = carried[0]

    def behind(self, step: Step, stop: Callable[[Step], object] = lambda step: False) -> Iterator[Step]:
        """This step and all that went into it, but not what went into a step that `stop` accepts."""
        return _reach(step, self.inputs, stop)

    def after(self, step: Step) -> Iterator[Step]:
        return _reach(step, self.consumers, lambda step: False)

    def is_typed(self, step: Step) -> bool:
        """Whether it is made of nothing but constants."""
        leaves = (each for each in self.behind(step) if not self.inputs[each] or each.drew)
        return all(each.op == "literal" for each in leaves)

    def _inputs(self, step: Step) -> list[Step]:
        if step.op == "call" and (result := step.arg(".result")):
            return [result]
        if step.op == "name" and step.value in self._makers:
            return [self._makers[step.value]]
        if step.op in _PICKS and step.inputs and (name := column_name(step)):
            return [self._maker_of_part(step.inputs[0], name)]
        return [arg for name, arg in step.named_args if name != ".truth"]

    def _maker_of_part(self, whole: Step, name: str) -> Step:
        while True:
            column = whole.value.columns.get(name)
            if whole.op == "$<-" and whole.label == name:
                return whole.inputs[-1]
            if whole.op in ("list", "c") or column is not None:
                for given, arg in reversed(whole.named_args):
                    is_whole_column = column is not None and column.cells.size and same_values(arg.value, column)
                    if (given == name and whole.op != "call") or (is_whole_column and arg.op != "truth"):
                        return arg
            parent = self._holder_before(whole, name, column)
            if parent is None:
                return whole
            whole = parent

    def _holder_before(self, whole: Step, name: str, column: Value | None) -> Step | None:
        inputs = self.inputs[whole]
        if column is None:
            return inputs[0] if inputs and whole.op in ("<-", "return", "call") and not whole.role else None
        holders = [each for each in inputs if name in each.value.columns]
        if not holders or whole.role:
            return None
        before = holders[0].value.columns[name]
        is_unchanged = before is column or same_values(before, column)
        return holders[0] if is_unchanged or (len(holders) == 1 and before.rows != column.rows) else None

    def _origin(self, step: Step) -> Origin:
        if step.role in ("fit", "neighbours") or step.fit:
            fit = step.fit or self._fit_at(step)
            model = self._models.setdefault(fit, Model(step, fit)) if fit else Model(step, None)
            return Origin(frozenset([model]), frozenset([step] if step.role == "neighbours" else []))
        if step.role == "predict" and (model_step := step.arg("object", 0)):
            return Origin(self.origins[model_step].models, frozenset([step]))
        if step.op in _SHAPES:
            return Origin()
        origins = [origin for each in self.inputs[step] if (origin := self.origins[each])]
        if len(origins) == 1:
            return origins[0]
        if not origins and (fit := self._fit_with_coefficients(step)):
            return Origin(frozenset([self._models.setdefault(fit, Model(step, fit))]))
        models = frozenset().union(*(origin.models for origin in origins))
        return Origin(models, frozenset().union(*(origin.predictions for origin in origins)))

    def _fit_at(self, step: Step) -> Fit | None:
        """For a call that returns no fitted object, if it is the only one of its line and statement."""
        here = [fit for fit in self._fits if (fit.line, fit.statement) == (step.line, step.statement)]
        return here[0] if len(here) == 1 and step.role == "neighbours" else None

    def _fit_with_coefficients(self, step: Step) -> Fit | None:
        """Coefficients from the normal equations are the fit's, though no call says so. Ten digits prove it."""
        numbers = step.value.numbers
        if numbers is None or step.op == "literal" or not 0 < numbers.size <= 100:
            return None
        fits = {self._coefficients.get(f"{x:.9e}") for x in numbers.flat}
        return fits.pop() if len(fits) == 1 else None


def _by_coefficient(fits: Sequence[Fit]) -> dict[str, Fit]:
    return {
        f"{b:.9e}": fit
        for fit in reversed(fits)
        if (coef := coefficients_of(fit)) is not None and len(coef) > 1
        for b in coef
        if abs(b - round(b, 5)) > 1e-9
    }


def coefficients_of(fit: Fit) -> np.ndarray | None:
    """Of a fit that has one for each column of its design."""
    coef = np.asarray(fit.answer.get("coef", ()), dtype=float).ravel()
    return coef if len(coef) == fit.rows.X.shape[1] and np.isfinite(coef).all() else None


def _reach(start: Step, links: dict[Step, list[Step]], stop: Callable[[Step], object]) -> Iterator[Step]:
    seen, waiting = {start}, [start]
    while waiting:
        step = waiting.pop()
        yield step
        if not stop(step):
            fresh = [each for each in links.get(step, ()) if each not in seen]
            seen.update(fresh)
            waiting += dict.fromkeys(fresh)


def same_values(one: Value, other: Value) -> bool:
    """Whatever their names, and whether a column or a row."""
    if one is other:
        return True
    if one.kind in ("frame", "other") or other.kind in ("frame", "other"):
        columns = zip(one.columns.values(), other.columns.values(), strict=False)
        alike = (one.kind, one.r_class, one.rows, one.column_names) == (
            other.kind,
            other.r_class,
            other.rows,
            other.column_names,
        )
        return alike and all(same_values(a, b) for a, b in columns)
    if one.cells.size != other.cells.size or (one.numbers is None) != (other.numbers is None):
        return False
    if one.numbers is None:
        return bool(np.array_equal(one.labels.ravel(), other.labels.ravel()))
    return bool(np.array_equal(one.cells.ravel("F"), other.cells.ravel("F"), equal_nan=True))


def column_name(step: Step) -> str | None:
    """The name of the part of a list, or of the column of a data frame, that a step picks."""
    if step.op == "$":
        return step.label
    whole, index = step.inputs[0].value, step.args[-1]
    if step.op not in _PICKS or index is None or len(step.args) < 2 or step.value.kind == "frame":
        return None
    if whole.kind != "frame":
        return index.text if step.op == "[[" and whole.kind == "other" else None
    at = index.scalar
    return whole.column_names[int(at) - 1] if at and 1 <= at <= len(whole.column_names) else index.text
