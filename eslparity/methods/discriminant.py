"""The lda and qda methods: their quantities, and how closely each must agree."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from eslparity import models
from eslparity.arrays import Floats
from eslparity.methods.model import Model
from eslparity.methods.quantities import label_comparison, label_texts, with_stream
from eslparity.models.labels import Labels
from eslparity.models.linear_discriminant import SINGULAR
from eslparity.parity import Close, Comparison, Comparisons, Values, tolerance
from eslparity.rng import RStream


def discriminant_quantities(fit: models.LdaFit | models.QdaFit, new: Any, seed: int | None) -> Values:
    def quantities(rng: RStream | None) -> Values:
        predicted = fit.predict(new, rng=rng)
        shared = {
            "prior": pd.Series(fit.prior, label_texts(fit.levels)),
            "means": fit.means,
            "posterior": predicted.posterior,
            "labels": label_texts(predicted.labels),
        }
        if isinstance(fit, models.LdaFit):
            return shared | {"scaling": fit.scaling, "svd": fit.svd, "scores": predicted.scores}
        return shared | {"log_determinants": fit.log_determinants}

    return with_stream(seed, quantities)


class _Sphering:
    """The map that makes centred rows uncorrelated, and how much it amplifies the rounding of the rows."""

    def __init__(self, rows: Floats, centred: Floats, cutoff: float) -> None:
        sd = np.sqrt(np.mean(centred**2, axis=0))
        _, singular, axes = np.linalg.svd(np.nan_to_num(centred / sd) / np.sqrt(len(rows)), full_matrices=False)
        kept = singular > cutoff / 2
        self.matrix = axes[kept].T / singular[kept] / sd[:, None]
        self.log_determinant = 2 * (np.log(sd).sum() + np.log(singular[kept]).sum())
        self.condition = np.linalg.norm(np.abs(rows).max(axis=0) / sd) / singular[kept].min(initial=1.0)

    def distances(self, points: Floats, centres: Floats) -> Floats:
        """The largest squared Mahalanobis distance from each point to a centre."""
        return np.asarray(np.max([np.sum(((points - each) @ self.matrix) ** 2, axis=1) for each in centres], axis=0))


@np.errstate(all="ignore")
def discriminant_comparisons(pooled: bool, inputs: Values, reference: Values) -> Comparisons:
    """A log-posterior is a difference of squared distances, so its error grows with them."""
    x, new = np.asarray(inputs["x"], dtype=float), np.nan_to_num(np.asarray(inputs["new"], dtype=float))
    labels = Labels.of(inputs["g"]).without_empty_levels()
    members = [labels.codes == k for k in range(len(labels.levels))]
    means = np.array([x[rows].mean(axis=0) for rows in members])
    centred = x - means[labels.codes]
    groups = [(np.ones(len(x), dtype=bool), means)] if pooled else list(zip(members, means[:, None], strict=True))
    spherings = [(_Sphering(x[rows], centred[rows], SINGULAR * pooled), centres) for rows, centres in groups]

    def log_condition(points: Floats) -> Floats:
        each = [sphering.condition * (1 + sphering.distances(points, centres)) for sphering, centres in spherings]
        return np.asarray(np.max(each, axis=0))[:, None]

    # Leaving out a row of leverage h divides by 1 - h, twice over.
    own, spare, c = np.empty(len(x)), np.empty(len(x)), (labels.counts / (labels.counts - 1))[labels.codes]
    for (rows, _), (sphering, _) in zip(groups, spherings, strict=True):
        own[rows] = np.sum((centred[rows] @ sphering.matrix) ** 2, axis=1)
        spare[rows] = np.abs(1 - c[rows] * own[rows] / rows.sum())
    # R takes those densities relative to the largest of all rows, so a far row's underflow.
    volumes = [sphering.log_determinant for sphering, _ in spherings]
    underflow = np.exp(np.log(tolerance.UNDERFLOW / tolerance.GROWTH) + (c**2 * own / spare + np.ptp(volumes)) / 2)
    comparisons: dict[str, Comparison] = {
        "means": Close.beside(np.abs(x).max(axis=0)),
        "posterior": Close(log_condition(new)),
        "left_out": Close(log_condition(x) / spare[:, None] ** 2 + underflow[:, None], underflow[:, None], 1.0),
        "labels": label_comparison(inputs, reference.get("posterior")),
        "log_determinants": Close.beside(1.0, [2 * len(x.T) * sphering.condition for sphering, _ in spherings]),
    }
    if pooled and "svd" in reference:
        comparisons |= _direction_comparisons(spherings[0][0], np.ravel(reference["svd"]), len(x), new, means)
    return comparisons


def _direction_comparisons(
    sphering: _Sphering, ratios: Floats, rows: int, new: Floats, means: Floats
) -> dict[str, Comparison]:
    """A singular vector moves by the error in its matrix over the gap to the next singular value."""
    error = sphering.condition * (ratios[0] + np.sqrt(rows))
    gaps = np.sort(np.abs(ratios[:, None] - np.append(ratios, 0)), axis=1)[:, 1]
    size, reach = np.linalg.norm(sphering.matrix, axis=1)[:, None], 1 + np.sqrt(sphering.distances(new, means))[:, None]
    return {
        "svd": Close(noise=error),
        "scaling": Close(error / gaps, size * error / gaps, size, up_to_sign=True),
        "scores": Close(error / gaps, reach * error / gaps, reach, up_to_sign=True),
    }


def _quantities(fit: Any, heard: str, new: Any, leave_one_out: bool = False, seed: int | None = None) -> Values:
    values = {**discriminant_quantities(fit, new, seed), "collinear": "collinear" in heard}
    return values | {"left_out": fit.leave_one_out().posterior} if leave_one_out else values


LDA = Model(
    name="lda",
    task="classification",
    fit=lambda x, g, **options: models.lda(x, g, **options),
    quantities=_quantities,
    comparisons=partial(discriminant_comparisons, True),
    measured=("x",),
    stands_for=("MASS::lda",),
    is_linear=True,
    gives_posteriors=True,
    covariance="pooled",
    takes_formula=True,
    like="lda",
    peer="discriminant_analysis.LinearDiscriminantAnalysis",
)
QDA = Model(
    name="qda",
    task="classification",
    fit=lambda x, g, **options: models.qda(x, g, **options),
    quantities=_quantities,
    comparisons=partial(discriminant_comparisons, False),
    measured=("x",),
    stands_for=("MASS::qda",),
    gives_posteriors=True,
    covariance="separate",
    takes_formula=True,
    like="qda",
    peer="discriminant_analysis.QuadraticDiscriminantAnalysis",
)
