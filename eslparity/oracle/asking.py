"""One test's oracle: it replays R's answers, records them, or checks the recording against R."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from eslparity.errors import InputError, RCodeError, RecordingError
from eslparity.oracle import recording
from eslparity.oracle.assertion import assert_parity
from eslparity.oracle.likeness import same_answer, same_input
from eslparity.oracle.recording import Call
from eslparity.r.home import REFERENCE
from eslparity.r.session import RSession
from eslparity.r.values import Tree, from_r, to_r

Mode = Literal["replay", "record", "live"]

_MOST_BYTES = 8_000_000
_CODE_SHOWN = 80


class SharedR:
    """One R for a whole run, started when it is first needed."""

    def __init__(self) -> None:
        self._session: RSession | None = None
        self.versions: Mapping[str, str] = {}

    def answer(self, call: Call, variables: Mapping[str, Any]) -> Call:
        if self._session is None:
            self._session = RSession()
            self._session.load(REFERENCE / "oracle.R")
            self.versions = self._session.versions
        try:
            return replace(call, value=self._session.call_for_tree("ask_oracle", text=call.code, variables=variables))
        except RCodeError as problem:
            return replace(call, error=str(problem))
        except BaseException:
            self.close()  # the next test gets a new R
            raise

    def close(self) -> None:
        if self._session is not None:
            self._session.close()
        self._session = None


class Oracle:
    def __init__(self, module: Path, test: str, mode: Mode, r: SharedR) -> None:
        self._path, self._test, self._mode, self._r = recording.path_of(module, test), test, mode, r
        self._asked: list[Call] = []

    def ask(self, code: str, variables: Mapping[str, Any]) -> Any:
        if not isinstance(code, str):
            raise InputError("r_oracle takes R code as text, then its variables by name: r_oracle('mean(x)', x=x).")
        call = Call(code, {name: _within_limit(name, to_r(variables[name])) for name in sorted(variables)})
        if self._mode == "record":
            call = self._r.answer(call, variables)
            _within_limit("R's answer", call.value or to_r(None))
            self._asked.append(call)
        elif self._mode == "live":
            recorded, call = self._find(call), self._r.answer(call, variables)
            _require_same(call, recorded)
        else:
            call = self._find(call)
        if call.value is None:
            raise RCodeError(f"R signalled an error in {_shown(code)}: {call.error}")
        return from_r(call.value)

    def save(self) -> None:
        if self._asked:
            recording.write(self._path, self._test, self._r.versions, self._asked)

    @cached_property
    def _recorded(self) -> dict[str, list[Call]]:
        by_code: dict[str, list[Call]] = {}
        for call in recording.read(self._path):
            by_code.setdefault(call.code, []).append(call)
        return by_code

    def _find(self, call: Call) -> Call:
        if not self._recorded:
            raise RecordingError(f"R's answer to {_shown(call.code)} is not recorded: there is no {self._path}.")
        if not (candidates := self._recorded.get(call.code)):
            raise RecordingError(f"The recording is stale: it has no answer to the code {_shown(call.code)}.")
        # Equal inputs come first, for a test that asks about two that are a bit apart.
        tests: tuple[Callable[[Tree, Tree], bool], ...] = (dict.__eq__, same_input)
        for same in tests:
            if found := next((each for each in candidates if not _changed(call, each, same)), None):
                return found
        changed = min((_changed(call, each, same_input) for each in candidates), key=len)
        raise RecordingError(f"The recording of {_shown(call.code)} is stale: {', '.join(changed)} changed.")


def _changed(call: Call, recorded: Call, same: Callable[[Tree, Tree], bool]) -> list[str]:
    ours, theirs = call.inputs, recorded.inputs
    names = sorted(ours.keys() | theirs.keys())
    return [name for name in names if not (name in ours and name in theirs and same(ours[name], theirs[name]))]


def _require_same(live: Call, recorded: Call) -> None:
    if live.value is None or recorded.value is None:
        if live.value is recorded.value:
            return
        difference = f"only one of them is the error {live.error or recorded.error!r}"
    elif same_answer(live.value, recorded.value):
        return
    else:
        difference = "its type, shape or names changed"
        try:
            assert_parity(from_r(live.value), from_r(recorded.value))
        except AssertionError as problem:
            difference = str(problem)
    raise RecordingError(f"R's answer to {_shown(live.code)} is no longer the recorded one: {difference}.")


def _within_limit(name: str, tree: Tree) -> Tree:
    if _size(tree) > _MOST_BYTES:
        raise InputError(f"{name} has over {_MOST_BYTES // 8:,} numbers, too many to record. Test on less data.")
    return tree


def _size(tree: Tree) -> int:
    return sum(map(_size, tree["values"])) if tree["type"] == "list" else len(tree["values"])


def _shown(code: str) -> str:
    line = " ".join(code.split())
    return repr(line if len(line) <= _CODE_SHOWN else line[:_CODE_SHOWN] + "...")
