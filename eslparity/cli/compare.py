"""`eslparity compare`."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from eslparity.cli.output import AsJson, HtmlFile, finish, require_outputs
from eslparity.errors import RNotInstalledError


class Decimal(StrEnum):
    POINT = "point"
    COMMA = "comma"


_MARKS: dict[Decimal, Literal[".", ","]] = {Decimal.POINT: ".", Decimal.COMMA: ","}
_QUIET_SECONDS = 8.0


def compare(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A table with a header: CSV, TSV or xlsx.")],
    formula: Annotated[str, typer.Option("--formula", metavar="F", help="As in R, such as 'y ~ x + factor(g)'.")],
    model: Annotated[
        str, typer.Option("--model", metavar="NAME", help="Such as lm, glm, lda, qda, multinom or lasso.")
    ],
    family: Annotated[str | None, typer.Option(metavar="NAME", help="For glm, such as binomial or poisson.")] = None,
    link: Annotated[str | None, typer.Option(metavar="NAME", help="For glm, if not the family's default.")] = None,
    lam: Annotated[float | None, typer.Option(metavar="X", help="For ridge and lasso: glmnet's lambda.")] = None,
    ncomp: Annotated[int | None, typer.Option(metavar="N", help="For pcr and plsr: the components.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Where several sheets have the columns.")] = None,
    decimal: Annotated[Decimal | None, typer.Option(help="The decimal mark, where the file leaves it open.")] = None,
    as_json: AsJson = False,
    html: HtmlFile = None,
) -> None:
    """Fit one model in R, eslparity, statsmodels and scikit-learn, and explain each difference.

    Only a difference between eslparity and R gives exit status 1.
    """
    require_outputs(html=html)
    from eslparity.compare.job import prepare
    from eslparity.compare.running import run
    from eslparity.r.session import RSession
    from eslparity.render import compare as render
    from eslparity.sources.live import LiveR

    with ExitStack() as stack:
        announce = stack.enter_context(_progress(f"Reading {data}"))
        mark = None if decimal is None else _MARKS[decimal]
        job = prepare(data, formula, model, family, link, sheet, mark, {"lam": lam, "ncomp": ncomp})
        announce("Starting R")
        try:
            r = LiveR(stack.enter_context(RSession()))
        except RNotInstalledError:
            r = None
        report = run(job, r, announce)
    finish(
        report,
        as_json=as_json,
        html=html,
        show=lambda console: render.show(report, console),
        page=lambda: render.page(report),
    )


@contextmanager
def _progress(first: str) -> Iterator[Callable[[str], None]]:
    """Quick work stays quiet. In long work, standard error says every few seconds which step is under way."""
    steps, started, done = [first], time.monotonic(), threading.Event()

    def report() -> None:
        while not done.wait(_QUIET_SECONDS):
            print(f"{steps[-1]} ({time.monotonic() - started:.0f} s so far)", file=sys.stderr, flush=True)

    thread = threading.Thread(target=report)
    thread.start()
    try:
        yield steps.append
    finally:
        done.set()
        thread.join()
