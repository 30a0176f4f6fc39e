"""Every way to plant one slip in an R script or R Markdown document. It reads the text alone, and knows no rule."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

_TOKEN = re.compile(
    r"""(?P<comment>\#.*) | (?P<text>"[^"]*"|'[^']*') | (?P<number>\d*\.?\d+) | (?P<name>[A-Za-z.][\w.]*)
      | (?P<sign><-|%[^%]*%|\|>|[=!<>]=|\S)""",
    re.VERBOSE,
)
_MISTYPED = {"+": "-", "-": "+", "*": "/", "/": "*", "^": "*", "==": "!=", "!=": "==", "&": "|"}
_MISTYPED |= {">": "<", "<": ">", ">=": "<=", "<=": ">="}
_STATED = re.compile(r"\d+\.\d+|\b\d\d+\b")
_TYPED_COUNTS = re.compile(r"[\d\s()+*/-]+")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int
    end: int

    @property
    def ends_operand(self) -> bool:
        return self.kind != "sign" or self.text in (")", "]")


@dataclass(frozen=True)
class Line:
    text: str
    tokens: list[Token]
    """Of its code."""
    words_from: int
    """Where its comment or prose starts."""
    variables: list[str]
    """Those assigned above it."""

    def with_text(self, token: Token, new: str) -> str:
        return self.text[: token.start] + new + self.text[token.end :]

    def sign(self, i: int) -> str:
        return self.tokens[i].text if 0 <= i < len(self.tokens) else ""

    def follows_operand(self, i: int) -> bool:
        return i > 0 and self.tokens[i - 1].ends_operand

    def pairs(self, opening: str, closing: str) -> Iterator[tuple[int, int]]:
        open_at = []
        for i, token in enumerate(self.tokens):
            if token.text == opening:
                open_at.append(i)
            elif token.text == closing and open_at:
                yield open_at.pop(), i


@dataclass(frozen=True)
class Slip:
    script: Path
    kind: str
    line: int
    text: str
    """What stands on that line instead."""

    def planted(self) -> str:
        lines = self.script.read_text().splitlines()
        lines[self.line - 1] = self.text
        return "\n".join(lines) + "\n"


def operators(line: Line) -> Iterator[str]:
    for i, token in enumerate(line.tokens):
        if token.text in _MISTYPED and line.follows_operand(i):
            yield line.with_text(token, _MISTYPED[token.text])


def brackets(line: Line) -> Iterator[str]:
    """A pair that groups is left out, or a closing one trades places with the power or divisor beside it."""
    for first, last in line.pairs("(", ")"):
        opening, closing = line.tokens[first], line.tokens[last]
        if not line.follows_operand(first):
            yield line.text[: opening.start] + line.text[opening.end : closing.start] + line.text[closing.end :]
        if line.sign(last - 2) in ("^", "/", "-", "+"):
            cut = line.tokens[last - 3].end
            yield line.text[:cut] + ")" + line.text[cut : closing.start] + line.text[closing.end :]
        if line.sign(last + 1) in ("^", "/") and line.sign(last + 2) != "(" and line.sign(last + 3) != "(":
            cut = line.tokens[min(last + 2, len(line.tokens) - 1)].end
            yield line.text[: closing.start] + line.text[closing.end : cut] + ")" + line.text[cut:]


def indices(line: Line) -> Iterator[str]:
    """A position is off by one, or a selection of rows is turned into its complement."""
    for first, last in line.pairs("[", "]"):
        for i in range(first + 1, last):
            token = line.tokens[i]
            if token.text.isdigit():
                yield line.with_text(token, str(int(token.text) - 1 or 2))
            elif token.text in ("-", "!") and not line.follows_operand(i):
                yield line.with_text(token, "")
        inside = line.tokens[first + 1]
        if inside.text in line.variables and line.sign(first + 2) in (",", "]"):
            yield line.with_text(inside, "-" + inside.text)


def variables(line: Line) -> Iterator[str]:
    """A variable gives way to the one whose name is most like its own, the latest among equals."""
    for i, token in enumerate(line.tokens):
        is_read = line.sign(i + 1) not in ("<-", "=", "(", "in") and line.sign(i - 1) != "$"
        others = [name for name in reversed(line.variables) if name != token.text]
        if token.text in line.variables and is_read and others:
            yield line.with_text(token, max(others, key=lambda name: SequenceMatcher(None, name, token.text).ratio()))


def digits(line: Line) -> Iterator[str]:
    """One digit of a number in a comment, in prose or in typed counts. The last is spared: that may be rounding."""
    typed = bool(line.tokens) and _TYPED_COUNTS.fullmatch(line.text[: line.words_from])
    for number in _STATED.finditer(line.text, 0 if typed else line.words_from):
        significant = [i for i in range(*number.span()) if line.text[i] != "."][number[0].startswith("0") :]
        for i in significant if typed else significant[:-1]:
            yield line.text[:i] + str((int(line.text[i]) + 3) % 10) + line.text[i + 1 :]


KINDS: dict[str, Callable[[Line], Iterator[str]]] = {
    "operator": operators,
    "bracket": brackets,
    "index": indices,
    "variable": variables,
    "digit": digits,
}


def read_lines(script: Path, source: str | None = None) -> list[Line]:
    """`source` stands in for the text of the file."""
    lines, assigned, in_code = [], list[str](), script.suffix == ".R"
    for text in (source or script.read_text()).splitlines():
        is_fence = text.startswith("```")
        found = _TOKEN.finditer(text if in_code and not is_fence else "")
        tokens = [Token(match.lastgroup or "", match[0], *match.span()) for match in found]
        code = [token for token in tokens if token.kind != "comment"]
        lines.append(Line(text, code, code[-1].end if code else 0, list(assigned)))
        if target := re.match(r"\s*([\w.]+) *(?:<-|=) *(?! |function)", text if code else ""):
            assigned.append(target[1])
        in_code ^= is_fence
    return lines


def slips_of(script: Path) -> list[Slip]:
    return [
        Slip(script, kind, number, text)
        for number, line in enumerate(read_lines(script), 1)
        for kind, plant in KINDS.items()
        for text in dict.fromkeys(plant(line))
    ]
