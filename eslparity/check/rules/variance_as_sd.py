"""A note: `rnorm` takes a standard deviation, and is given what a comment or a name calls a variance.

```r
# noise with variance 0.25
noise <- rnorm(100, 0, 0.25)
```
"""

import re
from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.prose import figures
from eslparity.check.trace.steps import Step

CODE = "variance-as-sd"

_LINES_ABOVE = 8
_SAYS_VARIANCE = re.compile(r"(?:\bvar(?:iance)?|sigma\s?\^\s?\{?2\}?)(?:\W|of|is|to|equal)*$", re.I)
_NAMES_VARIANCE = re.compile(r"(?:^|[._])(?:var|variance|sigma[._]?(?:2|sq\w*))(?:[._]|$)", re.I)


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        spread = step.arg("sd", 2 - sum(bool(step.arg(name)) for name in ("n", "mean"))) if step.op == "rnorm" else None
        if spread and (sd := spread.scalar) and sd != 1 and _is_called_a_variance(step, spread, evidence):
            cause = f"The variance {sd:g} is passed as the standard deviation."
            yield Flag(CODE, "note", step, cause, f"The draws have variance {sd**2:.4g}.", f"Write sd = sqrt({sd:g}).")


def _is_called_a_variance(step: Step, spread: Step, evidence: Evidence) -> bool:
    if spread.op == "<-" and _NAMES_VARIANCE.search(spread.label):
        return evidence.flow.source(spread).op == "literal"
    near = (each for each in evidence.sentences if 0 <= (step.line or 0) - each.line <= _LINES_ABOVE)
    said = (figure for sentence in near for figure in figures(sentence.text))
    return any(figure.value == spread.scalar and _SAYS_VARIANCE.search(figure.before) for figure in said)
