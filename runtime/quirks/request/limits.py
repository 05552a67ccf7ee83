"""The limits on a request's fields, each set under its condition."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any

from quirks.policy import Policy, same
from quirks.request.apis import GOOGLE, Api, digest, snake_case
from quirks.request.changes import ABSENT, Path
from quirks.request.dialect import LEVELS, nearest_level
from quirks.request.draft import Draft

_CONDITIONS: dict[str, Callable[[Draft], bool] | None] = {
    "host-limits": None,
    "model-limits": None,
    "route-limits": None,
    "limits-while-thinking": lambda draft: bool(draft.thinking),
    "limits-without-thinking": lambda draft: not draft.thinking,
    "limits-with-budget": lambda draft: draft.has_budget,
    "limits-while-greedy": lambda draft: draft.get(draft.api.paths("temperature")[0]) == 0,
    "limits-with-built-in-tools": lambda draft: draft.has_built_in_tools,
    "limits-with-tools": lambda draft: draft.has_tools,
    "limits-without-tools": lambda draft: not draft.has_tools,
    "limits-unstreamed": lambda draft: not draft.body.get("stream"),
}
_PROTECTED = frozenset(
    {"model", "stream", "messages", "input", "contents", "system", "systemInstruction", "system_instruction"}
    | {"instructions", "prompt", "request", "previous_response_id", "conversation", "cachedContent", "cached_content"}
    | {"provider", "models", "route", "base_url", "api_base", "extra_headers", "headers"}
)
"""Rules may have been downloaded, so no limit reaches the caller's text or where the request goes."""
_BOOKKEEPING = frozenset(
    {"metadata", "user", "safety_identifier", "store", "stream_options", "service_tier"}
    | {"prompt_cache_key", "prompt_cache_retention", "prompt_cache_options", "cache_control"}
)
"""Fields that do not shape the reply."""
_NEUTRAL = {"temperature": 1, "top_p": 1, "n": 1, "tool_choice": "auto", "parallel_tool_calls": True}
_NEUTRAL |= {"presence_penalty": 0, "frequency_penalty": 0, "logprobs": False, "top_logprobs": 0}

Check = tuple[str, Path, str, Any]
"""A field's name in the rules, its path, the kind of limit, and that limit's value."""


class Limits:
    """The value of one axis."""

    def __init__(self, axis: str, record: Mapping[str, Any], api: Api) -> None:
        self.axis, self.record, self.applies = axis, record, _CONDITIONS[axis]
        self.checks: list[Check] = []
        for kind in ("rejected", "fixed", "allowed", "levels", "min", "max", "rejected_members", "needs", "yields"):
            limits = record.get(kind) or {}
            for name in limits:
                limit: Any = None if kind == "rejected" else limits[name]
                if kind in ("needs", "yields"):
                    limit = [path for other in ([limit] if kind == "needs" else limit) for path in api.paths(other)]
                for path in api.paths(name):
                    # A name can stand for several fields, none of which gives way to itself.
                    own = [other for other in limit if other != path] if kind == "yields" else limit
                    if path[0] not in _PROTECTED and (own or kind != "yields"):
                        self.checks.append((name, path, kind, own))
        self.by_root: dict[object, list[tuple[bool, str, Check]]] = {}
        """Each check with whether it is between fields, and the axis."""
        for check in self.checks:
            for root in {check[1][0], snake_case(str(check[1][0]))} if api is GOOGLE else check[1][:1]:
                self.by_root.setdefault(root, []).append((check[2] in ("needs", "yields"), axis, check))


def read_limits(policy: Policy, api: Api) -> list[Limits]:
    records = {axis: getattr(policy.wire, axis.replace("-", "_")) for axis in _CONDITIONS}
    return [Limits(axis, record, api) for axis, record in records.items() if record]


def in_force(draft: Draft, limits: list[Limits]) -> list[Limits]:
    return [each for each in limits if each.applies is None or each.applies(draft)]


@lru_cache(1024)
def _concerning(active: tuple[Limits, ...], roots: tuple[str, ...]) -> list[tuple[bool, str, Check]]:
    """The checks for a body with these keys. Those between fields depend on what the others leave, so come last."""
    return sorted(
        (check for each in active for root in roots for check in each.by_root.get(root, ())), key=itemgetter(0)
    )


def enforce(draft: Draft, active: list[Limits]) -> None:
    for _, axis, (name, path, kind, limit) in _concerning(tuple(active), tuple(draft.body)):
        value = draft.get(path)
        if value is ABSENT or (value is None and kind not in ("rejected", "needs")):
            continue
        replacement = _limited(draft, value, kind, limit)
        if replacement is not value:
            matters = _matters(draft, name, path, value) and not _is_moot(draft, axis, name, kind, limit, value)
            if replacement is ABSENT:
                draft.remove(path, axis, matters and not (kind == "yields" and _is_reasoning(path)))
            else:
                draft.set(path, replacement, axis, matters)


def allows(draft: Draft, active: list[Limits], name: str, value: Any) -> bool:
    """Whether a field could be added with this value, and would then be left alone and displace nothing."""
    paths = draft.api.paths(name)
    for other, path, kind, limit in _checks(active):
        if other == name and _limited(draft, value, kind, limit) is not value:
            return False
        if kind == "yields" and paths[0] in limit and draft.get(path) is not ABSENT:
            return False
    return True


def _checks(active: list[Limits]) -> Iterator[Check]:
    return (check for each in active for check in each.checks)


def _limited(draft: Draft, value: Any, kind: str, limit: Any) -> Any:
    """The value itself if it may stay, or else what takes its place."""
    if kind == "min":
        return _plain(limit) if type(value) in (int, float) and value < limit else value
    if kind == "max":
        if type(value) in (int, float):
            return _plain(limit) if value > limit else value
        return _shortened(value, int(limit)) if isinstance(value, list | tuple | str) and len(value) > limit else value
    if kind == "levels":
        if value in limit or value not in LEVELS:
            return value
        return nearest_level(value, limit) or ABSENT
    if kind == "rejected_members":
        members = value if isinstance(value, list | tuple) else ()
        kept = [m for m in members if not str(m.get("type") if isinstance(m, dict) else m).startswith(tuple(limit))]
        return value if len(kept) == len(members) else kept or ABSENT
    if kind == "fixed":
        stays = same(value, limit)
    elif kind == "allowed":
        stays = value in limit
    elif kind == "needs":
        stays = any(draft.get(path) for path in limit)
    else:
        stays = kind == "yields" and all(draft.get(path) in (ABSENT, None) for path in limit)
    return value if stays else ABSENT


def _shortened(value: Any, length: int) -> Any:
    if not isinstance(value, str):
        return list(value[:length])
    # A limit too short for a hash is one on a list, which the caller wrote as its only member.
    return digest(value, length) if length >= 32 else value


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number


def _matters(draft: Draft, name: str, path: Path, value: Any) -> bool:
    if name in ("tool_choice", "parallel_tool_calls") and not draft.has_tools:
        return False
    return path[0] not in _BOOKKEEPING and value not in (None, [], {}, _NEUTRAL.get(name))


def _is_moot(draft: Draft, axis: str, name: str, kind: str, limit: Any, value: Any) -> bool:
    """Whether what a limit takes away could have had no effect."""
    if kind == "yields":
        return any(same(draft.get(other), value) for other in limit)
    return name != "tools" if kind == "rejected_members" else axis == "limits-while-greedy" and name == "top_p"


def _is_reasoning(path: Path) -> bool:
    """Of two ways to ask for reasoning, the one that stays still asks."""
    return any("think" in str(key) or "reasoning" in str(key) for key in path)
