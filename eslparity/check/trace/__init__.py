"""The trace: all that R saw while a script ran, as typed records. Whatever follows is a pure function of it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eslparity.check.trace import calls, observations, statements
from eslparity.check.trace.calls import Fit, Prediction
from eslparity.check.trace.events import Event, read_record
from eslparity.check.trace.steps import Ledger, Step
from eslparity.r.values import from_r

_Event = TypeVar("_Event", bound=Event)

RECORDS = statements.RECORDS | calls.RECORDS | observations.RECORDS
"""By the kind under which R sends them."""


@dataclass
class Trace:
    lines: list[str]
    events: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    prose: Collection[int] = ()
    """The numbers of the lines that are a document's text."""
    code: Collection[int] = ()
    """Those of the lines that are code, comments included."""
    language: str = "r"

    def all(self, record: type[_Event]) -> list[_Event]:
        return [event for event in self.events if isinstance(event, record)]

    @property
    def fits(self) -> list[Fit]:
        return self.all(Fit)

    @property
    def predictions(self) -> list[Prediction]:
        return self.all(Prediction)

    def text(self, line: int | None) -> str:
        return self.lines[line - 1] if line and line <= len(self.lines) else ""


def read_trace(lines: list[str], messages: Iterable[tuple[str, Any]], outputs: Iterable[str] = ()) -> Trace:
    """`outputs` holds what each statement printed."""
    by_id: dict[int, Fit] = {}
    ledger = Ledger(by_id)
    trace, printed, statement = Trace(lines, steps=ledger.steps, code=range(1, len(lines) + 1)), iter(outputs), -1
    for order, (kind, message) in enumerate(messages):
        sent = dict(from_r(message) if "attributes" in message else message)
        if kind == "statement":
            statement += 1
            sent["output"] = next(printed, "")
        sent |= {"order": order, "statement": statement}
        if kind == "steps":
            ledger.read(sent)
        elif kind in RECORDS:
            trace.events.append(read_record(RECORDS[kind], sent))
        else:
            trace.events.append(calls.read_call(kind, sent, by_id))
    return trace
