"""A score or a statistic worked out by hand is not what it is called, or is one slip of the pen from the right value.

This covers error rates, a confusion table's rates, MSE, R², AUC, means over folds, standard errors, intervals and AIC,
for the predictions of any model. A value that is right by any usual convention is confirmed. It is a note where only
a heading names the number.

```r
guess <- predict(lm(bmi ~ skin, Pima.tr), Pima.te)
rmse <- sqrt(sum((Pima.te$bmi - guess)^2))
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag, mistake_if
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.printing import shown

CODE = "wrong-number"


def find(evidence: Evidence) -> Iterator[Flag]:
    for slip in evidence.slips.values():
        mended = {} if slip.right is None else {slip.at: as_value(slip.right)}
        effect = "" if mended else f"It is {shown(slip.at.value.cells)}."
        severity = mistake_if(slip.is_proved)
        yield Flag(CODE, severity, slip.at, slip.cause, effect, slip.fix, mended=mended, unless_spoiled=slip.at)
