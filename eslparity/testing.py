"""Check your own code: audit an estimator or a function, or compare a value with R's. See docs/auditing.md."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from eslparity.oracle.assertion import assert_parity

if TYPE_CHECKING:
    from eslparity.audit.report import AuditReport

__all__ = ["assert_parity", "audit", "parametrize_with_checks"]


def audit(
    estimator: Any, like: str, *, strict: bool = False, returns: str | None = None, digits: float = 6
) -> "AuditReport":
    """Check an unfitted estimator, or a plain function, against R's recorded answers, closed forms and properties.

    An estimator needs `fit(X, y)` and `predict(X)`, and only copies of it are fitted. A function takes `(X, y)` and
    returns coefficients, the intercept first, or takes `(X, y, X_new)` and returns predictions, unless `returns` says
    otherwise. `strict` adds the cases where R's answer is a convention.
    """
    from eslparity.audit.auditor import Auditor
    from eslparity.audit.candidates import candidate_of

    return Auditor(candidate_of(estimator, like, returns), strict, digits).report()


def parametrize_with_checks(
    estimators: Any,
    like: str,
    *,
    strict: bool = False,
    expected_failures: Mapping[str, str] | None = None,
    returns: str | None = None,
    digits: float = 6,
) -> Any:
    """Decorate `def test(check): check()` to run it for each check of `audit`, on one estimator or a list.

    `expected_failures` gives the reason for each cause, such as "l2-penalty", or pattern of check ids.
    """
    from eslparity.audit.as_tests import parametrize

    several = estimators if isinstance(estimators, list | tuple) else [estimators]
    return parametrize(several, like, strict, expected_failures or {}, returns, digits)
