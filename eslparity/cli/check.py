"""`eslparity check`."""

import contextlib
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from eslparity.check.limits import Settings
from eslparity.cli.output import AsJson, HtmlFile, finish, require_outputs, write_table
from eslparity.errors import EslparityError, InputError

_LEAST_GIGABYTES = 0.1


class SampleKind(StrEnum):
    rejection = "rejection"
    rounding = "rounding"


def check(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help=".R, .Rmd, .qmd and .ipynb files, or folders of them.")
    ],
    install: Annotated[
        bool, typer.Option("--install", help="First add the packages that the scripts name to the private R.")
    ] = False,
    attach: Annotated[
        str, typer.Option(metavar="PKG,PKG", show_default=False, help="Packages that the authors loaded by hand.")
    ] = "",
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each script.")] = Settings.seconds,
    memory: Annotated[float, typer.Option(metavar="GB", help="Memory for each script.")] = Settings.gigabytes,
    scratch: Annotated[
        float, typer.Option(metavar="MB", help="Size of the copy of a script's folder.")
    ] = Settings.scratch_megabytes,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Scripts at a time.  [default: one a core, up to 4]")
    ] = None,
    sample_kind: Annotated[
        SampleKind, typer.Option(help="rounding is sample() as before R 3.6, for older homework.")
    ] = SampleKind.rejection,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also write a table with a row a script.")
    ] = None,
    as_json: AsJson = False,
    html: HtmlFile = None,
) -> None:
    """Run R scripts, recompute their models in Python, and report the mistakes that R accepts in silence.

    Each script runs in a scratch copy of its folder, so yours is unchanged unless the script writes there by
    an absolute path. This is not a security sandbox: a script can do whatever you can.
    """
    from eslparity.check.batch import check_scripts
    from eslparity.check.submissions import find_scripts
    from eslparity.cli.packages import get_packages

    _require_at_least("--timeout", timeout, 0.1)
    _require_at_least("--memory", memory, _LEAST_GIGABYTES)
    _require_at_least("--scratch", scratch, 0)
    scripts, helpers = find_scripts(paths)
    require_outputs(html=html, csv=csv)
    attached = tuple(attach.replace(",", " ").split())
    get_packages([*scripts, *helpers], attached, install=install)
    # The cores belong to R. On the thin matrices that are recomputed here, more threads only wait on each other.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    folders = tuple(path for path in paths if path.is_dir())
    settings = Settings(timeout, memory, scratch, sample_kind.value, folders=folders, attach=attached, plots=bool(html))
    with _interruptible() as cancel, _progress(len(scripts)) as advance:
        workers = jobs or min(os.cpu_count() or 1, 4)
        report = check_scripts(scripts, settings, jobs=workers, cancel=cancel, on_result=advance)

    from eslparity.render import check as render

    try:
        finish(
            report,
            as_json=as_json,
            html=html,
            show=lambda console: render.show(report, console),
            page=lambda: render.page(report),
            write_others=lambda: write_table(csv, render.table(report)) if csv else None,
        )
    except typer.Exit:
        if cancel.is_set():
            raise EslparityError("Interrupted. The report holds the results so far.") from None
        raise


def _require_at_least(option: str, value: float, least: float) -> None:
    if not (math.isfinite(value) and value >= least):
        raise InputError(f"{option} is {value:g}. Give a number of at least {least:g}.")


@contextlib.contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """Ctrl-C sets the event instead of raising, so that the results so far are still reported."""
    cancel = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = [signal.signal(number, lambda *_: cancel.set()) for number in signals]
    try:
        yield cancel
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)


@contextlib.contextmanager
def _progress(total: int) -> Iterator[Callable[[object], None]]:
    if not sys.stderr.isatty():
        yield lambda result: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("Checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=total)
        yield lambda result: progress.advance(task)
