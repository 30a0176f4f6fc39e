"""Random draws come before any set.seed()."""

from collections.abc import Iterator

import numpy as np

from eslparity import models
from eslparity.check.flags import Flag
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Prediction
from eslparity.check.trace.events import Event
from eslparity.check.trace.observations import Unseeded
from eslparity.errors import InputError

CODE = "no-seed"


def find(trace: Trace) -> Iterator[Flag]:
    draws: list[tuple[Event, str]] = [(draw, "Random numbers are drawn") for draw in trace.all(Unseeded)]
    draws += [
        (prediction, "knn() settles tied votes at random")
        for prediction in trace.predictions
        if prediction.facts.get("seeded") is False and _has_tied_votes(prediction)
    ]
    if draws:
        first, what = min(draws, key=lambda draw: draw[0].order)
        effect = "The author's numbers differ from run to run, and from those checked here."
        yield Flag(CODE, "note", first, f"{what} before any seed is set.", effect, "Call set.seed() first.")


def _has_tied_votes(prediction: Prediction) -> bool:
    assert prediction.fit
    assert prediction.test
    rows, k = prediction.fit.rows, prediction.fit.settings["k"]
    try:
        shares = models.knn(rows.X, prediction.test.X, rows.y, int(k)).shares
    except InputError:
        return False
    return bool((np.sum(shares == shares.max(axis=1, keepdims=True), axis=1) > 1).any())
