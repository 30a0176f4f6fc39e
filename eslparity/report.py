"""The one form in which every front end reports."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, Literal

SCHEMA = 1

Way = Literal["r", "analytic", "property", "peer"]
Status = Literal["pass", "fail", "excused", "skipped", "error"]
Severity = Literal["mistake", "error", "note"]


@dataclass(frozen=True)
class Check:
    """The outcome of holding `source` against a reference."""

    id: str
    subject: str
    way: Way
    source: str
    status: Status
    digits: float | None = None
    """Significant digits that agree in the worst element; None if nothing was compared to a tolerance."""
    cause: str | None = None
    message: str = ""
    file: str | None = None
    line: int | None = None

    @property
    def failed(self) -> bool:
        return self.status in ("fail", "error")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"digits": None if self.digits is None else round(self.digits, 1)}

    def __str__(self) -> str:
        cause = f" [{self.cause}]" if self.cause else ""
        return f"{self.status} {self.id} ({self.way}, {self.source}){cause}: {self.message}".removesuffix(": ")


@dataclass(frozen=True)
class Finding:
    """Something to tell the author of a script."""

    code: str
    severity: Severity
    file: str
    line: int | None
    message: str
    """What happened, ending in the effect."""
    effect: str = ""
    fix: str = ""
    source: str = ""
    """The text of the line."""
    cell: int | None = None
    """Of a notebook, from 1; `line` then counts within it."""


@dataclass(frozen=True)
class RInfo:
    """Where R's answers came from."""

    mode: Literal["live", "recorded", "none"]
    version: str | None = None


@dataclass(frozen=True)
class Report:
    r: RInfo
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...] = ()

    @property
    def ok(self) -> bool:
        """Something was compared, and nothing failed."""
        compared = any(check.status == "pass" for check in self.checks)
        return compared and not self.failures and all(each.severity == "note" for each in self.findings)

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.failed]

    @property
    def tally(self) -> str:
        """Such as '41 passed, 1 skipped'."""
        counts = Counter(check.status for check in self.checks)
        words: dict[Status, str] = {
            "fail": "failed",
            "error": "in error",
            "pass": "passed",
            "excused": "excused",
            "skipped": "skipped",
        }
        parts = [f"{counts[status]} {word}" for status, word in words.items() if counts[status]]
        return ", ".join(parts) or "nothing was compared"

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "ok": self.ok,
            "r": asdict(self.r),
            "checks": [check.to_dict() for check in self.checks],
            "findings": [asdict(finding) for finding in self.findings],
        }

    def __str__(self) -> str:
        return "\n".join([*(str(check) for check in self.checks if check.status != "pass"), self.tally])
