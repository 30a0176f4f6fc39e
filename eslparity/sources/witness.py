"""statsmodels as an independent witness, set up to solve the same problem as R."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eslparity.methods.registry import model_of
from eslparity.parity import Answer, Case, Values


@dataclass(frozen=True)
class Witness:
    """For lm and glm cases of full rank, with an intercept, positive weights and the default link."""

    name: str = "statsmodels"

    def answer(self, case: Case) -> Answer:
        if model_of(case).is_least_squares:
            return Answer(_linear(**case.inputs), partial=True)
        return Answer(_generalized(**case.inputs), partial=True, approximate=True)


def _linear(x: Any, y: Any, weights: Any = None, **unused: Any) -> Values:
    from statsmodels.regression.linear_model import WLS

    fit = WLS(y, _with_intercept(x), 1.0 if weights is None else weights).fit(method="qr")
    return {
        "coef": fit.params,
        "se": fit.bse,
        "p_value": fit.pvalues,
        "fitted": fit.fittedvalues,
        "r_squared": fit.rsquared,
        "f_statistic": fit.fvalue,
        "loglik": fit.llf,
    }


def _generalized(x: Any, y: Any, family: str, offset: Any = None, **unused: Any) -> Values:
    """Standard errors are left out: R's come from the step before the last, which no other start reproduces."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    fit = GLM(y, _with_intercept(x), getattr(families, family.capitalize())(), offset=offset).fit()
    return {"coef": fit.params, "fitted": fit.mu, "deviance": fit.deviance, "aic": fit.aic}


def _with_intercept(x: Any) -> Any:
    return np.column_stack([np.ones(len(x)), x])
