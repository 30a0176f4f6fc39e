"""The grid of a class: a column an answer of the key, and a cell for what each submission made of it."""

from dataclasses import dataclass
from typing import Literal

Standing = Literal["matches", "differs", "other-draw", "missing"]


@dataclass(frozen=True)
class Answer:
    number: int
    """From 1, in the order in which the key prints them."""
    title: str
    """Made from the run and never from the key's text, so a student may see it."""
    line: int
    """In the key."""
    value: str
    cell: int | None = None


@dataclass(frozen=True)
class Graded:
    """One answer in one submission. Nothing in it quotes the key's code."""

    number: int
    title: str
    status: Standing
    expected: str
    value: str = ""
    line: int | None = None
    """Where the submission has it."""
    digits: float | None = None
    """The significant digits that agree."""
    how: str = ""
    parts_at: int | None = None
    """The line of the submission at which the two runs first part."""
    file: str = ""
    cell: int | None = None
    """These two are filled in when `line` is turned into the author's."""
    cause: str | None = None
    """For a port, the convention that explains a difference."""
