"""Random draws come before any set.seed()."""

from collections.abc import Iterator

import numpy as np

from eslparity import models
from eslparity.check.captures import Prediction, Run
from eslparity.check.flags import Flag
from eslparity.errors import InputError

CODE = "no-seed"


def find(run: Run) -> Iterator[Flag]:
    draws = [(facts, "Random numbers are drawn") for facts in run.events["unseeded"]]
    draws += [
        (prediction.facts, "knn() settles tied votes at random")
        for prediction in run.predictions
        if prediction.facts.get("seeded") is False and _has_tied_votes(prediction)
    ]
    if draws:
        facts, what = min(draws, key=lambda draw: draw[0]["order"])
        effect = "The author's numbers differ from run to run, and from those checked here."
        yield Flag(CODE, "note", facts, f"{what} before any seed is set.", effect, "Call set.seed() first.")


def _has_tied_votes(prediction: Prediction) -> bool:
    assert prediction.fit
    assert prediction.test
    rows, k = prediction.fit.rows, prediction.fit.settings["k"]
    try:
        shares = models.knn(rows.X, prediction.test.X, rows.y, int(k)).shares
    except InputError:
        return False
    return bool((np.sum(shares == shares.max(axis=1, keepdims=True), axis=1) > 1).any())
