"""The formula names variables that `newdata` does not have, so R takes the old ones."""

from collections.abc import Iterator

from eslparity.check.captures import Run
from eslparity.check.flags import Flag, count

CODE = "newdata-ignored"

_FIX = "Fit with plain column names and data =, as in y ~ x1 + x2, and give newdata the same names."


def find(run: Run) -> Iterator[Flag]:
    for prediction in run.predictions:
        # A variable that the script has given new values since the fit is meant to be found outside.
        ignored = [each for each in prediction.facts.get("ignored") or [] if each["as_in_training"]]
        if not ignored or prediction.test is None:
            continue
        harmful = [each for each in ignored if not each["in_newdata"]]
        names = ", ".join(each["name"] for each in harmful or ignored)
        cause = f"R did not look for {names} in newdata, and used the training values."
        if harmful:
            effect = (
                f"The {count(len(prediction.test.X), 'prediction')} are not those of the"
                f" {count(harmful[0]['rows_given'], 'row')} passed."
            )
            yield Flag(CODE, "mistake", prediction.facts, cause, effect, _FIX)
        else:
            effect = "Nothing changes, only because newdata holds those same values."
            yield Flag(CODE, "note", prediction.facts, cause, effect, _FIX)
