"""A report on scripts, seen as a class: by student, by answer and by kind of mistake."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from eslparity.check.key.answers import Answer, Graded
from eslparity.check.report import ScriptResult, ScriptsReport
from eslparity.check.students import students_of
from eslparity.report import Finding

BEST_FIRST = ("matches", "other-draw", "differs", "missing")
_WORST_FIRST = ("mistake", "mismatch", "error", "nothing checked", "ok")


@dataclass(frozen=True)
class Student:
    name: str
    scripts: tuple[ScriptResult, ...]

    @cached_property
    def answers(self) -> list[tuple[Graded, ScriptResult]]:
        """For each answer of the key, the script that comes nearest to it."""
        best: dict[int, tuple[Graded, ScriptResult]] = {}
        every = [(graded, script) for script in self.scripts for graded in script.answers]
        for graded, script in sorted(every, key=lambda pair: BEST_FIRST.index(pair[0].status)):
            best.setdefault(graded.number, (graded, script))
        return [best[number] for number in sorted(best)]

    @property
    def matching(self) -> int:
        return sum(graded.status == "matches" for graded, _ in self.answers)

    @property
    def worst(self) -> ScriptResult:
        return min(self.scripts, key=lambda script: _WORST_FIRST.index(script.status))

    @property
    def ok(self) -> bool:
        return ScriptsReport.of(self.scripts).ok

    def total(self, name: str) -> int:
        return sum(script.counts[name] for script in self.scripts)


@dataclass(frozen=True)
class Kind:
    """A row of the tally."""

    code: str
    severity: str
    scripts: dict[str, Finding]
    """The first of this kind in each."""


@dataclass(frozen=True)
class ClassReport(ScriptsReport):
    key: str | None = None
    answers: tuple[Answer, ...] = ()
    not_started: tuple[str, ...] = ()
    """The scripts whose turn had not come when the run was interrupted."""
    helpers: tuple[str, ...] = ()
    """The files that ran only as a part of another."""

    @classmethod
    def of_class(cls, scripts: Sequence[ScriptResult], **fields: Any) -> "ClassReport":
        plain = ScriptsReport.of(scripts)
        return replace(cls(plain.r, plain.checks, plain.findings, plain.scripts), **fields)

    @property
    def ok(self) -> bool:
        return super().ok and not self.not_started

    @cached_property
    def students(self) -> list[Student]:
        results = {script.file: script for script in self.scripts}
        groups = students_of([*results, *self.not_started])
        every = (Student(name, tuple(results[f] for f in files if f in results)) for name, files in groups.items())
        return [student for student in every if student.scripts]

    @cached_property
    def student_of(self) -> dict[str, Student]:
        return {script.file: student for student in self.students for script in student.scripts}

    @property
    def kinds(self) -> list[Kind]:
        """Mistakes, then errors, the most widespread first."""
        found: dict[tuple[str, str], dict[str, Finding]] = {}
        for script in self.scripts:
            for finding in script.findings:
                if finding.severity != "note":
                    found.setdefault((finding.code, finding.severity), {}).setdefault(script.file, finding)
        kinds = [Kind(code, severity, scripts) for (code, severity), scripts in found.items()]
        return sorted(kinds, key=lambda kind: (kind.severity != "mistake", -len(kind.scripts), kind.code))

    @cached_property
    def standings(self) -> dict[int, Counter[str]]:
        """For each answer, the students by how they stand."""
        counts: dict[int, Counter[str]] = {answer.number: Counter() for answer in self.answers}
        for student in self.students:
            for graded, _ in student.answers:
                counts[graded.number][graded.status] += 1
        return counts

    @property
    def missing_packages(self) -> list[str]:
        return sorted({name for script in self.scripts for name in script.missing_packages}, key=str.lower)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "key": self.key and {"file": self.key, "answers": [asdict(answer) for answer in self.answers]},
            "tally": [{"code": k.code, "severity": k.severity, "scripts": len(k.scripts)} for k in self.kinds],
            "missing_packages": self.missing_packages,
            "helpers": list(self.helpers),
            "not_started": list(self.not_started),
        }
