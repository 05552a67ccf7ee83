"""Checking and merging a caller's overrides."""

from collections.abc import Iterable, Mapping
from typing import Any

from quirks.errors import OverrideError, did_you_mean
from quirks.policy import freeze
from quirks.rules import Rules, Spec, as_shipped, path_of, problem, shipped

Overrides = Mapping[str, Any] | Iterable[Mapping[str, Any] | None]


def merge_overrides(rules: Rules, overrides: Overrides) -> dict[str, dict[str, Any]]:
    """Frozen values by namespace and key. None takes an axis's value away."""
    layers = overrides if isinstance(overrides, Iterable) and not isinstance(overrides, Mapping) else [overrides]
    merged: dict[str, dict[str, Any]] = {}
    for layer in layers:
        if not isinstance(layer, Mapping | None):
            raise OverrideError(f"overrides must be a mapping or several, not {type(layer).__name__}")
        for name, value in (layer or {}).items():
            nested = isinstance(value, Mapping) and "." not in str(name) and not _find(rules, name)
            for path, item in [(f"{name}.{key}", v) for key, v in value.items()] if nested else [(str(name), value)]:
                axis = _axis(rules, path)
                if item is not None and (found := problem(axis, item)):
                    raise OverrideError(f"override of {path}: {found}")
                merged.setdefault(axis["namespace"], {})[axis["key"]] = freeze(item)
    return merged


def _find(rules: Rules, name: str) -> Spec | None:
    # Overrides written for this runtime's axes stay valid on newer, older and empty rules.
    axis = rules.find_axis(name)
    return as_shipped(axis) if axis else shipped().find_axis(name)


def _axis(rules: Rules, name: str) -> Spec:
    axis = _find(rules, name)
    if axis is None:
        known = map(path_of, rules.axes.values()) if "." in name else rules.axes
        raise OverrideError(f"override of an unknown axis {name!r}{did_you_mean(name, known)}")
    return axis
