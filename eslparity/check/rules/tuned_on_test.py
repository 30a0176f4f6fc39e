"""A note: the best of several settings is picked by the test rows, so their score flatters it.

Rows that the script calls validation rows, or that are followed by other test rows, are left alone.

```r
miss <- sapply(1:9, function(k) mean(class::knn(Pima.tr[1:7], Pima.te[1:7], Pima.tr$type, k) != Pima.te$type))
min(miss)
```
"""

import re
from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import same_values
from eslparity.check.numbers.printing import shown
from eslparity.check.numbers.scorings import Scoring
from eslparity.check.trace.steps import Step

CODE = "tuned-on-test"

_FEWEST_TRIED = 5
_VALIDATION = re.compile(r"val(?![u])|(?<![a-z])(?:dev|tun)", re.I)


def find(evidence: Evidence) -> Iterator[Flag]:
    told: set[Step] = set()
    for step in evidence.steps:
        if step.op not in ("min", "max", "which.min", "which.max") or len(step.inputs) != 1:
            continue
        if not evidence.reported_after(step):
            continue  # such as the limits of a plot
        scores = evidence.flow.source(step.inputs[0])
        if scores not in told and scores.value.cells.size >= _FEWEST_TRIED and _is_by_test_rows(scores, step, evidence):
            told.add(scores)
            cells = scores.value.cells
            best = cells.min() if "min" in step.op else cells.max()
            yield Flag(
                CODE,
                "note",
                step,
                f"The best of {cells.size:,} settings is picked by the rows that also score it.",
                f"It scores {shown(best)} there, and their mean is {shown(cells.mean())}.",
                "Choose by cross-validation within the training rows, and score the test rows once.",
            )


def _is_by_test_rows(scores: Step, pick: Step, evidence: Evidence) -> bool:
    meanings = (evidence.meanings.of(member) for member in evidence.meanings.members(scores))
    subjects = [meaning.subject if meaning else None for meaning in meanings]
    tried = [subject.scoring for subject in subjects if subject and subject.scoring and subject.scoring.other]
    if len(tried) < max(3, len(subjects)) or not all(_is_held_out(each) and _is_same(each, tried[0]) for each in tried):
        return False
    later = [each for each in evidence.scorings_after(pick) if _is_held_out(each) and not _is_same(each, tried[0])]
    return not later and not _VALIDATION.search(evidence.text(tried[0].step.line))


def _is_held_out(scoring: Scoring) -> bool:
    return scoring.truth is None or not scoring.truth.is_training


def _is_same(one: Scoring, other: Scoring) -> bool:
    return one.other is not None and other.other is not None and same_values(one.other.value, other.other.value)
