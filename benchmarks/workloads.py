"""The jobs, and how each library is asked to do them. A runner fits, and returns a function for its answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import eslparity as ep

Runner = Callable[[], Callable[[], Any]]
FEATURES = 20


@dataclass(frozen=True)
class Workload:
    title: str
    in_r: str
    data: dict[str, Any]
    ours: Runner
    peers: dict[str, Runner]
    peers_agree: float = 1.0
    """The share of elements in which a peer must agree. R counts near ties in k-NN, and peers do not."""


def _regression(fit: Any) -> Callable[[], Any]:
    coef, _ = fit.coef, fit.se
    return lambda: coef


def _statsmodels(model: Any, **options: Any) -> Callable[[], Any]:
    fit = model.fit(**options)
    coef, _ = fit.params, fit.bse
    return lambda: coef


def _coefficients(estimator: Any, x: Any, y: Any) -> Callable[[], Any]:
    estimator.fit(x, y)
    return lambda: np.append(estimator.intercept_, estimator.coef_)


def _posterior(estimator: Any, x: Any, g: Any, new: Any) -> Callable[[], Any]:
    estimator.fit(x, g)
    return lambda: estimator.predict_proba(new)


def _our_posterior(fit: Any, new: Any) -> Callable[[], Any]:
    return lambda: fit.predict(new).posterior


def _done(answer: Any) -> Callable[[], Any]:
    return lambda: answer


def fits(rows: int) -> Iterator[Workload]:
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, FEATURES))
    design, size = sm.add_constant(x), f"{rows:,} x {FEATURES}"
    eta = 0.3 + x @ np.linspace(0.1, 0.5, FEATURES)
    y, g, new = eta + random.normal(size=rows), random.binomial(1, expit(eta)), x[:100]
    yield Workload(
        f"lm, {size}",
        "lm",
        {"x": x, "y": y},
        lambda: _regression(ep.lm(x, y)),
        {
            "statsmodels": lambda: _statsmodels(sm.OLS(y, design), method="qr"),
            "scikit-learn": lambda: _coefficients(LinearRegression(), x, y),
        },
    )
    logistic: dict[str, Runner] = {
        f"scikit-learn {solver}": partial(_coefficients, LogisticRegression(C=np.inf, solver=solver, tol=1e-8), x, g)
        for solver in ("lbfgs", "newton-cholesky")
    }
    logistic["statsmodels"] = lambda: _statsmodels(sm.Logit(g, design), disp=False)
    yield Workload(
        f"logistic, {size}", "logistic", {"x": x, "y": g}, lambda: _regression(ep.glm(x, g, "binomial")), logistic
    )
    classes = {"x": x, "g": g, "new": new}
    solvers = {
        f"scikit-learn {solver}": partial(_posterior, LinearDiscriminantAnalysis(solver=solver), x, g, new)
        for solver in ("svd", "lsqr")
    }
    yield Workload(f"lda, {size}", "lda", classes, lambda: _our_posterior(ep.lda(x, g), new), solvers)
    quadratic = {"scikit-learn": lambda: _posterior(QuadraticDiscriminantAnalysis(), x, g, new)}
    yield Workload(f"qda, {size}", "qda", classes, lambda: _our_posterior(ep.qda(x, g), new), quadratic)


def neighbours(rows: int, features: int, queries: int) -> Workload:
    random = np.random.default_rng(2)
    x, new = random.normal(size=(rows, features)), random.normal(size=(queries, features))
    g = random.binomial(1, expit(2 * x[:, 0]))
    return Workload(
        f"15-NN, {rows:,} x {features}, {queries:,} queries",
        "knn",
        {"x": x, "g": g, "new": new},
        lambda: _done(ep.knn(x, new, g, 15).prob),
        {"scikit-learn": lambda: _done(KNeighborsClassifier(15).fit(x, g).predict_proba(new).max(axis=1))},
        peers_agree=0.9,
    )


def workloads(scale: float) -> Iterator[Workload]:
    yield from fits(int(1e6 * scale))
    yield neighbours(int(1e5 * scale), 2, int(1e4 * scale))
    yield neighbours(int(7000 * scale), 256, int(2000 * scale))
    n = int(1e7 * scale)
    yield Workload(f"rnorm, {n:,}", "rnorm", {"n": n}, lambda: _done(ep.RStream(1).rnorm(n)[-1000:]), {})
