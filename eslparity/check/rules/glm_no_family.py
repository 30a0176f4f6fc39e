"""glm() without a family is least squares, whatever the response."""

from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.trace import Trace

CODE = "glm-no-family"


def find(trace: Trace) -> Iterator[Flag]:
    for fit in trace.fits:
        if (
            fit.model
            and fit.model.iterates
            and fit.model.has_family
            and "family" not in fit.settings
            and fit.classes is not None
        ):
            yield Flag(
                CODE,
                "note",
                fit,
                "The response has two values, but glm() was given no family.",
                "The fit is least squares, not logistic regression.",
                "Add family = binomial, or family = gaussian if least squares is meant.",
            )
