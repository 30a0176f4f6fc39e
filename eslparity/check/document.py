"""Find scripts, and read the R code out of them with its original line numbers."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer
import yaml

from eslparity.errors import InputError

SUFFIXES = (".r", ".rmd", ".qmd")
LARGEST_SCRIPT = 2_000_000
"""In bytes."""

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252", "latin_1"]
_NOT_HOMEWORK = ("renv", "packrat", "__MACOSX", "node_modules")
_CHUNK_START = re.compile(r"(?P<indent>[\s>]*)(?P<fence>`{3,})\s*\{(?P<engine>\w+)(?P<header>.*)\}\s*")
_CHUNK_END = re.compile(r"[\s>]*(?P<fence>`{3,})\s*")
_INLINE = re.compile(r"(?<!`)`(?:r|\{r\}) ([^`]+)`")
_LABEL = re.compile(r"^[\s,]*([^=,]*(,|$))?")


@dataclass(frozen=True)
class Chunk:
    first_line: int
    lines: list[str]
    options: list[str] = field(default_factory=list)
    """Argument lists in R's syntax, such as `eval=FALSE`. Later ones win."""


@dataclass(frozen=True)
class Document:
    path: Path
    lines: list[str]
    chunks: list[Chunk]
    params: dict[str, Any] = field(default_factory=dict)


def find_scripts(paths: Sequence[Path]) -> list[Path]:
    """Each script once, in the order given, with folders searched at any depth."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Name an .R, .Rmd or .qmd file, or a folder of them.")
        if not path.is_dir() and not is_script(path):
            raise InputError(f"{path} is not an .R, .Rmd or .qmd file. If it is R code, rename it.")
        scripts = sorted(filter(is_script, files_under(path))) if path.is_dir() else [path]
        if not scripts:
            raise InputError(f"{path} holds no .R, .Rmd or .qmd file. Unpack any archive in it first.")
        for script in scripts:
            found.setdefault(script.parent.resolve() / script.name, script)
    return list(found.values())


def is_script(path: Path) -> bool:
    # macOS leaves a binary `._name` beside each file that it zips.
    return path.suffix.lower() in SUFFIXES and not path.name.startswith("._") and path.is_file()


def files_under(folder: Path) -> Iterator[Path]:
    """Hidden folders and package libraries are left out. A linked folder is entered once."""
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_HOMEWORK)
        yield from (Path(parent, name) for name in names)


def read_document(path: Path) -> Document:
    if path.stat().st_size > LARGEST_SCRIPT:
        raise InputError(f"The file is larger than {LARGEST_SCRIPT / 1e6:g} MB. Move its data to a file.")
    decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=10).best()
    if decoded is None or "\0" in str(decoded) or str(decoded).startswith("{\\rtf"):
        raise InputError("The file is not plain text. Save it from an R editor, as UTF-8.")
    lines = re.split(r"\r*\n|\r", str(decoded).lstrip("\ufeff"))
    if path.suffix.lower() == ".r":
        return Document(path, lines, [Chunk(1, lines)])
    header = _front_matter(lines)
    defaults = _as_r_options(header.get("execute"))
    return Document(path, lines, list(_chunks(lines, defaults)), _params(header.get("params")))


def _chunks(lines: list[str], defaults: str) -> Iterator[Chunk]:
    at = 0
    while at < len(lines):
        start = _CHUNK_START.fullmatch(lines[at])
        at += 1
        if start is None:
            yield from (Chunk(at, [code], ["eval=TRUE, inline=TRUE"]) for code in _INLINE.findall(lines[at - 1]))
            continue
        end = next((i for i in range(at, len(lines)) if _ends_chunk(lines[i], start["fence"])), len(lines))
        if start["engine"].lower() == "r":
            body = [line.removeprefix(start["indent"].rstrip()) for line in lines[at:end]]
            options = [defaults, _LABEL.sub("", start["header"]), _comment_options(body)]
            yield Chunk(at + 1, body, options)
        at = end


def _ends_chunk(line: str, fence: str) -> bool:
    mark = _CHUNK_END.fullmatch(line) or _CHUNK_START.fullmatch(line)
    return mark is not None and len(mark["fence"]) >= len(fence)


def _comment_options(body: list[str]) -> str:
    """The `#|` lines, which hold YAML or R arguments."""
    comments = [line.strip()[2:].strip() for line in body if line.lstrip().startswith("#|")]
    pairs = [match for comment in comments if (match := re.fullmatch(r"([\w.-]+):\s+(.*)", comment))]
    if not pairs:
        return _LABEL.sub("", " ".join(comments))
    return _as_r_options({pair[1]: _yaml(pair[2].removeprefix("!expr")) for pair in pairs})


def _as_r_options(options: Any) -> str:
    chosen = options if isinstance(options, dict) else {}
    values = {name: chosen[name] for name in ("eval", "error") if chosen.get(name) is not None}
    return ", ".join(f"{k}={str(v).upper() if isinstance(v, bool) else v}" for k, v in values.items())


def _front_matter(lines: list[str]) -> dict[str, Any]:
    rules = [i for i, line in enumerate(lines) if line.rstrip() in ("---", "...")]
    if len(rules) < 2 or any(line.strip() for line in lines[: rules[0]]):
        return {}
    header = _yaml("\n".join(lines[rules[0] + 1 : rules[1]]))
    return header if isinstance(header, dict) else {}


def _params(params: Any) -> dict[str, Any]:
    given = params if isinstance(params, dict) else {}
    return {str(name): each.get("value") if isinstance(each, dict) else each for name, each in given.items()}


def _yaml(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError):
        return None
