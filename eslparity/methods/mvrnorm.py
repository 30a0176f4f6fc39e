"""Multivariate normal draws, from the state of R's stream before the call."""

from dataclasses import replace
from typing import Any

import numpy as np

from eslparity.arrays import Floats
from eslparity.methods.model import Model, Recomputed
from eslparity.methods.quantities import stream_of
from eslparity.parity import Agreement, Close, Comparisons, Values, compare_values, tolerance


def _draw(n: int, mu: Any, sigma: Any, seed: Any, empirical: bool = False) -> Values:
    rng = stream_of(seed)
    assert rng
    return {"draws": rng.mvrnorm(n, np.atleast_1d(mu), sigma, empirical=empirical), "stream": rng.random_seed}


def _other_eigenvectors(call: Recomputed) -> Agreement | None:
    """From 3 x 3 up, the sign of an eigenvector depends on the build of LAPACK, so R has no single answer."""
    inputs = call.case.inputs
    if np.size(inputs["mu"]) < 3 and not inputs["empirical"]:
        return None
    ours, theirs = (
        {"draws": _eigenspace_lengths(side["draws"] - inputs["mu"], inputs["sigma"]), "stream": side["stream"]}
        for side in (call.ours, call.theirs)
    )
    rotated = compare_values(ours, theirs, _comparisons(inputs, theirs))
    evidence = "the draws agree except in the choice of eigenvectors, which differs between builds of R"
    return None if rotated.status == "fail" else replace(rotated, status="excused", message=evidence)


def _eigenspace_lengths(centred: Floats, sigma: Floats) -> Floats:
    """Each draw's length within each eigenspace: all that does not depend on the choice of eigenvectors."""
    values, vectors = np.linalg.eigh(sigma)
    starts = np.flatnonzero(np.diff(values, prepend=-np.inf) > tolerance.TIE * values[-1])
    return np.asarray(np.sqrt(np.add.reduceat((centred @ vectors) ** 2, starts, axis=1)))


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    """An eigenvalue moves by rounding of the largest, so the root of one near 0 moves by far more."""
    values = np.linalg.eigvalsh(inputs["sigma"])
    largest = max(values[-1], tolerance.EPSILON**2)
    condition = np.sqrt(largest / max(values[0], tolerance.EPSILON * largest))
    gaps = np.diff(values) / largest
    condition += 1 / gaps[gaps > tolerance.TIE].min(initial=1.0)
    return {"draws": Close.beside(np.abs(inputs["mu"]).max() + np.sqrt(largest * len(values)), condition)}


MVRNORM = Model(
    name="mvrnorm",
    subject="rng",
    task="other",
    fit=_draw,
    quantities=lambda drawn: drawn,
    comparisons=_comparisons,
    stands_for=("MASS::mvrnorm",),
    second_look=_other_eigenvectors,
)
