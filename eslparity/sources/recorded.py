"""R's answers, from recordings: a JSON file a subject. docs/architecture.md gives the format."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from eslparity.errors import RecordingError
from eslparity.parity import Answer, Case, RInfo
from eslparity.r.files import write_atomically
from eslparity.r.home import REFERENCE
from eslparity.r.text import dumps, tree_from_json, tree_to_json
from eslparity.r.values import Tree, to_r
from eslparity.sources.live import LiveR, answer_files, answer_from

FORMAT = 1
RECORDINGS = REFERENCE / "recordings"
_MEND = "Run `eslparity record`, which needs R."
_DROPPED_BITS = 20


class RecordedR:
    name = "R"

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or RECORDINGS
        self._files: dict[str, dict[str, Any]] = {}

    @property
    def info(self) -> RInfo:
        """Of the recordings read so far."""
        versions = sorted({file["versions"]["R"] for file in self._files.values()})
        return RInfo("recorded", ", ".join(versions) or None)

    def answer(self, case: Case) -> Answer:
        stored = self._file(case.method.subject)["cases"].get(case.id)
        if stored is None:
            raise RecordingError(f"There is no recording of {case.id}. {_MEND}")
        try:
            if stored["inputs"] != _inputs_digest(case):
                raise RecordingError(f"The recording of {case.id} is stale: its inputs have changed. {_MEND}")
            return answer_from(tree_from_json(stored["answer"]))
        except (KeyError, TypeError, ValueError):
            raise RecordingError(f"The recording of {case.id} is damaged. {_MEND}") from None

    @cached_property
    def _code(self) -> str:
        return _code_digest()

    def _file(self, subject: str) -> dict[str, Any]:
        if subject not in self._files:
            path = self._folder / f"{subject}.json"
            try:
                file = json.loads(path.read_bytes())
                if file["format"] != FORMAT:
                    raise RecordingError(f"{path} has format {file['format']}, not {FORMAT}. Upgrade eslparity.")
                if file["r_code"] != self._code:
                    raise RecordingError(f"{path} is stale: the R code has changed since it was recorded. {_MEND}")
                self._files[subject] = {"versions": {"R": file["versions"]["R"]}, "cases": dict(file["cases"])}
            except (OSError, KeyError, TypeError, ValueError):
                raise RecordingError(f"{path} is missing or damaged. {_MEND}") from None
        return self._files[subject]


def record(cases: Iterable[Case], r: LiveR, folder: Path) -> list[Path]:
    """Nothing is written until R has answered every case."""
    subjects: dict[str, dict[str, Any]] = {}
    for case in cases:
        stored = {"inputs": _inputs_digest(case), "answer": tree_to_json(r.answer_as_tree(case))}
        subjects.setdefault(case.method.subject, {})[case.id] = stored
    folder.mkdir(parents=True, exist_ok=True)
    header = {"format": FORMAT, "versions": r.session.versions, "r_code": _code_digest()}
    paths = [folder / f"{subject}.json" for subject in subjects]
    for path, answers in zip(paths, subjects.values(), strict=True):
        write_atomically(path, dumps(header | {"cases": answers}) + "\n")
    return paths


def _code_digest() -> str:
    return _digest([path.read_text(encoding="utf-8") for path in answer_files()])


def _inputs_digest(case: Case) -> str:
    return _digest([case.method.name, _coarse(to_r(case.inputs))])


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def _coarse(tree: Tree) -> list[Any]:
    """Doubles rounded to about ten digits, since generated data can differ in the last bit between machines."""
    values = tree["values"]
    if tree["type"] == "list":
        values = [_coarse(item) for item in values]
    elif tree["type"] == "double":
        numbers = np.frombuffer(values)
        bits = np.where(np.isnan(numbers), 1 << 62 | 1 << 61, numbers.view(np.int64))
        values = ((bits + (1 << _DROPPED_BITS - 1)) >> _DROPPED_BITS).tolist()
    elif isinstance(values, bytes):
        values = np.frombuffer(values, np.int32).tolist()
    return [tree["type"], values, {name: _coarse(attribute) for name, attribute in tree["attributes"].items()}]
