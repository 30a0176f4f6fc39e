"""The fits and predictions of a script, by any model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.check.trace.events import Event, read_record, vector
from eslparity.parity import Values

Facts = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Rows:
    """A design matrix, with the responses where they are known."""

    X: Floats
    columns: list[str]
    names: list[str] | None = None
    y: Any = None
    """An array, or a Categorical."""
    offset: Floats | None = None

    @classmethod
    def of(cls, sent: Mapping[str, Any]) -> "Rows":
        x = np.asarray(sent["X"])
        columns = [name or f"column {j + 1}" for j, name in enumerate(sent["columns"] or [""] * x.shape[1])]
        names = (sent["rows"] or "").split("\r")
        return cls(
            x,
            columns,
            names if sent["rows"] and len(names) == len(x) else None,
            vector(sent.get("y")),
            vector(sent.get("offset")),
        )

    @cached_property
    def features(self) -> list[int]:
        """The columns other than the intercept."""
        return [j for j, name in enumerate(self.columns) if name != "(Intercept)"]

    @cached_property
    def response(self) -> Floats | None:
        """A single response as numbers. Classes are coded from 0."""
        if isinstance(self.y, pd.Categorical):
            return self.y.codes.astype(float)
        return self.y if self.y is not None and self.y.ndim == 1 else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Event):
    id: int = 0
    """As R's `fit_id` gives it."""
    function: str
    """As the script calls it."""
    rows: Rows
    model: str = ""
    """Empty if eslparity does not have it."""
    settings: Values = field(default_factory=dict)
    answer: Values = field(default_factory=dict)
    """R's quantities, under the names that `verify` uses."""
    facts: Facts = field(default_factory=dict)

    @property
    def is_binomial(self) -> bool:
        return self.settings.get("family") in ("binomial", "quasibinomial")

    @cached_property
    def classes(self) -> Floats | None:
        """The distinct responses, if they are classes: labels, or just two numbers."""
        if self.rows.response is None:
            return None
        values = np.unique(self.rows.response)
        return values if len(values) == 2 or isinstance(self.rows.y, pd.Categorical) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class IgnoredPredictor:
    """A predictor that R could not look up in `newdata`."""

    name: str
    rows_given: int
    in_newdata: bool
    """The values that R used instead are in `newdata` anyway."""
    as_in_training: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction(Event):
    function: str
    fit: Fit | None
    """None if the model was not captured."""
    test: Rows | None
    """None if no new rows were involved."""
    named: str = ""
    """The script's code for the new rows."""
    ignored: tuple[IgnoredPredictor, ...] = ()
    facts: Facts = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Unchecked(Event):
    """A call that is not recomputed."""

    what: str
    reason: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Count(Event):
    """How often a function has been called from a line so far."""

    what: str
    seen: int


RECORDS: dict[str, type[Event]] = {
    "unchecked": Unchecked,
    "count": Count,
}


def read_call(kind: str, sent: dict[str, Any], by_id: dict[int, Fit]) -> Iterator[Event]:
    at: dict[str, Any] = {name: sent[name] for name in ("line", "statement", "order")}
    at |= {"function": sent["what"], "facts": sent}
    if kind in ("fit", "knn"):
        model, rows = (sent["what"], sent) if kind == "fit" else ("knn", sent["train"])
        described = {"id": sent.get("id", 0), "settings": sent["settings"], "answer": sent["answer"]}
        fit = by_id[described["id"]] = Fit(**at, **described, model=model, rows=Rows.of(rows))
        yield (fit)
    if kind in ("prediction", "knn"):
        test = Rows.of(sent["test"]) if "test" in sent else None
        ignored = tuple(read_record(IgnoredPredictor, each) for each in sent.get("ignored") or ())
        source = by_id.get(sent.get("fit", 0))
        yield (Prediction(**at, fit=source, test=test, named=sent.get("named") or "", ignored=ignored))
