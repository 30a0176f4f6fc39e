"""statsmodels and scikit-learn as their users call them: with the default settings."""

import importlib.util
import pkgutil
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from eslparity.arrays import Floats
from eslparity.methods.registry import model_of
from eslparity.models.labels import is_categorical
from eslparity.parity import Answer, Case, Values, tolerance
from eslparity.sources.estimator import Estimator, is_classification, level_texts

STATSMODELS, SCIKIT_LEARN = "statsmodels", "scikit-learn"

_LINKS = {"logit": "Logit", "probit": "Probit", "cloglog": "CLogLog", "inverse": "InversePower"}


class NotComparableError(Exception):
    """The library is missing, or has no such model."""


@dataclass(frozen=True)
class Statsmodels:
    logical_response: bool = False
    """The 0 and 1 of the response stand for FALSE and TRUE."""
    to_the_end: bool = False
    """Iterate until the deviance stands still."""
    name: str = STATSMODELS

    def answer(self, case: Case) -> Answer:
        try:
            with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
                return Answer(self._values(case), partial=True, approximate=True)
        except Exception as crash:
            return Answer(refusal=f"raised {type(crash).__name__}: {crash}")

    def _values(self, case: Case) -> Values:
        from statsmodels.regression.linear_model import OLS

        x, y, offset = case.inputs["x"], case.inputs["y"], case.inputs.get("offset")
        design = np.column_stack([np.ones((len(x), int(case.inputs["intercept"]))), x])
        if model_of(case).is_least_squares:
            shift = 0.0 if offset is None else offset
            fit = OLS(np.subtract(y, shift), design).fit()
            own = {"predicted": fit.fittedvalues + shift}
            own |= {"r_squared": fit.rsquared} if offset is None else {}
        else:
            fit = self._generalized(design, y, offset, case.inputs["family"], case.inputs["link"])
            own = {"predicted": fit.mu, "deviance": fit.deviance}
        values = {"coef": fit.params, "se": fit.bse, "p_value": fit.pvalues, **own, "aic": fit.aic}
        return {name: np.asarray(value) for name, value in values.items()}

    def _generalized(self, design: Any, y: Any, offset: Any, family: str, link: str) -> Any:
        from statsmodels.genmod import families
        from statsmodels.genmod.generalized_linear_model import GLM

        chosen = getattr(families, family.removeprefix("quasi").capitalize())(
            getattr(families.links, _LINKS.get(link, link.capitalize()))()
        )
        y = y.astype(bool) if self.logical_response else y
        if self.logical_response or is_categorical(y):
            # Its own formula interface decides which label is the success.
            model = GLM.from_formula("y ~ 0 + x", {"y": np.asarray(y), "x": design}, family=chosen, offset=offset)
        else:
            model = GLM(y, design, chosen, offset=offset)
        stop = {"tol": tolerance.GROWTH, "tol_criterion": "params"} if self.to_the_end else {}
        return model.fit(scale="X2" if family.startswith("quasi") else None, **stop)


def statsmodels(case: Case, logical_response: bool = False) -> Statsmodels:
    model = model_of(case)
    if model.tuned_by or not (model.is_least_squares or model.has_family):
        lack = f"its own {model.name} is not run" if model.iterates or model.tuned_by else f"it has no {model.name}"
        raise NotComparableError(lack)
    return Statsmodels(logical_response and is_classification(case))


def statsmodels_columns(terms: str, data: dict[str, Any], rows: int) -> tuple[Floats, list[str]]:
    """Its model matrix and the names of the columns. It runs `terms` as code, so they must be our own text."""
    from statsmodels.regression.linear_model import OLS

    try:
        with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
            model = OLS.from_formula(f"y ~ {terms}", {**data, "y": np.zeros(rows)}, eval_env=-1, hasconst=False)
    except Exception as crash:  # each of its formula engines has errors of its own
        raise NotComparableError(f"it cannot read the formula ({str(crash).splitlines()[0]})") from None
    return np.asarray(model.exog, dtype=float), list(model.exog_names)


def scikit_learn(case: Case) -> Estimator:
    if importlib.util.find_spec("sklearn") is None:
        raise NotComparableError("it is not installed")
    from sklearn import linear_model

    described, inputs = model_of(case), case.inputs
    if described.tuned_by or not (described.is_least_squares or described.has_family):
        if described.peer is None:
            raise NotComparableError(f"it has no {described.name}")
        return Estimator(pkgutil.resolve_name(f"sklearn.{described.peer}")(), SCIKIT_LEARN)
    family, link = inputs.get("family", "gaussian"), inputs.get("link", "identity")
    model = {
        ("gaussian", "identity"): linear_model.LinearRegression,
        ("binomial", "logit"): linear_model.LogisticRegression,
        ("poisson", "log"): linear_model.PoissonRegressor,
        ("quasipoisson", "log"): linear_model.PoissonRegressor,
        ("Gamma", "log"): linear_model.GammaRegressor,
    }.get((family, link))
    if model is None:
        raise NotComparableError(f"it has no {family} model with the {link} link")
    if inputs.get("offset") is not None or not inputs["x"].size:
        raise NotComparableError("it takes no offset, and needs a predictor")
    if family == "binomial" and not (is_classification(case) and len(level_texts(case)) == 2):
        raise NotComparableError("its logistic regression needs one of two classes in each row")
    return Estimator(model(fit_intercept=inputs["intercept"]), SCIKIT_LEARN)
