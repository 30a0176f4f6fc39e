"""Every subject of the catalog. A module of this folder joins by having an `ENTRY`."""

import importlib
import pkgutil

from eslparity import catalog
from eslparity.catalog.entry import Entry

_NAMES = (f"{catalog.__name__}.{name}" for _, name, _ in pkgutil.iter_modules(catalog.__path__))
_MODULES = (importlib.import_module(name) for name in _NAMES if name != __name__)
ENTRIES: dict[str, Entry] = {module.ENTRY.subject: module.ENTRY for module in _MODULES if hasattr(module, "ENTRY")}
