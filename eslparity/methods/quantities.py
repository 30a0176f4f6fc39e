"""Small helpers for turning fits into named quantities."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.models.formatting import as_text
from eslparity.models.labels import Labels
from eslparity.models.regression import Regression
from eslparity.parity import Comparison, Exact, TiedLabels, Values
from eslparity.rng import RStream

_Result = TypeVar("_Result")


def coefficient_quantities(fit: Regression) -> dict[str, Any]:
    table = fit.table
    return {name: table.iloc[:, j] for j, name in enumerate(("coef", "se", "statistic", "p_value"))} | {
        "vcov": fit.vcov,
        "fitted": fit.fitted,
        "df_residual": fit.df_residual,
        "loglik": fit.loglik,
        "aic": fit.aic,
        "bic": fit.bic,
    }


def label_texts(labels: Any) -> NDArray[Any]:
    """As R shows them."""
    return np.array([label if label is None else as_text(label) for label in np.asarray(labels).tolist()], dtype=object)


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


def noting_warnings(attempt: Callable[[], _Result], phrases: Mapping[str, str]) -> tuple[_Result, "pd.Series[bool]"]:
    """The result, and which of the phrases occurred in a warning on the way."""
    with warnings.catch_warnings(record=True, action="always") as heard:
        result = attempt()
    said = " ".join(str(warning.message) for warning in heard or ())
    return result, pd.Series({name: phrase in said for name, phrase in phrases.items()})
