"""The options and the ending that the reporting commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from eslparity.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from eslparity.parity import Report

AsJson = Annotated[bool, typer.Option("--json", help="Write the report as JSON to standard output.")]
HtmlFile = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Also write a self-contained page.")]


def require_writable(path: Path | None) -> None:
    """Refuse before the work, not after it."""
    if path is not None and path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path is not None and not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")


def finish(
    report: "Report",
    *,
    as_json: bool,
    html: Path | None,
    show: Callable[["Console"], None],
    page: Callable[[], str],
) -> NoReturn:
    """Write the report in the forms asked for, and exit with its status."""
    from rich.console import Console

    if html is not None:
        html.write_text(page(), encoding="utf-8")
    if as_json:
        typer.echo(json.dumps(report.to_dict(), indent=2, allow_nan=False))
    else:
        # Markup is off so that users' text stays text.
        show(Console(markup=False, highlight=False, emoji=False))
    raise typer.Exit(0 if report.ok else 1)
