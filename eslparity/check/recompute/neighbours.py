"""knn, knn1 and knn.cv. With R's stream in hand, knn's ties must fall as they fell in R."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eslparity import models
from eslparity.arrays import Floats
from eslparity.check.recompute.shared import NotChecked, agreement, stream_from
from eslparity.check.trace.calls import Fit, Prediction
from eslparity.check.trace.events import vector
from eslparity.parity import Agreement, Method

_KNN = Method("knn", "knn", dict)
"""Labels and shares of votes need no rule but the strictest."""

_CLEARLY_FARTHER = 1.001
"""Well beyond the band of distances that R counts as tied."""


def check_knn(fit: Fit, prediction: Prediction) -> Agreement:
    assert prediction.test
    settings, answer, test = fit.settings, fit.answer, prediction.test.X
    if settings["l"] != 0:
        raise NotChecked("eslparity does not recompute knn with a minimum vote l")
    if not len(test):
        raise NotChecked("there is no row to predict")
    k, rng = int(settings["k"]), stream_from(fit.facts["seed"])
    if fit.facts["what"] == "knn" and settings["use_all"] and rng:
        ours = models.knn(fit.rows.X, test, fit.rows.y, k, rng=rng)
        labels, prob, clear = ours.labels, ours.prob, np.ones(len(test), dtype=bool)
    else:
        labels, prob, clear = _without_ties(fit, test, k, leave_out=fit.facts["what"] == "knn.cv")
    if not clear.any():
        raise NotChecked("every row has a tie, and this variant of knn settles ties in its own way")
    expected = {
        "labels": np.asarray(answer["labels"])[clear],
        "prob": None if answer["prob"] is None else vector(answer["prob"])[clear],
    }
    result = agreement(_KNN, {}, {"labels": np.asarray(labels)[clear], "prob": prob[clear]}, expected)
    if result.status == "pass" and not clear.all():
        return replace(result, message="rows with a tie were not compared")
    return result


def _without_ties(
    fit: Fit, test: Floats, k: int, *, leave_out: bool
) -> tuple[NDArray[np.str_], Floats, NDArray[np.bool_]]:
    """Labels and shares, and the rows in which neither the k-th distance nor the vote is tied."""
    from scipy.spatial import KDTree

    own = int(leave_out)
    k = min(k, len(fit.rows.X) - own)
    distances, nearest = KDTree(fit.rows.X).query(test, list(range(1, k + own + 2)))
    voters = nearest[:, : k + own]
    is_self = (voters == np.arange(len(test))[:, None]) & leave_out
    codes = fit.rows.y.codes[voters]
    votes = np.column_stack([np.sum((codes == c) & ~is_self, axis=1) for c in range(len(fit.rows.y.categories))])
    most = votes.max(axis=1)
    clear = (distances[:, -1] > _CLEARLY_FARTHER * distances[:, -2]) & (np.sum(votes == most[:, None], axis=1) == 1)
    return np.asarray(fit.rows.y.categories)[votes.argmax(axis=1)], most / k, clear
