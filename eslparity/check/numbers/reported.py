"""The numbers that a script assigns or prints, each with the words that it gives them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from eslparity.check.numbers.flow import CARRIERS, Flow
from eslparity.check.numbers.words import Words, split_comment
from eslparity.check.trace import Trace
from eslparity.check.trace.statements import Statement
from eslparity.check.trace.steps import Step

LONGEST = 25
"""A longer vector is data, and no number that anyone reports."""

SPEAKERS = frozenset(("cat", "message", "writeLines"))
_JOINERS = frozenset(("paste", "paste0", "noquote", *SPEAKERS))
_CONTAINERS = frozenset(("c", "list", "data.frame", "cbind", "rbind", "summarise", "summarize"))
ROUNDERS = frozenset(("round", "signif", "format", "formatC", "percent"))
_CONVERSION = re.compile(r"%[-+ 0#]*\d*(?:\.\d+)?[a-zA-Z]")


@dataclass(frozen=True, eq=False)
class Reported:
    step: Step
    """Its value is the number."""
    line: int
    statement: int
    is_printed: bool
    words: tuple[Words, ...]
    """The most direct first."""


def find_reported(trace: Trace, flow: Flow) -> Iterator[Reported]:
    statements = trace.all(Statement)
    announced: Words | None = None
    for step in flow.steps:
        if step.op in ("<-", "print", *SPEAKERS):
            own = (Words(step.label, "name"),) if step.op == "<-" else ()
            whole = step if step.op in SPEAKERS or not step.inputs else step.inputs[0]
            parts = list(_parts(whole, own))
            # A comment beside several numbers may be about any of them.
            around = _comments(trace, step, statements[step.statement]) if len(parts) == 1 else ()
            own_label = (announced,) if announced and step.op == "print" and len(parts) == 1 else ()
            announced = None if parts else _announcement(whole)
            for part, words in parts:
                held = step if part is whole else part
                given = (*words, *own_label, *_names(flow, part), *around)
                yield Reported(held, step.line or 0, step.statement, step.op != "<-", given)


def _announcement(step: Step) -> Words | None:
    """As in `cat("test error:\\n")`, with the number printed next."""
    said = step.inputs[0] if step.op in (*SPEAKERS, "print") and len(step.inputs) == 1 else step
    return (
        Words(said.text, "label")
        if said.op == "literal" and said.text and said.text.rstrip().endswith((":", "="))
        else None
    )


def _parts(step: Step, words: tuple[Words, ...]) -> Iterator[tuple[Step, tuple[Words, ...]]]:
    if step.op in _JOINERS:
        label = ""
        for name, arg in step.named_args:
            if name not in ("sep", "collapse", "file", "fill"):
                yield from _parts(arg, (Words(label, "label"),) if label else ())
                label = arg.text or ""
    elif step.op == "sprintf" and step.inputs and step.inputs[0].text:
        for label, arg in zip(_CONVERSION.split(step.inputs[0].text), step.inputs[1:], strict=False):
            yield from _parts(arg, (Words(label, "label"),))
    elif step.op in _CONTAINERS and (any(step.arg_names) or step.value.numbers is None):
        for name, arg in step.named_args:
            yield from _parts(arg, (Words(name, "name"),) if name else ())
    elif step.op in ROUNDERS and step.inputs and (step.value.numbers is None or step.inputs[0].op in _CONTAINERS):
        yield from _parts(step.inputs[0], words)
    elif step.op != "print" and step.value.kind == "number" and 0 < step.value.cells.size <= LONGEST:
        yield step, words


def _names(flow: Flow, step: Step) -> Iterator[Words]:
    """Of the variables and functions through which the number has passed."""
    while step.op in CARRIERS | ROUNDERS | {"call"} and flow.inputs[step]:
        if step.op in ("<-", "call"):
            yield Words(step.label.partition("(")[0], "name")
        step = flow.inputs[step][0]


def _comments(trace: Trace, step: Step, statement: Statement) -> tuple[Words, ...]:
    if statement.inline or not step.line:
        return ()
    beside = split_comment(trace.text(step.line))[1]
    code, above = split_comment(trace.text(step.line - 1))
    is_heading = above and not code and step.line - 1 not in trace.prose
    return (*([Words(beside, "comment")] if beside else []), *([Words(above, "heading")] if is_heading else []))
