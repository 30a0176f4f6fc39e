"""What is asked, who answers, and what an answer holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from eslparity.parity.comparisons import Comparisons

Values = Mapping[str, Any]
"""Named scalars, arrays, Series or DataFrames. Series and DataFrames are aligned by their labels."""


def _strictest(inputs: Values, reference: Values) -> Comparisons:
    return {}


@dataclass(frozen=True)
class Method:
    """A computation that several sources can do. R does it in the function `answer_<name>`."""

    name: str
    subject: str
    compute: Callable[..., Values]
    """Our own answer, from the inputs as keyword arguments."""
    comparisons: Callable[[Values, Values], Comparisons] = _strictest
    """From the inputs and the reference answer alone, so that the side under test cannot loosen them."""
    measured: tuple[str, ...] = ()
    """The inputs that hold measurements, whose last bit should not matter."""
    by_row: tuple[str, ...] = ()
    """The inputs with a row for each observation, whose order should not matter."""


@dataclass(frozen=True)
class Case:
    id: str
    method: Method
    inputs: Values

    def changed(self, **inputs: Any) -> "Case":
        return replace(self, inputs={**self.inputs, **inputs})


@dataclass(frozen=True)
class Answer:
    values: Values = field(default_factory=dict)
    refusal: str | None = None
    """Why the source holds that the case has no answer."""
    partial: bool = False
    """The source offers only some quantities. Otherwise a missing one is a failure."""
    approximate: bool | float = False
    """The source integrates or iterates to a stopping rule of its own, so rounding is not its only error.

    A number is the relative difference that it is allowed.
    """


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def answer(self, case: Case) -> Answer: ...
