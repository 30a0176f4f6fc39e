"""The mistakes that R accepts in silence.

A rule is a module of this folder with its `CODE` and `find(evidence)`. Its docstring is its section of docs/rules.md.
"""

import importlib
import pkgutil

MODULES = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
RULES = {module.CODE: module.find for module in MODULES if hasattr(module, "CODE")}
