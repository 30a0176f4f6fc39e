"""Generated cases for live R. A module of this folder joins by having `CASES`, a strategy for each name."""

import importlib
import pkgutil


def strategies():
    modules = (importlib.import_module(f"{__name__}.{name}") for _, name, _ in pkgutil.iter_modules(__path__))
    return {name: strategy for module in modules for name, strategy in module.CASES.items()}
