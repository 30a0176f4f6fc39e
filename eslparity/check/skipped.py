"""Notes on what a check does differently from a console."""

from collections.abc import Iterator

from eslparity.check.captures import Run
from eslparity.check.flags import Flag, count

_STAND_INS = {
    "console-only": ("{} needs a console, and was skipped.", ""),
    "install-skipped": ("{} was skipped.", "Add packages with `eslparity r install PACKAGE`."),
    "setwd-ignored": (
        "{} names a folder that is not here, so the script stayed in its own.",
        "Keep the data beside the script, and drop this line.",
    ),
}


def stand_in_notes(run: Run) -> Iterator[Flag]:
    for facts in run.events["stand_in"]:
        cause, fix = _STAND_INS[facts["code"]]
        yield Flag(facts["code"], "note", facts, cause.format(facts["what"]), fix=fix)
    for facts in run.events["quit"]:
        if facts["status"]:
            yield Flag("quit", "error", facts, f"The script quit with status {facts['status']}.", _left(facts["left"]))
        elif facts["left"]:
            yield Flag("quit", "note", facts, "The script quit early.", _left(facts["left"]))


def _left(statements: int) -> str:
    return f"{count(statements, 'later statement')} did not run." if statements else ""
