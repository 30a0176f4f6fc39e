"""Solve and fetch from conda-forge, in a process of its own.

rattler's threads may still call into Python while it shuts down, which aborts it. So this process ends without
shutting down, and no other imports rattler. It reads one JSON request, and writes lines of JSON.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import SolverError

BASE = ("r-base 4.5.*", "r-mass", "r-class", "r-boot", "r-knitr", "rpy2", "python", "numpy")


def tell(**message: Any) -> None:
    print(json.dumps(message), flush=True)


async def build(request: dict[str, Any]) -> None:
    try:
        records, unavailable = await solve(request)
    except SolverError:
        return tell(failure="conda-forge has no build of R 4.5 for this machine. Use your own R, with the `r` extra.")
    except Exception as problem:  # rattler's errors share no base class
        return tell(failure=f"Could not reach {request['shown']}: {problem}. Check the network, then retry.")
    tell(unavailable=unavailable)
    if request["only_if_new"] and set(request["only_if_new"]) <= set(unavailable):
        return None
    megabytes = sum(record.size or 0 for record in records) / 1e6
    tell(say=f"Installing {len(records)} packages ({megabytes:.0f} MB to fetch, less if cached).")
    try:
        await rattler.install(
            records,
            request["folder"],
            Path(request["cache"]),
            show_progress=request["show_progress"],
            alternative_target_prefix=request["prefix"],
        )
    except Exception as problem:
        return tell(failure=f"Installing R failed: {problem}. Check the network and disk, then retry.")
    return tell(built=True)


async def solve(request: dict[str, Any]) -> tuple[list[rattler.RepoDataRecord], list[str]]:
    """One package that has no build must not keep the others from a class."""
    installed = Path(request["current"], "conda-meta").glob("*.json") if request["current"] else ()
    locked = [rattler.PrefixRecord.from_path(path) for path in installed]
    gateway = rattler.Gateway(cache_dir=Path(request["cache"], "index"))
    wanted, unavailable = list(request["packages"]), list[str]()
    while True:
        try:
            return await rattler.solve(
                [request["channel"]],
                [*BASE, *(f"r-{package.lower()}" for package in wanted)],
                gateway=gateway,
                locked_packages=locked,
                virtual_packages=rattler.VirtualPackage.detect(),
            ), unavailable
        except SolverError as problem:
            named = [package for package in wanted if f"r-{package.lower()} " in str(problem)]
            if not named:
                raise
            culprit = min(named, key=lambda package: package not in request["only_if_new"])
            unavailable.append(culprit)
            wanted.remove(culprit)


if __name__ == "__main__":
    asyncio.run(build(json.load(sys.stdin)))
    os._exit(0)
