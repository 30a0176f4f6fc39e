"""R's order of texts in an English locale, which decides a factor's baseline.

It is the Unicode Collation Algorithm: by letter, then by accent, then lower case first.
"""

from functools import cache, cached_property
from typing import Any

_PRINTABLE = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_RANKS = str.maketrans({char: chr(rank) for rank, char in enumerate(_PRINTABLE)})


class _Collated:
    def __init__(self, text: str) -> None:
        self._text = text
        # Unicode's table takes half a second to load, and two plain texts do not need it.
        is_plain = text.isascii() and text.isprintable()
        self._plain = (text.lower().translate(_RANKS), text.swapcase()) if is_plain else None

    @cached_property
    def _weights(self) -> tuple[int, ...]:
        return tuple(_collator().sort_key(self._text))

    def __lt__(self, other: "_Collated") -> bool:
        if self._plain and other._plain:
            return self._plain < other._plain
        return self._weights < other._weights


def collation_key(text: str) -> _Collated:
    return _Collated(text)


@cache
def _collator() -> Any:
    from pyuca import Collator

    return Collator()
