"""A prediction by hand within `apply` or a loop is followed for the first rows only. This carries it to them all."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from eslparity.arrays import Floats
from eslparity.check.numbers.arithmetic import as_value, plain, what_if
from eslparity.check.numbers.by_hand import HandPrediction
from eslparity.check.numbers.flow import GATHERERS, Flow, coefficients_of
from eslparity.check.numbers.scales import Cut
from eslparity.check.numbers.variables import design_column, named_columns
from eslparity.check.trace.steps import Step, Value


def mend_all_rows(flow: Flow, passes: Sequence[HandPrediction], cuts: Sequence[Cut]) -> dict[Step, Value]:
    """What the loop should have gathered. Empty unless the rows and the passes can be lined up."""
    first = passes[0]
    if len(passes) < 2 or any(each.right.size != 1 for each in passes):
        return {}
    later = [step for step in flow.after(passes[-1].step) if step.statement == first.step.statement]
    followed = np.array([each.right.item() for each in passes])
    for gatherer in sorted((step for step in later if step.op in GATHERERS), key=lambda step: -step.order):
        for right in _predictions(flow, first, gatherer):
            if len(right) == gatherer.value.cells.size >= len(passes) and np.allclose(right[: len(passes)], followed):
                value = _as_gathered(flow, passes, cuts, right, gatherer.value)
                return {gatherer: value} if value else {}
    return {}


def _predictions(flow: Flow, hand: HandPrediction, gatherer: Step) -> Iterator[Floats]:
    """The fit's own, for each table that the loop may have gone through."""
    fit = hand.model.fit
    assert fit
    features = [fit.rows.columns[j] for j in fit.rows.features]
    reached = (each for step in flow.behind(gatherer, lambda step: step.role) for each in step.inputs)
    for value in {step.value for step in reached if step.value.rows == gatherer.value.cells.size}:
        table = {name: column.cells for name, column in value.columns.items() if column.kind == "number"}
        table |= named_columns(value.cells, value.column_names, features) if value.cells.ndim == 2 else {}
        columns = [design_column(name, table, hand.model, flow) for name in fit.rows.columns]
        if all(column is not None for column in columns):
            yield np.asarray(
                sum(b * column for b, column in zip(np.asarray(coefficients_of(fit)), columns, strict=True))
            )


def _as_gathered(
    flow: Flow, passes: Sequence[HandPrediction], cuts: Sequence[Cut], right: Floats, gathered: Value
) -> Value | None:
    """The passes that were followed show what each makes of its prediction: itself, a probability or a label."""
    seen, used = plain(gathered).ravel()[: len(passes)], np.array([each.used.item() for each in passes])
    for transform in (np.asarray, special.expit) if gathered.kind == "number" else ():
        if np.allclose(transform(used), seen):
            return as_value(transform(right))
    start = passes[0].step
    later = set(flow.after(start))
    cut = next((cut.step for cut in cuts if cut.step in later), None)
    before, after = (cut and what_if(flow, cut, {start: as_value(passes[0].sign * values)}) for values in (used, right))
    if not (isinstance(before, np.ndarray) and isinstance(after, np.ndarray)):
        return None
    labels = dict(zip(before.tolist(), seen.tolist(), strict=True))
    is_decided = len(labels) == 2 and [labels[side] for side in before.tolist()] == seen.tolist()
    return as_value(np.array([labels[side] for side in after.tolist()])) if is_decided else None
