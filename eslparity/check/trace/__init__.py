"""The trace: all that R saw while a script ran, as typed records. Whatever follows is a pure function of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eslparity.check.trace import calls, observations, statements
from eslparity.check.trace.calls import Fit, Prediction
from eslparity.check.trace.events import Event, read_record
from eslparity.r.values import from_r

_Event = TypeVar("_Event", bound=Event)

RECORDS = statements.RECORDS | calls.RECORDS | observations.RECORDS
"""By the kind under which R sends them."""


@dataclass
class Trace:
    lines: list[str]
    events: list[Event] = field(default_factory=list)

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
    trace, printed, statement = Trace(lines), iter(outputs), -1
    by_id: dict[int, Fit] = {}
    for order, (kind, message) in enumerate(messages):
        sent = dict(from_r(message) if "attributes" in message else message)
        if kind == "statement":
            statement += 1
            sent["output"] = next(printed, "")
        sent |= {"order": order, "statement": statement}
        if kind in RECORDS:
            trace.events.append(read_record(RECORDS[kind], sent))
        else:
            trace.events.append(calls.read_call(kind, sent, by_id))
    return trace
