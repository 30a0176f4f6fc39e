"""Every model. A module of this folder joins by holding a `Model`."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from eslparity import methods
from eslparity.methods.model import Model
from eslparity.parity import Case


@cache
def all_models() -> Mapping[str, Model]:
    """By name."""
    modules = (
        importlib.import_module(f"{methods.__name__}.{name}") for _, name, _ in pkgutil.iter_modules(methods.__path__)
    )
    return {each.name: each for module in modules for each in vars(module).values() if isinstance(each, Model)}


def model_of(case: Case) -> Model:
    """Also where the case wraps a model, as one with a formula does."""
    return case.method if isinstance(case.method, Model) else all_models()[case.inputs["model"]]
