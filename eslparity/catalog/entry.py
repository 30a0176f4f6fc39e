"""What the catalog holds for a subject: cases for R, closed forms, and laws."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from eslparity.catalog.law import Law
from eslparity.parity import Answer, Case, Values


@dataclass(frozen=True)
class ClosedForm:
    """A case, and the source that answers it by a formula that shares no code with the model."""

    case: Case
    formula: Callable[..., Values]
    """Takes the case's inputs as keywords."""
    approximate: bool = False
    name: str = "closed form"

    def answer(self, case: Case) -> Answer:
        return Answer(self.formula(**case.inputs), partial=True, approximate=self.approximate)


@dataclass(frozen=True)
class Entry:
    subject: str
    cases: Callable[[], Iterable[Case]]
    """Compared with R, and recorded."""
    closed_forms: Callable[[], Iterable[ClosedForm]]
    laws: tuple[Law, ...]
    arbitrated: tuple[str, ...] = ()
    """The ids of the cases that are also solved in high precision."""
    witnessed: tuple[str, ...] = ()
    """The ids of the cases that statsmodels also answers."""
