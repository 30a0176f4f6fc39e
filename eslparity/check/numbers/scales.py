"""The two scales of a model for two classes, and the places where a script cuts either into labels.

A log-odds or a probability is known by its value. No other number equals it to the last bit, so it is recognised
however it has travelled: through a subset, a data frame, `sapply` or a loop.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from eslparity.arrays import Floats
from eslparity.check.numbers.arithmetic import COMPARISONS
from eslparity.check.numbers.by_hand import HandPrediction
from eslparity.check.numbers.flow import CARRIERS, GATHERERS, Flow, Model
from eslparity.check.numbers.subjects import gives_log_odds, is_logistic
from eslparity.check.trace.steps import Step
from eslparity.models.links import LINKS, Link

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_SAMPLE = 200
_LOGISTIC = CARRIERS | {"plogis", "exp", "/", "+", "-", "call"}


class Pool:
    """Values, each with the model that gave it."""

    def __init__(self, flow: Flow, sources: Iterable[tuple[Step, Model]]) -> None:
        found = [(step.value.cells.ravel(), model) for step, model in sources if step.value.kind == "number"]
        values = np.concatenate([np.empty(0), *(cells for cells, _ in found)])
        owners = np.repeat(np.arange(len(found)), [len(cells) for cells, _ in found])
        telling = np.flatnonzero(values != values.round(6))
        order = telling[np.argsort(values[telling], kind="stable")]
        self._flow, self._values, self._owners = flow, values[order], owners[order]
        self._models = [model for _, model in found]

    def model_of(self, step: Step) -> Model | None:
        if step.value.kind != "number" or not len(self._values) or not step.value.cells.size:
            return None
        values = step.value.cells.ravel()[:_SAMPLE]
        values = values[values != values.round(6)]
        at = np.minimum(np.searchsorted(self._values, values), len(self._values) - 1)
        is_known = self._values[at] == values
        # The later passes of a loop were not followed.
        if is_known.any() and (is_known.all() or self._flow.source(step).op in GATHERERS):
            return self._models[int(self._owners[at[is_known][0]])]
        return None


def log_odds(flow: Flow, hands: Sequence[HandPrediction]) -> Pool:
    def sources() -> Iterator[tuple[Step, Model]]:
        yield from ((hand.step, hand.model) for hand in hands if is_logistic(hand.model) and hand.sign > 0)
        for step in flow.steps:
            model = flow.origins[step].model
            call = flow.source(step.inputs[0]) if step.op == "$" and step.label == "fit" else step
            if model and (gives_log_odds(flow, call) or (step.label == "linear.predictors" and is_logistic(model))):
                yield step, model

    return Pool(flow, sources())


def probabilities(flow: Flow, odds: Pool) -> Pool:
    """Of the second class, from R or by hand."""

    def is_by_hand(step: Step) -> bool:
        cells = step.value.cells
        behind = flow.behind(step, lambda each: each.op not in _LOGISTIC) if step.op in ("/", "plogis") else ()
        linear = (each.value.cells for each in behind if each.value.cells.shape == cells.shape and odds.model_of(each))
        return any(np.allclose(special.expit(each), cells, rtol=1e-9, atol=0) for each in linear)

    def is_source(step: Step, model: Model) -> bool:
        kind = step.arg("type", 2) if step.role == "predict" else None
        is_response = kind is not None and bool(kind.text) and "response".startswith(str(kind.text))
        is_fitted = step.op in ("fitted", "fitted.values") or (step.op == "$" and step.label.startswith("fitted"))
        return is_logistic(model) and (is_response or is_fitted or is_by_hand(step))

    with_models = ((step, flow.origins[step].model) for step in flow.steps)
    return Pool(flow, ((step, model) for step, model in with_models if model and is_source(step, model)))


def link_of(model: Model) -> Link:
    return LINKS.get(str(model.fit.settings.get("link")) if model.fit else "", LINKS["logit"])


@dataclass(frozen=True, eq=False)
class Cut:
    step: Step
    scores: Step
    threshold: float
    comparison: str = ""
    """As in `scores > threshold`. Empty where the step gives something other than TRUE and FALSE."""

    @property
    def values(self) -> Floats:
        return self.scores.value.cells


def find_cuts(flow: Flow) -> Iterator[Cut]:
    for step in flow.steps:
        for scores, threshold, comparison in _cuts_of(flow, step):
            scores, shift = _unshifted(flow, scores)
            if scores.value.kind == "number":
                yield Cut(step, scores, threshold - shift, comparison)


def _cuts_of(flow: Flow, step: Step) -> Iterator[tuple[Step, float, str]]:
    inputs, op = step.inputs, step.op
    if op in ("sapply", "vapply", "lapply") and len(inputs) >= 3 and (inputs[1].text or inputs[1].label) in COMPARISONS:
        op, inputs = inputs[1].text or inputs[1].label, [inputs[0], inputs[-1]]
    if op in COMPARISONS and len(inputs) == 2:
        for scores, level, comparison in ((inputs[0], inputs[1], op), (inputs[1], inputs[0], _MIRRORED[op])):
            if level.scalar is not None:
                yield scores, level.scalar, comparison
    elif op == "sign" and inputs:
        yield inputs[0], 0.0, ""
    elif (
        op == "round" and inputs and all(digits.scalar == 0 for digits in inputs[1:]) and not _is_only_shown(flow, step)
    ):
        yield inputs[0], 0.5, ""
    elif op in ("floor", "trunc", "as.integer") and inputs and flow.source(inputs[0]).op == "+":
        yield inputs[0], 1.0, ""
    elif op in ("cut", "findInterval", "contour") and inputs:
        levels = step.arg("levels") if op == "contour" else step.arg("breaks", 1) or step.arg("vec")
        scores = next((each for each in inputs if each.value.cells.ndim == 2), inputs[0])
        is_count = op == "cut" and levels is not None and levels.scalar is not None
        for level in levels.value.cells[np.isfinite(levels.value.cells)] if levels and not is_count else ():
            yield scores, float(level), ""


def _is_only_shown(flow: Flow, step: Step) -> bool:
    return all(later.op in ("print", "head", "tail", "cat", "paste") for later in flow.consumers[step])


def _unshifted(flow: Flow, step: Step) -> tuple[Step, float]:
    """`round(score, 2) - 0.5` is the score, shifted by -0.5."""
    source = flow.source(step)
    if source.op in ("+", "-") and len(source.inputs) == 2 and source.inputs[1].op == "literal":
        return source.inputs[0], (source.inputs[1].scalar or 0) * (1 if source.op == "+" else -1)
    if source.op in ("round", "signif") and len(source.inputs) == 2 and source.inputs[1].scalar:
        return source.inputs[0], 0.0
    return step, 0.0


def cut_behind(flow: Flow, guess: Step, cuts: dict[Step, Cut]) -> Cut | None:
    """The one comparison from which these labels were made."""
    found = [cuts[step] for step in flow.behind(guess, lambda step: step in cuts or step.role) if step in cuts]
    sized = [cut for cut in found if cut.comparison and cut.values.size == guess.value.cells.size]
    return max(sized, key=lambda cut: cut.step.order) if len({cut.threshold for cut in sized}) == 1 else None


def is_raw(flow: Flow, guess: Step) -> bool:
    """Whether the guesses are the comparison's own TRUE and FALSE."""
    return flow.source(guess).op in {*COMPARISONS, *CARRIERS}
