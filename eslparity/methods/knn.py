"""k nearest neighbours: the vote and the mean."""

from typing import Any

import numpy as np

from eslparity import models
from eslparity.methods.model import Model
from eslparity.methods.quantities import label_comparison, label_texts, with_stream
from eslparity.parity import Close, Comparisons, Values
from eslparity.rng import RStream


def _quantities(training: Values, new: Any, seed: int | None = None) -> Values:
    def quantities(rng: RStream | None) -> Values:
        vote = models.knn(training["x"], new, training["g"], training["k"], rng=rng)
        return {"labels": label_texts(vote.labels), "prob": vote.prob, "shares": vote.shares}

    return with_stream(seed, quantities)


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    return {"labels": label_comparison(inputs, reference.get("shares")), "shares": Close.beside(1.0)}


KNN = Model(
    name="knn",
    task="classification",
    fit=lambda **training: training,
    quantities=_quantities,
    comparisons=_comparisons,
    stands_for=("class::knn",),
    uses_neighbours=True,
    like="knn",
    peer="neighbors.KNeighborsClassifier",
)
KNN_MEAN = Model(
    name="knn_mean",
    subject="knn",
    task="regression",
    fit=lambda x, y, k: lambda new: models.knn_mean(x, new, y, k),
    quantities=lambda predict, new: {"predicted": predict(new)},
    comparisons=lambda inputs, reference: {"predicted": Close.beside(np.abs(inputs["y"]).max())},
    uses_neighbours=True,
    peer="neighbors.KNeighborsRegressor",
)
