"""The columns of the model matrix, in R's order and with R's names.

A factor in a term is coded by contrasts (its first level left out) when the rest of that term is already in
the model, and by a column for every level when it is not. So `g + x:g` has a slope for each level, and
`x + g + x:g` the differences from the first slope. Without an intercept, the first factor takes its place.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.bases import OrthogonalPolynomials, Standardisation, polynomial_contrasts
from eslparity.formula.evaluation import Basis, Evaluator
from eslparity.formula.splines import Spline
from eslparity.formula.terms import MOST_COLUMNS, Terms
from eslparity.formula.variables import Factor, Numbers, Variable
from eslparity.models.design import INTERCEPT
from eslparity.models.formatting import as_text

_MOST_CELLS = 10**9
_LOGICAL = Factor(np.array([False, True]), np.zeros(0, dtype=np.intp))


@dataclass(frozen=True)
class Layout:
    """What was learnt from the training data, so that new data gets the same columns."""

    terms: Terms
    bases: dict[str, Basis]
    factors: Mapping[int, Factor]
    """The levels of each variable that has them."""

    @classmethod
    def learn(cls, terms: Terms, bases: dict[str, Basis], values: Mapping[int, Variable]) -> "Layout":
        factors = {}
        for index in sorted({index for term in terms.terms for index in term}):
            value = values[index]
            if isinstance(value, Factor) and len(value.levels) < 2:
                raise InputError(
                    f"{terms.variables[index]} has one level in the rows used, and contrasts can be applied only"
                    " to factors with 2 or more levels. Remove it from the formula."
                )
            if isinstance(value, Factor) or value.logical:
                factors[index] = value if isinstance(value, Factor) else _LOGICAL
        return cls(terms, bases, factors)

    @property
    def depends_on_rows(self) -> bool:
        """Whether the space that the columns span depends on the rows that the bases were learnt from.

        The knots of a spline matter. The centre of poly or scale does not, in a term of its own beside the intercept.
        """
        for term in self.terms.terms:
            for basis in (self.bases.get(str(self.terms.variables[index])) for index in term):
                is_centred = isinstance(basis, OrthogonalPolynomials | Standardisation)
                if isinstance(basis, Spline) or (is_centred and (len(term) > 1 or not self.terms.intercept)):
                    return True
        return False

    def build(self, data: Any) -> tuple[Floats, Floats | None]:
        """A row with a missing value becomes NaN, so that predictions keep their places."""
        evaluator = Evaluator(require_frame(data), self.bases)
        used = {index for term in self.terms.terms for index in term}
        values = {index: evaluator.variable(self.terms.variables[index]) for index in sorted(used)}
        return self.columns(values, len(data))[0], total_offset(self.terms, evaluator)

    @np.errstate(all="ignore")
    def columns(self, values: Mapping[int, Variable], rows: int) -> tuple[Floats, list[str], list[str]]:
        """The matrix, the name of each column, and the term of each."""
        self._refuse_if_huge(values, rows)
        blocks = [np.ones((rows, int(self.terms.intercept)))]
        names = [INTERCEPT] * self.terms.intercept
        owners = names.copy()
        for position, term in enumerate(self.terms.terms):
            block, labels = np.ones((rows, 1)), [""]
            for index in term:
                coded, suffixes = self._code(index, values[index], self._has_contrasts(index, position))
                # Earlier variables vary fastest.
                block = (coded[:, :, None] * block[:, None, :]).reshape(rows, -1)
                name = str(self.terms.variables[index])
                labels = [f"{label}{':' * bool(label)}{name}{suffix}" for suffix in suffixes for label in labels]
            blocks.append(block)
            names += labels
            owners += [":".join(str(self.terms.variables[index]) for index in term)] * len(labels)
        return np.asfortranarray(np.hstack(blocks)), names, owners

    def _has_contrasts(self, index: int, position: int) -> bool:
        terms = self.terms.terms
        if index not in self.factors:
            return False
        if not self.terms.intercept:
            first = next((at, each) for at, term in enumerate(terms) for each in term if each in self.factors)
            if first == (position, index):
                return False
        rest = set(terms[position]) - {index}
        return not rest or any(rest <= set(earlier) for earlier in terms[:position])

    def _code(self, index: int, value: Variable, contrasts: bool) -> tuple[Floats, list[str]]:
        name = self.terms.variables[index]
        if index not in self.factors:
            if isinstance(value, Factor):
                raise InputError(f"{name} was numeric in the fit, but holds categories or text here. Convert it.")
            if np.isinf(value.values).any():
                raise InputError(f"{name} has an infinite value. Drop those rows, or transform it otherwise.")
            return value.values, list(value.suffixes)
        trained, given = self.factors[index], value.as_factor().without_unused_levels()
        places = {text: place for place, text in enumerate(trained.texts)}
        # 100000 and 100000.0 are one level, although R writes them differently.
        places_by_value = {level: place for place, level in enumerate(trained.levels.tolist())}
        found = [places_by_value.get(level, places.get(as_text(level))) for level in given.levels.tolist()]
        if new := [text for text, place in zip(given.texts, found, strict=True) if place is None]:
            raise InputError(f"{name} has the new level {new[0]!r}, which the fit has not seen. Drop those rows.")
        codes = np.array([*found, -1])[given.codes]
        if contrasts and trained.ordered:
            table, suffixes = polynomial_contrasts(len(places))
            coded = table[codes]
        else:
            coded, suffixes = codes[:, None] == np.arange(contrasts, len(places)), trained.texts[contrasts:]
        return np.where(given.missing[:, None], np.nan, coded), suffixes

    def _refuse_if_huge(self, values: Mapping[int, Variable], rows: int) -> None:
        def width(index: int) -> int:
            value = values[index]
            return len(self.factors[index].levels) if index in self.factors else _width(value)

        count = sum(math.prod(map(width, term)) for term in self.terms.terms)
        if count > MOST_COLUMNS or count * rows > _MOST_CELLS:
            widest = max((index for term in self.terms.terms for index in term), key=width)
            raise InputError(
                f"The model has about {count} columns, {width(widest)} of them from {self.terms.variables[widest]};"
                f" the limits are {MOST_COLUMNS} columns and {_MOST_CELLS:.0e} cells. Leave out identifiers."
            )


def _width(value: Variable) -> int:
    return len(value.suffixes) if isinstance(value, Numbers) else 1


def total_offset(terms: Terms, evaluator: Evaluator) -> Floats | None:
    return np.sum([evaluator.numbers(offset) for offset in terms.offsets], axis=0) if terms.offsets else None


def require_frame(data: Any) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"A formula needs a pandas DataFrame, not a {type(data).__name__}. Pass pd.DataFrame(...).")
    if len(data) == 0:
        raise InputError("The data has no rows. Pass at least one observation.")
    return data
