"""One destination (provider, API and purpose): finding the rules that match a model, and stacking their values."""

from operator import itemgetter
from typing import TYPE_CHECKING, Any

import quirks
from quirks.cascade import START, Entry, Index, Layer, Pattern
from quirks.values import freeze, same

if TYPE_CHECKING:
    from quirks.policy import Answer, Namespace, Policy
    from quirks.rules import Rules

Values = dict[str, Any]

UNUSABLE = "unusable values"
"""Marks values from which some were left out. No axis can have this key."""
_BY_PLACE = itemgetter(0)
_BEFORE_RULES, _NO_RANK = (0, 0), (False, 0, 0, 0)


class Route:
    def __init__(
        self,
        rules: "Rules",
        provider: str | None,
        api: str | None,
        purpose: str | None,
        overrides: dict[str, Values] | None = None,
        *,
        bare: bool = False,
    ) -> None:
        """A `bare` route has the cascades alone: no defaults, no hosts that are like others, and ties raise."""
        self.rules, self.provider, self.api, self.purpose = rules, provider, api, purpose
        self.overrides = overrides or {}
        self.policies: dict[str, Policy] = {}
        self.overridden: dict[str, Route] = {}
        self._bare = bare
        self._indexes: list[Index] = []
        self._ids: list[dict[str, int]] = []
        self._anchored: dict[str, list[Pattern]] = {}
        self._fitting = self._any_id = self._with_floating = start = 0
        chain = [] if not provider else [provider] if bare else rules.hosts.chain(provider)
        # The general rules come first, so that their bits are the same on every route.
        for step, name in enumerate([None, *chain]):
            for depth, cascade in enumerate(rules.cascades):
                if index := cascade.index(name, start, (depth, step or 1)):
                    self._add(index)
                    start = index.end
        self._plans: dict[tuple[Any, ...], tuple[int, list[Pattern]]] = {}
        """By an id's facts: the rules that can match it, and their floating patterns."""
        self._floating_among: dict[int, list[Pattern]] = {}
        self._answers: dict[int, Answer] = {}
        self._namespaces: dict[str, tuple[int, dict[int, Namespace]]] = {}
        """By name: the rules that set any of its axes, and its values for each set of those."""

    def _add(self, index: Index) -> None:
        self._indexes.append(index)
        self._fitting |= index.fitting(self.api, self.purpose)
        self._any_id |= index.any_id
        self._with_floating |= index.with_floating
        if index.ids:
            self._ids.append(index.ids)
        shared = self._anchored.keys() & index.anchored.keys()
        self._anchored |= index.anchored | {start: self._anchored[start] + index.anchored[start] for start in shared}

    def answer(self, model: str, facts: tuple[Any, ...]) -> "Answer":
        """`model` is folded, and `facts` start with the class, family and revision."""
        candidates, patterns = self._plans.get(facts) or self._plan(facts)
        matched = self._any_id
        for ids in self._ids:
            if model in ids:
                matched |= ids[model]
        if anchored := self._anchored.get(model[:START]):
            patterns = patterns + anchored
        for needle, test, bits in patterns:
            if needle in model and (test is None or test(model)):
                matched |= bits
        matched &= candidates
        answer = self._answers.get(matched)
        if answer is None:
            answer = self._answers[matched] = self.rules.types.answer()
            answer.route = self
            answer.matched = matched
        return answer

    def _plan(self, facts: tuple[Any, ...]) -> tuple[int, list[Pattern]]:
        candidates = 0
        for index in self._indexes:
            candidates |= index.selected.get(facts) or index.select(facts)
        candidates &= self._fitting
        among = candidates & self._with_floating
        patterns = self._floating_among.get(among)
        if patterns is None:
            patterns = []
            for index in self._indexes:
                patterns += index.floating_among(among)
            self._floating_among[among] = patterns
        plan = self._plans[facts] = candidates, patterns
        return plan

    def namespace(self, name: str, matched: int) -> "Namespace":
        setting, known = self._namespaces.get(name) or self._first_read(name)
        matched &= setting
        namespace = known.get(matched)
        if namespace is None:
            values: Values = {}
            try:
                for layer in self.layers(name, matched):
                    values |= layer[3]
            except (AttributeError, LookupError, RecursionError, TypeError):
                self.rules.blame()
                raise
            namespace = known[matched] = self.rules.types.namespace(name, values)
        return namespace

    def _first_read(self, namespace: str) -> "tuple[int, dict[int, Namespace]]":
        axes, found = self.rules.by_namespace.get(namespace, ()), 0
        for index in self._indexes:
            found |= index.setting(namespace, axes)
        return self._namespaces.setdefault(namespace, (found, {}))

    def layers(self, namespace: str, matched: int) -> list[Layer]:
        """All that gives values to a namespace, in rising order. Rules that set nothing there may be among it."""
        found: list[Layer] = []
        for index in self._indexes:
            if rules := matched & index.every:
                index.add_layers(rules, namespace, self._values_of, found)
        if namespace in self.overrides:
            found.append(((True, _BEFORE_RULES, _NO_RANK), "override", None, self.overrides[namespace]))
        if len(found) > 1:
            found.sort(key=_BY_PLACE)
        previous, suspect = None, False
        for place, _, _, values in found:
            if place != previous:
                previous, of_equal_rank = place, values
            else:
                for key in of_equal_rank.keys() & values.keys():
                    suspect = suspect or not same(of_equal_rank[key], values[key])
                of_equal_rank = of_equal_rank | values
            if UNUSABLE in values:
                suspect = True
        if suspect:
            from quirks.undecided import without_undecided  # Compiled rules seldom get here.

            found = without_undecided(found, self.rules, namespace, raising=self._bare)
        return self._defaults(namespace) + found if self.rules.with_defaults and not self._bare else found

    def _defaults(self, namespace: str) -> list[Layer]:
        key, known = (namespace, self.api), self.rules.defaults
        if key not in known:
            axes = [axis for axis in self.rules.with_defaults if axis["namespace"] == namespace]
            general = {axis["name"]: axis["default"] for axis in axes if "default" in axis}
            own = {a["name"]: a["api_defaults"][self.api] for a in axes if self.api in a.get("api_defaults", ())}
            checked = [self._check(values, namespace, "a default") for values in (general, own)]
            for values in checked:
                values.pop(UNUSABLE, None)
            known[key] = [((False, _BEFORE_RULES, _NO_RANK), "default", None, values) for values in checked]
        return known[key]

    def _values_of(self, entry: Entry, namespace: str) -> Values:
        key, known = (namespace, id(entry)), self.rules.checked
        if key not in known:
            known[key] = self._check(entry[2], namespace, entry[0])
        return known[key]

    def _check(self, values: Values, namespace: str, origin: str) -> Values:
        """The frozen values of a namespace's axes, by key."""
        found: Values = {}
        axes = self.rules.by_namespace.get(namespace, {})
        for name, value in values.items():
            if name in axes:
                if reason := self.rules.unusable(axes[name], value):
                    quirks.errors.warn(f"{origin}: {name} is ignored: {reason}")
                    found[UNUSABLE] = None
                else:
                    found[axes[name]["key"]] = freeze(value)
        return found
