"""The functions that a formula may call, and the reading of their arguments."""

from dataclasses import dataclass

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.syntax import Node

MATHS = {name: getattr(np, name) for name in ("abs", "cos", "exp", "log", "log10", "log1p", "log2", "sin", "sqrt")}
_PARAMETERS = dict.fromkeys([*MATHS, "I", "offset", "factor", "as.factor", "ordered"], ("x",)) | {
    "log": ("x", "base"),
    "poly": ("x", "degree", "raw"),
    "scale": ("x", "center", "scale"),
    "ns": ("x", "df", "knots", "intercept", "Boundary.knots"),
    "bs": ("x", "df", "knots", "degree", "intercept", "Boundary.knots"),
    "cut": ("x", "breaks", "labels", "include.lowest", "right", "dig.lab", "ordered_result"),
    "relevel": ("x", "ref"),
}
_LONGEST_SEQUENCE = 10**7


@dataclass(frozen=True)
class Arguments:
    call: Node
    given: dict[str, Node]

    @classmethod
    def of(cls, call: Node) -> "Arguments":
        if call.function not in _PARAMETERS:
            known = ", ".join(sorted([*_PARAMETERS, "cbind"], key=str.lower))
            raise InputError(f"{call.value}() is not supported in a formula. Compute it beforehand, or use {known}.")
        return cls(call, _bind(call, _PARAMETERS[call.function]))

    def flag(self, name: str, default: bool) -> bool:
        text = str(self.given.get(name, str(default).upper()))
        if text not in ("TRUE", "T", "FALSE", "F"):
            raise InputError(f"In {self.call}, {name} = {text} is not supported. Use TRUE or FALSE.")
        return text.startswith("T")

    def whole(self, name: str, most: int) -> int | None:
        if name not in self.given:
            return None
        text = str(self.given[name])
        if not text.isdecimal() or not 1 <= int(text) <= most:
            raise InputError(f"In {self.call}, {name} = {text} is not supported. Use a whole number from 1 to {most}.")
        return int(text)

    def numbers(self, name: str) -> Floats | None:
        return typed_numbers(self.given[name]) if name in self.given else None


def _bind(call: Node, parameters: tuple[str, ...]) -> dict[str, Node]:
    """Match arguments as R does: by name, then by position."""
    pairs = list(zip(call.keywords, call.operands, strict=True))
    bound = {keyword: operand for keyword, operand in pairs if keyword}
    free = [name for name in parameters if name not in bound and name != "raw"]  # R takes raw by name only
    bound |= zip(free, (operand for keyword, operand in pairs if not keyword), strict=False)
    if len(bound) < len(pairs) or parameters[0] not in bound or not set(bound) <= set(parameters):
        raise InputError(f"{call} is not supported. Here {call.value}() takes only {', '.join(parameters)}.")
    return bound


def is_typed(node: Node) -> bool:
    """It mentions no column."""
    return not any(node.names())


def typed_texts(node: Node) -> list[str] | None:
    """Those of "a" or c("a", "b"). None for anything else."""
    parts = node.operands if node.function == "c" else (node,)
    return [part.value for part in parts] if all(part.kind == "text" for part in parts) else None


def typed_numbers(node: Node) -> Floats:
    """Those of 2, -Inf, c(1, 2), 1:5 or seq(0, 10, 2)."""
    if node.kind == "number" or (node.kind == "constant" and node.value == "Inf"):
        return np.array([float(node.value)])
    if node.is_operator("(", "-") and len(node.operands) == 1:
        return typed_numbers(node.operands[0]) * (-1 if node.value == "-" else 1)
    if node.function == "c" and node.operands:
        return np.concatenate([typed_numbers(operand) for operand in node.operands])
    if node.function == "seq":
        given = _bind(node, ("from", "to", "by"))
        return _sequence(node, [given[name] for name in ("from", "to", "by") if name in given and "to" in given])
    if node.is_operator(":"):
        return _sequence(node, list(node.operands))
    raise InputError(f"{node} is not supported here. Write the numbers out, as in c(25, 40), 1:5 or seq(0, 10, 2).")


def _sequence(node: Node, parts: list[Node]) -> Floats:
    ends = [typed_numbers(part) for part in parts]
    if ends and all(len(each) == 1 for each in ends):
        first, last, step = (*(float(each[0]) for each in ends), 1.0 if ends[1] >= ends[0] else -1.0)[:3]
        if step and 0 <= (steps := (last - first) / step) <= _LONGEST_SEQUENCE:
            values = first + step * np.arange(int(steps + 1e-10) + 1)
            return np.asarray(values.clip(min(first, last), max(first, last)))
    raise InputError(f"{node} is no sequence of at most {_LONGEST_SEQUENCE:,} numbers. Check its ends and its step.")
