"""Deliberately wrong implementations. A module of this folder joins by itself, with:

WRONG   {name: (subject, the ways that must catch it, (owner, attribute, replacement))}
SCRIPT  R code that calls every function that its models stand for
FAULTS  {name: (the functions of SCRIPT whose check must fail, (owner, attribute, replacement))}
"""

import importlib
import pkgutil


def modules():
    return [importlib.import_module(f"{__name__}.{name}") for _, name, _ in pkgutil.iter_modules(__path__)]


def calling(owner, name, **forced):
    right = getattr(owner, name)
    return owner, name, lambda *arguments, **options: right(*arguments, **options | forced)


def altering(owner, name, change):
    right = getattr(owner, name)
    return owner, name, lambda *arguments, **options: change(right(*arguments, **options))
