"""Loads the definitions of a user's file, and evaluates one call on request. `callees.PythonFile` runs it."""

import ast
import builtins
import contextlib
import dis
import sys
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from eslparity.r.worker.channel import connect
from eslparity.sources.callees import quietly
from eslparity.sources.estimator import UserCodeError

_GIVEN = {"X", "y", "X_new", "k", "lam", "ncomp"}
_DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    yield from (name for inner in code.co_consts if isinstance(inner, CodeType) for name in _globals_read(inner))


def _names_set(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    is_import = any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.iter_child_nodes(statement))
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) and not (
        is_import and isinstance(statement, ast.Try)
    ):
        return set()
    nodes = list(ast.walk(statement))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}


def _load(path: str, source: str, wanted: set[str], names: dict[str, Any]) -> tuple[list[int], list[str]]:
    """Returns the lines that were not run, and the failures."""
    compiled = {each: compile(ast.Module([each], []), path, "exec") for each in ast.parse(source).body}
    needed: set[ast.stmt] = set()
    while more := {each for each in compiled if _names_set(each) & wanted} - needed:
        needed |= more
        wanted = wanted.union(*(_globals_read(compiled[each]) for each in more))
    skipped, failed = [], []
    for statement, code in compiled.items():
        if statement in needed or isinstance(statement, _DEFINITIONS):
            try:
                exec(code, names)
            except (Exception, SystemExit) as problem:
                failed.append(f"{statement.lineno} raised {type(problem).__name__}: {problem}.")
        elif not isinstance(getattr(statement, "value", None), ast.Constant):
            skipped.append(statement.lineno)
    return skipped, failed


def _serve(folder: str) -> None:
    receive, send = connect(folder)
    path, source, text = receive()
    module = sys.modules["audited"] = ModuleType("audited")
    names, call = vars(module), compile(text, "--call", "eval")
    names["__file__"], wanted = path, set(_globals_read(call)) - _GIVEN
    sys.path.insert(0, home := str(Path(path).parent))
    with contextlib.chdir(home):
        skipped, failed = _load(path, source, wanted, names)
    send((skipped, failed, sorted(wanted - names.keys() - vars(builtins).keys())))
    while True:
        variables = receive()
        try:
            send(quietly(partial(eval, call, names | variables), variables))
        except UserCodeError as problem:
            frames = traceback.extract_tb((problem.__cause__ or problem).__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == path]
            send(str(problem) + (f" (line {lines[-1]})" if lines else ""))


if __name__ == "__main__":
    _serve(sys.argv[1])
