"""No false alarms."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import eslparity as ep
from eslparity import testing
from tests.audit.textbook import Bare, Classifier, Independence, Knn, Lda, LeastSquares, Newton, Qda, variant


class Unbiased:
    def fit(self, X):
        self.covariance_ = np.atleast_2d(np.cov(X.T))


class OneNeighbour(Classifier):
    def learn(self, X, codes):
        self.X, self.codes = X, codes

    def predict(self, X):
        return self.classes_[self.codes[np.linalg.norm(X[:, None] - self.X, axis=2).argmin(axis=1)]]


class Ours(Classifier):
    def __init__(self, model):
        self.model = model

    def learn(self, X, codes):
        self.fitted = getattr(ep, self.model)(X, codes)

    def predict_proba(self, X):
        return self.fitted.predict(X).posterior


class OurLogit(Newton):
    def learn(self, X, y):
        coef = np.nan_to_num(ep.glm(X, y, "binomial").coef)
        self.intercept_, self.coef_ = coef[:1], coef[None, 1:]


RIGHT = {
    "normal equations": ("lm", LeastSquares()),
    "explicit inverse": ("lm", variant(LeastSquares, solve=lambda _, A, y: np.linalg.inv(A.T @ A) @ A.T @ y)),
    "pinv of X'X": ("lm", variant(LeastSquares, solve=lambda _, A, y: np.linalg.pinv(A.T @ A) @ A.T @ y)),
    "lstsq": ("lm", variant(LeastSquares, solve=lambda _, A, y: np.linalg.lstsq(A, y)[0])),
    "bare lm": ("lm", Bare(LeastSquares())),
    "sklearn lm": ("lm", LinearRegression(tol=1e-12)),
    "newton": ("logit", Newton()),
    "loose newton": ("logit", Newton(tol=1e-4)),
    "bare logit": ("logit", Bare(Newton())),
    "sklearn newton": ("logit", LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)),
    "sklearn lbfgs": ("logit", LogisticRegression(C=np.inf, tol=1e-10, max_iter=10_000)),
    "lda": ("lda", Lda()),
    "bare lda": ("lda", Bare(Lda())),
    "qda": ("qda", Qda()),
    "sklearn qda": ("qda", QuadraticDiscriminantAnalysis(solver="eigen", covariance_estimator=Unbiased())),
    "independence": ("independence", Independence()),
    "knn": ("knn", Knn(4)),
    "bare knn": ("knn", Bare(Knn())),
    "1-nn with no k": ("knn", OneNeighbour()),
    "sklearn knn": ("knn", make_pipeline(KNeighborsClassifier())),
}


@pytest.mark.parametrize("name", RIGHT)
def test_passes_three_ways(name):
    like, estimator = RIGHT[name]
    report = testing.audit(estimator, like=like)
    assert report.ok, str(report)
    assert {check.way for check in report.checks if check.status == "pass"} == {"r", "analytic", "property"}


@pytest.mark.parametrize(
    ("like", "estimator"),
    [
        ("lm", variant(LeastSquares, solve=lambda _, A, y: np.nan_to_num(ep.lm(A[:, 1:], y).coef))),
        ("logit", OurLogit()),
        ("lda", Ours("lda")),
        ("qda", Ours("qda")),
        ("independence", Ours("independence_rule")),
        ("knn", variant(Knn, predict_proba=lambda self, X: ep.knn(self.X_, X, self.codes_, self.n_neighbors).shares)),
    ],
)
def test_the_conventions_of_r_pass_strictly(like, estimator):
    report = testing.audit(estimator, like=like, strict=True)
    assert report.ok, str(report)
