"""Find the scripts to check, and leave out those that are only a part of another."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from eslparity.check.document import SUFFIXES, read_document
from eslparity.check.project import Project, at, files_under, is_script, parts_of, texts_in
from eslparity.errors import InputError

_KINDS = ".R, .Rmd, .qmd or .ipynb"
_IMPORTS = re.compile(r"\s*(?:from|import)\s+(\w+)")
_READS_CODE = re.compile(
    r"^(?!\s*#(?!\|)).*(source\b|\b(knit_)?child\b|\bread_chunk\b|\{\{<\s*include\b|(```|#\|).*\b(file|code)\s*[=:])"
)


def find_scripts(paths: Sequence[Path], key: Path | None = None) -> tuple[list[Path], list[Path]]:
    """Each script once, in the order given, with folders searched at any depth; and apart, the helpers.

    A file that is named itself is always checked. Python counts only beside a key, and the key is no submission.
    """
    suffixes = (*SUFFIXES, ".py") if key else SUFFIXES
    if key and not (key.is_file() and is_script(key, suffixes)):
        raise InputError(f"--key {key} is no {_KINDS} or .py file. Name the solution's script.")
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Name an {_KINDS} file, or a folder of them.")
        if path.suffix.lower() == ".py" and not key:
            raise InputError(f"{path} is Python, which is checked against its original. Name that with --key.")
        if not path.is_dir() and not is_script(path, suffixes):
            raise InputError(f"{path} is not an {_KINDS} file. If it is R code, rename it.")
        scripts = sorted(each for each in files_under(path) if is_script(each, suffixes)) if path.is_dir() else [path]
        if not scripts:
            raise InputError(f"{path} holds no {_KINDS} file. Unpack any archive in it first.")
        for script in (each for each in scripts if each == path or not (key and each.samefile(key))):
            found.setdefault(script.parent.resolve() / script.name, script)
    if not found:
        raise InputError(f"There is no script but the key, {key}. Name the submissions too.")
    folders = [path for path in paths if path.is_dir()]
    parts = {script: set(_parts(script, folders)) for script in found} if folders else {}
    used = set().union(*parts.values())
    # Scripts that only read each other have no user that would run them.
    helpers: set[Path] = set()
    waiting = [script for script in parts if script not in used]
    for script in waiting:
        waiting += parts.get(script, set()) - helpers
        helpers |= parts.get(script, set())
    apart = [given for real, given in found.items() if real in helpers and given not in paths]
    return [given for given in found.values() if given not in apart], apart


def _parts(script: Path, folders: Sequence[Path]) -> Iterator[Path]:
    """The files whose code it runs."""
    with contextlib.suppress(InputError, OSError):
        lines = read_document(script).lines
        reading = [number for number, line in enumerate(lines) if _READS_CODE.match(line[:1000])]
        if script.suffix.lower() in (".py", ".ipynb"):
            modules = (script.with_name(f"{found[1]}.py") for line in lines if (found := _IMPORTS.match(line)))
            yield from (module for module in modules if module != script and module.is_file())
        if not reading:
            return
        # The names may be on the line before, as in `for (file in c(...))`, or go on in the next.
        near = (lines[i] for number in reading for i in (number - 1, number, number + 1) if 0 <= i < len(lines))
        code = [line for line in near if not re.match(r"\s*#(?!\|)", line)]
        project = Project(script, lines, folders)
        for text in texts_in(code):
            literal = [at(folder, text) for folder in (project.working_folder, project.folder)]
            if text.lower().endswith(SUFFIXES):
                yield from [path for path in literal if path.is_file()][:1] or _only(project, parts_of(text)[-1])
            elif text.strip("./") and any("list.files" in line or "dir(" in line for line in code):
                yield from (path for path in literal[0].glob("*.[Rr]") if path != script)


def _only(project: Project, name: str) -> list[Path]:
    for folders in (project.own, project.shared):
        if same := [folder / each for folder, names in folders for each in names if parts_of(each) == [name]]:
            return same if len(same) == 1 else []
    return []
