"""The trace: all that R saw while a script ran, as typed records. Whatever follows is a pure function of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eslparity.check.trace import calls, observations, statements
from eslparity.check.trace.calls import Fit, Prediction, Unchecked
from eslparity.check.trace.events import Event, read_record
from eslparity.check.trace.statements import Statement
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
    has_lost_steps = False
    for order, (kind, message) in enumerate(messages):
        statement += kind == "statement"
        sent: dict[str, Any] = {"order": order, "statement": statement}
        if kind == "statement":
            sent["output"] = next(printed, "")
        try:
            sent |= from_r(message) if "attributes" in message else message
            if kind in RECORDS:
                trace.events.append(read_record(RECORDS[kind], sent))
            elif kind != "steps":
                trace.events.append(calls.read_call(kind, sent, by_id))
            elif not has_lost_steps:
                ledger.read(sent)
        except Exception as crash:  # one capture must not cost the rest of the script
            has_lost_steps |= kind == "steps"  # later steps refer to these by their numbers
            trace.events.append(_unread(kind, sent, trace, crash))
    return trace


def _unread(kind: str, sent: Mapping[str, Any], trace: Trace, crash: Exception) -> Unchecked:
    running = next((each.line for each in reversed(trace.all(Statement))), None)
    line = int(sent["line"]) if isinstance(sent.get("line"), int | float) else running
    what = "the numbers from here on" if kind == "steps" else str(sent.get("what") or kind)
    reason = f"eslparity could not read what R saw here ({type(crash).__name__}: {crash})"
    return Unchecked(line=line, statement=sent["statement"], order=sent["order"], what=what, reason=reason)
