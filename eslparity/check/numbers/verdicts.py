"""Holds each reported number against the words that the script gives it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.numbers.arithmetic import FUNCTIONS, OPERATORS, Formula
from eslparity.check.numbers.flow import CARRIERS, GATHERERS, Flow
from eslparity.check.numbers.inference import Inference
from eslparity.check.numbers.meanings import Meaning, Meanings
from eslparity.check.numbers.printing import is_near
from eslparity.check.numbers.prose import figures
from eslparity.check.numbers.reported import Reported
from eslparity.check.numbers.scorings import are_coefficients, is_recoding
from eslparity.check.numbers.slip import Slip
from eslparity.check.numbers.subjects import Subject, Subjects
from eslparity.check.numbers.summaries import SHARES, Known, kinds_of
from eslparity.check.numbers.words import Words
from eslparity.check.trace.steps import Step

_CLASS_ERRORS = ("false positive rate", "false negative rate", "false discovery rate", "balanced error")
_COUNT = "count of the confusion table"
_ALSO: dict[str, tuple[str, ...]] = {
    "error": (
        *("error rate", "MSE", "RMSE", "MAE", "RSS", "number of errors", *_CLASS_ERRORS, _COUNT, "mean residual"),
        *("mean relative error", "median absolute error", "residual standard error", "standard error", "log loss"),
        *("deviance", "unexplained share", "standard deviation of the residuals", "variance of the residuals"),
        *("standard error over folds", "leave-one-out error"),
        *("standard error of the MSE", "standard error of the error rate", "cross-validated cost", "Brier score"),
    ),
    "error rate": ("number of errors", *_CLASS_ERRORS, _COUNT, "cross-validated cost"),
    "accuracy": ("number correct", "sensitivity", "precision", "balanced accuracy", _COUNT),
    "false positive rate": (_COUNT,),
    "false negative rate": (_COUNT,),
    "MSE": ("leave-one-out error", "residual variance", "Brier score", "cross-validated cost"),
    "RMSE": ("residual standard error", "root of the mean MSE"),
    "R squared": ("adjusted R squared", "explained share of deviance"),
    "AUC": ("balanced accuracy",),
    "share of variance": ("cumulative share of variance", "R squared"),
    "RSS": ("deviance",),
    "leave-one-out error": ("MSE", "RMSE", "error rate", "accuracy", "cross-validated cost", "PRESS"),
}
"""What else may fairly go by each name."""

_LOOSE = frozenset(("slope", "intercept", "standard error", "interval", "p-value", "odds ratio"))
_LOOSE |= {"F statistic", "test statistic", "leave-one-out error"}
"""Other things go by these names too, such as the slope of a boundary, so a value that is not the fit's is no slip."""

_MOST_MEMBERS = 5
_GOALS = (
    *("error rate", "accuracy", "sensitivity", "specificity", "precision", "F1", "MSE", "RMSE", "MAE", "RSS", "AUC"),
    *("R squared", "adjusted R squared", "residual standard error", "standard error", "interval", "F statistic"),
    *("test statistic", "AIC", "BIC", "probability", "share of variance", "residual variance", "Brier score"),
    *("balanced accuracy", "p-value", "leave-one-out error", "Pearson statistic", "dispersion", "deviance"),
)
"""A formula that is one slip of the pen from these was meant as one of them."""

_PLAIN = CARRIERS | {*OPERATORS, *FUNCTIONS, "table", "diag", "prop.table", "rowSums", "colSums", "which", "length"}
_PLAIN |= {"==", "!=", "&", "!", "as.numeric", "call", "$", "c", "resid", "residuals", "fitted", "deviance", "summary"}
_PLAIN |= {"logLik", "coef", "df.residual", "nobs", "var", "sd", "cor", "cumsum", "crossprod", "AIC", "BIC", "t"}
_PLAIN |= {"%*%", "solve", "chol2inv", "|", "pt", "hatvalues"}


def claim_of(reported: Reported) -> Words | None:
    """The most direct words that name anything decide, even if they name nothing plainly."""
    words = next((words for words in reported.words if words.claims or words.is_qualified), None)
    return words if words and words.claim else None


def kinds_called(claim: str) -> tuple[str, ...]:
    return (claim, *_ALSO.get(claim, ()))


def goes_by(claim: str, meaning: Meaning) -> str | None:
    return next((kind for kind in kinds_called(claim) if kind in meaning.kinds), None)


class Verdicts:
    def __init__(self, flow: Flow, subjects: Subjects, meanings: Meanings) -> None:
        self._flow, self._subjects, self._meanings = flow, subjects, meanings

    def slip_in(self, reported: Reported) -> Slip | None:
        step, words = self._meanings.unrounded(reported.step), claim_of(reported)
        if step.value.numbers is None:
            return None
        members = self._meanings.members(step) if step.op in GATHERERS else []
        members = [] if step in members else members
        whole = (slip for subject in self._subjects.of(step) for slip in _in_limits(step, words, subject))
        if meaning := self._meanings.of(step):
            if words and words.claim == "interval" and "interval" in meaning.kinds:
                return next(whole, None)
            slip = self._misnamed(reported, words, meaning) if words else None
            are_alike = words and not goes_by(str(words.claim), meaning) and "summaries" not in meaning.kinds
            return slip or (next(self._in_members(reported, members), None) if are_alike else None)
        if members:
            unknown = [each for each in members if not self._meanings.of(each)]
            return next(whole, None) or next(self._in_members(reported, unknown), None)
        if not np.isfinite(step.value.cells).any() and not self._has_root_of_a_negative(step):
            return None
        subjects = self._subjects.of(step)
        if sum(subject.scoring is not None and subject.scoring.other is not None for subject in subjects) > 1:
            return self._misaveraged(step, words)
        if self._is_intermediate(reported.step, words) or any(each.is_qualified for each in reported.words[:1]):
            return None
        if step.op == "+" and reported.step.label in (each.label for each in step.inputs):
            return None  # a running total
        return next((slip for subject in subjects for slip in self._miscalculated(step, words, subject)), None)

    def _in_members(self, reported: Reported, members: list[Step]) -> Iterator[Slip]:
        for each in members[:_MOST_MEMBERS]:
            yield from filter(None, [each.scalar and self.slip_in(replace(reported, step=each))])

    def _has_root_of_a_negative(self, step: Step) -> bool:
        behind = self._flow.behind(step, lambda each: not np.isnan(each.value.cells).any())
        return any(each.op == "sqrt" and (each.inputs[0].value.cells < 0).all() for each in behind)

    def _misnamed(self, reported: Reported, words: Words, meaning: Meaning) -> Slip | None:
        claim, step = str(words.claim), self._meanings.unrounded(reported.step)
        known = meaning.subject.known if meaning.subject else {}
        if goes_by(claim, meaning) or "summaries" in meaning.kinds or self._is_on_the_way(reported, words):
            return self._misplaced(reported, words, meaning)
        kind, factor = next(iter(meaning.kinds.items()))
        meant = _meant(claim, known) or _counterpart(claim, kind)
        is_extracted = step.op in ("[", "[[", "$") and kind in ("slope", "intercept", "variance of a coefficient")
        if meant is None or (claim in _LOOSE and not is_extracted and kind != "variance of a coefficient"):
            return None
        if words.source in ("comment", "heading") and kind not in _GOALS:
            return None  # such as the table from which it is still to be worked out
        right = _right(known, meant, step, factor) if known else None
        if not known and {meant, kind} == {"accuracy", "error rate"}:
            right = factor - step.value.cells.ravel()
        if words.source == "comment" and right is not None and _is_stated(right, words):
            return None  # the comment goes on from the value to what it names
        cause = f"What {_as_called(words)} is the {kind} {meaning.about}, not the {meant}."
        fix = f"Compute the {meant}, or call this the {kind}."
        return Slip(reported.step, cause, meant, right, fix, is_proved=words.source != "heading")

    def _misplaced(self, reported: Reported, words: Words, meaning: Meaning) -> Slip | None:
        """A test error of the training rows."""
        truth = meaning.subject.scoring.truth if meaning.subject and meaning.subject.scoring else None
        is_training = truth.is_training if truth else bool(meaning.subject and meaning.subject.model)
        kind = goes_by(str(words.claim), meaning)
        if not kind or words.rows != "test" or not is_training or words.source == "heading":
            return None
        cause = f"What {_as_called(words)} is the {kind} {meaning.about}, which are no test rows."
        return Slip(reported.step, cause, f"test {kind}", None, "Predict and score rows that the fit has not seen.")

    def _is_on_the_way(self, reported: Reported, words: Words) -> bool:
        """A name that only arithmetic reads misleads nobody, if that arithmetic comes out right."""
        readers = self._flow.consumers[reported.step]
        is_private = reported.step.op == "<-" and all(
            each.op == "/" and each.inputs[1].scalar != 100 for each in readers
        )
        return words.source != "label" and self._is_intermediate(reported.step, None if is_private else words)

    def _is_intermediate(self, step: Step, words: Words | None) -> bool:
        """Whether the script goes on to make something right of it, as with `mse <- sum(r^2); mse / n`."""
        for later in self._flow.after(step):
            is_arithmetic = later.op in OPERATORS or later.op in ("sqrt", "exp", "plogis")
            meaning = self._meanings.of(later) if is_arithmetic and later is not step else None
            if meaning and (words is None or goes_by(str(words.claim), meaning)):
                return True
        return False

    def _miscalculated(self, step: Step, words: Words | None, subject: Subject) -> Iterator[Slip]:
        claim = words.claim if words else None
        meant = _meant(claim, subject.known) if claim else None
        yield from self._by_one_slip(step, subject, [meant] if meant else list(_GOALS))
        yield from _in_limits(step, words, subject)
        if not self._is_plain(step, subject):
            return
        yield from self._by_its_divisor(step, subject)
        if inference := Inference.of(subject):
            yield from inference.by_the_divisor(step)
        if claim in ("error", "MSE", "RMSE", "MAE") and self._is_of_coefficients(step, subject):
            return
        if words and meant and claim not in _LOOSE and not self._builds_on(step, str(claim)):
            right = _right(subject.known, meant, step)
            if right is not None and not _is_convention(meant, step.value.cells.ravel(), right, subject):
                cause = f"What {_as_called(words)} is not the {meant} {subject.about}, by any usual convention."
                yield Slip(step, cause, meant, right, f"Check the formula of the {meant}.", words.source != "heading")

    def _is_of_coefficients(self, step: Step, subject: Subject) -> bool:
        """Estimates have errors too, as against the true coefficients of a simulation."""
        behind = self._flow.behind(step, lambda each: each.role)
        return subject.scoring is None and any(are_coefficients(self._flow, each) for each in behind)

    def _is_plain(self, step: Step, subject: Subject) -> bool:
        """Whether it is made of its subject and of single numbers alone, by arithmetic."""
        origins, scoring = self._flow.origins, subject.scoring

        def is_start(each: Step) -> bool:
            is_guess = scoring is not None and self._flow.source(each) is self._flow.source(scoring.guess)
            return each is subject.anchor or is_guess or not origins[each] or bool(each.role or each.fit)

        for each in self._flow.behind(step, is_start):
            if not origins[each]:
                if each.value.cells.size > 25 and not self._is_truth(each, subject):
                    return False
            elif not is_start(each) and each.op not in _PLAIN and not self._picks_a_cell(each, subject):
                return False
        return not any(each.drew and each.order > step.order - 3 for each in self._flow.inputs[step])

    def _is_truth(self, step: Step, subject: Subject) -> bool:
        if subject.scoring is None:
            return True
        truth = subject.scoring.responses
        return truth is not None and is_recoding(truth, step.value)

    def _picks_a_cell(self, step: Step, subject: Subject) -> bool:
        is_small = step.op in ("[", "[[") and step.inputs[0].value.cells.size <= 100
        is_of_rows = subject.scoring is not None and step.inputs[:1] and step.inputs[0].value.r_class != "table"
        return (is_small and not is_of_rows) or (step.op == "solve" and subject.model is not None)

    def _builds_on(self, step: Step, claim: str) -> bool:
        """`mse / 1000` starts from the right value, and is something else on purpose."""
        earlier = (each for each in self._flow.behind(step, lambda each: each.role) if each.scalar is not None)
        meant = (claim,) if claim != "error" else ("error rate", "MSE", "RMSE", "MAE")
        return any(kind in meaning.kinds for each in earlier if (meaning := self._meanings.of(each)) for kind in meant)

    def _by_one_slip(self, step: Step, subject: Subject, goals: list[str]) -> Iterator[Slip]:
        known = {kind: subject.known[kind] for kind in goals if kind in subject.known}
        formula = Formula.of(self._flow, step)
        if not known or len(formula.leaves) > 30 or sum(leaf.value.cells.size for leaf in formula.leaves) > 1e6:
            return
        for slip, near in formula.neighbours():
            try:
                values = np.atleast_1d(near.evaluate())
            except ValueError:
                continue
            each = [kinds_of(x, known) for x in values.flat] if values.size <= 25 else [{}]
            kind = next((kind for kind in each[0] if all(kind in other for other in each)), None)
            if kind and not np.isin(values, (0, 1)).all():
                cause = f"{slip}, so this is not the {kind} {subject.about}."
                yield Slip(step, cause, kind, values.ravel(), f"Check the formula of the {kind}.")

    def _by_its_divisor(self, step: Step, subject: Subject) -> Iterator[Slip]:
        """A count or a sum of squares over the number of some other rows."""
        scoring = subject.scoring
        fit = scoring.origin.fit if scoring else None
        if scoring is None or fit is None or step.scalar is None or not step.scalar:
            return
        rows, trained = scoring.guess.value.cells.size, len(fit.rows.X)
        for kind in ("error rate", "accuracy", "MSE", "MAE", "RMSE"):
            for right in subject.known.get(kind, ())[:1]:
                for divisor, name in ((trained, "training rows"), (trained + rows, "rows in all")):
                    share = (rows / divisor) ** (0.5 if kind == "RMSE" else 1)
                    if rows > 1 and (by := kinds_of(step.scalar, {kind: [right * share]}).get(kind)):
                        cause = f"A total over {rows:,} rows is divided by the {divisor:,} {name}."
                        yield Slip(step, cause, kind, np.array([by * right]), f"Divide by {rows:,}.")

    def _misaveraged(self, step: Step, words: Words | None) -> Slip | None:
        """The sum of the folds' scores, over another number than that of the folds."""
        total = self._meanings.unrounded(step.inputs[0]) if step.op == "/" else None
        folds = self._meanings.of(total.inputs[0]) if total and total.op == "sum" else None
        kind = goes_by(str(words.claim), folds) if words and folds else None
        if not (total and folds and kind in ("error rate", "accuracy", "MSE", "RMSE", "MAE")):
            return None
        cells = total.inputs[0].value.cells
        if self._flow.origins[step.inputs[1]] or np.count_nonzero(cells) == step.inputs[1].scalar:
            return None
        cause = f"The sum of {cells.size:,} values of the {kind} is divided by {step.inputs[1].scalar:g}."
        return Slip(step, cause, f"mean {kind}", np.array([cells.mean()]), "Take their mean().")


def _in_limits(step: Step, words: Words | None, subject: Subject) -> Iterator[Slip]:
    if inference := Inference.of(subject):
        yield from inference.by_the_quantile(step)
        yield from inference.in_an_interval(step) if words and words.claim == "interval" else ()


def _is_stated(right: Floats, words: Words) -> bool:
    forms = np.concatenate([right, 100 * right])
    return any(is_near(forms, each.value, each.unit).any() for each in figures(words.text) if each.digits >= 2)


def _as_called(words: Words) -> str:
    text = words.text.strip(" :=\n\t")[:60]
    return f"is called {text}" if words.source == "name" else f'the {words.source} calls "{text}"'


def _meant(claim: str, known: Known) -> str | None:
    kinds = ("error rate", "MSE") if claim == "error" else (claim,)
    return next((kind for kind in kinds if len(known.get(kind, ()))), None)


def _counterpart(claim: str, kind: str) -> str | None:
    """For a summary over folds, which has no table of right values."""
    opposites = {("accuracy", "error rate"), ("error rate", "accuracy"), ("MSE", "RMSE"), ("RMSE", "MSE")}
    opposites |= {(mean, "standard error over folds") for mean in ("MSE", "error rate", "accuracy")}
    claim = "error rate" if claim == "error" else claim
    return claim if (claim, kind) in opposites else None


def _right(known: Known, kind: str, step: Step, factor: float | None = None) -> Floats | None:
    values, size = np.asarray(known[kind], dtype=float), step.value.cells.size
    if factor is None:
        factor = 100.0 if step.op == "*" and any(each.scalar == 100 for each in step.inputs) else 1.0
    is_one_each = kind in ("share of variance", "standard error", "probability") and size <= len(values)
    return values[:size] * (factor if kind in SHARES else 1) if size == 1 or is_one_each else None


def _is_convention(kind: str, values: Floats, right: Floats, subject: Subject) -> bool:
    """A grid's trapezoids only come near the AUC, R squared may be taken about some other mean of the response, and a
    training MSE may be over any model's degrees of freedom.
    """
    scoring = subject.scoring
    if kind in ("MSE", "RMSE") and scoring and scoring.truth and scoring.truth.is_training:
        rows = scoring.guess.value.cells.size
        divisor = float(rows * (right[0] / values[0]) ** (2 if kind == "RMSE" else 1))
        return rows / 2 < divisor <= rows and bool(np.isclose(divisor, round(divisor), rtol=1e-9))
    if kind == "R squared":
        unexplained = (1 - right) / (1 - values)
        return bool(((unexplained >= 1) & (unexplained <= 1.25)).all())
    return bool(np.allclose(values, right, rtol=0.02 if kind == "AUC" else 1e-6, atol=0))
