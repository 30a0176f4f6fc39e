"""From a formula to its variables and terms.

A variable is what is evaluated on the data (`x`, `log(x)`), and a term is a set of variables (`x:g`). formulaic
expands `*`, `:`, `^` and `-`, but sees only placeholders (v0, v1, ...), so it evaluates nothing of the user's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from formulaic.parser import DefaultFormulaParser

from eslparity.errors import InputError, warn
from eslparity.formula.syntax import Node, parse

MOST_COLUMNS = 10_000
_MOST_PRODUCTS = 200_000


@dataclass(frozen=True)
class Terms:
    response: Node
    variables: tuple[Node, ...]
    """In order of appearance. One that `-` removes stays here: in R its missing rows are dropped all the same."""
    terms: tuple[tuple[int, ...], ...]
    """Indices into `variables`; by degree, then as written."""
    offsets: tuple[Node, ...]
    intercept: bool


def parse_formula(formula: str) -> Node:
    tree = parse(formula)
    if not tree.is_operator("~") or len(tree.operands) != 2:
        raise InputError(f"{formula!r} is not of the form 'response ~ terms'. Write it as in 'y ~ x + z'.")
    return tree


def read_terms(formula: str, columns: Sequence[str]) -> Terms:
    response, right = parse_formula(formula).operands
    used = set(response.names())
    algebra = _Algebra([Node("name", column) for column in columns if column not in used])
    text, _ = algebra.write(right, 1)
    terms, labels = _expand(text), list(algebra.variables)
    if str(response) in labels:
        terms = _without_response(terms, labels.index(str(response)), response)
    variables, offsets = tuple(algebra.variables.values()), tuple(algebra.offsets.values())
    return Terms(response, variables, tuple(sorted(terms, key=len)), offsets, algebra.intercept)


def _expand(text: str) -> list[tuple[int, ...]]:
    expanded = DefaultFormulaParser(include_intercept=False).get_terms(text).root if text else []
    return [tuple(sorted(int(factor.expr[1:]) for factor in term.factors)) for term in expanded]


def _without_response(terms: list[tuple[int, ...]], index: int, response: Node) -> list[tuple[int, ...]]:
    if any(index in term and len(term) > 1 for term in terms):
        raise InputError(f"The response {response} is part of an interaction on the right. Remove it there.")
    if (index,) in terms:
        warn("the response appeared on the right-hand side and was dropped")
    return [term for term in terms if term != (index,)]


class _Algebra:
    """Rewrites the right-hand side over placeholders, and takes the intercept and the offsets out of it."""

    def __init__(self, dot: list[Node]) -> None:
        self._dot = dot
        self._placeholders: dict[str, str] = {}
        self.variables: dict[str, Node] = {}
        self.offsets: dict[str, Node] = {}
        self.intercept = True

    def write(self, node: Node, sign: int) -> tuple[str, int]:
        """The text, and a bound on its terms. `sign` is 1 if added, -1 if removed and 0 inside a product."""
        if node.is_operator("(", "+", "-"):
            return self._sum(node, sign)
        if node.is_operator("*", ":", "^"):
            return self._product(node)
        if node.is_operator("/", "%in%"):
            return self._nesting(node)
        if node.kind == "name" and node.value == ".":
            return self.write(Node("operator", "+", tuple(self._dot)), sign)
        if node.kind == "number" and str(node) in ("0", "1") and sign:
            self.intercept = (str(node) == "1") == (sign > 0)
            return "", 0
        if node.kind == "call" and node.value == "offset" and sign > 0:
            self.offsets[str(node)] = node
            return "", 0
        if node.kind not in ("name", "call") or (node.kind == "call" and node.value == "offset"):
            raise InputError(
                f"{node.value!r} is not supported in the term {node}. Terms are joined by + - * : ^ / %in%;"
                " put arithmetic inside I(), and add an offset, 0 or 1 on its own."
            )
        self.variables.setdefault(str(node), node)
        return self._placeholders.setdefault(str(node), f"v{len(self._placeholders)}"), 1

    def _sum(self, node: Node, sign: int) -> tuple[str, int]:
        subtracts = node.value == "-"
        added = [self.write(operand, sign) for operand in node.operands[: -1 if subtracts else None]]
        removed = self.write(node.operands[-1], -sign)[0] if subtracts else ""
        kept = " + ".join(text for text, _ in added if text)
        return kept and f"({kept} - {removed})" if removed else kept and f"({kept})", sum(size for _, size in added)

    def _nesting(self, node: Node) -> tuple[str, int]:
        """`b %in% a` joins each term of b with all the variables of a, and `a / b` is `a + b %in% a`."""
        sides = [self.write(operand, 0) for operand in node.operands]
        (outer, outer_size), (inner, size) = sides if node.value == "/" else sides[::-1]
        whole = ":".join(f"v{index}" for index in sorted(set().union(*_expand(outer))))
        if not (whole and inner):
            raise InputError(f"One side of {node} has no term. Remove it.")
        return (
            (f"({outer} + {inner}:{whole})", outer_size + size) if node.value == "/" else (f"({inner}:{whole})", size)
        )

    def _product(self, node: Node) -> tuple[str, int]:
        left, size = self.write(node.operands[0], 0)
        if node.value == "^":
            power = str(node.operands[1])
            if not power.isdecimal() or int(power) < 2:
                raise InputError(f"The power in {node} must be a whole number from 2. For arithmetic use I().")
            right = str(max(min(int(power), size), 1))  # higher powers add nothing
            size **= int(right)
        else:
            right, other = self.write(node.operands[1], 0)
            size = size * other + (size + other) * (node.value == "*")
        if not (left and right):
            raise InputError(f"One side of {node} has no term. Remove it.")
        if size > _MOST_PRODUCTS:
            raise InputError(f"{node} multiplies out to over {_MOST_PRODUCTS} products. Name the terms you need.")
        return f"({left} {node.value} {right})", min(size, 2 ** len(self.variables) - 1)
