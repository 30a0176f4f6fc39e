"""Code that reproduces a case, in R and in Python, from the top of a checkout."""

import sys

import numpy as np
import pandas as pd


def in_r(case, run_r):
    literal = run_r("deparse1(inputs, control = c('all', 'hexNumeric'))", inputs=case.inputs)
    return (
        'for (file in Sys.glob("r_reference/methods/*.R")) source(file)\n'
        f'theirs <- answer("{case.method.name}", {literal})\n'
        "str(theirs)\n"
    )


def in_python(case):
    module, name = next(
        (module, name)
        for module, loaded in sorted(sys.modules.items())
        if module.startswith(("eslparity.methods.", "eslparity.catalog."))
        for name, value in vars(loaded).items()
        if value is case.method
    )
    return (
        "from numpy import array, inf, nan\n"
        "from pandas import Categorical, DataFrame\n"
        f"from {module} import {name}\n"
        f"ours = {name}.compute(**{_literal(case.inputs)})\n"
        "print(ours)\n"
    )


def _literal(value):
    if isinstance(value, dict | pd.DataFrame):
        items = "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
        return items if isinstance(value, dict) else f"DataFrame({items})"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, pd.Series) and value.dtype == "category":
        return f"Categorical({value.tolist()}, {value.cat.categories.tolist()}, {value.cat.ordered})"
    if isinstance(value, np.ndarray):
        return f"array({value.tolist()})"
    return repr(value.tolist() if isinstance(value, pd.Series | np.generic) else value)
