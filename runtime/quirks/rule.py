"""A target, and a rule with its conditions read, for code that looks at rules one by one."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from quirks.matching import DIMENSIONS, ESCAPES, Entry, Rank, parse_range, rank_of, read_condition

NAME_DIMENSIONS = ("provider", "api", "class", "family", "purpose")


class Target(NamedTuple):
    """The facts that rules select on."""

    provider: str | None
    model: str
    api: str | None = None
    class_: str | None = None
    family: str | None = None
    revision: str | None = None
    purpose: str | None = None

    def as_dict(self) -> dict[str, str | None]:
        return {name.rstrip("_"): fact for name, fact in self._asdict().items()}


class Rule:
    """A dimension that the rule leaves open is None. An unknown or invalid condition raises ValueError."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.file: str = entry[0]
        self.selector: str = entry[1]
        self.values: dict[str, Any] = entry[2]
        try:
            self.force, _, self.dimensions, self.priority = rank_of(entry, 0)
        except (AttributeError, TypeError):
            raise ValueError("its options are invalid") from None
        options = entry[3] if len(entry) > 3 else {}
        self.why: str | None = options.get("why")
        self.ref: str | None = options.get("ref")
        conditions = [read_condition(text) for text in self.selector.split(",")] if self.selector else []
        self.conditions = dict(conditions)
        if len(self.conditions) < len(conditions) or "provider" in [*self.conditions][1:]:
            raise ValueError("a condition is out of place")
        get = self.conditions.get
        self.names = tuple([frozenset(get(name, ())) or None for name in NAME_DIMENSIONS])
        self.provider, self.api, self.class_, self.family, self.purpose = self.names
        self.ranges = tuple(map(parse_range, get("revision", ()))) or None
        self.ids = frozenset([name for name in get("models", ()) if "*" not in name])
        self.globs = tuple([tuple(name.split("*")) for name in get("models", ()) if "*" in name])
        self.tokens = frozenset(get("tokens", ()))
        self.has_models = bool(self.ids or self.globs or self.tokens)

    def rank(self, exactness: int) -> Rank:
        return self.force, exactness, self.dimensions, self.priority

    def __str__(self) -> str:
        return f"{self.file}: {self.selector}"

    def __repr__(self) -> str:
        return f"<Rule {self}>"


def entry_for(file: str, conditions: Mapping[str, Iterable[str]], values: dict[str, Any], **options: object) -> Entry:
    """A rule as it stands in rules.json."""
    written = [f"{name} {' | '.join(map(_escaped, conditions[name]))}" for name in DIMENSIONS if name in conditions]
    given = {name: value for name, value in options.items() if value}
    return [file, ", ".join(written), values, *([given] if given else [])]


def _escaped(name: str) -> str:
    for character, escape in ESCAPES:
        name = name.replace(character, escape)
    return name


def readable_rules(entries: Iterable[Entry]) -> list[Rule]:
    """The rules of a document, less those that the resolver skips."""
    rules = []
    for entry in entries:
        try:
            rules.append(Rule(entry))
        except ValueError:
            continue
    return rules
