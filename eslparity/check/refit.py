"""What a captured model would have said of other rows. The rules measure their effects with it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eslparity import models
from eslparity.arrays import Floats
from eslparity.check.trace.calls import Fit
from eslparity.errors import InputError


def labels_from(fit: Fit, train: Floats, test: Floats) -> NDArray[Any] | None:
    """The labels of `test` by the same classifier on `train`. None if it is no classifier, or has no answer."""
    y, settings = fit.rows.y, fit.settings
    try:
        if fit.model == "knn":
            return models.knn(train, test, y, int(settings["k"])).labels
        if fit.model in ("lda", "qda"):
            model = models.lda if fit.model == "lda" else models.qda
            return model(train, y, settings["prior"]).predict(test).labels
        if fit.is_binomial:
            logistic = models.glm(train, y, "quasibinomial", settings["link"], intercept=False)
            return np.asarray(logistic.predict(test, type="response") > 0.5)
    except InputError:
        pass
    return None
