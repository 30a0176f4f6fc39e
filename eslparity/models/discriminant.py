"""What the Gaussian classifiers share: class summaries, and the step from densities to labels."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.formatting import as_text
from eslparity.models.labels import Labels
from eslparity.models.named import Named
from eslparity.models.regression import frame
from eslparity.models.solver import row_blocks
from eslparity.models.summary import Summary, matrix_lines
from eslparity.models.ties import pick_best
from eslparity.rng import RStream

Estimator = Literal["moment", "mle"]

_TIE = 1e-5


@dataclass(frozen=True, eq=False)
class Classification(Frozen):
    labels: NDArray[Any]
    posterior: Floats
    """A column for each of `levels`."""
    levels: NDArray[Any]
    scores: Floats | None = None
    """For lda, the coordinates on the discriminant directions."""


@dataclass(frozen=True, eq=False, repr=False)
class Classes(Frozen):
    """The base of a fit that has a mean and a prior for each class."""

    names: tuple[str, ...]
    levels: NDArray[Any]
    counts: Ints
    prior: Floats
    means: Floats

    def __repr__(self) -> str:
        return f"{type(self).__name__}(levels={self.levels.tolist()}, names={list(self.names)})"

    def _summary(self, function: str, formula: str | None, more: list[str]) -> Summary:
        levels = [as_text(level) for level in self.levels.tolist()]
        lines = ["Call:", f"{function}({formula})", ""] if formula else []
        lines += ["Prior probabilities of groups:", str(Named.of(self.prior, levels)), ""]
        lines += ["Group means:", *matrix_lines(levels, self.names, self.means), *more]
        return Summary("\n".join(lines), frame(dict(zip(self.names, self.means.T, strict=True)), levels))

    def _prior(self, given: ArrayLike | None) -> Floats:
        return self.prior if given is None else arrays.priors(given, self.levels)


def summarise_classes(x: Floats, g: Any, names: tuple[str, ...], prior: ArrayLike | None) -> tuple[Classes, Ints]:
    """The classes that have rows, and each row's class."""
    given = Labels.of(g)
    arrays.same_length(len(given.codes), "g", len(x))
    present = given.counts > 0
    labels = given.without_empty_levels()
    if len(labels.levels) < 2:
        raise InputError(f"g has the one class {labels.levels.tolist()[0]!r}. A classifier needs at least two.")
    if x.shape[1] == 0:
        raise InputError("X has no columns. A classifier needs at least one feature.")
    if not present.all():
        warn(f"groups {given.levels[~present].tolist()} are empty and left out")
    counts = labels.counts
    shares = counts / len(x) if prior is None else arrays.priors(prior, given.levels)[present]
    return Classes(names, labels.levels, counts, shares, _class_means(x, labels)), labels.codes


def _class_means(x: Floats, labels: Labels) -> Floats:
    # Measured from a row of the class, so that a feature that is constant there has exactly that mean.
    anchors = np.empty(len(labels.levels), dtype=np.intp)
    anchors[labels.codes] = np.arange(len(x))
    origins, classes = x[anchors], np.arange(len(anchors))[:, None]
    sums = np.zeros(origins.shape)
    for some in row_blocks(*x.shape):
        codes = labels.codes[some]
        sums += (codes == classes).astype(float) @ centred(x[some], origins, codes)
    return np.asarray(origins + sums / labels.counts[:, None])


def centred(x: Floats, centres: Floats, codes: Ints) -> Floats:
    """Each row less the centre of its class, in column order like the design."""
    differences = centres.T.take(codes, axis=1).T
    return np.subtract(x, differences, out=differences)


def lost_per_class(method: Estimator) -> int:
    """The degrees of freedom that estimating a class mean takes from the covariance's denominator."""
    arrays.one_of(method, "method", ("moment", "mle"))
    return int(method == "moment")


@np.errstate(divide="ignore", invalid="ignore")
def classify(
    log_density: Floats,
    prior: Floats,
    levels: NDArray[Any],
    rng: RStream | None,
    scores: Floats | None = None,
) -> Classification:
    """Bayes' theorem. `log_density` has a column a class, and may be off by a constant in each row."""
    joint = log_density + np.log(prior)
    posterior = np.exp(joint - joint.max(axis=1, keepdims=True))
    posterior /= posterior.sum(axis=1, keepdims=True)
    labels = levels[pick_best(posterior, rng, _TIE)]
    if (unknown := np.isnan(posterior[:, 0])).any():
        labels = labels.astype(object)
        labels[unknown] = None
    return Classification(labels, posterior, levels, scores)


def linear_log_density(points: Floats, centres: Floats) -> Floats:
    """-|point - centre|^2 / 2, without the part that all centres share."""
    return np.asarray(points @ centres.T - np.sum(centres**2, axis=1) / 2)
