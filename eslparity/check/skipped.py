"""Notes on what a check does differently from a console."""

from collections.abc import Iterator

from eslparity.check.flags import Flag, count
from eslparity.check.trace import Trace
from eslparity.check.trace.statements import Quit, StandIn

_STAND_INS = {
    "console-only": ("{} needs a console, and was skipped.", ""),
    "install-skipped": ("{} was skipped.", "Add packages with `eslparity r install PACKAGE`."),
    "setwd-ignored": (
        "{} names a folder that is not here, so the script stayed in its own.",
        "Keep the data beside the script, and drop this line.",
    ),
}


def stand_in_notes(trace: Trace) -> Iterator[Flag]:
    for event in trace.all(StandIn):
        cause, fix = _STAND_INS[event.code]
        yield Flag(event.code, "note", event, cause.format(event.what), fix=fix)
    for leaving in trace.all(Quit):
        if leaving.status:
            yield Flag("quit", "error", leaving, f"The script quit with status {leaving.status}.", _left(leaving.left))
        elif leaving.left:
            yield Flag("quit", "note", leaving, "The script quit early.", _left(leaving.left))


def _left(statements: int) -> str:
    return f"{count(statements, 'later statement')} did not run." if statements else ""
