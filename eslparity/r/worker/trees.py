"""R objects to the trees of `eslparity.r.values` and back. All is copied: a view may outlive its data."""

from typing import Any

from rpy2 import rinterface

_KEPT_ATTRIBUTES = ("dim", "dimnames", "names", "levels", "class", "row.names", "tzone", "units")
_NUMERIC: dict[str, tuple[Any, Any]] = {
    "double": (rinterface.FloatSexpVector, "d"),
    "integer": (rinterface.IntSexpVector, "i"),
    "logical": (rinterface.BoolSexpVector, "i"),
}


def build(tree: dict[str, Any]) -> Any:
    kind, values = tree["type"], tree["values"]
    if kind == "NULL":
        return rinterface.NULL
    if kind == "list":
        built = rinterface.ListSexpVector([build(item) for item in values])
    elif kind == "character":
        built = rinterface.StrSexpVector([rinterface.NA_Character if s is None else s for s in values])
    else:
        vector, code = _NUMERIC[kind]
        built = vector.from_memoryview(memoryview(values).cast(code)) if values else vector([])
    for name, attribute in tree["attributes"].items():
        built = rinterface.baseenv["attr<-"](built, name, build(attribute))  # a slot would not mark a class
    return built


def build_plain(value: Any) -> Any:
    """From dicts, lists, text, numbers and None, for a sender that has not loaded numpy."""
    if isinstance(value, dict):
        built = build_plain(list(value.values()))
        built.do_slot_assign("names", rinterface.StrSexpVector(list(value)))
        return built
    if isinstance(value, list):
        return rinterface.ListSexpVector([build_plain(item) for item in value])
    if isinstance(value, bytes):  # a path, which need not be UTF-8
        return rinterface.baseenv["rawToChar"](rinterface.ByteSexpVector(value))
    if isinstance(value, bool):
        return rinterface.BoolSexpVector([value])
    if isinstance(value, int | float):
        return rinterface.FloatSexpVector([value])
    return rinterface.NULL if value is None else rinterface.StrSexpVector([str(value)])


def flatten(value: Any) -> dict[str, Any]:
    """`value` has passed through `portable` of bridge.R, so it holds nothing but vectors and lists."""
    if value is rinterface.NULL or value.typeof == rinterface.RTYPES.NILSXP:
        return {"type": "NULL", "values": [], "attributes": {}}
    values: Any
    if isinstance(value, rinterface.ListSexpVector):
        kind, values = "list", [flatten(item) for item in value]
    elif isinstance(value, rinterface.StrSexpVector):
        kind, values = "character", [s if isinstance(s, str) else None for s in value]
    else:
        kind = next(name for name, (vector, _) in _NUMERIC.items() if isinstance(value, vector))
        values = value.memoryview().tobytes(order="F") if len(value) else b""
    present = set(value.list_attrs())
    attributes = {name: flatten(value.do_slot(name)) for name in _KEPT_ATTRIBUTES if name in present}
    return {"type": kind, "values": values, "attributes": attributes}
