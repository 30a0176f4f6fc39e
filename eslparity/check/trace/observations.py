"""What R notes for the rules, beside fits and values."""

from dataclasses import dataclass

from eslparity.arrays import Floats
from eslparity.check.trace.events import Event


@dataclass(frozen=True, eq=False, kw_only=True)
class IgnoredArgument(Event):
    """A named argument fell into `...` unread."""

    callee: str
    name: str
    code: str
    meant: str | None = None
    """The argument that was probably meant."""
    matters: bool | None = None
    """Whether that one would have changed the result. None is unknown."""
    rows: int = 0
    rows_meant: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Drawing(Event):
    """A straight line on a plot, sloped or vertical, with the points beneath it."""

    what: str = ""
    plot: int
    intercept: float = 0.0
    slope: float = 0.0
    vertical: float | None = None
    x: Floats | None = None
    y: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Scaling(Event):
    """A call of `scale`, recognisable by the first rows of its result."""

    centre: Floats | None = None
    spread: Floats
    rows: int
    first_rows: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    response: str
    y: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Anova(Event):
    """The responses of the fits that `anova` compared."""

    what: str = ""
    fits: tuple[Response, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Unseeded(Event):
    """A statement drew at random before any seed was set."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PortValue(Event):
    """What a Python script printed, or gave a name."""

    name: str = ""
    cells: Floats | None = None
    is_rounded: bool = False


RECORDS: dict[str, type[Event]] = {
    "argument": IgnoredArgument,
    "line": Drawing,
    "scaling": Scaling,
    "anova": Anova,
    "unseeded": Unseeded,
    "value": PortValue,
}
