"""The top-level definitions of our R files, read as text, so that a recording can be found stale without R."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

_START = re.compile(r"([\w.]+) <- ")
_WORD = re.compile(r"[\w.]+")


def definitions(files: Iterable[Path]) -> dict[str, str]:
    """The code of each name, without its lines of comment."""
    code: dict[str, str] = defaultdict(str)
    for path in files:
        name = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            name = start[1] if (start := _START.match(line)) else name
            if line.strip() and not line.lstrip().startswith("#"):
                code[name] += line + "\n"
    return dict(code)


def needed_by(names: set[str], code: Mapping[str, str]) -> list[str]:
    """These, and every definition that they mention, however indirectly."""
    reached = names | {word for name in names for word in _WORD.findall(code[name]) if word in code}
    return sorted(names) if reached == names else needed_by(reached, code)
