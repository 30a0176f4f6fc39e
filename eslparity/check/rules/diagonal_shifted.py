"""The diagonal of a confusion table does not hold the right guesses.

A class that is never predicted has no row, or the rows and the columns are in different orders.

```r
risk <- predict(glm(type ~ bp, binomial, Pima.tr), Pima.te, type = "response")
counts <- table(ifelse(risk > 0.01, "Yes", "No"), Pima.te$type)
sum(diag(counts)) / sum(counts)
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence

CODE = "diagonal-shifted"


def find(evidence: Evidence) -> Iterator[Flag]:
    tables = {each.step: each for each in evidence.scorings if each.step.op == "table" and each.is_sound}
    for step in evidence.steps:
        scoring = tables.get(evidence.flow.source(step.inputs[0])) if step.op == "diag" and step.inputs else None
        if scoring is None or scoring.labels is None:
            continue
        guess, truth, levels = scoring.labels
        hits = np.array([np.sum((guess == level) & (truth == level)) for level in levels])
        table = scoring.step.value
        if hits.sum() != step.value.cells.sum():
            mended = {step: as_value(hits)}
            rows, columns = (", ".join(names[:5]) for names in (table.row_names, table.column_names))
            yield Flag(
                CODE,
                "mistake",
                step,
                f"The table's rows are {rows} and its columns {columns}, so its diagonal pairs different classes.",
                "",
                "Give both the same levels, as in factor(guess, levels(truth)), or use mean(guess == truth).",
                mended=mended,
            )
