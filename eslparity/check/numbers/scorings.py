"""The places where a script holds predictions against the truth, and whether it is the truth of those rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eslparity.check.numbers import summaries
from eslparity.check.numbers.flow import Flow, Origin, coefficients_of, column_name
from eslparity.check.numbers.rows import Lineages, Truth, as_response, take
from eslparity.check.numbers.summaries import MAX_CLASSES, Known
from eslparity.check.trace.steps import Step, Value

TABLES = frozenset(("table", "confusionMatrix", "CrossTable"))
EQUALITIES = frozenset(("==", "!="))
_SCORERS = frozenset(
    ("cor", "roc", "auc", "prediction", "RMSE", "rmse", "mse", "MSE", "MAE", "mae", "R2", "postResample", "accuracy")
)

_COEFFICIENTS = frozenset(("coef", "coefficients"))
_RESIDUALS = frozenset(("resid", "residuals", "rstudent", "rstandard"))
_DIAGNOSTICS = _RESIDUALS | {"hatvalues", "lm.influence", "influence", "cooks.distance", "dffits", "glm.diag"}
Against = Literal["truth", "presumed", "other rows", "predictor", "something else"]


@dataclass(frozen=True, eq=False)
class Scoring:
    step: Step
    guess: Step
    other: Step | None
    """What the guesses are held against. None where the script never does so in one step."""
    origin: Origin
    truth: Truth | None
    """The responses of the predicted rows, if they could be found."""
    against: Against
    """`presumed` is the script's word for it, where nothing ties the predicted rows to any responses."""

    @property
    def is_sound(self) -> bool:
        return self.against in ("truth", "presumed")

    @cached_property
    def responses(self) -> Value | None:
        """What the guesses should be held against, in the script's own coding where that is sound."""
        if self.other and self.is_sound:
            return self.other.value
        return self.truth.value if self.truth and self.truth.value.cells.size == self.guess.value.cells.size else None

    @cached_property
    def labels(self) -> tuple[NDArray[np.str_], NDArray[np.str_], list[str]] | None:
        """The guesses and the truth in one coding, with its levels. None unless they are classes."""
        guess, truth = self.guess.value, self.responses
        if truth is None or not (is_classes(guess) and is_classes(truth)):
            return None
        if guess.kind == truth.kind == "number" and self.step.op not in EQUALITIES | TABLES:
            is_coded = np.isin(np.append(guess.cells, truth.cells), (0, 1)).all()
            if not is_coded:
                return None
        ours, theirs = comparable(guess, truth)
        levels = ordered_levels(truth, theirs)
        own = ordered_levels(guess, ours)
        if not set(own) <= set(levels) and (not set(own) & set(levels) or self.step.op in TABLES):
            # A table of TRUE and FALSE against Yes and No is read in the order of its margins.
            is_yes_no = len(levels) == 2 and set(own) <= {"FALSE", "TRUE", "0", "1"}
            recoded = dict(zip(own, levels, strict=True)) if len(own) == len(levels) else {}
            recoded = {label: levels[label in ("TRUE", "1")] for label in own} if is_yes_no else recoded
            if not set(own) & set(levels) and (not recoded or self.step.op in EQUALITIES):
                return None
            ours = np.array([recoded.get(label, label) for label in ours.tolist()])
        complete = (ours != "NA") & (theirs != "NA")
        return (ours[complete], theirs[complete], levels) if complete.any() else None

    @cached_property
    def known(self) -> Known:
        known = summaries.of_classes(*self.labels) if self.labels else {}
        guess, truth = self.guess.value.numbers, self.responses
        if guess is None or truth is None or (self.labels and self.step.op in EQUALITIES | TABLES):
            return known
        numbers = truth.cells.ravel() if truth.numbers is not None else _two_classes(truth)
        if numbers is None:
            return known
        complete = np.isfinite(guess.ravel() + numbers)
        fit = self.origin.fit
        y = fit.rows.response if fit else None
        coef = coefficients_of(fit) if fit else None
        about_fit = (None if y is None else float(y.mean()), None if coef is None else len(coef))
        return summaries.of_numbers(guess.ravel()[complete], numbers[complete], *about_fit) | known


def _two_classes(truth: Value) -> NDArray[np.float64] | None:
    levels = ordered_levels(truth, truth.labels.ravel())
    return (truth.labels.ravel() == levels[1]) * 1.0 if len(levels) == 2 else None


def is_classes(value: Value) -> bool:
    if value.kind == "number":
        present = value.cells[~np.isnan(value.cells)]
        return bool((present == present.round()).all()) and len(np.unique(present)) <= MAX_CLASSES
    return value.kind == "logical" or (value.kind in ("factor", "text") and len(value.levels) <= MAX_CLASSES)


def comparable(one: Value, other: Value) -> tuple[NDArray[np.str_], NDArray[np.str_]]:
    """As R's `==` sees them: beside a number, TRUE is 1."""
    if {one.kind, other.kind} == {"logical", "number"}:
        one, other = (Value("number", cells=value.cells) for value in (one, other))
    return one.labels.ravel(), other.labels.ravel()


def ordered_levels(value: Value, labels: NDArray[np.str_]) -> list[str]:
    present = set(labels.tolist()) - {"NA"}
    if value.kind == "factor":
        return [level for level in value.levels if level in present or len(value.levels) == 2]
    return sorted(present, key=float if value.kind == "number" else str.casefold)


def is_recoding(one: Value, other: Value) -> bool:
    """Whether two vectors say the same of each row: equal, other names for the classes, or on another scale."""
    if one.cells.size != other.cells.size or not one.cells.size:
        return False
    if one.numbers is not None and other.numbers is not None and not (is_classes(one) and is_classes(other)):
        order = np.argsort(one.cells.ravel(), kind="stable")
        steps, others = (np.diff(value.cells.ravel()[order]) for value in (one, other))
        is_equal = np.allclose(one.cells.ravel(), other.cells.ravel(), rtol=1e-9, atol=0, equal_nan=True)
        return is_equal or (len(order) > 5 and bool(np.array_equal(np.sign(steps), np.sign(others), equal_nan=True)))
    ours, theirs = one.labels.ravel().tolist(), other.labels.ravel().tolist()
    if set(ours) == set(theirs) and one.numbers is None:
        return ours == theirs
    return len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))


def are_coefficients(flow: Flow, step: Step) -> bool:
    source = flow.source(step)
    if source.op == "[":
        return are_coefficients(flow, source.inputs[0])
    return not _COEFFICIENTS.isdisjoint((source.op, source.label))


def is_vector(step: Step) -> bool:
    return step.value.cells.size > 0 and step.value.cells.size in step.value.cells.shape


class Scorer:
    def __init__(self, flow: Flow, lineages: Lineages) -> None:
        self._flow, self._lineages = flow, lineages

    def explicit(self) -> Iterator[Scoring]:
        for step in self._flow.steps:
            pair = step.inputs[:2]
            is_pairing = step.op in EQUALITIES | TABLES | _SCORERS or step.op == "-"
            if not is_pairing or len(pair) < 2 or not all(map(is_vector, pair)):
                continue
            if step.op == "table" and any(map(is_vector, step.inputs[2:])) and not step.arg("dnn"):
                continue
            for guess, other in (pair, pair[::-1]):
                if self._is_guess(guess) and (scoring := self._pair(step, guess, other)):
                    yield scoring
                    break

    def implied(self, guess: Step) -> Scoring | None:
        """The guesses against the truth that we find for them, however the script goes on."""
        truth = self.truth_of(guess) if is_vector(guess) and self._is_guess(guess) and not _is_mask(guess) else None
        if truth is None or truth.value.cells.size != guess.value.cells.size:
            return None
        is_diagnostic = any(each.op in _DIAGNOSTICS for each in self._flow.behind(guess, lambda step: step.role))
        if is_diagnostic or self._is_off_its_scale(guess, replace(guess, value=truth.value), None):
            return None
        return Scoring(guess, guess, None, self._flow.origins[guess], truth, "truth")

    def narrowed(self, scoring: Scoring, pick: Step) -> Scoring | None:
        """The scoring of just the rows that are picked from its residuals or hits, as in `(y - guess)[-train]`."""
        rows = next((at for earlier, at in self._lineages.of(pick) if earlier is scoring.step), None)
        if rows is None or scoring.other is None or not 1 < len(rows) < scoring.step.value.rows:
            return None
        guess, other = (replace(each, value=take(each.value, rows)) for each in (scoring.guess, scoring.other))
        fit = scoring.origin.fit
        y = as_response(fit.rows.y) if fit and fit.rows.response is not None else None
        is_training = y is not None and np.array_equal(np.sort(y.labels), np.sort(other.value.labels.ravel()))
        return replace(scoring, step=pick, guess=guess, other=other, truth=Truth(other.value, is_training))

    def truth_of(self, guess: Step) -> Truth | None:
        origin = self._flow.origins[guess]
        if len(origin.predictions) > 1 or len(origin.models) > 1:
            return None
        if origin.prediction is None and not self._is_fitted(guess):
            return self._truth_by_hand(guess)
        truth = self._lineages.truth(origin.prediction, origin.model)
        if truth is None or not truth.value.cells.size:
            return None
        # Of predict(fit, all)[test], only some rows are left.
        picked = [(earlier, at) for earlier, at in self._lineages.of(guess) if self._flow.origins[earlier] == origin]
        earliest, positions = picked[-1]
        if (
            earliest.value.rows == truth.value.rows != guess.value.rows
            or len(set(map(len, (p for _, p in picked)))) > 1
        ):
            return Truth(take(truth.value, positions), False)
        if earliest.value.rows == truth.value.rows == guess.value.rows:
            return Truth(take(truth.value, positions), truth.is_training)
        return truth if origin.prediction and self._is_whole(guess, origin.prediction) else None

    def _is_whole(self, guess: Step, prediction: Step) -> bool:
        """Labels that were filled in by a mask have the length that the script gave them."""
        return any(step.op == "[<-" for step in self._flow.behind(guess, lambda step: step is prediction))

    def _is_fitted(self, guess: Step) -> bool:
        """Whether it comes from what the model says of its own rows, and from no other data."""
        behind = self._flow.behind(guess, lambda step: step.fit or step.role)
        rows = [step for step in behind if step.value.rows > 1 and not step.fit and not self._flow.origins[step]]
        return all(step.op == "rep" or self._flow.consumers[step][0].op == "[" for step in rows)

    def _truth_by_hand(self, guess: Step) -> Truth | None:
        """For a prediction from coefficients, the responses beside the columns that it was made of."""
        model = self._flow.origins[guess].model
        name = self._lineages.response_name(model)
        for earlier, positions in self._lineages.of(guess):
            if name and name in earlier.value.columns and earlier.value.columns[name].cells.size:
                found = take(earlier.value.columns[name], positions)
                y = model.fit.rows.y if model and model.fit and model.fit.rows.response is not None else None
                return Truth(found, y is not None and is_recoding(found, as_response(y)))
        return None

    def _is_guess(self, step: Step) -> bool:
        origin = self._flow.origins[step]
        is_by_hand = bool(origin) and step.value.cells.size >= 5 and not are_coefficients(self._flow, step)
        return bool(origin.predictions) or is_by_hand

    def _pair(self, step: Step, guess: Step, other: Step) -> Scoring | None:
        truth = self.truth_of(guess)
        if self._flow.origins[other] and not (truth and _is_equal(truth.value, other.value)):
            return None
        if other.value.cells.size == 1 and (guess.value.cells.size > 1 or self._flow.is_typed(other)):
            return None
        if self._has_met_truth(guess, truth) or self._is_off_its_scale(guess, other, truth):
            return None
        origin = self._flow.origins[guess]
        if truth is None and self._is_fit_by_hand(guess, other):
            truth = Truth(other.value, True)
        return Scoring(step, guess, other, origin, truth, self._against(guess, other, truth))

    def _is_off_its_scale(self, guess: Step, other: Step, truth: Truth | None) -> bool:
        """In `y - guess^2` the square is no prediction of y, if the model is one of y itself."""
        power, y = self._flow.source(guess), other.value.cells.ravel()
        if power.op != "^" or other.value.kind != "number" or power.inputs[0].value.cells.size != y.size:
            return False
        plain, raised = (np.abs(y - step.value.cells.ravel()).mean() for step in (power.inputs[0], power))
        return _is_equal(truth.value, other.value) if truth else bool(raised > 10 * plain)

    def _is_fit_by_hand(self, guess: Step, other: Step) -> bool:
        """Whether these are the fit's own fitted values and responses, however they were come by."""
        fit = self._flow.origins[guess].fit
        if fit is None or fit.rows.response is None or "fitted" not in fit.answer:
            return False
        pairs = ((guess.value, as_response(fit.answer["fitted"])), (other.value, as_response(fit.rows.y)))
        return all(_is_equal(*pair) for pair in pairs)

    def _has_met_truth(self, guess: Step, truth: Truth | None) -> bool:
        """Residuals and hits are no guesses."""
        source = self._flow.source(guess)
        is_residual = source.op in _RESIDUALS or source.label == "residuals"
        is_paired = source.op in ("-", *EQUALITIES) and sum(each.value.cells.size > 1 for each in source.inputs) == 2
        return is_residual or (is_paired and not all(self._flow.origins[each] for each in source.inputs))

    def _against(self, guess: Step, other: Step, truth: Truth | None) -> Against:
        origin, value = self._flow.origins[guess], other.value
        is_aligned = guess.value.cells.size == value.cells.size
        if truth and is_aligned and is_recoding(truth.value, value):
            is_rescaled = not is_classes(value) and not _is_equal(truth.value, value)
            return "something else" if is_rescaled and not self._is_rescaled(guess) else "truth"
        is_response = self._is_response(other, origin)
        if truth and is_response and truth.value.cells.size > 1:
            return "truth" if is_aligned and self._has_same_rows(other, origin) else "other rows"
        if truth:
            return "predictor" if self._is_predictor(other, origin) else "something else"
        if not is_aligned:
            return "other rows" if is_response else "something else"
        training = self._lineages.truth(None, origin.model)
        is_reused = origin.prediction and training and _is_equal(training.value, value)
        return "something else" if is_reused or self._is_predictor(other, origin) else "presumed"

    def _is_rescaled(self, guess: Step) -> bool:
        """As when a model of log(y) is scored by exp(prediction) - y."""
        return self._flow.source(guess).op in ("exp", "^", "+", "*", "-", "expm1")

    def _has_same_rows(self, other: Step, origin: Origin) -> bool:
        new = self._lineages.new_rows(origin.prediction) if origin.prediction else None
        return new is not None and self._lineages.same_rows(new, other) is True

    def _is_response(self, other: Step, origin: Origin) -> bool:
        """Whether it is the model's response variable, of whichever rows."""
        name = self._lineages.response_name(origin.model)
        y = self._lineages.training(origin.model)[1] if origin.model else None
        training = self._lineages.truth(None, origin.model)
        if training and training.value.rows > 5 and _is_equal(training.value, other.value):
            return True
        relatives = {earlier.value for earlier, _ in self._lineages.of(y) if is_vector(earlier)} if y else set()
        return any(
            _is_equal(take(earlier.value, at), other.value)
            for earlier, at in self._lineages.of(other)
            if is_vector(earlier) and (earlier.value in relatives or (name and name_of(earlier) == name))
        )

    def _is_predictor(self, other: Step, origin: Origin) -> bool:
        return origin.fit is not None and name_of(self._flow.source(other)) in origin.fit.rows.columns


def _is_mask(step: Step) -> bool:
    """`guess == "No"` picks out a class of the guesses, and is not itself a guess."""
    return step.op in ("&", "|") or (step.op in EQUALITIES and any(each.value.cells.size == 1 for each in step.inputs))


def name_of(step: Step) -> str | None:
    """Of the column or the variable that a step reads."""
    if step.op in ("name", "<-"):
        return step.label
    return column_name(step) if step.inputs else None


def _is_equal(one: Value, other: Value) -> bool:
    if one.cells.size != other.cells.size or not one.cells.size:
        return False
    if one.numbers is not None and other.numbers is not None:
        return bool(np.allclose(one.cells.ravel(), other.cells.ravel(), rtol=1e-9, atol=0, equal_nan=True))
    return bool(np.array_equal(one.labels.ravel(), other.labels.ravel()))
