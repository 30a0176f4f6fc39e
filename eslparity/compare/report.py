"""The result of `eslparity compare`."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from eslparity.causes import Cause
from eslparity.compare.job import Reading
from eslparity.parity import Check, Report

OURS = "eslparity"


@dataclass(frozen=True)
class Difference:
    """The quantities in which one source differs for one reason."""

    source: str
    checks: tuple[Check, ...]
    cause: Cause | None


@dataclass(frozen=True, kw_only=True)
class Comparison(Report):
    reading: Reading
    call: str
    """The model as an R user would type it."""
    reference: str
    """R, or eslparity where R was not run."""
    estimates: dict[str, dict[str, float]]
    """By source, then by coefficient or statistic."""
    differences: tuple[Difference, ...]
    arbitrated: str
    """The quantity that the arbiter is asked for."""
    correct_digits: dict[str, float]
    """By source, according to the arbiter. Empty if it cannot do the problem."""
    warnings: tuple[str, ...]
    formulas: dict[str, str]
    """By library, the formula as it was put to it."""

    @property
    def ok(self) -> bool:
        """A library that differs from R is what the command is there to show, so only our own answer counts."""
        return not any(check.source == OURS for check in self.failures)

    def to_dict(self) -> dict[str, Any]:
        estimates = {
            source: {name: value if math.isfinite(value) else None for name, value in own.items()}
            for source, own in self.estimates.items()
        }
        return super().to_dict() | {
            "call": self.call,
            "reference": self.reference,
            "data": asdict(self.reading),
            "estimates": estimates,
            "correct_digits": {source: round(digits, 1) for source, digits in self.correct_digits.items()},
            "warnings": list(self.warnings),
            "formulas": self.formulas,
        }
