"""Loading rules.json, and what this runtime can use of it."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import quirks
from quirks.matching import BELOW_RULES, Cascade, Entry, Layer, fold
from quirks.policy import ResultTypes, freeze
from quirks.taxonomy import Taxonomy

FORMAT = 1
MAX_RULES_BYTES = 32 * 1024 * 1024
MAX_RULES = 50_000
MAX_LIKE = 16
"""Through how many steps a host can be like another."""
SHAPE_ERRORS = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What using a document of the wrong shape raises."""
_PARTS = {"axes": list, "taxonomy": dict, "hosts": list, "rules": list, "date": str}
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

Spec = Mapping[str, Any]
"""The declaration of an axis, a record's field or a map's values, as it stands in rules.json."""
Values = dict[str, Any]
Document = Mapping[str, Any]
Path = str | os.PathLike[str]


def understood_hosts(entries: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Without those of a newer file that have no name, or a condition that this runtime cannot test."""
    return [entry for entry in entries if "name" in entry and "when" not in entry]


class Hosts:
    """The declared hosts. A later declaration of a name adds to an earlier one."""

    def __init__(self, entries: Iterable[Mapping[str, Any]]) -> None:
        self.declared: dict[str, dict[str, Any]] = {}
        self._names: dict[str, str] = {}
        for entry in understood_hosts(entries):
            name = entry["name"]
            earlier = self.declared.pop(name, {})
            lists = {key: earlier.get(key, []) + entry.get(key, []) for key in ("aliases", "domains", "ports")}
            self.declared[name] = {**earlier, **entry, **lists}
            self._names.update(dict.fromkeys([name, *entry.get("aliases", ())], name))

    def canonical(self, name: str | None) -> str | None:
        name = name and fold(name)
        return self._names.get(name, name) if name else None

    def chain(self, provider: str | None) -> list[str | None]:
        """The providers whose rules apply to this one: those that it behaves like, then itself."""
        names = [provider]
        while (like := self.declared.get(names[0] or "", {}).get("like")) and like not in names:
            if len(names) > MAX_LIKE:
                break
            names.insert(0, like)
        return names

    def default_api(self, provider: str | None) -> str | None:
        api = None
        for name in self.chain(provider):
            api = self.declared.get(name or "", {}).get("api") or api
        return api


class Rules:
    """A rules.json, or a stack of them with the base first. Safe to share between threads."""

    def __init__(self, documents: Sequence[Document] = ()) -> None:
        """With no documents, every axis is without a value."""
        self.documents = tuple(documents)
        self.date: str | None = documents[0].get("date") if documents else None
        """The date of the base."""
        self.axes: dict[str, Spec] = {axis["name"]: axis for document in documents for axis in document["axes"]}
        self.taxonomy = Taxonomy([document["taxonomy"] for document in documents])
        self.hosts = Hosts([host for document in documents for host in document.get("hosts", ())])
        self.cascades = [Cascade(document["rules"]) for document in documents]
        self.by_namespace: dict[str, dict[str, Spec]] = {}
        for name, axis in self.axes.items():
            self.by_namespace.setdefault(axis["namespace"], {})[name] = axis
        self.types = ResultTypes(self.by_namespace)
        if any(" _" in " ".join(["", name, *keys]) for name, keys in self.types.declared.items()):
            raise ValueError("an axis would replace a private attribute of the results")
        self.with_defaults = [axis for axis in self.axes.values() if "default" in axis or "api_defaults" in axis]
        # The resolver's caches live here so that they go when the rules do.
        self.routes: dict[Any, dict[Any, Any]] = {}
        self.misses = 0
        self._defaults: dict[tuple[str, str | None], list[Layer]] = {}
        self._checked: dict[tuple[str, int], Values] = {}

    def forget(self) -> None:
        self.routes, self._defaults, self.misses = {}, {}, 0
        for cascade in self.cascades:
            for index in list(cascade.indexes.values()):
                index.selected = {}

    @cached_property
    def axes_by_path(self) -> dict[str, Spec]:
        return {path_of(axis): axis for axis in self.axes.values()}

    def find_axis(self, name: str) -> Spec | None:
        """An axis by its name (`thinking-mode`) or its path (`thinking.mode`)."""
        return self.axes.get(name) or self.axes_by_path.get(name)

    def defaults(self, namespace: str, api: str | None) -> list[Layer]:
        """The axes' general defaults, and then those for the API."""
        key, known = (namespace, api), self._defaults
        if key not in known:
            axes = [axis for axis in self.with_defaults if axis["namespace"] == namespace]
            general = {axis["name"]: axis["default"] for axis in axes if "default" in axis}
            own = {axis["name"]: axis["api_defaults"][api] for axis in axes if api in axis.get("api_defaults", ())}
            checked = [self._check(values, namespace, "a default") for values in (general, own)]
            for values in checked:
                values.pop(UNUSABLE, None)
            known[key] = [(BELOW_RULES, "default", None, values) for values in checked]
        return known[key]

    def values_of(self, entry: Entry, namespace: str) -> Values:
        """The frozen values that a rule gives to a namespace, by key."""
        key = namespace, id(entry)
        if key not in self._checked:
            self._checked[key] = self._check(entry[2], namespace, entry[0])
        return self._checked[key]

    def _check(self, values: Values, namespace: str, origin: str) -> Values:
        found: Values = {}
        axes = self.by_namespace.get(namespace, {})
        for name, value in values.items():
            if name in axes:
                if reason := self.unusable(axes[name], value):
                    quirks.errors.warn(f"{origin}: {name} is ignored: {reason}")
                    found[UNUSABLE] = None
                else:
                    found[axes[name]["key"]] = freeze(value)
        return found

    def unusable(self, axis: Spec, value: Any) -> str | None:
        """Why this runtime cannot use a value from these rules, or None."""
        found = problem(axis, value, new_fields=True)
        if not found and "builtin" in axis and (own := as_shipped(axis)) is not axis:
            found = problem(own, value, new_fields=True)
        return found

    def blame(self, name: str = "the rules") -> None:
        """Raise a RulesError that names the place, if a document has the wrong shape."""
        for document in self.documents:
            check_fully(document, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, (self.documents,)

    def __repr__(self) -> str:
        return f"<Rules: {sum(len(document['rules']) for document in self.documents)} rules, dated {self.date}>"


def load(path: Path | None = None, base: Rules | Path | None = None) -> Rules:
    """Read compiled rules, or the bundled ones if there is no `path`.

    With a `base` (rules, a path or "bundled") the file is stacked on it as an overlay. A file that was
    compiled with `--base` is stacked on the bundled rules unless another base is given.
    """
    return bundled() if path is None else stack(read_document(path), base, os.fspath(path))


def stack(document: Document, base: Rules | Path | None = None, name: str = "the rules") -> Rules:
    if base == "bundled" or (base is None and document.get("overlay")):
        base = bundled()
    elif base is not None and not isinstance(base, Rules):
        base = load(base)
    try:
        return Rules([*(base.documents if base else ()), document])
    except SHAPE_ERRORS:
        check_fully(document, name)
        raise


@cache
def bundled() -> Rules:
    """The rules that ship with the package."""
    return load(bundled_path())


def bundled_path() -> str:
    package = os.path.dirname(__file__)
    shipped = os.path.join(package, "rules.json")
    # A checkout keeps the only copy in build/, so that a recompile shows at once.
    return shipped if os.path.exists(shipped) else os.path.normpath(os.path.join(package, "../../build/rules.json"))


def read_document(path: Path) -> Document:
    return parse_document(read_bytes(path), os.fspath(path))


def read_bytes(path: Path, limit: int = MAX_RULES_BYTES) -> bytes:
    """A file's content, cut off one byte past the limit."""
    try:
        with open(os.fspath(path), "rb") as file:
            # A buffer as large as the limit is slow to get, so only what outruns its size, as a pipe does, gets one.
            size = os.fstat(file.fileno()).st_size
            data = file.read(min(size, limit) + 1)
            return data + file.read(limit + 1 - len(data)) if len(data) > size else data
    except OSError as error:
        raise quirks.RulesError(f"{os.fspath(path)}: {error.strerror}") from None


def parse_document(data: bytes, name: str) -> Document:
    """Decode a rules.json and check its format. `name` says in errors where it came from."""
    if len(data) > MAX_RULES_BYTES:
        raise quirks.RulesError(f"{name}: larger than the limit of {MAX_RULES_BYTES >> 20} MiB")
    try:
        document: Document = json.loads(data)
    except RecursionError:
        raise quirks.RulesError(f"{name}: not a rules.json: nested too deeply") from None
    except ValueError as error:
        raise quirks.RulesError(f"{name}: not valid JSON: {error}") from None
    if type(document) is not dict or "format" not in document:
        raise quirks.RulesError(f"{name}: not a rules.json: it has no `format`")
    if type(document["format"]) is not int or document["format"] != FORMAT:
        raise quirks.RulesError(
            f"{name}: format {document['format']!r:.40} is unknown; this model-quirks reads {FORMAT}"
        )
    if any(type(document.get(key, kind())) is not kind for key, kind in _PARTS.items()):
        check_fully(document, name)
    if len(document.get("rules", ())) > MAX_RULES:
        raise quirks.RulesError(f"{name}: more than the limit of {MAX_RULES:,} rules")
    return document


def check_fully(document: Document, name: str) -> None:
    # Full validation is slow to import, so the core calls on it only to explain a failure.
    from quirks.document import check

    check(document, name)


def shipped() -> Rules:
    """The rules that this runtime was built with. It has code for their axes and values."""
    try:
        return bundled()
    except quirks.RulesError:
        return Rules()  # Other rules must keep working when the bundled ones are damaged.


def shipped_axes() -> Mapping[str, Spec]:
    return shipped().axes


def as_shipped(axis: Spec) -> Spec:
    """This runtime's own declaration of a builtin axis. It goes by path, as that is what code reads."""
    return shipped().axes_by_path.get(path_of(axis), axis) if axis.get("builtin") else axis


def path_of(axis: Spec) -> str:
    return f"{axis['namespace']}.{axis['key']}"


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
