"""Picking the best class, with R's way of settling ties."""

import numpy as np

from eslparity.arrays import Floats, Ints
from eslparity.rng import RStream

_AT_ONCE = 2**20


def pick_best(scores: Floats, rng: RStream | None, tolerance: float = 0.0, idle: Ints | int = 0) -> Ints:
    """The column of each row's highest score. Without `rng`, the first of exactly equal ones.

    R scans a row left to right. A score within `tolerance` (a share of the row's largest) of the running
    maximum is its j-th tie, takes a uniform u, and becomes the choice if j u < 1. Which scores take a uniform
    does not depend on the draws, so all are found first and drawn at once. Before its scan, each row takes `idle`
    uniforms that decide nothing.
    """
    if rng is None:
        return np.asarray(scores.argmax(axis=1))
    margin = tolerance * np.abs(scores).max(axis=1)
    leader, run = scores[:, 0], np.ones(len(scores))
    place_in_run = np.ones(scores.shape)  # 1 for a new maximum, j for its j-th tie, 0 for a loser
    for column in range(1, scores.shape[1]):
        score = scores[:, column]
        leads, keeps_up = score > leader + margin, score >= leader - margin
        leader, run = np.where(leads, score, leader), np.where(leads, 1, run + keeps_up)
        place_in_run[:, column] = keeps_up * run
    chosen, tied = place_in_run == 1, place_in_run > 1
    wasted = np.cumsum(np.broadcast_to(idle, len(scores)))
    places = wasted[np.nonzero(tied)[0]] + np.arange(tied.sum())
    chosen[tied] = place_in_run[tied] * _uniforms_at(places, int(wasted[-1]) + len(places), rng) < 1
    return np.asarray(scores.shape[1] - 1 - chosen[:, ::-1].argmax(axis=1))


def _uniforms_at(places: Ints, count: int, rng: RStream) -> Floats:
    """Draw `count`, and keep those at the ascending `places`."""
    kept = np.empty(len(places))
    for start in range(0, count, _AT_ONCE):
        some = slice(*np.searchsorted(places, [start, start + _AT_ONCE]))
        kept[some] = rng.runif(min(_AT_ONCE, count - start))[places[some] - start]
    return kept
