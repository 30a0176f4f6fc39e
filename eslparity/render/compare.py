"""The report of `eslparity compare`, in the terminal and as a page."""

import math
import textwrap
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

from eslparity.compare.judging import UNDEFINED
from eslparity.compare.report import OURS, Comparison, Difference
from eslparity.r.home import INSTALL_HINT
from eslparity.render.html import render_page
from eslparity.render.text import printable
from eslparity.report import Check

_WORDS = {
    "coef": "coefficients",
    "se": "standard errors",
    "p_value": "p-values",
    "predicted": "fitted values",
    "posterior": "posteriors",
    "r_squared": "R-squared",
    "aic": "AIC",
    "all": "all quantities",
}
_LEVELS_SHOWN = 8
_LONGEST_FORMULA = 300
_TERMINAL_ROWS, _LAST_ROWS = 60, 5
_ARBITER_LIMITS = "It solves small lm, logistic and lda problems that have a finite, single solution."


@dataclass(frozen=True)
class _Grid:
    title: str
    heads: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class _Note:
    title: str
    lines: list[str]


def show(report: Comparison, console: Console) -> None:
    def shown(text: str) -> str:
        return printable(text).encode(console.encoding, "backslashreplace").decode(console.encoding)

    def say(text: str, style: str = "", indent: int = 0) -> None:
        for line in textwrap.wrap(shown(text), console.width - indent, break_on_hyphens=False):
            console.print(" " * indent + line, style=style, soft_wrap=True)

    say(report.call, "bold")
    for line in _about_the_data(report):
        say(line)
    for grid in _grids(report, _TERMINAL_ROWS):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for at, head in enumerate([grid.title, *grid.heads]):
            table.add_column(head, justify="right" if at else "left", overflow="fold")
        for row in grid.rows:
            table.add_row(*map(shown, row))
        console.print("", table)
    for note in _notes(report):
        console.print()
        say(note.title, "bold")
        for line in note.lines:
            say(line, indent=2)
    console.print()
    say(_verdict(report), "bold red" if not report.ok else "bold green" if report.r.version else "bold yellow")


def page(report: Comparison) -> str:
    parts = {"data": _about_the_data(report), "grids": _grids(report), "notes": _notes(report)}
    return render_page("compare.html", report=report, verdict=_verdict(report), **parts)


def _verdict(report: Comparison) -> str:
    if report.r.mode == "none":
        return f"R was not run, so the others are compared with eslparity. {INSTALL_HINT}"
    if not report.ok:
        return f"FAIL: eslparity differs from R {report.r.version}."
    if any(check.source == OURS and check.status == "excused" for check in report.checks):
        return f"PASS: eslparity agrees with R {report.r.version} wherever R has a single answer."
    return f"PASS: eslparity agrees with R {report.r.version}."


def _about_the_data(report: Comparison) -> list[str]:
    data = report.reading
    factors = [
        f"{name} ({', '.join(levels[:_LEVELS_SHOWN])}{f', ... {len(levels)} levels' * (len(levels) > _LEVELS_SHOWN)})"
        for name, levels in data.factors.items()
    ]
    return [
        f"{data.file}, {data.form}: {data.rows:,} rows, {data.rows_used:,} used, {data.rows_dropped:,} dropped.",
        *data.notes,
        f"Factors: {'; '.join(factors) or 'none'}.",
        *(
            f"For {source}: {textwrap.shorten(formula, _LONGEST_FORMULA)}"
            for source, formula in report.formulas.items()
        ),
        *(f"Warning: {warning.removesuffix('.')}." for warning in report.warnings),
    ]


def _grids(report: Comparison, most_rows: int | None = None) -> list[_Grid]:
    sources = list(report.estimates)
    names = dict.fromkeys(name for own in report.estimates.values() for name in own)
    rows = [
        [_word(name[1:-1]) if name.startswith("[") else name]
        + [_number(report.estimates[source].get(name)) for source in sources]
        for name in sorted(names, key=lambda name: name.startswith("["))
    ]
    if most_rows and len(rows) > most_rows:
        left_out = len(rows) - most_rows
        rows[most_rows - _LAST_ROWS : -_LAST_ROWS] = [[f"({left_out:,} more)", "see --html"]]
    grids = [_Grid("", sources, rows)]
    checks = {(_quantity(check), check.source): check for check in report.checks if "/" in check.id}
    compared = list(dict.fromkeys(source for _, source in checks))
    quantities = sorted(dict.fromkeys(each for each, _ in checks), key=lambda each: each == _WORDS["all"])
    rows = [[each, *(_agreement(checks.get((each, source))) for source in compared)] for each in quantities]
    return grids + [_Grid(f"digits that agree with {report.reference}", compared, rows)] * bool(rows)


def _notes(report: Comparison) -> list[_Note]:
    notes = list(map(_difference, report.differences))
    for status, title in (("excused", "Too ill-conditioned or tied to tell"), ("skipped", "Not compared")):
        own = [check for check in report.checks if check.status == status and check.message != UNDEFINED]
        notes += [_Note(title, [f"{check.source}: {check.message}." for check in own])] * bool(own)
    if not report.correct_digits:
        return [*notes, _Note("The arbiter has no word", [_ARBITER_LIMITS])]
    digits = ", ".join(f"{source} {count:.1f}" for source, count in report.correct_digits.items())
    what = _word(report.arbitrated)
    return [*notes, _Note("The arbiter, in 80-digit arithmetic", [f"Correct digits in the {what}: {digits}."])]


def _difference(difference: Difference) -> _Note:
    first, cause = difference.checks[0], difference.cause
    if first.status == "error":
        return _Note(f"{difference.source} gave no answer", [first.message])
    title = f"{difference.source} differs in {', '.join(map(_quantity, difference.checks))}"
    if cause is None:
        return _Note(title, [*(f"{check.message}." for check in difference.checks), "No known convention explains it."])
    return _Note(f"{title}: {', '.join(cause.codes)}", [f"{first.message}.", cause.evidence, f"Fix: {cause.fix}"])


def _quantity(check: Check) -> str:
    return _word(check.id.split("/")[-1])


def _word(name: str) -> str:
    return _WORDS.get(name, name)


def _number(value: float | None) -> str:
    return "" if value is None else "NA" if math.isnan(value) else f"{value:.7g}".replace("inf", "Inf")


def _agreement(check: Check | None) -> str:
    if check is None:
        return ""
    if check.message == UNDEFINED:
        return "undefined"
    digits = "" if check.digits is None else f"{check.digits:.1f}"
    return (
        (digits or "same") if check.status == "pass" else f"{'differ' if check.failed else 'excused'} {digits}".strip()
    )
