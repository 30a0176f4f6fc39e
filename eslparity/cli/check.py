"""`eslparity check`."""

import contextlib
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from eslparity.check.limits import Settings
from eslparity.cli.output import AsJson, HtmlFile, finish, require_writable
from eslparity.errors import EslparityError, InputError

_LEAST_GIGABYTES = 0.1


class SampleKind(StrEnum):
    rejection = "rejection"
    rounding = "rounding"


def check(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help=".R, .Rmd and .qmd files, or folders of them.")
    ],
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
    from eslparity.check.document import find_scripts

    _require_at_least("--timeout", timeout, 0.1)
    _require_at_least("--memory", memory, _LEAST_GIGABYTES)
    _require_at_least("--scratch", scratch, 0)
    scripts = find_scripts(paths)
    _require_outputs(scripts, csv, html)
    # The cores belong to R. On the thin matrices that are recomputed here, more threads only wait on each other.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    settings = Settings(timeout, memory, scratch, sample_kind.value)
    with _interruptible() as cancel, _progress(len(scripts)) as advance:
        workers = jobs or min(os.cpu_count() or 1, 4)
        report = check_scripts(scripts, settings, jobs=workers, cancel=cancel, on_result=advance)

    from eslparity.render import check as render

    if csv is not None:
        csv.write_text(render.table(report), encoding="utf-8-sig", newline="")
    try:
        finish(
            report,
            as_json=as_json,
            html=html,
            show=lambda console: render.show(report, console),
            page=lambda: render.page(report),
        )
    except typer.Exit:
        if cancel.is_set():
            raise EslparityError("Interrupted. The report holds the results so far.") from None
        raise


def _require_at_least(option: str, value: float, least: float) -> None:
    if not (math.isfinite(value) and value >= least):
        raise InputError(f"{option} is {value:g}. Give a number of at least {least:g}.")


def _require_outputs(scripts: Sequence[Path], csv: Path | None, html: Path | None) -> None:
    from eslparity.check.document import SUFFIXES

    if csv and html and csv.resolve() == html.resolve():
        raise InputError(f"--csv and --html both name {csv}. Give each its own file.")
    for path, mark in ((csv, b"file,status,finished,"), (html, b"eslparity</title>")):
        require_writable(path)
        if path and (path.suffix.lower() in SUFFIXES or (path.exists() and any(map(path.samefile, scripts)))):
            raise InputError(f"{path} is the name of a script. Name another file for the report.")
        # The scripts' data is in CSV files too, and knitr leaves pages beside them.
        if path and path.is_file() and path.stat().st_size:
            with path.open("rb") as existing:
                if mark not in existing.read(1000):
                    raise InputError(f"{path} exists and is not an earlier report. Name another file.")


@contextlib.contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """Ctrl-C sets the event instead of raising, so that the results so far are still reported."""
    cancel = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM)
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
