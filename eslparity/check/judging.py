"""From what R saw to what the author is told."""

import os
import re
import warnings

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.problems import Problems
from eslparity.check.report import ScriptResult
from eslparity.check.rules import RULES
from eslparity.check.running import Transcript
from eslparity.check.scratch import MOST_FILES
from eslparity.check.sites import check_sites
from eslparity.check.skipped import stand_in_notes
from eslparity.check.trace import Trace, read_trace
from eslparity.check.trace.events import NOWHERE
from eslparity.check.trace.statements import Quit, Statement, Unreadable
from eslparity.parity import Finding

_SILENCER = re.compile(r"#.*\beslparity:\s*ignore\b(.*)")
_GRAVITY = ("mistake", "error", "note")
_LONGEST_SOURCE = 300


def judge(transcript: Transcript) -> ScriptResult:
    file = os.fsencode(transcript.document.path).decode(errors="backslashreplace")
    trace = read_trace(transcript.document.lines, transcript.events, transcript.outputs)
    problems = Problems(trace)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # R has given the script the same warnings
        checks, flags = check_sites(trace, file)
        flags += [flag for code in RULES for flag in _apply(code, trace) if flag.at.statement not in problems.doubtful]
    flags += [*problems.flags, *stand_in_notes(trace), *_about_the_run(transcript, trace)]

    gravest: dict[tuple[int, str], Flag] = {}
    for flag in sorted(flags, key=lambda flag: _GRAVITY.index(flag.severity)):
        gravest.setdefault((flag.at.line or 0, flag.code), flag)
    findings = [_finding(gravest[key], file, trace) for key in sorted(gravest)]
    heard = tuple(finding for finding in findings if not _is_silenced(finding.code, trace.text(finding.line)))
    finished = not (transcript.stop or trace.all(Unreadable) or any(q.left for q in trace.all(Quit)))
    return ScriptResult(
        file,
        tuple(checks),
        heard,
        len(findings) - len(heard),
        finished,
        "".join(transcript.outputs),
        transcript.r_version,
    )


def _apply(code: str, trace: Trace) -> list[Flag]:
    try:
        return list(RULES[code](trace))
    except Exception as crash:  # one odd script must not cost the report on the others
        cause = f"eslparity's rule {code} raised {type(crash).__name__}: {crash}."
        return [Flag("rule-failed", "error", NOWHERE, cause, "The script was not checked for that mistake.")]


def _about_the_run(transcript: Transcript, trace: Trace) -> list[Flag]:
    flags = []
    if not transcript.whole_folder:
        cause = f"The folder is larger than the scratch limit or has more than {MOST_FILES:,} files."
        effect = "Only the files that the script names were copied."
        fix = "Raise --scratch, or give the script a folder of its own."
        flags.append(Flag("partial-copy", "note", NOWHERE, cause, effect, fix))
    if stop := transcript.stop:
        started = trace.all(Statement)
        effect = "What ran before was checked, and the rest did not run." if started else "Nothing was checked."
        flags.append(Flag(stop.code, "error", started[-1] if started else NOWHERE, stop.cause, effect, stop.fix))
    return flags


def _finding(flag: Flag, file: str, trace: Trace) -> Finding:
    line = flag.at.line
    source = trace.text(line).strip()
    shown = source if len(source) <= _LONGEST_SOURCE else source[:_LONGEST_SOURCE] + " ..."
    message = f"{flag.cause} {flag.effect}".strip()
    return Finding(flag.code, flag.severity, file, line, message, flag.effect, flag.fix, shown)


def _is_silenced(code: str, line: str) -> bool:
    comment = _SILENCER.search(line)
    return comment is not None and code in re.findall(r"[\w-]+", comment[1])
