"""The rules that would match a target but for one condition."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

from quirks.matching import fold, glob_matches, has_token, parse_range, parse_revision
from quirks.rule import Rule, Target, readable_rules
from quirks.rules import Rules

DIMENSIONS = ("revision", "family", "models", "api", "purpose", "class", "provider")
"""Those that most often explain a surprise come first."""


class Conditions:
    """Each condition of each rule, tested apart from the others. A set of rules has one bit for each."""

    def __init__(self, rules: Rules) -> None:
        self._rules = [rule for document in rules.documents for rule in readable_rules(document["rules"])]
        self._rules.sort(key=lambda rule: -rule.dimensions)
        self.by_entry = {id(rule.entry): rule for rule in self._rules}
        self._selective = dict.fromkeys(DIMENSIONS, 0)
        self._by_text: dict[str, dict[str, int]] = {name: {} for name in (*DIMENSIONS, "tokens")}
        for position, rule in enumerate(self._rules):
            for name, texts in rule.conditions.items():
                self._selective["models" if name == "tokens" else name] |= 1 << position
                for text in texts:
                    self._by_text[name][text] = self._by_text[name].get(text, 0) | 1 << position
        self._globs = [(tuple(t.split("*")), bits) for t, bits in self._by_text["models"].items() if "*" in t]
        self._meeting: Callable[[str, str | None], int] = lru_cache(1024)(self._find_meeting)

    def _find_meeting(self, dimension: str, fact: str | None) -> int:
        if not fact:
            return 0
        found = self._by_text[dimension].get(fact, 0)
        if dimension == "models":
            for parts, bits in self._globs:
                if parts[0] in fact and glob_matches(parts, fact):
                    found |= bits
            for token, bits in self._by_text["tokens"].items():
                if has_token(fact, token):
                    found |= bits
        elif dimension == "revision":
            for text, bits in self._by_text["revision"].items():
                low, high = parse_range(text)
                if low <= parse_revision(fact) < high:
                    found |= bits
        return found

    def near_misses(self, target: Target, providers: list[str | None]) -> Iterator[tuple[Rule, str]]:
        """Each such rule and the dimension that failed, nearest first. `providers` are all whose rules apply."""
        facts = target.as_dict() | {"models": fold(target.model)}
        failing, once, twice = {}, 0, 0
        for dimension, failed in self._selective.items():
            for fact in providers if dimension == "provider" else [facts[dimension]]:
                failed &= ~self._meeting(dimension, fact)
            failing[dimension] = failed
            twice |= once & failed
            once |= failed
        for dimension, failed in failing.items():
            left = failed & ~twice
            while left:
                lowest = left & -left
                yield self._rules[lowest.bit_length() - 1], dimension
                left ^= lowest


_known: WeakKeyDictionary[Rules, Conditions] = WeakKeyDictionary()


def conditions_of(rules: Rules) -> Conditions:
    return _known.get(rules) or _known.setdefault(rules, Conditions(rules))
