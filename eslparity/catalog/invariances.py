"""Laws that many models share: what must not change their predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from eslparity.arrays import Floats
from eslparity.catalog.law import Law, ask, carries_over, unchanged
from eslparity.catalog.samples import Sample, mixing, normals
from eslparity.parity import Agreement, Case, Method, Source
from eslparity.rng import RStream


@dataclass(frozen=True)
class Invariances:
    method: Method
    examples: SearchStrategy[Sample]
    inputs: Callable[[Sample], dict[str, Any]]
    predictions: tuple[str, ...]
    """The quantities that hold predictions for the new rows."""

    def case(self, sample: Sample) -> Case:
        return Case(f"{self.method.subject}/generated", self.method, self.inputs(sample))

    def law(self, name: str, holds: Callable[[Source, Sample], Agreement]) -> Law:
        return Law(f"{self.method.subject}/{name}", self.examples, holds, self.method)

    def row_order(self) -> Law:
        def shuffled(case: Case, rng: RStream) -> Case:
            order = rng.sample(len(case.inputs["x"])) - 1
            return case.changed(**{name: case.inputs[name][order] for name in ("x", "y", "g") if name in case.inputs})

        return self._unmoved_by("row-order", shuffled)

    def affine(self) -> Law:
        return self._unmoved_by_map("affine", lambda rng, p: 3 * mixing(rng, p, 10))

    def rotation(self) -> Law:
        return self._unmoved_by_map("rotation", lambda rng, p: 3 * mixing(rng, p, 1))

    def shift(self) -> Law:
        return self._unmoved_by_map("shift", lambda rng, p: np.eye(p))

    def units(self) -> Law:
        return self._unmoved_by_map("units", lambda rng, p: np.diag(10 ** rng.runif(p, -1, 1)))

    def label_names(self) -> Law:
        """Renaming the classes so that their order is reversed only reverses the columns."""

        def renamed(labels: Any) -> Any:
            return np.array([f"class {300 - ord(label)}" for label in labels])

        def holds(source: Source, sample: Sample) -> Agreement:
            case = self.case(sample)
            before, after = ask(source, case), ask(source, case.changed(g=renamed(case.inputs["g"])))
            return carries_over(before, after, {q: renamed if q == "labels" else np.fliplr for q in self.predictions})

        return self.law("label-names", holds)

    def affine_with(self, name: str, quantities: tuple[str, ...], **options: Any) -> Law:
        """For options that an audit cannot give to a user's code."""
        varied = replace(self, inputs=lambda sample: self.inputs(sample) | options, predictions=quantities)
        return replace(varied.affine(), id=f"{self.method.subject}/affine-{name}", method=None)

    def diagnostics(self, *errors: str) -> Law:
        """They depend on the span of the columns alone, like these `errors` of predictions."""
        influence = ("leverages", "rstandard", "rstudent", "cooks_distance")
        return self.affine_with("diagnostics", (*influence, *errors), diagnostics=True)

    def _unmoved_by_map(self, name: str, matrix: Callable[[RStream, int], Floats]) -> Law:
        def mapped(case: Case, rng: RStream) -> Case:
            p = case.inputs["x"].shape[1]
            linear, shift = matrix(rng, p), normals(rng, p)
            return case.changed(**{rows: case.inputs[rows] @ linear + shift for rows in ("x", "new")})

        return self._unmoved_by(name, mapped)

    def _unmoved_by(self, name: str, change: Callable[[Case, RStream], Case]) -> Law:
        def holds(source: Source, sample: Sample) -> Agreement:
            case = self.case(sample)
            before, after = ask(source, case), ask(source, change(case, sample.extra()))
            return carries_over(before, after, dict.fromkeys(self.predictions, unchanged))

        return self.law(name, holds)
