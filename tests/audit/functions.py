"""Right functions, as students write them. test_functions.py makes the wrong ones from these."""

from collections import Counter

import numpy as np
import pandas as pd
import statsmodels.api as sm


def ols(X, y):
    A = np.column_stack([np.ones(len(X)), X])
    Q, R = np.linalg.qr(A)
    beta = np.linalg.solve(R, Q.T @ y)
    variance = np.sum((y - A @ beta) ** 2) / (len(y) - A.shape[1])
    return {"beta": beta.reshape(-1, 1), "se": np.sqrt(variance * np.sum(np.linalg.inv(R) ** 2, axis=1))}


def centred_line(X, y, X_new):
    slopes = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=1e-15)[0]
    return pd.Series(y.mean() + (X_new - X.mean(axis=0)) @ slopes)


def by_statsmodels(X, y):
    return sm.OLS(y, sm.add_constant(X, has_constant="add")).fit(method="qr")


def newton(X, y):
    A = np.column_stack([np.ones(len(X)), X])
    w = np.zeros(A.shape[1])
    for _ in range(30):
        p = 1 / (1 + np.exp(-A @ w))
        w += np.linalg.solve(A.T @ (A * (p * (1 - p))[:, None]), A.T @ (y - p))
    return w[1:], w[0]


def knn_classify(test, train, response, k):
    nearest = [np.argsort(np.sum((train - row) ** 2, axis=1))[:k] for row in test]
    return [Counter(response[rows].tolist()).most_common(1)[0][0] for rows in nearest]


def knn_left_out(X, y, k):
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    np.fill_diagonal(distances, np.inf)
    return [Counter(y[np.argsort(row)[:k]].tolist()).most_common(1)[0][0] for row in distances]


def fisher(X, y, X_new):
    zeros, ones = X[y == 0], X[y == 1]
    within = np.vstack([zeros - zeros.mean(axis=0), ones - ones.mean(axis=0)])
    direction = np.linalg.solve(within.T @ within / (len(X) - 2), ones.mean(axis=0) - zeros.mean(axis=0))
    middle = (ones.mean(axis=0) + zeros.mean(axis=0)) / 2
    return (X_new - middle) @ direction + np.log(len(ones) / len(zeros)) > 0


def quadratic(X, y, X_new):
    classes, scores = np.unique(y), []
    for label in classes:
        own = X[y == label]
        spread, gaps = np.atleast_2d(np.cov(own.T, ddof=1)), X_new - own.mean(axis=0)
        distance = np.sum(gaps * np.linalg.solve(spread, gaps.T).T, axis=1)
        scores.append(np.log(len(own)) - np.linalg.slogdet(spread)[1] / 2 - distance / 2)
    return classes[np.argmax(scores, axis=0)]


def ridge(X, y, lam):
    """As glmnet has it: standardised columns, and a penalty in units of the response's spread."""
    scale = X.std(axis=0)
    Z = (X - X.mean(axis=0)) / scale
    slopes = np.linalg.solve(Z.T @ Z + len(y) * lam / y.std() * np.eye(len(scale)), Z.T @ y) / scale
    return np.append(y.mean() - X.mean(axis=0) @ slopes, slopes)
