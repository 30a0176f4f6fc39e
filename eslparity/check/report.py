"""The outcome of checking scripts. Mistakes, the scripts' own errors and mismatches are counted apart."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from eslparity.parity import Check, Finding, Report, RInfo
from eslparity.parity.report import Severity


@dataclass(frozen=True)
class SiteCheck(Check):
    """One check for all the calls of a function from one line."""

    function: str = ""
    seen: int = 0
    checked: int = 0


NumberStatus = Literal["confirmed", "wrong", "not-followed"]
Figures = float | list[float | None] | None


@dataclass(frozen=True)
class Number:
    """A number, or a short vector or table, that a script gives and that has a model in its origin."""

    file: str
    line: int
    status: NumberStatus
    value: Figures
    what: str
    """What it was confirmed as, or what it should have been."""
    right: Figures = None
    """For a wrong one, where it can be worked out."""
    cell: int | None = None


@dataclass(frozen=True)
class Quoted:
    """How the numbers that a script quotes fared, of those that depend on `sample`."""

    holding: int = 0
    failing: int = 0
    note: Finding | None = None
    """To give if they hold under the sampler of R before 3.6."""


@dataclass(frozen=True)
class ScriptResult:
    file: str
    checks: tuple[SiteCheck, ...]
    findings: tuple[Finding, ...]
    silenced: int
    finished: bool
    output: str
    r_version: str | None
    numbers: tuple[Number, ...] = ()
    quoted: Quoted = Quoted()

    @property
    def doubts_sampler(self) -> bool:
        return self.quoted.failing > 0

    def numbers_that_are(self, status: NumberStatus) -> list[Number]:
        return [number for number in self.numbers if number.status == status]

    def of_severity(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    @property
    def mismatches(self) -> list[SiteCheck]:
        return [check for check in self.checks if check.failed]

    @property
    def unchecked(self) -> list[SiteCheck]:
        return [check for check in self.checks if check.status == "skipped"]

    @property
    def status(self) -> str:
        outcomes = {
            "mistake": self.of_severity("mistake"),
            "mismatch": self.mismatches,
            "error": self.of_severity("error"),
            "ok": any(check.status == "pass" for check in self.checks) or self.numbers_that_are("confirmed"),
        }
        return next((name for name, applies in outcomes.items() if applies), "nothing checked")

    @property
    def counts(self) -> dict[str, int]:
        return {
            "mistakes": len(self.of_severity("mistake")),
            "errors": len(self.of_severity("error")),
            "mismatches": len(self.mismatches),
            "notes": len(self.of_severity("note")),
            "silenced": self.silenced,
            "sites_checked": len(self.checks) - len(self.unchecked),
            "sites_not_checked": len(self.unchecked),
            "calls_checked": sum(check.checked for check in self.checks),
            "calls_seen": sum(check.seen for check in self.checks),
            "numbers_confirmed": len(self.numbers_that_are("confirmed")),
            "numbers_wrong": len(self.numbers_that_are("wrong")),
            "numbers_not_followed": len(self.numbers_that_are("not-followed")),
        }

    def summary(self) -> dict[str, Any]:
        return {"file": self.file, "status": self.status, "finished": self.finished, **self.counts}


@dataclass(frozen=True)
class ScriptsReport(Report):
    scripts: tuple[ScriptResult, ...] = ()

    @classmethod
    def of(cls, scripts: Sequence[ScriptResult]) -> "ScriptsReport":
        version = next((script.r_version for script in scripts if script.r_version), None)
        return cls(
            RInfo("live" if version else "none", version),
            tuple(check for script in scripts for check in script.checks),
            tuple(finding for script in scripts for finding in script.findings),
            tuple(scripts),
        )

    @property
    def numbers(self) -> list[Number]:
        return [number for script in self.scripts for number in script.numbers]

    @property
    def ok(self) -> bool:
        """A model was recomputed or a number confirmed, and nothing failed."""
        statuses = {script.status for script in self.scripts}
        return "ok" in statuses and statuses <= {"ok", "nothing checked"}

    def total(self, name: str) -> int:
        return sum(script.counts[name] for script in self.scripts)

    def to_dict(self) -> dict[str, Any]:
        scripts = [script.summary() | {"output": script.output} for script in self.scripts]
        return super().to_dict() | {"scripts": scripts, "numbers": [asdict(number) for number in self.numbers]}
