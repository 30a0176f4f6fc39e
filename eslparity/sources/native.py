"""Our own answers."""

import warnings
from dataclasses import dataclass

from eslparity.errors import FitWarning, InputError
from eslparity.parity import Answer, Case


@dataclass(frozen=True)
class Native:
    name: str = "eslparity"

    def answer(self, case: Case) -> Answer:
        try:
            with warnings.catch_warnings(action="ignore", category=FitWarning):
                return Answer(case.method.compute(**case.inputs))
        except InputError as refusal:
            return Answer(refusal=str(refusal))
