"""glm() without a family is least squares, whatever the response."""

from collections.abc import Iterator

from eslparity.check.captures import Run
from eslparity.check.flags import Flag

CODE = "glm-no-family"


def find(run: Run) -> Iterator[Flag]:
    for fit in run.fits:
        if fit.model == "glm" and not fit.facts["family_given"] and fit.classes is not None:
            yield Flag(
                CODE,
                "note",
                fit.facts,
                "The response has two values, but glm() was given no family.",
                "The fit is least squares, not logistic regression.",
                "Add family = binomial, or family = gaussian if least squares is meant.",
            )
