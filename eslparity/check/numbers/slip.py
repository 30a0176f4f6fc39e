"""Why a number is wrong."""

from dataclasses import dataclass

from eslparity.arrays import Floats
from eslparity.check.trace.steps import Step


@dataclass(frozen=True, eq=False)
class Slip:
    at: Step
    cause: str
    what: str
    right: Floats | None
    fix: str = ""
    is_proved: bool = True
