"""fetch_python.py VERSION FOLDER installs that Python from conda-forge."""

import asyncio
import sys

import rattler


async def fetch(version, folder):
    virtual = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [f"python {version}.*"], virtual_packages=virtual)
    await rattler.install(records, folder, show_progress=False)


asyncio.run(fetch(*sys.argv[1:]))
