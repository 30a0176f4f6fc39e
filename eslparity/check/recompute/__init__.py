"""Work out each captured call again from its inputs alone, and hold the result against R's."""

from collections.abc import Callable, Iterator
from functools import partial

from eslparity.check.recompute import classifiers, draws, neighbours, regressions
from eslparity.check.recompute.shared import NotChecked
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Facts, Prediction
from eslparity.errors import InputError
from eslparity.parity import Agreement

__all__ = ["SUBJECTS", "NotChecked", "recompute"]

SUBJECTS = {
    **{function: model for model in ("lm", "glm", "lda", "qda") for function in (model, f"predict.{model}")},
    **dict.fromkeys(("knn", "knn.cv", "knn1"), "knn"),
    "mvrnorm": "rng",
}
"""Of each function that is captured."""


def recompute(trace: Trace) -> Iterator[tuple[Facts, Agreement | NotChecked]]:
    for fit in trace.fits:
        if fit.model != "knn":
            module = regressions if fit.model in ("lm", "glm") else classifiers
            yield fit.facts, _attempt(partial(module.check_fit, fit))
    for prediction in trace.predictions:
        yield prediction.facts, _attempt(partial(_check_prediction, prediction))
    for facts in trace.draws:
        yield facts, _attempt(partial(draws.check_draws, facts))


def _check_prediction(prediction: Prediction) -> Agreement:
    fit = prediction.fit
    if fit is None:
        raise NotChecked(f"the fit of this {prediction.facts['class']} object was not captured")
    if fit.model in ("lm", "glm"):
        return regressions.check_prediction(fit, prediction)
    return (neighbours.check_knn if fit.model == "knn" else classifiers.check_prediction)(fit, prediction)


def _attempt(check: Callable[[], Agreement]) -> Agreement | NotChecked:
    try:
        return check()
    except NotChecked as reason:
        return reason
    except InputError as refusal:
        return NotChecked(f"eslparity refuses these inputs: {refusal}")
    except Exception as crash:  # one odd call must not cost the report on the others
        return Agreement("fail", None, f"eslparity raised {type(crash).__name__}: {crash}")
