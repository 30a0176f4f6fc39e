"""statsmodels' names for the columns of a design, and R's: `C(g)[T.b]:np.log(x)` is `log(x):gb`."""

import re
from collections.abc import Sequence
from typing import Any

_SPELLINGS = (
    (r"\s+|`", ""),
    (r"^(Intercept|intercept|const)$", "(Intercept)"),
    (r"""Q\(['"](.*?)['"]\)""", r"\1"),
    (r"\b(np|numpy)\.", ""),
    (r"^power\((.*),(\d+)\)$", r"I(\1^\2)"),
    (r"\*\*", "^"),
    # Sum and Helmert contrasts have other brackets, or say so in the call, and stay as they are.
    (r"^C\(([^,]*)(,(contr\.)?[Tt]reatment.*|,levels=.*)?\)(?=\[)", r"\1"),
    (r"^(as\.factor|factor|relevel)\(([^,()]*)(,[^()]*)?\)", r"\2"),
    (r"\[(T\.)?True\]$", "TRUE"),
    (r"\[(T\.)?False\]$", "FALSE"),
    (r"\[(?:T\.)?(-?\d+)\.0\]$", r"\1"),
    (r"\[(?:T\.)?(.*)\]$", r"\1"),
)
_BETWEEN_FACTORS = re.compile(r":(?![^\[(]*[\])])")


def term_key(name: Any) -> tuple[str, ...]:
    """Equal for two names of one column."""
    return tuple(sorted(map(_respelled, _BETWEEN_FACTORS.split(str(name)))))


def in_terms_of(names: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    """Each name as `others` spell it, where just one of them is the same column."""
    present, spellings = set(others), {term_key(other): other for other in others}
    if len(spellings) < len(others):
        return list(names)
    return [name if name in present else spellings.get(term_key(name), name) for name in names]


def _respelled(factor: str) -> str:
    for pattern, replacement in _SPELLINGS:
        factor = re.sub(pattern, replacement, factor)
    return factor
