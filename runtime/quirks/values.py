"""Axis values: checking them against their declaration, and making them immutable."""

from collections.abc import Mapping
from typing import Any, NoReturn

import quirks

Spec = Mapping[str, Any]
"""The declaration of an axis, a record's field or a map's values, as it stands in rules.json."""
Values = dict[str, Any]

UNUSABLE = "unusable values"
"""Marks values from which some were left out. No axis can have this key."""
MAX_NESTING = 64
_TYPES: dict[str, tuple[Any, str]] = {
    "bool": ((bool,), "true or false"),
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
    "string": ((str,), "a string"),
    "list": ((list, tuple), "a list of strings"),
    "record": ((dict, Mapping), "a block of fields"),
    "map": ((dict, Mapping), "a block of keys and values"),
}
TYPES = frozenset([*_TYPES, "json"])


class FrozenMap(dict[str, Any]):
    """A dict that cannot change, so that it still compares, prints and serialises as one."""

    __slots__ = ()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("resolved values are immutable; pass overrides= to resolve() instead")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return FrozenMap, (dict(self),)


def path_of(axis: Spec) -> str:
    return f"{axis['namespace']}.{axis['key']}"


def freeze(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (list, tuple)):
        return tuple([item if type(item) is str else freeze(item) for item in value])
    return FrozenMap({key: freeze(item) for key, item in value.items()})


def thaw(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: thaw(item) for key, item in value.items()}
    return [thaw(item) for item in value] if isinstance(value, (list, tuple)) else value


def same(a: Any, b: Any) -> bool:
    """Equality as in JSON, where true is not 1."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(item, b[key]) for key, item in a.items())
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def problem(spec: Spec, value: Any, *, new_fields: bool = False) -> str | None:
    """Why `spec` does not allow `value`, or None. `new_fields` lets a record have fields that are new."""
    kind = spec["type"]
    if kind == "json":
        return None if _is_json(value, MAX_NESTING) else f"expected JSON at most {MAX_NESTING} levels deep"
    types, expected = _TYPES.get(kind) or ((), f"the unknown type {kind!r}")
    if not isinstance(value, types) or (type(value) is bool and kind != "bool"):
        return f"expected {expected}, not {value!r:.60}"
    if kind in ("record", "map"):
        return _block_problem(spec, value, new_fields)
    if kind in ("string", "list"):
        allowed = spec.get("values")
        for item in (value,) if kind == "string" else value:
            if allowed and item in allowed:
                continue
            if not isinstance(item, str):
                return f"expected {expected}, not {value!r:.60}"
            if allowed:
                return f"{item!r:.60} is not one of {', '.join(allowed)}{quirks.errors.did_you_mean(item, allowed)}"
    elif value - value != 0:
        return f"expected a finite number, not {value}"
    elif value < spec.get("min", value):
        return f"{value} is below the minimum, {spec['min']}"
    elif value > spec.get("max", value):
        return f"{value} is above the maximum, {spec['max']}"
    return None


def _block_problem(spec: Spec, block: Mapping[Any, Any], new_fields: bool) -> str | None:
    fields = spec.get("fields", {})
    known = fields if spec["type"] == "record" else spec.get("keys")
    for key, item in block.items():
        if not isinstance(key, str) or (known is not None and key not in known):
            if not (new_fields and spec["type"] == "record" and _is_json(item, MAX_NESTING)):
                return f"unknown key {key!r}{quirks.errors.did_you_mean(str(key), known or ())}"
        elif new_fields and key in fields and fields[key]["type"] not in TYPES and _is_json(item, MAX_NESTING):
            continue
        elif found := problem(fields.get(key) or spec["value"], item, new_fields=new_fields):
            return f"{key}: {found}"
    missing = [name for name, field in fields.items() if field.get("required") and name not in block]
    return f"the field {missing[0]!r} is missing" if missing and block else None


def _is_json(value: Any, depth: int) -> bool:
    if value is None or isinstance(value, (str, int)):
        return True
    if isinstance(value, float):
        return value - value == 0
    if isinstance(value, (list, tuple)):
        return depth > 0 and all(_is_json(item, depth - 1) for item in value)
    if isinstance(value, Mapping):
        return depth > 0 and all(isinstance(key, str) and _is_json(item, depth - 1) for key, item in value.items())
    return False
