"""The file in which one test's calls to R are kept. docs/auditing.md gives the format."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eslparity.errors import RecordingError
from eslparity.r.files import write_atomically
from eslparity.r.text import dumps, tree_from_json, tree_to_json
from eslparity.r.values import Tree

FORMAT = 1
FOLDER = "r_recordings"
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Call:
    code: str
    inputs: Mapping[str, Tree]
    value: Tree | None = None
    error: str | None = None
    """R's message, where it gave no value."""


def path_of(module: Path, test: str) -> Path:
    """A file a test, so that parallel workers never write the same one."""
    name = re.sub(r"[^a-z0-9_]+", "-", test.lower()).strip("-")[:_LONGEST_NAME]
    if name != test:
        name += "-" + hashlib.sha256(test.encode()).hexdigest()[:8]
    return module.parent / FOLDER / module.stem / f"{name}.json"


def read(path: Path) -> list[Call]:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT:
            raise RecordingError(f"{path} has format {document['format']}, from a later eslparity. Upgrade it.")
        return [_call(stored) for stored in document["calls"].values()]
    except FileNotFoundError:
        return []
    except (AttributeError, KeyError, TypeError, ValueError):
        raise RecordingError(f"{path} is damaged.") from None


def write(path: Path, test: str, versions: Mapping[str, str], calls: Sequence[Call]) -> None:
    stored = {str(number): _stored(call) for number, call in enumerate(calls, 1)}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, dumps({"format": FORMAT, "test": test, "versions": versions, "calls": stored}) + "\n")


def _stored(call: Call) -> dict[str, Any]:
    outcome = {"error": call.error} if call.value is None else {"value": tree_to_json(call.value)}
    return {"code": call.code, "inputs": {name: tree_to_json(tree) for name, tree in call.inputs.items()}} | outcome


def _call(stored: Mapping[str, Any]) -> Call:
    inputs = {name: tree_from_json(value) for name, value in stored["inputs"].items()}
    if "error" in stored:
        return Call(stored["code"], inputs, error=stored["error"])
    return Call(stored["code"], inputs, tree_from_json(stored["value"]))
