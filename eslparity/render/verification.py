"""The report of `verify`, in the terminal and as a page."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from eslparity.catalog.course import Errors, TableRow
from eslparity.catalog.entries import ENTRIES
from eslparity.parity import tolerance
from eslparity.render.grid import WAYS, grid, verdict
from eslparity.render.html import render_page
from eslparity.verify.verification import Verification

_LEGEND = (
    "Digits are the significant digits that agree in the worst element. Simulations must agree within"
    f" {tolerance.STANDARD_ERRORS:.1f} standard errors, a false-alarm rate of {tolerance.FALSE_ALARM:.0e} an element."
)
_TABLE_TITLE = "The MATH 574M example, from its seeds (training / test error)"
_TABLE_HEADS = ("rule", "published", "R", "Python", "")


def show(report: Verification, console: Console) -> None:
    console.print(_origin(report), end="\n\n")
    table = _table("subject", *WAYS.values())
    for subject, cells in grid(report, list(ENTRIES)).items():
        table.add_row(subject, *(cell.text for cell in cells), style="red" if any(c.failed for c in cells) else None)
    console.print(table, _LEGEND)

    if report.course:
        table = _table(*_TABLE_HEADS)
        for row in report.course:
            table.add_row(*_course_cells(row))
        console.print(f"\n{_TABLE_TITLE}", style="bold")
        console.print(table, report.sign_slip)
    if wrong := [claim for claim in report.claims if not claim.holds]:
        console.print(f"\nPublished claims that are wrong ({len(wrong)} of {len(report.claims)})", style="bold")
        for claim in wrong:
            console.print(f"- {claim.statement}")
            console.print(
                Padding(f"Computed: {claim.evidence}\nInstead: {claim.correction}", (0, 0, 0, 2), expand=False)
            )
    for check in report.checks:
        if check.status != "pass":
            console.print(f"\n{check}", style="red" if check.failed else "yellow", soft_wrap=True)
    console.print(f"\n{verdict(report)}", style="bold green" if report.ok else "bold red")


def page(report: Verification) -> str:
    from eslparity.render.gallery import gallery

    return render_page(
        "verify.html",
        report=report,
        verdict=verdict(report),
        origin=_origin(report),
        ways=WAYS.values(),
        grid=grid(report, list(ENTRIES)),
        legend=_LEGEND,
        table_title=_TABLE_TITLE,
        table_heads=_TABLE_HEADS,
        table=map(_course_cells, report.course),
        figures=gallery({check.subject for check in report.checks}) if report.ok else [],
    )


def _origin(report: Verification) -> str:
    if report.r.mode == "live":
        return f"Checked against live R {report.r.version}."
    if report.r.version is None:
        return "R was not run, and none of these checks needs its recordings."
    return f"R was not run: its answers are recordings of R {report.r.version}."


def _table(*heads: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for head in heads:
        table.add_column(head, overflow="fold")
    return table


def _course_cells(row: TableRow) -> list[str]:
    def pair(errors: Errors) -> str:
        return " / ".join(f"{error:.3f}" for error in errors)

    return [row.title, *map(pair, (row.published, row.r, row.python)), "" if row.is_as_published else "see below"]
