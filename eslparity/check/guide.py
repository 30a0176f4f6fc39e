"""Answers what R asks while a script runs: what a path can mean, and where a chunk's code is written."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any

from eslparity.check.document import SUFFIXES, Document
from eslparity.check.knitting import SourceMap
from eslparity.check.project import at
from eslparity.check.scratch import ScratchCopy

_OF_ANOTHER_MACHINE = re.compile(r"[A-Za-z]:|[~/\\]")


class Guide:
    def __init__(self, document: Document, scratch: ScratchCopy) -> None:
        self.scratch = scratch
        self.sources = SourceMap(document, scratch)

    def answer(self, question: dict[str, Any]) -> Any:
        """`question` is a list of texts, as R sent it. Paths come in hexadecimal, since they need not be UTF-8."""
        names = question["attributes"]["names"]["values"]
        asked = {name: part["values"] for name, part in zip(names, question["values"], strict=True)}
        about, path = asked["about"][0], os.fsdecode(bytes.fromhex(asked["path"][0]))
        if about in ("chunk", "inline", "prose"):
            first, last = map(int, asked["lines"])
            return self.sources.place(about, asked["text"], Path(path), first, last)
        with contextlib.suppress(OSError, ValueError):  # what cannot be a path means nothing
            meant = self._meanings(about, path, Path(os.fsdecode(bytes.fromhex(asked["working"][0]))))
            shown = [os.path.relpath(self.scratch.real(each), self.scratch.project.home) for each in meant]
            return {"paths": [os.fsencode(each) for each in meant], "shown": [_legible(each) for each in shown]}
        return {"paths": [], "shown": []}

    def _meanings(self, about: str, path: str, working: Path) -> list[Path]:
        scratch = self.scratch
        if about == "enter":
            return [scratch.enter(Path(path))]
        if about == "write":
            if _OF_ANOTHER_MACHINE.match(path.removeprefix(f"{scratch.top}/")):
                return [working / re.split(r"[/\\]", path)[-1]]
            target = at(working, path)
            if not target.is_relative_to(scratch.top):
                return []
            target.parent.mkdir(parents=True, exist_ok=True)  # git and zip files drop an empty folder
            return [target]
        meant = scratch.meanings(path, working, folder=about == "folder")
        self.sources.read_by_script += [scratch.real(each) for each in meant if each.suffix.lower() in SUFFIXES]
        return [scratch.enter(each) for each in meant] if about == "folder" else meant


def _legible(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
