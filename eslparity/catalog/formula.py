"""Formulas."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, carries_over, unchanged
from eslparity.catalog.samples import Sample, seeds
from eslparity.methods.formula import FORMULA
from eslparity.parity import Agreement, Case, Source, Values


def _frame(seed: int) -> pd.DataFrame:
    sample = Sample(seed, (12, 14, 10))
    rng, row = sample.extra(), np.arange(len(sample.y))
    columns = {
        "y": sample.y,
        "x": sample.x[:, 0],
        "net z": sample.x[:, 1],
        "g": pd.Categorical(sample.g),
        "dose": pd.Categorical.from_codes(row % 3, pd.Index(["low", "mid", "high"]), ordered=True),
        "is.on": row % 2 == 0,
        "n": rng.sample(9, len(row), replace=True),
    }
    return pd.DataFrame(columns)


def _cases() -> Iterator[Case]:
    data = _frame(121)
    gaps = data.assign(x=data["x"].mask(data.index == 20), y=data["y"].mask(data.index == 30))
    variants: dict[str, Values] = {
        "dot": {"formula": "y ~ . - n"},
        "interactions": {"formula": "y ~ (x + g + is.on)^2"},
        "no-intercept": {"formula": "y ~ 0 + x:g + dose"},
        "transforms": {"formula": "y ~ poly(x, 2) + I(`net z`^2) + log(n) + factor(n > 4)", "subset": "x > -1"},
        "missing": {"formula": "y ~ scale(x) + g", "data": gaps, "weights": "n"},
        "splines": {"formula": "y ~ ns(x, 3) + bs(`net z`, 4) + cut(n, c(0, 4, 9))", "subset": "-(1:3)"},
        "nesting": {"formula": "y ~ relevel(g, 'b') / x + n %in% is.on"},
        "glm": {"formula": "cbind(n, 10 - n) ~ x + offset(`net z`/4)", "model": "glm", "family": "binomial"},
        "lda": {"formula": "g ~ x + `net z` + is.on", "model": "lda"},
        "qda": {"formula": "g ~ x + y", "model": "qda"},
    }
    base = {"data": data, "model": "lm", "new": data.iloc[:5]}
    return (Case(f"formula/{name}", FORMULA, base | dict(changes)) for name, changes in variants.items())


def _cell_means(data: pd.DataFrame, **model: Any) -> Values:
    """Treatment contrasts are the first level's mean, and each other level's difference from it."""
    a, b, c = data.groupby("g", observed=True)["y"].mean()
    design = pd.DataFrame({"(Intercept)": 1.0, "gb": data["g"] == "b", "gc": data["g"] == "c"}).astype(float)
    arrays = {"design": design, "y": data["y"].to_numpy(), "weights": np.ones(len(data)), "offset": np.zeros(len(data))}
    return arrays | {"coef": pd.Series({"(Intercept)": a, "gb": b - a, "gc": c - a})}


def _natural_spline(data: pd.DataFrame, new: pd.DataFrame, **model: Any) -> Values:
    """By the truncated powers of Hastie, Tibshirani and Friedman's equations 5.4 and 5.5, on four knots."""
    knots = np.quantile(data["x"], [0, 1 / 3, 2 / 3, 1])

    def basis(x: Any) -> Any:
        cubes = np.maximum(x[:, None] - knots, 0) ** 3
        d = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        return np.column_stack([np.ones(len(x)), x, d[:, :-1] - d[:, -1:]])

    x, y = basis(data["x"].to_numpy()), data["y"].to_numpy()
    coef = np.linalg.lstsq(x, y)[0]
    return {"fitted": x @ coef, "predicted": basis(new["x"].to_numpy()) @ coef}


def _closed_forms() -> Iterator[ClosedForm]:
    inputs = {"formula": "y ~ g", "data": _frame(122), "model": "lm"}
    yield ClosedForm(Case("formula/cell-means", FORMULA, dict(inputs)), _cell_means)
    inputs |= {"formula": "y ~ ns(x, 3)", "new": pd.DataFrame({"x": np.linspace(-6, 8, 9)})}
    yield ClosedForm(Case("formula/natural-spline", FORMULA, inputs), _natural_spline)


_SAME_MODEL = [
    ("y ~ x * g", "y ~ 0 + g + g:x"),
    ("y ~ poly(x, 2)", "y ~ x + I(x^2)"),
    ("y ~ g / x", "y ~ x * relevel(g, 'c')"),
    ("y ~ bs(x, knots = 1, Boundary.knots = c(-9, 11))", "y ~ poly(x, 3) + I((x > 1) * (x - 1)^3)"),
    ("y ~ cut(n, c(0, 4, 9))", "y ~ I(n > 4)"),
    ("y ~ scale(x) + dose", "y ~ dose + x - 1"),
    ("y ~ (x + is.on + n)^2", "y ~ x * is.on * n - x:is.on:n"),
    ("y ~ . - `net z` - dose", "y ~ n + is.on + g + x"),
]


def _same_model(source: Source, example: tuple[int, tuple[str, str]]) -> Agreement:
    """Two spellings of one model predict alike, on rows that neither was fitted to."""
    seed, (first, second) = example
    inputs = {"formula": first, "data": _frame(seed), "model": "lm", "new": _frame(seed // 2).iloc[:6]}
    case = Case("formula/generated", FORMULA, inputs)
    return carries_over(ask(source, case), ask(source, case.changed(formula=second)), {"predicted": unchanged})


ENTRY = Entry(
    "formula",
    _cases,
    _closed_forms,
    (Law("formula/same-model", st.tuples(seeds, st.sampled_from(_SAME_MODEL)), _same_model),),
)
