"""Ridge, the lasso, PCR and PLS under other conventions than R's."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from eslparity.arrays import Floats
from eslparity.causes.codes import Cause, Refit, refitted
from eslparity.causes.observed import observable
from eslparity.methods.registry import model_of
from eslparity.parity import Case, Values
from eslparity.sources.native import Native


def component_refits(case: Case) -> Iterator[Refit]:
    x, y, new = (case.inputs[name] for name in ("x", "y", "new"))
    for is_scaled, sd in ((False, np.ones(x.shape[1])), (True, x.std(axis=0))):
        if values := Native().answer(case.changed(x=x / sd, new=new / sd)).values:
            coef = values["coef"] / np.append(1, sd)
            refit, codes, how = _from_coef(case, coef), ("standardised",) * is_scaled, "standardised " * is_scaled
            yield from [(refitted("standardised", "on standardised columns"), refit)] * is_scaled
            cause = Cause((*codes, "centred-intercept"), f"A refit on centred {how}columns gives these numbers.")
            yield cause, {**refit, "coef": np.append(y.mean(), coef[1:])}


def penalty_refits(case: Case) -> Iterator[Refit]:
    """A penalty may be on the raw columns, and beside the sum of squares, its half or its mean."""
    x, y, lam = (case.inputs[name] for name in ("x", "y", "lam"))
    n, model = len(y), model_of(case)
    factors = {"": 1.0, "n": 1 / n, "2n": 1 / (2 * n), "2": 1 / 2, "1/2": 2.0}
    units = {"": x.std(axis=0), "n - 1": x.std(axis=0, ddof=1), "raw": np.ones(x.shape[1])}
    for (unit, sd), (divisor, factor), with_sd in product(units.items(), factors.items(), (False, True)):
        strength = lam * factor * (y.std() if with_sd else 1)
        codes = ("penalty-scale",) * bool(divisor or with_sd) + ("unstandardised",) * bool(unit)
        if not codes:
            continue
        path = model.fit(x / sd, y, strength, standardize=False)
        times = "lambda" + " * sd(y)" * with_sd + f" / ({divisor})" * bool(divisor)
        columns = {"": "", "n - 1": ", on columns standardised over n - 1,", "raw": ", on the raw columns,"}[unit]
        evidence = f"A refit with {times} as glmnet's lambda{columns} gives these numbers."
        yield Cause(codes, evidence), _from_coef(case, path.coef[:, 0] / np.append(1, sd))
    design = np.insert(x, 0, 1.0, axis=1)
    coef = np.linalg.solve(design.T @ design + lam * np.eye(design.shape[1]), design.T @ y)
    evidence = "Solving (X'X + lambda I) b = X'y, with the column of ones in X, gives these numbers."
    yield Cause(("penalised-intercept", "penalty-scale", "unstandardised"), evidence), _from_coef(case, coef)


def _from_coef(case: Case, coef: Floats) -> Values:
    return observable(case, {"coef": coef, "predicted": coef[0] + case.inputs["new"] @ coef[1:]})
