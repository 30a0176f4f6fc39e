"""The grid of subject by way, and the verdict, as the terminal and the page both show them."""

from collections import Counter
from dataclasses import dataclass

from eslparity.report import Check, Report, Way

WAYS: dict[Way, str] = {"r": "against R", "analytic": "closed forms", "property": "properties"}


@dataclass(frozen=True)
class Cell:
    checks: tuple[Check, ...]

    @property
    def failed(self) -> bool:
        return any(check.failed for check in self.checks)

    @property
    def text(self) -> str:
        """Such as '9 pass, 12.4 digits'. The digits are those of the worst element."""
        if not self.checks:
            return "not run"
        counts = Counter("FAIL" if check.failed else check.status for check in self.checks)
        parts = [f"{counts[status]} {status}" for status in ("FAIL", "pass", "excused", "skipped") if counts[status]]
        digits = [check.digits for check in self.checks if check.digits is not None]
        return ", ".join([*parts, f"{min(digits):.1f} digits"] if digits and not self.failed else parts)


def grid(report: Report, order: list[str]) -> dict[str, list[Cell]]:
    subjects = [subject for subject in order if any(check.subject == subject for check in report.checks)]
    return {
        subject: [Cell(tuple(c for c in report.checks if (c.subject, c.way) == (subject, way))) for way in WAYS]
        for subject in subjects
    }


def verdict(report: Report) -> str:
    return f"{'PASS' if report.ok else 'FAIL'}: {report.tally}."
