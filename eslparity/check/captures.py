"""What R saw while a script ran, as Python values. The files of r_reference/scripts say what each fact is."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.r.values import from_r

Facts = dict[str, Any]
"""An event as R sent it, with `statement` added: the number of the top-level statement that was running."""


@dataclass(frozen=True, eq=False)
class Rows:
    """A design matrix, with the responses where they are known."""

    X: Floats
    columns: list[str]
    names: list[str] | None
    y: Any = None
    """An array, or a Categorical."""
    offset: Floats | None = None

    @classmethod
    def of(cls, facts: Facts) -> "Rows":
        x = np.asarray(facts["X"])
        columns = [name or f"column {j + 1}" for j, name in enumerate(facts["columns"] or [""] * x.shape[1])]
        names = (facts["rows"] or "").split("\r")
        return cls(
            x,
            columns,
            names if facts["rows"] and len(names) == len(x) else None,
            vector(facts.get("y")),
            vector(facts.get("offset")),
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


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    """lm, glm, lda, qda or knn."""
    rows: Rows
    facts: Facts

    @property
    def settings(self) -> Facts:
        return dict(self.facts["settings"])

    @property
    def answer(self) -> Facts:
        return dict(self.facts["answer"])

    @property
    def is_binomial(self) -> bool:
        return self.model == "glm" and self.settings["family"] in ("binomial", "quasibinomial")

    @cached_property
    def classes(self) -> Floats | None:
        """The distinct responses, if they are classes: labels, or just two numbers."""
        if self.rows.response is None:
            return None
        values = np.unique(self.rows.response)
        return values if len(values) == 2 or isinstance(self.rows.y, pd.Categorical) else None


@dataclass(frozen=True, eq=False)
class Prediction:
    fit: Fit | None
    """None if the model was not captured."""
    test: Rows | None
    """None if no new rows were involved."""
    facts: Facts

    @property
    def named(self) -> str:
        """The script's code for the new rows."""
        return str(self.facts.get("named") or "")


@dataclass
class Run:
    lines: list[str]
    events: defaultdict[str, list[Facts]] = field(default_factory=lambda: defaultdict(list))
    fits: list[Fit] = field(default_factory=list)
    """With the training side of each knn call."""
    predictions: list[Prediction] = field(default_factory=list)
    """With the test side of each knn call."""

    @classmethod
    def of(cls, lines: list[str], events: list[tuple[str, Any]]) -> "Run":
        run = cls(lines)
        by_id: dict[int, Fit] = {}
        for order, (kind, sent) in enumerate(events):
            facts = dict(from_r(sent) if "attributes" in sent else sent)
            facts |= {"order": order, "statement": len(run.events["statement"]) - (kind != "statement")}
            run.events[kind].append(facts)
            if kind == "statement":
                facts |= {name: vector(facts[name]).tolist() for name in ("uses", "assigns")}
            elif kind == "fit":
                run.fits.append(by_id.setdefault(facts["id"], Fit(facts["what"], Rows.of(facts), facts)))
            elif kind == "knn":
                run.fits.append(Fit("knn", Rows.of(facts["train"]), facts))
                run.predictions.append(Prediction(run.fits[-1], Rows.of(facts["test"]), facts))
            elif kind == "prediction":
                test = Rows.of(facts["test"]) if "test" in facts else None
                run.predictions.append(Prediction(by_id.get(facts["fit"]), test, facts))
        return run

    def text(self, line: int | None) -> str:
        return self.lines[line - 1] if line and line <= len(self.lines) else ""


def vector(value: Any) -> Any:
    """R has no scalars, so what arrived as one is a vector of length 1."""
    return value if value is None or isinstance(value, pd.Categorical) else np.atleast_1d(value)
