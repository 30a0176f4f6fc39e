"""R values as JSON that people can read and diff: a line a vector, and every bit of every number."""

import json
import math
from typing import Any

import numpy as np

from eslparity.r.values import DTYPES, NA_INTEGER, Tree

_INFINITIES = {math.inf: "Inf", -math.inf: "-Inf"}
_VECTORS = (*DTYPES, "character")


def tree_to_json(tree: Tree) -> Any:
    """`{"double": [1.5, null], "names": {"character": ["a", "b"]}}`. A named list is `{"list": {name: ...}}`."""
    kind, values, attributes = tree["type"], tree["values"], dict(tree["attributes"])
    if kind == "NULL":
        return None
    if kind == "list":
        values = [tree_to_json(item) for item in values]
        names = attributes["names"]["values"] if "names" in attributes else [None]
        if None not in names and len(set(names)) == len(names):
            values = dict(zip(attributes.pop("names")["values"], values, strict=True))
    elif kind == "double":
        values = [None if math.isnan(x) else _INFINITIES.get(x, x) for x in np.frombuffer(values).tolist()]
    elif kind in DTYPES:
        values = [None if x == NA_INTEGER else x for x in np.frombuffer(values, DTYPES[kind]).tolist()]
    return {kind: values} | {name: tree_to_json(attribute) for name, attribute in attributes.items()}


def tree_from_json(stored: Any) -> Tree:
    if stored is None:
        return {"type": "NULL", "values": [], "attributes": {}}
    [kind] = (key for key in stored if key in (*_VECTORS, "list"))
    values = stored[kind]
    attributes = {name: tree_from_json(attribute) for name, attribute in stored.items() if name != kind}
    if isinstance(values, dict):
        attributes["names"] = tree_from_json({"character": list(values)})
        values = list(values.values())
    if kind == "list":
        values = [tree_from_json(item) for item in values]
    elif kind in DTYPES:
        missing = math.nan if kind == "double" else NA_INTEGER
        values = np.array([missing if x is None else float(x) for x in values]).astype(DTYPES[kind]).tobytes()
    return {"type": kind, "values": values, "attributes": attributes}


def dumps(document: Any, indent: str = "") -> str:
    """JSON with objects opened down to the vectors."""
    if not isinstance(document, dict) or not document or any(isinstance(document.get(k), list) for k in _VECTORS):
        return json.dumps(document, ensure_ascii=False, allow_nan=False)
    inner = indent + " "
    lines = (f"{inner}{json.dumps(key, ensure_ascii=False)}: {dumps(value, inner)}" for key, value in document.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
