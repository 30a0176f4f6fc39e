"""Correct estimators, written as a course would write them. Their small methods are there to be got wrong."""

import numpy as np


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


class LeastSquares:
    def fit(self, X, y):
        coef = self.solve(with_ones(X), y)
        self.intercept_, self.coef_ = coef[0], coef[1:]
        return self

    def solve(self, A, y):
        return np.linalg.solve(A.T @ A, A.T @ y)

    def predict(self, X):
        return self.intercept_ + X @ self.coef_


class Classifier:
    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.learn(X, codes)
        return self

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Newton(Classifier):
    def __init__(self, max_iter=50, tol=1e-6):
        self.max_iter, self.tol = max_iter, tol

    def learn(self, X, y):
        A = with_ones(X)
        coef = np.zeros(A.shape[1])
        for _ in range(self.max_iter):
            step = self.step(A, y, coef)
            coef += step
            if np.abs(step).max() < self.tol:
                break
        self.intercept_, self.coef_ = coef[:1], coef[None, 1:]

    def penalty(self, coef):
        return np.zeros(len(coef))

    def step(self, A, y, coef):
        p, penalty = self.mean(A @ coef), self.penalty(coef)
        return np.linalg.solve(A.T * (p * (1 - p)) @ A + np.diag(penalty), A.T @ (y - p) - penalty * coef)

    def mean(self, eta):
        return 1 / (1 + np.exp(-eta))

    def predict_proba(self, X):
        p = self.mean(self.intercept_ + X @ self.coef_[0])
        return np.column_stack([1 - p, p])


class Qda(Classifier):
    def learn(self, X, codes):
        groups = [X[codes == k] for k in range(len(self.classes_))]
        self.means_ = [rows.mean(axis=0) for rows in groups]
        self.priors_ = self.priors(np.bincount(codes))
        self.covariances_ = self.covariances([rows - rows.mean(axis=0) for rows in groups])

    def priors(self, counts):
        return counts / counts.sum()

    def covariances(self, centred):
        return [rows.T @ rows / (len(rows) - 1) for rows in centred]

    def log_density(self, away, covariance):
        return -(np.sum(away @ np.linalg.inv(covariance) * away, axis=1) + np.linalg.slogdet(covariance)[1]) / 2

    def predict_proba(self, X):
        scores = [self.log_density(X - mean, own) for mean, own in zip(self.means_, self.covariances_, strict=True)]
        joint = np.column_stack(scores) + np.log(self.priors_)
        odds = np.exp(joint - joint.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


class Lda(Qda):
    def covariances(self, centred):
        rows = np.vstack(centred)
        return [rows.T @ rows / self.denominator(len(rows), len(centred))] * len(centred)

    def denominator(self, rows, classes):
        return rows - classes


class Independence(Lda):
    def covariances(self, centred):
        return [np.diag(np.diag(pooled)) for pooled in super().covariances(centred)]


class Knn(Classifier):
    def __init__(self, n_neighbors=5):
        self.n_neighbors = n_neighbors

    def learn(self, X, codes):
        self.X_, self.codes_ = X, codes

    def distances(self, X):
        return np.linalg.norm(X[:, None] - self.X_, axis=2)

    def nearest(self, distances):
        return np.argsort(distances, axis=1)[:, : self.n_neighbors]

    def predict_proba(self, X):
        return np.eye(len(self.classes_))[self.codes_[self.nearest(self.distances(X))]].mean(axis=1)


class Bare:
    """Only `fit` and `predict` of another estimator."""

    def __init__(self, inner):
        self.inner = inner
        if hasattr(inner, "n_neighbors"):
            self.n_neighbors = inner.n_neighbors

    def fit(self, X, y):
        if hasattr(self, "n_neighbors"):
            self.inner.n_neighbors = self.n_neighbors
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


def variant(base, **methods):
    return type(f"Other{base.__name__}", (base,), methods)()
