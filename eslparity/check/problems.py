"""The script's own errors, each with the later errors that it caused."""

import re
from dataclasses import dataclass, field, replace

from eslparity.check.flags import Flag, count
from eslparity.check.trace import Trace
from eslparity.check.trace.events import Event
from eslparity.check.trace.statements import AbsentPackage, Download, Failure, Statement, Unreadable

_QUOTED = r"""['"‘“]([^'"’”]+)['"’”]"""  # noqa: RUF001
_MISSING_PACKAGE = re.compile(
    rf"there is no package called {_QUOTED}|[Pp]ackage {_QUOTED} (?:is )?(?:essential|required|needed)"
)
_MISSING_NAME = re.compile(rf"object {_QUOTED}.* not found|could not find function {_QUOTED}")
_MISSING_FILE = re.compile(rf"cannot open (?:compressed )?file {_QUOTED}|{_QUOTED} does not exist")
_NO_PLOT = re.compile(r"plot\.new has not been called|cannot shut down device")
_OPENS_PLOT = re.compile(r"plot|^(hist|curve|image|contour|pairs|qqnorm|pdf|png|jpeg)$")
_ASSIGNED = re.compile(r"^\s*([\w.]+)\s*(?:<-|=(?!=))", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(r"vector memory (limit|exhausted)|cannot allocate")
_BRING_NAMES = {"library", "require", "attach", "load", "source", "data"}
_SHOWN_LINES = 8


@dataclass
class _Cause:
    flag: Flag
    knock_ons: list[int] = field(default_factory=list)


class Problems:
    """Follows a failure through the names that its statement would have assigned."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._causes: list[_Cause] = []
        self._broken: dict[str, _Cause] = {}
        self._undefined: dict[str, _Cause] = {}
        self._lost_names: _Cause | None = None
        self._lost_plot: _Cause | None = None
        self._downloads: dict[str, _Cause] = {}
        self.doubtful: set[int] = set()
        """The statements that ran on values which an earlier failure left stale."""
        happened: dict[int, list[Event]] = {}
        for event in trace.events:
            happened.setdefault(event.statement, []).append(event)
        for statement in trace.all(Statement):
            self._follow(statement, happened.get(statement.statement, []))

    @property
    def flags(self) -> list[Flag]:
        return [_with_knock_ons(cause) for cause in self._causes]

    def _follow(self, statement: Statement, happened: list[Event]) -> None:
        inherited = next((self._broken[name] for name in statement.uses if name in self._broken), None)
        if inherited:
            self.doubtful.add(statement.statement)
        for event in happened:
            if isinstance(event, Download):
                self._downloads[event.file] = self._add(_download(event))
            elif isinstance(event, AbsentPackage):
                warned = Failure(line=event.line, statement=event.statement, message=event.message)
                self._lost_names = self._add(replace(_describe(warned), severity="note"))
            elif isinstance(event, Unreadable):
                cause = self._add(_syntax_error(event, self._trace.text(event.line)))
                unread = "\n".join(self._trace.lines[(event.line or 1) - 1 : event.last])
                self._broken |= dict.fromkeys(_ASSIGNED.findall(unread), cause)
            elif isinstance(event, Failure):
                inherited = self._fail(statement, event, inherited)
        for name in statement.assigns:
            if inherited:
                self._broken[name] = inherited
            else:
                self._broken.pop(name, None)

    def _fail(self, statement: Statement, failure: Failure, inherited: _Cause | None) -> _Cause:
        cause = self._earlier_cause(failure, inherited)
        if cause:
            cause.knock_ons.append(failure.line or 0)
        else:
            flag = _describe(failure)
            cause = self._add(replace(flag, severity="note") if statement.may_fail else flag)
            if name := _first_name(_MISSING_NAME, failure.message):
                self._undefined[name] = cause
        if _BRING_NAMES.intersection(statement.uses):
            self._lost_names = cause
        if any(map(_OPENS_PLOT.search, statement.uses)):
            self._lost_plot = cause
        return cause

    def _earlier_cause(self, failure: Failure, inherited: _Cause | None) -> _Cause | None:
        message = failure.message
        if _MISSING_PACKAGE.search(message):
            fix = _describe(failure).fix
            return next((cause for cause in self._causes if cause.flag.fix == fix), None)
        if name := _first_name(_MISSING_NAME, message):
            return self._broken.get(name) or self._undefined.get(name) or inherited or self._lost_names
        if _NO_PLOT.search(message):
            return inherited or self._lost_plot
        return self._downloads.get(_missing_file(failure).rpartition("/")[2]) or inherited

    def _add(self, flag: Flag) -> _Cause:
        self._causes.append(_Cause(flag))
        return self._causes[-1]


def _with_knock_ons(cause: _Cause) -> Flag:
    if not cause.knock_ons:
        return cause.flag
    lines = sorted(set(cause.knock_ons))
    shown = ", ".join(map(str, lines[:_SHOWN_LINES])) + ", ..." * (len(lines) > _SHOWN_LINES)
    effect = f"{count(len(cause.knock_ons), 'later statement')} failed with it (line{'s' * (len(lines) > 1)} {shown})."
    # require() only warns, and is an error once the script turns out to need the package.
    severity = "error" if cause.flag.code == "missing-package" else cause.flag.severity
    return replace(cause.flag, severity=severity, effect=f"{cause.flag.effect} {effect}".strip())


def _first_name(pattern: re.Pattern[str], message: str) -> str:
    match = pattern.search(message)
    return match[1] or match[2] if match else ""


def _missing_file(failure: Failure) -> str:
    warned = failure.warning if "cannot open" in failure.message else None
    return _first_name(_MISSING_FILE, f"{failure.message} {warned or ''}")


def _describe(failure: Failure) -> Flag:
    message = " ".join(failure.message.split())[:500]
    if code := failure.stand_in:
        fix = "Put the file beside the script, and read it by its name."
        return Flag(code, "note", failure, f"{message} is not done in a check.", fix=fix)
    if package := _first_name(_MISSING_PACKAGE, message):
        cause = f"The package {package} is not installed."
        return Flag("missing-package", "error", failure, cause, fix=f"Run `eslparity r install {package}`.")
    if file := _missing_file(failure):
        name = re.split(r"[/\\]", file)[-1]
        fix = f'Put the file beside the script, and call it "{name}".'
        return Flag("missing-file", "error", failure, f"R cannot open {file}.", fix=fix)
    if _OUT_OF_MEMORY.search(message):
        cause = "The statement needs more memory than a script may use."
        return Flag("memory-limit", "error", failure, cause, fix="Use less memory, or raise --memory.")
    fix = ""
    if name := _first_name(_MISSING_NAME, message):
        fix = f"Define {name} in the script, or load its package: a script cannot rely on an earlier console."
    return Flag("script-error", "error", failure, f"R stopped: {message.removesuffix('.')}.", fix=fix)


def _download(event: Download) -> Flag:
    fix = f"If the script needs {event.file}, put it beside the script."
    return Flag("download-skipped", "note", event, "download.file() was skipped.", fix=fix)


def _syntax_error(event: Unreadable, text: str) -> Flag:
    complaint = re.sub(r"^script:\d+:\d+: | \((script|<input>):.*", "", event.message.splitlines()[0])
    foreign = [char for char in text.partition("#")[0] if not char.isascii() and not char.isalnum()]
    fix = "Correct the syntax."
    if "end of input" in complaint or "INCOMPLETE_STRING" in complaint:
        fix = "Close the bracket or quotation that this statement opens."
    elif foreign:
        fix = f"Retype {foreign[0]} (U+{ord(foreign[0]):04X}), which was probably pasted from a document."
    effect = f"The code from here to line {event.last} did not run."
    return Flag("syntax-error", "error", event, f"R cannot read this: {complaint}.", effect, fix)
