"""Reading R expressions into trees, and writing them back as R names its columns. Nothing here runs code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from eslparity.errors import InputError
from eslparity.models.formatting import as_text

_LONGEST = 100_000
_DEEPEST = 100

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)
      | (?P<name>splines::[bn]s(?=\s*\()|(?:[^\W\d_]|\.)[\w.]*|`[^`\\]+`)
      | (?P<text>"[^"\\]*"|'[^'\\]*')
      | (?P<operator>%[^%\s]*%|\*\*|<-|::|&&|\|\||[<>=!]=|\S)""",
    re.VERBOSE,
)
# R's precedence, loosest first. Unary ! binds as 4 and unary - as 10.
_BINDING = {"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, ":": 9, "^": 11}
_BINDING |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 5)
_PREFIX_BINDING = {"~": 1, "!": 4, "+": 10, "-": 10}
_UNSPACED = ("^", ":", "/")
_RESERVED = {"TRUE", "FALSE", "NULL", "NA", "Inf", "NaN", "if", "else", "for", "while", "repeat", "function"}
_RESERVED |= {"in", "next", "break"}


@dataclass(frozen=True, eq=False)
class Node:
    kind: Literal["name", "number", "text", "constant", "operator", "call"]
    value: str
    """The name, the literal, the operator or the function. Brackets are the operator "("."""
    operands: tuple["Node", ...] = ()
    keywords: tuple[str | None, ...] = ()

    @property
    def function(self) -> str:
        """The name that it calls, without a package. Empty unless it is a call."""
        return self.value.removeprefix("splines::") if self.kind == "call" else ""

    def is_operator(self, *symbols: str) -> bool:
        return self.kind == "operator" and self.value in symbols

    def names(self) -> Iterator[str]:
        if self.kind == "name":
            yield self.value
        for operand in self.operands:
            yield from operand.names()

    def __str__(self) -> str:
        parts = [str(operand) for operand in self.operands]
        match self.kind:
            case "name":
                return _quoted(self.value)
            case "number":
                return as_text(float(self.value))
            case "text":
                return '"' + self.value.replace('"', '\\"') + '"'
            case "constant":
                return self.value
            case "call":
                named = (f"{key} = {part}" if key else part for key, part in zip(self.keywords, parts, strict=True))
                return f"{self.value}({', '.join(named)})"
        if len(parts) == 1:
            return f"({parts[0]})" if self.value == "(" else self.value + parts[0]
        return (self.value if self.value in _UNSPACED else f" {self.value} ").join(parts)


def parse(text: str) -> Node:
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise InputError(f"A formula is a string of at most {_LONGEST} characters, such as 'y ~ x' or 'y ~ .'.")
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


def _quoted(name: str) -> str:
    token = _TOKEN.fullmatch(name)
    return name if token and token.lastgroup == "name" and name not in _RESERVED else f"`{name}`"


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [(found.lastgroup, found.group(), found.start()) for found in _TOKEN.finditer(text)]
        self._tokens += [(None, "", len(text))] * 2
        self._at = 0

    def expression(self, tighter_than: int, depth: int) -> Node:
        if depth > _DEEPEST:
            raise InputError(f"The formula is nested more than {_DEEPEST} deep. Compute that column beforehand.")
        left, start = self._operand(depth + 1), depth
        while _BINDING.get(symbol := self._peek().replace("**", "^"), 0) > tighter_than:
            self._at += 1
            right = self.expression(_BINDING[symbol] - (symbol == "^"), start + 1)
            # A long sum is one node, so that its length costs no recursion.
            before = left.operands if symbol == "+" and left.is_operator("+") and len(left.operands) > 1 else (left,)
            depth += len(before) == 1
            if depth > _DEEPEST:
                raise InputError("The formula chains too many operators. Group them, as in 'y ~ . - (a + b)'.")
            left = Node("operator", symbol, (*before, right))
        return left

    def expect(self, symbol: str) -> None:
        if self._peek() != symbol:
            raise self._unexpected()
        self._at += 1

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[self._at + ahead][1]

    def _operand(self, depth: int) -> Node:
        kind, token, _ = self._tokens[self._at]
        if kind in (None, "operator") and token not in ("(", *_PREFIX_BINDING):
            raise self._unexpected()
        self._at += 1
        if token == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return Node("operator", "(", (inner,))
        if kind == "operator":
            return Node("operator", token, (self.expression(_PREFIX_BINDING[token], depth),))
        if kind == "number":
            return Node("number", token.removesuffix("L"))
        if kind == "text":
            return Node("text", token[1:-1])
        if self._peek() == "(":
            return self._call(token, depth)
        return Node("constant" if token in _RESERVED else "name", token.strip("`"))

    def _call(self, function: str, depth: int) -> Node:
        self.expect("(")
        operands: list[Node] = []
        keywords: list[str | None] = []
        while self._peek() != ")":
            if operands:
                self.expect(",")
            keyword = self._peek().strip("`") if self._peek(1) == "=" else None
            self._at += 2 * (keyword is not None)
            keywords.append(keyword)
            operands.append(self.expression(0, depth))
        self.expect(")")
        return Node("call", function, tuple(operands), tuple(keywords))

    def _unexpected(self) -> InputError:
        _, token, start = self._tokens[self._at]
        if not token:
            return InputError(f"{self._text!r} ends too early. Check its brackets and its last operator.")
        return InputError(
            f"{token!r} is not supported at character {start + 1} of {self._text!r}."
            " Name columns bare, or in back-quotes if they have spaces or symbols."
        )
