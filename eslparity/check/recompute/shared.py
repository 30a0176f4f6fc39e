"""What the recomputations have in common."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from eslparity.check.trace.calls import Fit
from eslparity.errors import InputError
from eslparity.parity import Agreement, Answer, Case, Close, Method, Values, compare
from eslparity.rng import RStream

_STRICTEST = {"scaling": Close(up_to_sign=True), "scores": Close(up_to_sign=True)}


class NotChecked(Exception):
    """The call is of a kind that eslparity does not recompute. The message says why."""


def agreement(method: Method, inputs: Values, ours: Values, theirs: Values) -> Agreement:
    """Every quantity that R gave, under the method's own comparisons."""
    expected = {name: value for name, value in theirs.items() if value is not None}
    # A method's comparisons cost as much as its fit, and only ever allow more than these.
    for judged_as in (replace(method, comparisons=lambda *_: _STRICTEST), method):
        check = compare(Case("", judged_as, inputs), Answer(ours), Answer(expected))
        if check.status == "pass":
            break
    assert check.status in ("pass", "excused", "fail")
    return Agreement(check.status, check.digits, check.message)


def once_per_fit(refit: Callable[[Fit], Any]) -> Callable[[Fit], Any]:
    """A model serves its fit and all its predictions, and is freed with the script's captures."""
    models: WeakKeyDictionary[Fit, Any] = WeakKeyDictionary()

    def remembered(fit: Fit) -> Any:
        if fit not in models:
            models[fit] = refit(fit)
        return models[fit]

    return remembered


def stream_from(seed: Any) -> RStream | None:
    """None unless R was using its default generator."""
    try:
        return None if seed is None else RStream.from_random_seed(seed)
    except InputError:
        return None
