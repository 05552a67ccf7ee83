"""What `resolve` and `resolve_cascade` return, immutable down to the values."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

import quirks

if TYPE_CHECKING:
    from quirks.axes import Namespaces
    from quirks.explain import Explanation
    from quirks.identity import Identity
    from quirks.resolver import Route
    from quirks.rule import Rule, Target
    from quirks.rules import Rules, Spec
    from quirks.taxonomy import Facts

    T = TypeVar("T")
else:
    Namespaces = object

SHIPPED_NAMESPACES = frozenset(["wire", "thinking", "catalog", "reply", "local"])
Answer = dict[str, Any]
"""The attributes that the results share which have one route and one set of matching rules."""
_MUTABLE = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}


class FrozenMap(dict[str, Any]):
    """A dict that cannot change, so that it still compares, prints and serialises as one."""

    __slots__ = ()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("resolved values are immutable; pass overrides= to resolve() instead")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return FrozenMap, (dict(self),)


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


class _Immutable:
    if not TYPE_CHECKING:  # Type checkers would take this to allow any attribute.

        def __setattr__(self, name: str, value: object = None) -> NoReturn:
            raise AttributeError("results are immutable; pass overrides= to resolve() instead")

        __delattr__ = __setattr__

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Namespace(_Immutable):
    """Values are instance attributes. Subclasses hold None for each declared axis."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> None:
            from quirks.axes import NAMESPACES

            # The helpers' axes read as None on rules that are too old, or too empty, to declare them.
            if not name.startswith("_") and hasattr(NAMESPACES.get(type(self).__name__), name):
                return
            known = [known for known in dir(self) if not known.startswith("_")]
            hint = "" if name.startswith("_") else quirks.errors.did_you_mean(name, known)
            raise AttributeError(f"{type(self).__name__} has no axis {name!r}{hint}")

    def __reduce__(self) -> tuple[Any, ...]:
        declared = dict.fromkeys(name for name in vars(type(self)) if not name.startswith("_"))
        return _namespace, (type(self).__name__, declared, dict(vars(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Namespace) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(frozenset(vars(self)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


class _WhenRead:
    """Works out a namespace when it is first read, and then steps aside. Most callers read only some."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, result: "Assignments | None", _: type) -> object:
        if result is None:
            return self
        answer = result.__dict__
        namespace = answer[self._name] = answer["_route"].namespace(self._name, answer["_matched"])
        return namespace


class Assignments(_Immutable, Namespaces):
    """Axis values by namespace, as in `result.thinking.mode`."""

    __slots__ = ("_target",)
    _target: "Target"
    # These and the namespaces are in `__dict__`, which is an `Answer`.
    _route: "Route"
    _matched: int
    _derived: "dict[Callable[..., Any], Any] | None" = None

    def as_dict(self) -> dict[str, dict[str, Any]]:
        """Plain JSON of the axes that have a value."""
        route = self._route
        return {
            name: {key: thaw(value) for key, value in vars(getattr(self, name)).items() if value is not None}
            for name in dict.fromkeys([*route.rules.types.declared, *route.overrides])
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Assignments) and (self._about(), self.as_dict()) == (other._about(), other.as_dict())

    def _about(self) -> object:
        return None

    def __hash__(self) -> int:
        return hash((self._about(), frozenset(key for axes in self.as_dict().values() for key in axes)))

    def __reduce__(self) -> tuple[Any, ...]:
        return quirks.resolve_cascade, (self._target, self._route.rules)

    def __repr__(self) -> str:
        return f"Assignments({self.as_dict()})"


class Policy(Assignments):
    """Everything that the rules say about one model on one host."""

    __slots__ = ("_facts", "_model")
    _facts: "Facts"
    _model: str

    @property
    def provider(self) -> str | None:
        """The provider that `resolve` settled on."""
        return self._route.provider

    @property
    def model(self) -> str:
        return self._model

    @property
    def api(self) -> str | None:
        """The API that was asked for, or else the host's default."""
        return self._route.api

    @property
    def purpose(self) -> str | None:
        return self._route.purpose

    @property
    def identity(self) -> "Identity":
        return quirks.Identity(*self._facts)

    @property
    def rules(self) -> "Rules":
        return self._route.rules

    @property
    def overrides(self) -> dict[str, Any]:
        """The caller's overrides, merged, by namespace and key."""
        return dict(thaw(self._route.overrides))

    @property
    def target(self) -> "Target":
        return quirks.Target(self.provider, self.model, self.api, *self.identity[:3], self.purpose)

    def _about(self) -> object:
        return self.target

    def origin(self, axis: str) -> "tuple[str, Rule | None] | None":
        """The layer (default, cascade, overlay, override or forced) and rule that gave an axis its value."""
        from quirks.rule import Rule

        spec = self.rules.find_axis(axis)
        namespace, _, key = (spec["namespace"], "", spec["key"]) if spec else axis.partition(".")
        for _, layer, entry, values in reversed(self._route.layers(namespace, self._matched)):
            if key in values:
                return layer, Rule(entry) if entry else None
        return None

    def derived(self, build: "Callable[[Policy], T]") -> "T":
        """`build(policy)`, computed once for the policies that differ only in model and identity."""
        known = self._derived or vars(self).setdefault("_derived", {})
        if build not in known:
            known[build] = build(self)
        found: T = known[build]
        return found

    def explain(self, axis: str | None = None) -> "Explanation":
        """How the id was classified, and why each axis (or one) has its value."""
        from quirks.explain import explain

        return explain(self, axis)

    def __reduce__(self) -> tuple[Any, ...]:
        call = self.provider, self.model, self.api, None, self.purpose, self.overrides or None, self.rules
        return quirks.resolve, call

    def __repr__(self) -> str:
        return f"Policy({self.provider!r}, {self.model!r}, api={self.api!r}, {self.as_dict()})"


# Results always have the shipped namespaces, so that the helpers work on any rules.
for _name in SHIPPED_NAMESPACES:
    setattr(Assignments, _name, _WhenRead(_name))


class ResultTypes:
    """The classes of results for one vocabulary."""

    def __init__(self, axes: "Mapping[str, Mapping[str, Spec]]") -> None:
        """`axes` are by namespace and name."""
        self.declared = {
            name: dict.fromkeys(map(itemgetter("key"), specs.values())) for name, specs in axes.items() if is_free(name)
        }
        self._namespaces: dict[str, type[Namespace]] = {}
        self.assignments: type[Assignments] = Assignments
        self.policy: type[Policy] = Policy
        if further := {name: _WhenRead(name) for name in self.declared.keys() - SHIPPED_NAMESPACES}:
            self.assignments = type("Assignments", (Assignments,), {"__slots__": (), **further})
            self.policy = type("Policy", (Policy,), {"__slots__": (), **further})
        self.unfinished: type[Policy] = type("Policy", (self.policy,), _MUTABLE)
        """A policy is filled in as one of these, and then changes its class. Forcing each field is slower."""

    def namespace(self, name: str, values: dict[str, Any]) -> Namespace:
        if name not in self._namespaces:
            self._namespaces[name] = type(name, (Namespace,), self.declared.get(name, {}))
        namespace = self._namespaces[name]()
        _set_values(namespace, values)
        return namespace


_set_values = vars(_Immutable)["__dict__"].__set__


def _namespace(name: str, declared: dict[str, None], values: dict[str, Any]) -> Namespace:
    namespace: Namespace = type(name, (Namespace,), declared)()
    _set_values(namespace, values)
    return namespace


def is_free(namespace: str) -> bool:
    """Whether a namespace can have this name without hiding another attribute of a policy."""
    return namespace in SHIPPED_NAMESPACES or (namespace.isidentifier() and not hasattr(Policy, namespace))
