"""mvrnorm, from the state of R's stream before the call."""

from dataclasses import replace

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.recompute.shared import NotChecked, agreement, stream_from
from eslparity.check.trace.calls import Facts
from eslparity.check.trace.events import vector
from eslparity.parity import Agreement, Close, Comparisons, Method, Values, tolerance


def check_draws(facts: Facts) -> Agreement:
    rng = stream_from(facts["seed"])
    if rng is None:
        raise NotChecked("R was not using its default random generator")
    mu, sigma = vector(facts["mu"]), facts["sigma"]
    inputs = {"mu": mu, "sigma": sigma}
    ours = rng.mvrnorm(int(facts["n"]), mu, sigma, empirical=facts["empirical"])
    theirs = np.reshape(facts["answer"]["draws"], (-1, len(mu)))
    given, expected = {"stream": rng.random_seed}, {"stream": facts["answer"]["seed"]}
    exact = agreement(_MVRNORM, inputs, given | {"draws": ours}, expected | {"draws": theirs})
    if exact.status != "fail" or (len(mu) < 3 and not facts["empirical"]):
        return exact
    # From 3 x 3 up, the sign of an eigenvector depends on the build of LAPACK, so R has no single answer.
    our_lengths, their_lengths = ({"lengths": _eigenspace_lengths(x - mu, sigma)} for x in (ours, theirs))
    rotated = agreement(_MVRNORM, inputs, given | our_lengths, expected | their_lengths)
    evidence = "the draws agree except in the choice of eigenvectors, which differs between builds of R"
    return exact if rotated.status == "fail" else replace(rotated, status="excused", message=evidence)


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
    comparison = Close.beside(np.abs(inputs["mu"]).max() + np.sqrt(largest * len(values)), condition)
    return {"draws": comparison, "lengths": comparison}


_MVRNORM = Method("mvrnorm", "rng", dict, _comparisons)
