"""Generalized linear models."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity.catalog.course import course_data
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, carries_over, same_moments
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.glm import GLM
from eslparity.parity import Agreement, Case, Source, Values


def _cases() -> Iterator[Case]:
    sample = Sample(21, (25, 20))
    x, rng = sample.x, sample.extra()
    trials = rng.sample(12, len(x), replace=True)
    hits = rng.rbinom(len(x), trials, np.where(sample.codes, 0.45, 0.25)) * 1.0
    exposure = np.log(trials).round(6)
    positive = (1 + rng.runif(len(x), 0.5, 2) + 0.1 * (x[:, 0] - x[:, 0].min())).round(4)
    counted = {"y": hits, "offset": exposure, "new_offset": exposure[: len(sample.new)]}
    variants: dict[str, Values] = {
        "logit": {"profile": True},
        "probit": {"link": "probit"},
        "cloglog": {"link": "cloglog"},
        "labels": {"y": sample.g},
        "two-columns": {"y": np.column_stack([hits, trials - hits])},
        "proportions": {"y": hits / trials, "weights": trials * 1.0, "link": "log"},
        "quasibinomial": {"y": hits / trials, "weights": trials * 1.0, "family": "quasibinomial", "profile": True},
        "poisson": counted | {"family": "poisson"},
        "quasipoisson": counted | {"family": "quasipoisson"},
        "gaussian": {"y": positive, "family": "gaussian", "link": "log", "weights": trials / 4},
        "gamma": {"y": positive, "family": "Gamma"},
        "no-intercept": {"intercept": False},
        "start": {"start": np.array([0.3, -0.2, 0.1])},
        "known-theta": counted | {"family": "negative.binomial", "theta": 2.5},
        "quasi": {"y": positive, "family": "quasi", "link": "log", "variance": "mu^2"},
        "diagnostics": {"diagnostics": True},
        "quasi-diagnostics": counted | {"family": "quasipoisson", "diagnostics": True, "test": "F"},
        "against-smaller": {
            "others": [{"x": x[:, :1], "y": sample.codes * 1.0, "family": "binomial"}],
            "test": "Chisq",
        },
        "counts-refused": {"y": hits},
        "course": dict(zip(("x", "y"), course_data()[0], strict=True)),
    }
    base = {"x": x, "y": sample.codes * 1.0, "new": sample.new, "family": "binomial"}
    return (Case(f"glm/{name}", GLM, base | dict(changes)) for name, changes in variants.items())


def _two_groups(x: Any, y: Any, family: str) -> Values:
    """With one 0/1 feature the fit reproduces both group means: the slope is a log odds or rate ratio."""
    means = np.array([y[x[:, 0] == group].mean() for group in (0, 1)])
    first, second = np.log(means / (1 - means) if family == "binomial" else means)
    return {"coef": np.array([first, second - first]), "fitted": means[x[:, 0].astype(int)]}


def _diagnostics_of_two_groups(x: Any, y: Any, new: Any, **options: Any) -> Values:
    """Each Poisson group is a sample of its own, whose log mean has the variance 1 / total."""
    group, asked = x[:, 0].astype(int), new[:, 0].astype(int)
    sizes, totals = np.bincount(group), np.bincount(group, y)
    means, leverages = totals / sizes, 1 / sizes[group]
    return {
        "leverages": leverages,
        "cooks_distance": (y - means[group]) ** 2 / means[group] * leverages / (2 * (1 - leverages) ** 2),
        "se_link": 1 / np.sqrt(totals[asked]),
        "se_fit": np.sqrt(means / sizes)[asked],
        "anova_gain": np.array([np.nan, 2 * totals @ np.log(means / y.mean())]),
    }


def _closed_forms() -> Iterator[ClosedForm]:
    x = np.repeat([0.0, 1.0], [12, 18])[:, None]
    for family, y in (("binomial", np.repeat([0.0, 1, 0, 1], [8, 4, 5, 13])), ("poisson", np.arange(30.0) // 4)):
        case = Case(f"glm/two-groups-{family}", GLM, {"x": x, "y": y, "family": family})
        yield ClosedForm(case, _two_groups, approximate=True)
    counted = {
        "x": x,
        "y": np.arange(30.0) // 4,
        "new": x[[0, -1]],
        "family": "poisson",
        "diagnostics": True,
        "epsilon": 1e-14,
    }
    yield ClosedForm(Case("glm/two-groups-diagnostics", GLM, counted), _diagnostics_of_two_groups, approximate=True)


_LOGIT = Invariances(GLM, samples(2), Sample.for_logit, ("predicted",))


def _label_swap(source: Source, sample: Sample) -> Agreement:
    case = _LOGIT.case(sample)
    before, after = ask(source, case), ask(source, case.changed(y=1 - case.inputs["y"]))
    return carries_over(before, after, {"coef": np.negative, "predicted": lambda p: 1 - p})


def _label_names(source: Source, sample: Sample) -> Agreement:
    """The second level is the success, whatever it is called."""
    case = _LOGIT.case(sample)
    named = case.changed(y=np.where(case.inputs["y"] == 1, "yes", "no"))
    return carries_over(ask(source, case), ask(source, named), {"coef": np.positive, "predicted": np.positive})


def _score_equations(source: Source, sample: Sample) -> Agreement:
    """At the maximum, and with no penalty, X'p = X'y."""
    case = _LOGIT.case(sample)
    x, y = case.inputs["x"], case.inputs["y"]
    answer = ask(source, case.changed(new=x), "predicted")
    return same_moments(x, answer.values["predicted"], y, approximate=answer.approximate or True)


ENTRY = Entry(
    "glm",
    _cases,
    _closed_forms,
    (
        _LOGIT.law("label-swap", _label_swap),
        _LOGIT.law("label-names", _label_names),
        _LOGIT.law("score-equations", _score_equations),
        _LOGIT.affine(),
        _LOGIT.row_order(),
        _LOGIT.diagnostics("se_link", "se_fit"),
    ),
    arbitrated=("glm/logit",),
    witnessed=("glm/logit", "glm/poisson", "glm/course"),
)
