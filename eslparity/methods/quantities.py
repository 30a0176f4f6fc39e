"""Small helpers for turning fits into named quantities."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.models.formatting import as_text
from eslparity.models.labels import Labels
from eslparity.models.regression import RegressionFit
from eslparity.parity import Comparison, Exact, TiedLabels, Values
from eslparity.rng import RStream


def coefficient_quantities(fit: RegressionFit) -> dict[str, Any]:
    table = cache(lambda: fit.table)
    columns = {name: partial(_column, table, j) for j, name in enumerate(("coef", "se", "statistic", "p_value"))}
    return columns | attributes(fit, "vcov", "fitted", "df_residual", "loglik", "aic", "bic")


def influence_quantities(fit: RegressionFit) -> dict[str, Any]:
    """R leaves out the rows of weight zero."""
    names = ("leverages", "rstandard", "rstudent", "cooks_distance")
    return {name: partial(lambda name: getattr(fit, name)[fit.weights > 0], name) for name in names}


def diagnostic_quantities(fit: Any, new: Any, new_offset: Any) -> dict[str, Any]:
    values = influence_quantities(fit)
    if fit.rank == len(fit.coef) and len(set(fit._design.terms)) > 1 + fit._design.intercept:
        values["vif"] = lambda: fit.vif
    if new is not None:
        values["by_term"] = lambda: fit.predict(new, offset=new_offset, type="terms").to_numpy()
    return values


def attributes(fit: Any, *names: str) -> dict[str, Any]:
    return {name: partial(getattr, fit, name) for name in names}


def columns_of(table: Callable[[], pd.DataFrame], **headings: str) -> dict[str, Any]:
    """A quantity for each heading of a table that is made at most once."""
    made = cache(table)
    return {name: partial(lambda heading: made()[heading], heading) for name, heading in headings.items()}


def _column(table: Callable[[], pd.DataFrame], place: int) -> Any:
    return table().iloc[:, place]


def with_penalty(fit: RegressionFit, penalty: float | None) -> dict[str, Any]:
    """`AIC(fit, k = penalty)`."""
    return {} if penalty is None else {"aic": lambda: fit.aic + (penalty - 2) * fit._parameters}


def only_rows(table: pd.DataFrame, chosen: Any) -> pd.DataFrame:
    """`confint(fit, parm)`: the rows that were not asked for are missing."""
    return table if chosen is None else table.where(np.broadcast_to(np.reshape(chosen, (-1, 1)), table.shape))


def in_terms(fit: Any, terms: Any) -> Any:
    """The fit to a model matrix, told which term each of its columns came from."""
    if terms is None or not isinstance(fit, RegressionFit):
        return fit
    return replace(fit, _design=replace(fit._design, terms=tuple(map(str, np.atleast_1d(terms)))))


def worked_out(quantities: Values) -> dict[str, Any]:
    return {name: each() if callable(each) else each for name, each in quantities.items()}


def label_texts(labels: Any) -> NDArray[Any]:
    """As R shows them."""
    codes, distinct = pd.factorize(np.asarray(labels))
    return np.array([*map(as_text, distinct.tolist()), None], dtype=object)[codes]


def label_comparison(inputs: Values, scores: Any) -> Comparison:
    """With a seed, ties are drawn as R draws them. Without, either of two tied labels will do."""
    if inputs.get("seed") is not None or scores is None:
        return Exact()
    return TiedLabels(scores, label_texts(Labels.of(inputs["g"]).levels).tolist())


def stream_of(seed: Any) -> RStream | None:
    """From the argument of `set.seed`, or from the `.Random.seed` that a script's call started with."""
    if seed is None:
        return None
    return RStream.from_random_seed(seed) if np.ndim(seed) else RStream(seed)


def with_stream(seed: Any, quantities: Callable[[RStream | None], Values]) -> Values:
    """The next uniform shows whether as many draws were taken as R takes."""
    rng = stream_of(seed)
    return {**quantities(rng), **({"next_uniform": rng.runif(1)} if rng else {})}
