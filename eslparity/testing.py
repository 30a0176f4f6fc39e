"""Check your own code: audit an estimator, or compare a value with R's. See docs/auditing.md."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from eslparity.oracle.assertion import assert_parity

if TYPE_CHECKING:
    from eslparity.audit.report import AuditReport

__all__ = ["assert_parity", "audit", "parametrize_with_checks"]

_Like = Literal["lm", "logit", "lda", "qda", "knn", "independence"]


def audit(estimator: Any, like: _Like, *, strict: bool = False) -> "AuditReport":
    """Check an unfitted estimator against R's recorded answers, closed forms and properties.

    It needs `fit(X, y)` and `predict(X)`; `predict_proba`, `coef_` and `intercept_` are checked if it has them.
    Only copies of it are fitted. `strict` adds the cases where R's answer is a convention.
    """
    from eslparity.audit.auditor import Auditor

    return Auditor(estimator, like, strict).report()


def parametrize_with_checks(
    estimators: Any, like: _Like, *, strict: bool = False, expected_failures: Mapping[str, str] | None = None
) -> Any:
    """Decorate `def test(check): check()` to run it for each check of `audit`, on one estimator or a list.

    `expected_failures` gives the reason for each cause, such as "l2-penalty", or pattern of check ids.
    """
    from eslparity.audit.as_tests import parametrize

    several = estimators if isinstance(estimators, list | tuple) else [estimators]
    return parametrize(several, like, strict, expected_failures or {})
