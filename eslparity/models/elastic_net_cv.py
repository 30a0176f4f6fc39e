"""Choosing lambda by cross-validation, as `cv.glmnet`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.compressed import Compressed, each_left_out, fold_rows
from eslparity.models.cores import cores_from_blas
from eslparity.models.elastic_net import ElasticNetPath, PathFamily, PathJob, PathScale
from eslparity.models.solver import row_blocks
from eslparity.rng import RStream

Measure = Literal["deviance", "mse", "mae", "class", "auc"]
_Loss = Callable[[Floats, Floats], Floats]

_FEWEST_FOLDS = 3
_ROWS_TO_GROUP, _ROWS_FOR_AUC = 3, 10
_LEAST_PROBABILITY = 1e-5


def _binomial_deviance(y: Floats, link: Floats) -> Floats:
    return np.asarray(-2 * np.log(np.clip(expit((2 * y - 1) * link), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))


_GAUSSIAN_LOSSES: dict[str, _Loss] = {
    "deviance": lambda y, fit: (y - fit) ** 2,
    "mse": lambda y, fit: (y - fit) ** 2,
    "mae": lambda y, fit: np.abs(y - fit),
}
# glmnet adds up the errors of both classes' probabilities, which doubles mse and mae.
_BINOMIAL_LOSSES: dict[str, _Loss] = {
    "deviance": _binomial_deviance,
    "mse": lambda y, link: 2 * (y - expit(link)) ** 2,
    "mae": lambda y, link: 2 * np.abs(y - expit(link)),
    "class": lambda y, link: np.abs(y - (link > 0)),
}


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidatedPath(Frozen):
    path: ElasticNetPath
    """The fit to all rows."""
    cvm: Floats
    cvsd: Floats
    measure: Measure
    foldid: Ints
    """The fold of each row, from 1."""

    @property
    def lambdas(self) -> Floats:
        return self.path.lambdas

    @property
    def lambda_min(self) -> float:
        return float(self.lambdas[self._losses.argmin()])

    @property
    def lambda_1se(self) -> float:
        """The largest lambda within one standard error of the best."""
        best = self._losses.argmin()
        return float(self.lambdas[np.argmax(self._losses <= self._losses[best] + self.cvsd[best])])

    def coef_at(self, s: ArrayLike = "lambda_1se", *, exact: bool = False) -> Floats:
        return self.path.coef_at(self._chosen(s), exact=exact)

    def predict(
        self, X: Any, s: ArrayLike = "lambda_1se", *, type: PathScale | None = None, exact: bool = False
    ) -> NDArray[Any]:
        return self.path.predict(X, self._chosen(s), type=type, exact=exact)

    def __repr__(self) -> str:
        return f"CrossValidatedPath({self.measure}, lambda_min={self.lambda_min:.4g}, lambda_1se={self.lambda_1se:.4g})"

    @property
    def _losses(self) -> Floats:
        return -self.cvm if self.measure == "auc" else self.cvm

    def _chosen(self, s: ArrayLike) -> ArrayLike:
        if not isinstance(s, str):
            return s
        arrays.one_of(s.replace(".", "_"), "s", ("lambda_min", "lambda_1se"))
        return self.lambda_min if s.endswith("min") else self.lambda_1se


def cv_glmnet(
    X: ArrayLike,
    y: Any,
    alpha: float = 1.0,
    family: PathFamily = "gaussian",
    lambdas: ArrayLike | None = None,
    *,
    nfolds: int = 10,
    foldid: ArrayLike | None = None,
    rng: RStream | None = None,
    measure: Measure = "deviance",
    grouped: bool = True,
    **options: Any,
) -> CrossValidatedPath:
    """The folds are `foldid`, or are drawn from `rng` as R draws them. `options` are those of `glmnet`.

    As in R, each fold gets a grid of its own unless `lambdas` is given, and is interpolated to that of all rows.
    """
    arrays.same_rows(X=X, y=y, foldid=foldid, weights=options.get("weights"))
    job = PathJob.of(X, y, alpha, family, lambdas, **options)
    arrays.one_of(measure, "measure", tuple(_GAUSSIAN_LOSSES) if job.levels is None else (*_BINOMIAL_LOSSES, "auc"))
    if job.lambdas is not None and len(job.lambdas) < 2:
        raise InputError("lambdas has one value, so there is nothing to choose. Give several, or leave it out.")
    folds = _folds(len(job.y), nfolds, foldid, rng)
    if job.weights is not None and not all(job.weights[fold].any() for fold in folds):
        raise InputError("Every row of one fold has weight 0. Drop the rows of weight 0 first.")
    with cores_from_blas(*job.design.matrix.shape):
        return validated(job, folds, measure, grouped, *_fits(job, folds))


def validated(
    job: PathJob,
    folds: list[Ints],
    measure: Measure,
    grouped: bool,
    path: ElasticNetPath,
    trained: Iterable[ElasticNetPath],
    parts: Sequence[Compressed] = (),
) -> CrossValidatedPath:
    """Scores each fold by the path that was `trained` without it. `parts`, the folds compressed, only save time."""
    rows, losses = len(job.y), _GAUSSIAN_LOSSES if job.levels is None else _BINOMIAL_LOSSES
    if measure == "auc" and rows < _ROWS_FOR_AUC * len(folds):
        warn(f"fewer than {_ROWS_FOR_AUC} observations per fold are too few for the AUC: the deviance is used")
        measure = "deviance"
    if grouped and rows < _ROWS_TO_GROUP * len(folds):
        warn(f"grouped=False is enforced, since there are fewer than {_ROWS_TO_GROUP} observations per fold")
        grouped = False

    weights = np.ones(rows) if job.weights is None else job.weights
    totals = np.array([weights[fold].sum() for fold in folds])
    means, scatter = np.empty((len(folds), len(path.lambdas))), np.zeros(len(path.lambdas))
    for k, (fold, fit) in enumerate(zip(folds, trained, strict=True)):
        coef = fit.coef_at(path.lambdas)
        if measure == "auc":
            means[k] = _areas(job.y[fold], expit(_links(job.design.matrix, fold, coef)), weights[fold])
        elif parts and grouped and measure != "mae":
            means[k] = parts[k].squared_errors(coef) / totals[k]
        else:
            each = losses[measure](job.y[fold, None], _links(job.design.matrix, fold, coef))
            means[k] = weights[fold] @ each / totals[k]
            scatter += 0.0 if grouped else weights[fold] @ (each - means[k]) ** 2
    cvm = _weighted_mean(means, totals)
    units = len(folds) if grouped or measure == "auc" else rows
    cvsd = np.sqrt((totals @ (means - cvm) ** 2 + scatter) / totals.sum() / (units - 1))
    return CrossValidatedPath(path, cvm, cvsd, measure, _numbered(folds, rows))


def _folds(rows: int, nfolds: int, foldid: ArrayLike | None, rng: RStream | None) -> list[Ints]:
    if foldid is None:
        count = arrays.whole(nfolds, "nfolds", _FEWEST_FOLDS)
        if count > rows:
            raise InputError(f"nfolds is {count}, but there are only {rows} rows. Use fewer folds.")
        if rng is None:
            raise InputError("The folds are random. Pass rng=RStream(seed), or give each row's fold as foldid.")
        foldid = rng.sample(np.arange(rows) % count)
    folds = fold_rows(foldid, "foldid", rows)
    if len(folds) < _FEWEST_FOLDS:
        raise InputError(f"foldid names {len(folds)} folds. Use {_FEWEST_FOLDS} or more.")
    return folds


def _fits(job: PathJob, folds: list[Ints]) -> tuple[ElasticNetPath, Iterator[ElasticNetPath], list[Compressed]]:
    """The path of all rows, the path without each fold, and the compressed folds of a gaussian fit."""
    if job.levels is not None:
        return job.fit(), (job.fit_classes(np.delete(np.arange(len(job.y)), fold)) for fold in folds), []
    parts = Compressed.in_folds(job.design.matrix, job.y, job.weights, folds)
    return job.fit_compressed(Compressed.joined(parts)), map(job.fit_compressed, each_left_out(parts)), parts


def _links(x: Floats, fold: Ints, coef: Floats) -> Floats:
    return np.vstack([coef[0] + x[fold[some]] @ coef[1:] for some in row_blocks(len(fold), x.shape[1])])


def _weighted_mean(means: Floats, totals: Floats) -> Floats:
    """In extended precision, so that equal counts of errors give equal rates and the larger lambda wins the tie."""
    return np.asarray((totals.astype(np.longdouble) @ means / totals.sum()).astype(float))


def _areas(y: Floats, scores: Floats, weights: Floats) -> Floats:
    """For each column of scores, the chance that a row of the second class outranks one of the first."""
    ones, zeros = weights * y, weights * (1 - y)
    if not (ones.any() and zeros.any()):
        raise InputError("A fold holds one class only, so it has no AUC. Use fewer folds, or another measure.")
    areas = np.empty(scores.shape[1])
    for j, score in enumerate(scores.T):
        ranks = np.unique(score, return_inverse=True)[1]
        tied = np.bincount(ranks, zeros)
        areas[j] = np.bincount(ranks, ones) @ (np.cumsum(tied) - tied / 2)
    return np.asarray(areas / (ones.sum() * zeros.sum()))


def _numbered(folds: list[Ints], rows: int) -> Ints:
    foldid = np.empty(rows, dtype=np.intp)
    for number, fold in enumerate(folds, 1):
        foldid[fold] = number
    return foldid
