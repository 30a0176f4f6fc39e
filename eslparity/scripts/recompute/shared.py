"""What the recomputations have in common."""

from dataclasses import replace
from typing import Any

from eslparity.errors import InputError
from eslparity.parity import Agreement, Answer, Case, Close, Method, Values, compare
from eslparity.rng import RStream

_STRICTEST = {"scaling": Close(up_to_sign=True), "scores": Close(up_to_sign=True)}


class NotChecked(Exception):
    """The call is of a kind that eslparity does not recompute. The message says why."""


def agreement(method: Method, inputs: Values, ours: Values, theirs: Values) -> Agreement:
    """Every quantity that R gave, under the method's own rules."""
    expected = {name: value for name, value in theirs.items() if value is not None}
    # A method's rules cost as much as its fit, and only ever allow more than these.
    for judged_as in (replace(method, rules=lambda *_: _STRICTEST), method):
        check = compare(Case("", judged_as, inputs), Answer(ours), Answer(expected))
        if check.status == "pass":
            break
    assert check.status in ("pass", "excused", "fail")
    return Agreement(check.status, check.digits, check.message)


def stream_from(seed: Any) -> RStream | None:
    """None unless R was using its default generator."""
    try:
        return None if seed is None else RStream.from_random_seed(seed)
    except InputError:
        return None
