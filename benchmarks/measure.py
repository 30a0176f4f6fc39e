"""Time and peak memory of one piece of work."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The rise of the resident set to its peak. NaN except on Linux."""


def measure(work: Callable[[], object], before: Callable[[], int | str] | None = None, repeats: int = 3) -> Cost:
    """The best time of a few runs. `before` frees memory and names the process that does the work."""
    costs = []
    for _ in range(repeats):
        process = Path("/proc", str((before or _release)()))
        if process.exists():
            (process / "clear_refs").write_text("5")  # resets the peak
        resident, start = _status(process, "VmRSS"), time.perf_counter()
        work()
        costs.append((time.perf_counter() - start, _status(process, "VmHWM") - resident))
    seconds, megabytes = zip(*costs, strict=True)
    return Cost(min(seconds), max(megabytes))


def _release() -> str:
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return "self"


def _status(process: Path, field: str) -> float:
    found = process.exists() and re.search(rf"{field}:\s+(\d+)", (process / "status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else float("nan")
