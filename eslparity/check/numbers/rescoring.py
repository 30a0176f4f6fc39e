"""What a scoring would have given with other guesses, or against other responses."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eslparity.check.numbers.arithmetic import as_value, redone
from eslparity.check.numbers.scorings import Scoring
from eslparity.check.trace.steps import Step, Value

Mended = Mapping[Step, Value]
"""The values that some steps should have had."""


def rescored(scoring: Scoring, guess: Value | None = None, truth: Value | None = None) -> Mended:
    """The same comparison, of other guesses or against other responses."""
    changed = {step: value for step, value in ((scoring.guess, guess), (scoring.other, truth)) if step and value}
    value = redone(scoring.step, changed)
    return {scoring.step: value} if value else {}


def as_guesses(scoring: Scoring, predicted: NDArray[Any] | None) -> Value | None:
    """One of our own predictions, in the coding of the script's guesses."""
    if predicted is None or predicted.size != scoring.guess.value.cells.size:
        return None
    if predicted.dtype != bool:
        return as_value(np.asarray(predicted))
    if scoring.labels is None or len(levels := scoring.labels[2]) != 2:
        return None
    labels = np.where(predicted, levels[1], levels[0])
    return as_value(predicted if scoring.guess.value.numbers is not None else labels)
