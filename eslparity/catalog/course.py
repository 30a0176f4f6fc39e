"""The MATH 574M example: two Gaussian classes, regenerated from their seeds, and the published error table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eslparity import models, theory
from eslparity.arrays import Floats, Ints
from eslparity.models.boundary import Boundary
from eslparity.parity import Case, Close, Method, Source, Values
from eslparity.rng import RStream

TRAIN_SEED, TEST_SEED = 2000, 2014

TYPED_LINE = ((0.44492 - 0.5) / 0.18387, 0.15675 / 0.18387)
"""(a, b) of x2 = a + b x1, as the note typed it from summary(). The intercept has the wrong sign."""

_PUBLISHED = {
    "bayes": ("bayes", "Bayes, x2 > x1", (0.215, 0.239)),
    "lm1": ("lm", "LM1 (red = 1)", (0.265, 0.271)),
    "lm2": ("lm", "LM2 (green = 1)", (0.220, 0.235)),
    "lda": ("lda", "LDA", (0.220, 0.235)),
    "logistic": ("glm", "logistic", (0.215, 0.236)),
    "typed": ("lm", "LM1's line as typed", (0.265, 0.271)),
}

Data = tuple[Floats, Ints]
Errors = tuple[float, float]
"""On the training and the test set."""


def course_model() -> theory.GaussianModel:
    """Green (0) around (2, 1) and red (1) around (1, 2)."""
    return theory.GaussianModel([[2, 1], [1, 2]], np.eye(2))


def course_data(train_seed: int = TRAIN_SEED, test_seed: int = TEST_SEED) -> tuple[Data, Data]:
    return course_model().sample(100, RStream(train_seed)), course_model().sample(500, RStream(test_seed))


def line_rule(a: float, b: float) -> Boundary:
    """Red above x2 = a + b x1."""
    return Boundary(-a, np.array([-b, 1.0]))


def _fit(rule: str, x: Floats, red: Ints, typed: Any) -> tuple[Callable[[Floats], Any], dict[str, Any]]:
    """The function that tells which points are red, and the rule's other quantities."""

    def estimates(fit: models.LinearFit | models.GeneralizedFit) -> dict[str, Any]:
        return {"coef": pd.Series(fit.coef, fit.names), "se": pd.Series(fit.se, fit.names), "fitted": fit.fitted}

    match rule:
        case "bayes":
            return course_model().predict, {"x": x}
        case "typed":
            return line_rule(*typed).predict, {}
        case "lda":
            lda = models.lda(x, red)
            return lambda new: lda.predict(new).labels, {"scaling": lda.scaling, "posterior": lda.predict().posterior}
        case "logistic":
            glm = models.glm(x, red, "binomial")
            return glm.boundary().predict, estimates(glm) | {"iterations": glm.iterations}
    lm = models.lm(x, red if rule == "lm1" else 1 - red)
    return lambda new: lm.boundary().predict(new) == (rule == "lm1"), estimates(lm)


def _compute(rule: str, train_seed: int, test_seed: int, typed: Any = None) -> Values:
    train, test = course_data(train_seed, test_seed)
    is_red, quantities = _fit(rule, *train, typed)
    train_error, test_error = (float(np.mean(is_red(x) != red)) for x, red in (train, test))
    return {"train_error": train_error, "test_error": test_error} | quantities


def course_cases() -> dict[str, Case]:
    comparisons = {"x": Close.beside(1.0), "scaling": Close(up_to_sign=True)}
    return {
        rule: Case(
            f"course/{rule}",
            Method("course", subject, _compute, lambda *_: comparisons),
            {"rule": rule, "train_seed": TRAIN_SEED, "test_seed": TEST_SEED}
            | ({"typed": TYPED_LINE} if rule == "typed" else {}),
        )
        for rule, (subject, _, _) in _PUBLISHED.items()
    }


@dataclass(frozen=True)
class TableRow:
    rule: str
    title: str
    published: Errors
    r: Errors
    python: Errors

    @property
    def is_as_published(self) -> bool:
        return bool(np.allclose(self.published, self.python, rtol=0, atol=5e-4))


def error_table(ours: Source, r: Source) -> tuple[TableRow, ...]:
    def errors(source: Source, case: Case) -> Errors:
        values = source.answer(case).values
        return values["train_error"], values["test_error"]

    cases = course_cases()
    return tuple(
        TableRow(rule, title, published, errors(r, cases[rule]), errors(ours, cases[rule]))
        for rule, (_, title, published) in _PUBLISHED.items()
    )


def sign_slip() -> str:
    """Why the published LM1 differs, with the figures computed afresh."""
    train, test = course_data()
    fit = models.lm(*train)
    b0, _, b2 = fit.coef
    typed = " and ".join(f"{np.mean(line_rule(*TYPED_LINE).predict(x) != red):.3f}" for x, red in (train, test))
    return (
        "The published LM1 is a sign slip. Swapping the labels turns the fit f into 1 - f, and f = 1/2 is the same"
        f" line, so LM1 and LM2 are one classifier. That line's intercept is (0.5 - {b0:.5f}) / {b2:.5f} ="
        f" {fit.boundary().line[0]:.4f}. The note typed ({b0:.5f} - 0.5) / {b2:.5f} = {TYPED_LINE[0]:.4f},"
        f" and that line's errors are {typed}."
    )
