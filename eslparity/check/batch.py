"""Check many scripts: R runs them side by side, and this thread judges each as it ends."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from eslparity.check.document import Document
from eslparity.check.limits import Settings
from eslparity.check.places import placed
from eslparity.check.running import Transcript, run_script
from eslparity.r.home import find_r

if TYPE_CHECKING:
    from eslparity.check.report import ScriptResult, ScriptsReport


def check_scripts(
    paths: Sequence[Path],
    settings: Settings,
    *,
    jobs: int = 1,
    cancel: threading.Event | None = None,
    on_result: Callable[["ScriptResult"], None] = lambda result: None,
) -> "ScriptsReport":
    """Setting `cancel` stops the scripts, and the report holds what they had done by then."""
    r, stop = find_r(), cancel or threading.Event()
    settings = replace(settings, blas_threads=max(1, (os.cpu_count() or 1) // min(jobs, len(paths))))
    waiting = list(reversed(paths))
    running: set[Future[Transcript]] = set()
    results = {}
    with ThreadPoolExecutor(jobs) as pool:

        def top_up() -> None:
            # A transcript holds data until it is judged, so R may run only a little ahead.
            while waiting and len(running) < 2 * jobs:
                running.add(pool.submit(run_script, waiting.pop(), r, settings, stop))

        try:
            top_up()
            from eslparity.check.judging import judge  # loads while R starts
            from eslparity.check.report import ScriptsReport

            while running:
                for finished in wait(running, return_when=FIRST_COMPLETED).done:
                    running.remove(finished)
                    top_up()
                    transcript = finished.result()
                    results[transcript.document.path] = result = _placed(judge(transcript), transcript.document)
                    on_result(result)
        except BaseException:
            stop.set()
            raise
    return ScriptsReport.of([results[path] for path in paths])


def _placed(result: "ScriptResult", document: Document) -> "ScriptResult":
    return replace(
        result,
        findings=tuple(placed(finding, document) for finding in result.findings),
        checks=tuple(placed(check, document) for check in result.checks),
        numbers=tuple(placed(number, document) for number in result.numbers),
    )
