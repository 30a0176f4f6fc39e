"""Rows are left out with the wrong sign: `-mask` drops only the first row, and `!numbers` keeps none.

```r
early <- airquality$Month < 8
later <- airquality[-early, ]
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag, count
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.rescoring import Mended, rescored
from eslparity.check.numbers.rows import take
from eslparity.check.trace.steps import Step, Value

CODE = "minus-on-mask"


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        given = step.inputs[0].value if step.op in ("-", "!") and len(step.inputs) == 1 else None
        if given is None or given.cells.size < 3 or not _picks_rows(step, evidence):
            continue
        if step.op == "-" and given.kind == "logical" and (given.cells[1:] == 1).any():
            mended = _without(step, given.cells == 1, evidence)
            kept = f"{count(given.cells.size - 1, 'row')} are kept, not {np.sum(given.cells == 0):,}."
            cause = "A minus turns TRUE into -1 and FALSE into 0, so only the first row is dropped."
            yield Flag(CODE, "mistake", step, cause, kept, "Write ! in place of -.", mended=mended)
        elif step.op == "!" and given.kind == "number" and (given.cells >= 1).all() and np.ptp(given.cells):
            cause = "A ! turns every row number into FALSE."
            yield Flag(CODE, "mistake", step, cause, "No row is kept.", "Write - in place of !.")


def _picks_rows(step: Step, evidence: Evidence) -> bool:
    def is_index(later: Step) -> bool:
        index = later.args[1] if later.op == "[" and len(later.args) > 1 else later.arg("subset")
        return index is not None and evidence.flow.source(index) is step

    return any(map(is_index, evidence.flow.after(step)))


def _without(step: Step, is_meant_out: np.ndarray, evidence: Evidence) -> Mended:
    """If it is the test rows that were picked so, the right ones are among them."""
    kept = np.flatnonzero(~is_meant_out[1:])
    mended: dict[Step, Value] = {}
    for scoring in evidence.scorings_after(step) if is_meant_out[0] else ():
        assert scoring.other
        model = scoring.origin.model
        is_trained_on_them = model is None or step in evidence.flow.behind(model.step)
        if not is_trained_on_them and scoring.guess.value.rows == scoring.other.value.rows == len(is_meant_out) - 1:
            mended |= rescored(scoring, take(scoring.guess.value, kept), take(scoring.other.value, kept))
    return mended
