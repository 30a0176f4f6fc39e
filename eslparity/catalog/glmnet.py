"""Ridge, the lasso and the elastic net, with their cross-validation."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit

from eslparity.arrays import Floats
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import Law, ask, carries_over, equal, true_that, unchanged
from eslparity.catalog.samples import Sample, samples, seeds
from eslparity.methods.glmnet import CV_GLMNET, GLMNET, LASSO, RIDGE
from eslparity.parity import Agreement, Case, Source, Values, worst

_SHORT = {"nlambda": 12}


def _classes(sample: Sample) -> dict[str, Any]:
    return sample.for_regression() | {"y": sample.g, "family": "binomial"}


def _cases() -> Iterator[Case]:
    sample, wide = Sample(131, (32, 28), 5), Sample(132, (10, 10), 31)
    plain, classes = sample.for_regression() | {"s": [0.3, 0.02]}, _classes(sample) | {"s": [0.05, 0.004]}
    weights, units = sample.extra().runif(len(sample.y), 0.5, 3).round(2), np.array([1e5, 1, 1e-5, 1, 1])
    paths: dict[str, Values] = {
        "lasso": plain,
        "ridge": plain | _SHORT | {"alpha": 0.0, "s": 2.0},
        "elastic-net": plain | _SHORT | {"alpha": 0.4, "weights": weights},
        "given-lambdas": plain | {"lambdas": [0.1, 5.0, 0.0, 0.5]},
        "raw-columns": plain | _SHORT | {"standardize": False, "alpha": 0.7},
        "no-intercept": plain | _SHORT | {"intercept": False, "alpha": 0.7},
        "penalty-factors": plain | _SHORT | {"penalty_factor": [0.0, 2.0, np.inf, 1.0, 0.5]},
        "mixed-scales": plain | _SHORT | {"x": sample.x * units, "new": sample.new * units},
        "wide": wide.for_regression() | _SHORT | {"s": 0.5},
        "wide-ridge": wide.for_regression() | {"alpha": 0.0, "lambdas": [50.0, 3.0], "s": 10.0},
        "binomial": classes,
        "binomial-ridge": classes | _SHORT | {"alpha": 0.0, "weights": weights, "penalty_factor": [1, 0, 1, 2, 1]},
        "binomial-wide": _classes(wide) | _SHORT | {"alpha": 0.5, "s": 0.1},
        "refused-constant": plain | {"y": np.ones(len(sample.y))},
    }
    yield from (Case(f"glmnet/{name}", GLMNET, inputs) for name, inputs in paths.items())
    for model in (RIDGE, LASSO):
        yield Case(f"glmnet/{model.name}-at-one-lambda", model, sample.for_regression() | {"lam": 0.3})
    plain = sample.for_regression() | _SHORT | {"seed": 1}
    classes = _classes(sample) | _SHORT | {"seed": 1, "nfolds": 4}
    searches: dict[str, Values] = {
        "lasso": plain,
        "ridge": plain | {"alpha": 0.0, "lambdas": [30.0, 1.0, 0.1, 0.01], "weights": weights},
        "leave-one-out": plain | {"x": sample.x[:12], "y": sample.y[:12], "nfolds": 12, "measure": "mae"},
        "deviance": classes,
        "class": classes | {"measure": "class"},
        "auc": classes | {"measure": "auc", "alpha": 0.5},
    }
    yield from (Case(f"glmnet/cv-{name}", CV_GLMNET, inputs) for name, inputs in searches.items())


def _in_own_units(x: Floats, y: Floats, standard: Floats) -> Floats:
    slopes = standard / x.std(axis=0)[:, None]
    return np.vstack([y.mean() - x.mean(axis=0) @ slopes, slopes])


def _standardised(x: Floats) -> Floats:
    return np.asarray((x - x.mean(axis=0)) / x.std(axis=0))


def _ridge(x: Any, y: Any, alpha: float, lambdas: Any) -> Values:
    """(Z'Z / n + lambda / sd(y) I) b = Z'y / n."""
    z, n = _standardised(x), len(y)
    standard = [np.linalg.solve(z.T @ z / n + each / y.std() * np.eye(len(z.T)), z.T @ y / n) for each in lambdas]
    return {"coef": _in_own_units(x, y, np.transpose(standard))}


def _soft_thresholds(x: Any, y: Any, alpha: float, lambdas: Any) -> Values:
    """With orthogonal columns each least-squares slope is moved towards zero by itself."""
    slopes, lambdas = (_standardised(x).T @ y / len(y))[:, None], np.array(lambdas)
    shrunk = np.sign(slopes) * np.fmax(np.abs(slopes) - alpha * lambdas, 0) / (1 + (1 - alpha) * lambdas / y.std())
    return {"coef": _in_own_units(x, y, shrunk)}


def _at_one_lambda(form: Callable[..., Values], alpha: float, x: Any, y: Any, new: Any, lam: float) -> Values:
    coef = form(x, y, alpha, [lam])["coef"][:, 0]
    return {"coef": coef, "predicted": coef[0] + new @ coef[1:]}


def _refitted_ridge(x: Any, y: Any, alpha: float, lambdas: Any, foldid: Any) -> Values:
    """Folds of one size: the mean of their errors, and its standard error."""
    errors = []
    for is_out in np.equal.outer(np.unique(foldid), foldid):
        coef = _ridge(x[~is_out], y[~is_out], alpha, lambdas)["coef"]
        errors.append(np.mean((y[is_out, None] - coef[0] - x[is_out] @ coef[1:]) ** 2, axis=0))
    cvm, cvsd = np.mean(errors, axis=0), np.std(errors, axis=0, ddof=1) / np.sqrt(len(errors))
    near = np.compress(cvm <= cvm.min() + cvsd[cvm.argmin()], lambdas)
    chosen = {"lambda_min": lambdas[cvm.argmin()], "lambda_1se": near.max()}
    return {"lambdas": np.array(lambdas), "cvm": cvm, "cvsd": cvsd, **chosen}


def _closed_forms() -> Iterator[ClosedForm]:
    tall, wide = Sample(133, features=4), Sample(134, (6, 6), 20)
    ridge = {"alpha": 0.0, "lambdas": [20.0, 1.0, 0.05]}
    for name, sample in (("normal-equations", tall), ("wide-normal-equations", wide)):
        yield ClosedForm(Case(f"glmnet/{name}", GLMNET, {"x": sample.x, "y": sample.y} | ridge), _ridge)
    orthogonal = np.linalg.qr(tall.x - tall.x.mean(axis=0)).Q * [1, 10, 0.1, 3] + 2
    for name, alpha in (("soft-threshold", 1.0), ("shrunken-soft-threshold", 0.5)):
        inputs = {"x": orthogonal, "y": tall.y, "alpha": alpha, "lambdas": [9.0, 1.0, 0.5, 0.2, 0.0]}
        yield ClosedForm(Case(f"glmnet/{name}", GLMNET, inputs), _soft_thresholds)
    for model, alpha, x, form in ((RIDGE, 0.0, tall.x, _ridge), (LASSO, 1.0, orthogonal, _soft_thresholds)):
        inputs = tall.for_regression() | {"x": x, "lam": 0.2}
        yield ClosedForm(Case(f"glmnet/{model.name}-by-formula", model, inputs), partial(_at_one_lambda, form, alpha))
    inputs = {"x": tall.x, "y": tall.y, "foldid": np.arange(len(tall.y)) % 5 + 1} | ridge
    yield ClosedForm(Case("glmnet/cv-by-refitting", CV_GLMNET, inputs), _refitted_ridge)


_SHARED = Invariances(GLMNET, samples(), lambda each: each.for_regression() | _SHORT | {"s": 0.1}, ("predicted",))
_SHAPES = st.builds(Sample, seeds, st.tuples(st.integers(8, 20), st.integers(8, 20)), st.sampled_from([2, 6, 45]))


def _optimality(source: Source, example: tuple[Sample, float, bool]) -> Agreement:
    """A column's correlation with the residual equals the slope of its penalty, or at zero lies within the kink."""
    sample, alpha, has_classes = example
    y = sample.codes * 1.0 if has_classes else sample.y
    inputs = {"x": sample.x, "y": y, "alpha": alpha, "family": "binomial" if has_classes else "gaussian"}
    values = ask(source, Case("glmnet/generated", GLMNET, inputs | {"lambdas": [0.4, 0.1, 0.02]})).values
    coef, lambdas = np.asarray(values["coef"]), np.asarray(values["lambdas"])
    link, b = coef[0] + sample.x @ coef[1:], coef[1:] * sample.x.std(axis=0)[:, None]
    means = expit(link) if has_classes else link
    pull = _standardised(sample.x).T @ (y[:, None] - means) / len(y)
    slope = lambdas * (alpha * np.sign(b) + (1 - alpha) * b / (1.0 if has_classes else y.std()))
    allowed = np.where(b == 0, np.clip(pull, -alpha * lambdas, alpha * lambdas), slope)
    return equal({"pull": pull, "mean": means.mean(axis=0)}, {"pull": allowed, "mean": np.full(len(lambdas), y.mean())})


def _first_lambda(source: Source, sample: Sample) -> Agreement:
    """The grid starts at the least lambda that selects nothing, and the fit improves as lambda falls."""
    values = ask(source, _SHARED.case(sample)).values
    slopes, entry = np.asarray(values["coef"])[1:], np.abs(_standardised(sample.x).T @ sample.y).max() / len(sample.y)
    shape = true_that(
        starts_empty=not slopes[:, 0].any(), then_selects=slopes[:, 1].any(), improves=np.diff(values["dev_ratio"]) > 0
    )
    return worst([shape, equal({"first": values["lambdas"][0]}, {"first": entry})])


def _weights_as_copies(source: Source, sample: Sample) -> Agreement:
    case, copies = _SHARED.case(sample).changed(alpha=0.5), sample.extra().sample(3, len(sample.y), replace=True)
    weighted = ask(source, case.changed(weights=copies * 1.0))
    repeated = ask(source, case.changed(x=np.repeat(sample.x, copies, axis=0), y=np.repeat(sample.y, copies)))
    return carries_over(weighted, repeated, dict.fromkeys(("lambdas", "predicted"), unchanged))


ENTRY = Entry(
    "glmnet",
    _cases,
    _closed_forms,
    (
        Law("glmnet/optimality", st.tuples(_SHAPES, st.sampled_from([1.0, 0.5, 0.0]), st.booleans()), _optimality),
        _SHARED.law("first-lambda", _first_lambda),
        _SHARED.law("weights-as-copies", _weights_as_copies),
        _SHARED.units(),
        _SHARED.row_order(),
    ),
)
