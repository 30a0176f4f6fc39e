"""The AIC or BIC of fits to different rows, or of different responses, are compared.

A logarithm or a missing value drops rows in silence. It is a note where the two are only printed one after the other.

```r
AIC(lm(Temp ~ Wind, airquality), lm(Temp ~ Ozone, airquality))
```
"""

import itertools
from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag, mistake_if
from eslparity.check.numbers.arithmetic import COMPARISONS
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Model
from eslparity.check.numbers.subjects import name_model
from eslparity.check.trace.steps import Step

CODE = "aic-different-rows"

_CRITERIA = ("AIC", "BIC", "extractAIC")
_COMPARERS = {*COMPARISONS, "-", "which.min", "min", "order", "sort"}


def find(evidence: Evidence) -> Iterator[Flag]:
    flow = evidence.flow
    criteria = [step for step in flow.steps if step.op in _CRITERIA or (step.op == "$" and step.label == "aic")]
    for step in criteria:
        yield from _examine(step, flow.origins[step].models, is_compared=True)
    for one, other in itertools.pairwise(each for each in criteria if flow.origins[each].model):
        both = set(flow.after(one)) & set(flow.after(other))
        meeting = min((step for step in both if step.op in _COMPARERS), key=lambda step: step.order, default=None)
        if meeting or other.statement - one.statement <= 1:
            models = flow.origins[one].models | flow.origins[other].models
            if meeting or len({_data_of(model, evidence) for model in models}) == 1:
                yield from _examine(meeting or other, models, is_compared=bool(meeting))


def _data_of(model: Model, evidence: Evidence) -> object:
    data, _ = evidence.lineages.training(model)
    return data.value if data else model


def _examine(step: Step, models: frozenset[Model], *, is_compared: bool) -> Iterator[Flag]:
    for one, other in itertools.pairwise(sorted(models, key=lambda model: model.step.order)):
        ours, theirs = (model.fit.rows.response if model.fit else None for model in (one, other))
        if ours is None or theirs is None:
            continue
        if len(ours) != len(theirs):
            cause = (
                f"{name_model(one).capitalize()} has {len(ours):,} rows, and {name_model(other)} has {len(theirs):,}."
            )
            fix = "Fit both to the rows that are complete for both."
        elif len(np.unique(ours)) > 2 and not np.allclose(np.sort(ours), np.sort(theirs)):
            cause = f"{name_model(one).capitalize()} and {name_model(other)} have different responses."
            fix = "Compare their predictions on one scale instead."
        else:
            continue
        effect = "Their likelihoods are of different data, so the smaller criterion shows nothing."
        yield Flag(CODE, mistake_if(is_compared), step, cause, effect, fix)
        return
