"""Where R and our R code are."""

import importlib.util
import json
import locale
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import platformdirs

from eslparity.errors import RNotInstalledError, RUnavailableError

INSTALL_HINT = "Run `eslparity r install` to get a private R."

_PACKAGE = Path(__file__).parents[1]
# The wheel carries r_reference inside the package; a checkout has it beside the package.
REFERENCE = _PACKAGE / "r_reference" if (_PACKAGE / "r_reference").is_dir() else _PACKAGE.parent / "r_reference"


@dataclass(frozen=True)
class Installation:
    """A Python with rpy2, and the R that it embeds."""

    kind: Literal["private", "own"]
    python: Path
    prefix: Path | None = None

    def environment(self) -> dict[str, str]:
        # In an ASCII locale R would mangle every name that has an accent.
        environment = dict(os.environ) | ({} if locale.getencoding().upper() == "UTF-8" else {"LC_ALL": "C.UTF-8"})
        if self.prefix is None:
            return environment
        # Another R's settings would load its packages, built against other libraries, into ours.
        foreign = ("R_HOME", "R_LIBS", "R_ENVIRON", "R_PROFILE", "RPY2_", "PYTHON", "LD_LIBRARY_PATH")
        return {name: value for name, value in environment.items() if not name.startswith(foreign)} | {
            "R_HOME": str(self.prefix / "lib" / "R"),
            "R_LIBS_USER": str(self.prefix / "lib" / "R" / "library"),
            "PATH": os.pathsep.join([str(self.prefix / "bin"), environment.get("PATH", os.defpath)]),
            "PYTHONNOUSERSITE": "1",
        }


@dataclass(frozen=True)
class PrivateR:
    prefix: Path
    packages: tuple[str, ...]
    """Those that the user added."""

    @property
    def installation(self) -> Installation:
        return Installation("private", self.prefix / "bin" / "python", self.prefix)


def home() -> Path:
    return Path(os.environ.get("ESLPARITY_HOME") or platformdirs.user_data_dir("eslparity")).expanduser().resolve()


def pointer() -> Path:
    """The file that names the finished private R. An installation counts only once it is named here."""
    return home() / "current.json"


def private_r() -> PrivateR | None:
    try:
        current = json.loads(pointer().read_text(encoding="utf-8"))
        found = PrivateR(home() / current["prefix"], tuple(current["packages"]))
    except (OSError, ValueError, KeyError):
        return None
    return found if found.installation.python.exists() else None


def find_r() -> Installation:
    """The user's own R if the `r` extra is installed, else the private one. ESLPARITY_R overrides."""
    wanted = os.environ.get("ESLPARITY_R") or "auto"
    if wanted not in ("auto", "own", "private"):
        raise RUnavailableError(f"ESLPARITY_R is {wanted!r}. Set it to own or private, or unset it.")
    has_own = importlib.util.find_spec("rpy2") and (os.environ.get("R_HOME") or shutil.which("R"))
    if has_own and wanted != "private":
        return Installation("own", Path(sys.executable))
    if wanted == "own":
        raise RUnavailableError("ESLPARITY_R=own needs R on PATH and the `r` extra. Install them, or unset it.")
    if private := private_r():
        return private.installation
    raise RNotInstalledError(f"R is not installed. {INSTALL_HINT}")
