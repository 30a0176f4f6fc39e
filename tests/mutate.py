"""Mutation testing with mutmut: `make mutate`. Arguments go to `mutmut run`: `'*3' '*8'` takes every fifth.

mutmut leaves decorated functions alone, and here that is every property. So it runs on a copy in which
`@decorator def f` is rewritten as `def f` and `f = decorator(f)`. Only the tests that need no R take part.
"""

import ast
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

TOP = Path(__file__).parents[1]
COPY = TOP / ".mutation"
PACKAGES = ("models", "theory", "rng", "parity")
KEPT_DECORATORS = {"abstractmethod", "classmethod", "overload", "staticmethod"}
CONFIGURATION = f"""
[tool.mutmut]
source_paths = ["eslparity"]
only_mutate = {[f"eslparity/{package}/*" for package in PACKAGES]}
also_copy = ["conftest.py", "r_reference"]
pytest_add_cli_args_test_selection = ["tests/library", "-k", "not callers_line and not test_formula"]
pytest_add_cli_args = ["-p", "eslparity.pytest_plugin", "-p", "no:cacheprovider", "--tb=no"]
timeout_multiplier = 4.0
use_git_change_detection = false
"""


class Undecorate(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
        if KEPT_DECORATORS & set(decorators):
            return node
        node.decorator_list = []
        return [node, *(ast.parse(f"{node.name} = {each}({node.name})").body[0] for each in reversed(decorators))]


def make_copy():
    for name in ("eslparity", "r_reference", "tests"):
        shutil.copytree(TOP / name, COPY / name, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(TOP / "conftest.py", COPY)
    (COPY / "pyproject.toml").write_text((TOP / "pyproject.toml").read_text() + CONFIGURATION)
    for package in PACKAGES:
        for path in (COPY / "eslparity" / package).glob("*.py"):
            path.write_text(ast.unparse(Undecorate().visit(ast.parse(path.read_text()))))


def mutmut(*arguments, **options):
    no_r = {"ESLPARITY_HOME": str(COPY / "no-r"), "ESLPARITY_R": "private", "CI": "", "ESLPARITY_DATA": ""}
    environment = os.environ | no_r | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "mutmut", *arguments]
    return subprocess.run(command, cwd=COPY, env=environment, check=True, text=True, **options).stdout


def main():
    make_copy()
    mutmut("run", *sys.argv[1:])
    results = [
        line.strip().split(": ") for line in mutmut("results", "--all", "true", capture_output=True).splitlines()
    ]
    results = [(name, outcome) for name, outcome in results if outcome != "not checked"]
    for package in PACKAGES:
        outcomes = Counter(outcome for name, outcome in results if name.startswith(f"eslparity.{package}."))
        caught = outcomes["killed"] + outcomes["timeout"]
        print(f"{package}: {caught} of {outcomes.total()} caught ({caught / outcomes.total():.1%}); {dict(outcomes)}")
    print(f"To see the survivors, run `mutmut browse` in {COPY.name}/.")


if __name__ == "__main__":
    main()
