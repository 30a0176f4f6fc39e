"""The code under test: least squares, ported from R."""

import numpy as np
from scipy import stats


class Line:
    def fit(self, X, y):
        design = np.column_stack([np.ones(len(X)), X])
        coef = np.linalg.lstsq(design, y)[0]
        self.intercept_, self.coef_ = coef[0], coef[1:]
        self.dof_ = len(y) - len(coef)
        variance = np.sum((y - design @ coef) ** 2) / self.dof_
        self.se_ = np.sqrt(variance) * np.linalg.norm(np.linalg.pinv(design), axis=1)
        return self

    def predict(self, X):
        return self.intercept_ + X @ self.coef_

    def intervals(self, level):
        reach = stats.t.ppf((1 + level) / 2, self.dof_) * self.se_
        return np.append(self.intercept_, self.coef_)[:, None] + np.outer(reach, [-1, 1])
