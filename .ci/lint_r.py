"""Run lintr on the R files named, or on all but those in unlinted_r.txt."""

import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

from eslparity.r.home import find_r

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
FOLDERS = (".ci", "benchmarks", "docs", "eslparity", "properties", "r_reference", "tests")


def linted_files() -> list[Path]:
    unlinted = (HERE / "unlinted_r.txt").read_text(encoding="utf-8").splitlines()
    found = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.R"))
    return [path for path in found if not any(fnmatch(path.relative_to(ROOT).as_posix(), each) for each in unlinted)]


if __name__ == "__main__":
    files = [Path(name).resolve() for name in sys.argv[1:]] or linted_files()
    command = ["Rscript", "--vanilla", HERE / "lint.R", *files]
    sys.exit(subprocess.run(command, cwd=ROOT, env=find_r().environment()).returncode)
