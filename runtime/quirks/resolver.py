"""The look-ups: classify, the bare cascade, and the policy with all its layers."""

from operator import itemgetter
from typing import TYPE_CHECKING, Any

import quirks
from quirks.matching import BELOW_FORCED, MAX_CACHED, MAX_ID_LENGTH, START, Index, Layer, Pattern, fold, parse_revision
from quirks.policy import Answer, Assignments, Namespace, Policy, same
from quirks.rules import SHAPE_ERRORS, UNUSABLE, Rules, Values, bundled
from quirks.taxonomy import Facts

if TYPE_CHECKING:
    from quirks.overrides import Overrides

_ROUTE_WEIGHT = 8
"""A route takes about as much memory as this many policies."""
_TOO_LONG = f"the model id is longer than the limit of {MAX_ID_LENGTH} characters"
_BY_PLACE = itemgetter(0)


def _joined(one: dict[str, list[Pattern]], other: dict[str, list[Pattern]]) -> dict[str, list[Pattern]]:
    if not (one and other):
        return one or other
    return one | other | {key: one[key] + other[key] for key in one.keys() & other.keys()}


class Route:
    """One destination (provider, API and purpose): it finds the rules that match a model, and stacks their values."""

    def __init__(
        self,
        rules: Rules,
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
        self._plans: dict[Facts, tuple[int, list[Pattern]]] = {}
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
        self._anchored = _joined(self._anchored, index.anchored)

    def answer(self, model: str, facts: Facts) -> Answer:
        """`model` is folded, and `facts` start with the class, family and revision."""
        candidates, patterns = self._plans.get(facts) or self._plan(facts)
        matched = self._any_id
        for ids in self._ids:
            if model in ids:
                matched |= ids[model]
        if anchored := self._anchored.get(model[START]):
            patterns = patterns + anchored
        for needle, test, bits in patterns:
            if needle in model and (test is None or test(model, needle)):
                matched |= bits
        matched &= candidates
        answer = self._answers.get(matched)
        if answer is None:
            answer = self._answers[matched] = {"_route": self, "_matched": matched}
        return answer

    def _plan(self, facts: Facts) -> tuple[int, list[Pattern]]:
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

    def namespace(self, name: str, matched: int) -> Namespace:
        setting, known = self._namespaces.get(name) or self._first_read(name)
        matched &= setting
        namespace = known.get(matched)
        if namespace is None:
            values: Values = {}
            for layer in self.layers(name, matched):
                values |= layer[3]
            namespace = known[matched] = self.rules.types.namespace(name, values)
        return namespace

    def _first_read(self, namespace: str) -> tuple[int, dict[int, Namespace]]:
        axes, found = self.rules.by_namespace.get(namespace, ()), 0
        for index in self._indexes:
            found |= index.setting(namespace, axes)
        return self._namespaces.setdefault(namespace, (found, {}))

    def layers(self, namespace: str, matched: int) -> list[Layer]:
        """All that gives values to a namespace, in rising order. Rules that set nothing there may be among it."""
        try:
            found: list[Layer] = []
            for index in self._indexes:
                if rules := matched & index.every:
                    index.add_layers(rules, namespace, self.rules.values_of, found)
            if namespace in self.overrides:
                found.append((BELOW_FORCED, "override", None, self.overrides[namespace]))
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
            if self.rules.with_defaults and not self._bare:
                return self.rules.defaults(namespace, self.api) + found
            return found
        except (AttributeError, LookupError, RecursionError, TypeError):
            self.rules.blame()
            raise


def classify(model: str, provider: str | None = None, rules: Rules | None = None) -> "quirks.Identity":
    """What the taxonomy makes of a model id. An id that it does not know has the class `unknown`."""
    rules = rules or bundled()
    if not isinstance(model, str) or len(model) > MAX_ID_LENGTH:
        return quirks.Identity()
    folded = fold(model)
    try:
        facts = rules.taxonomy.by_id.get(folded) or rules.taxonomy.classify(folded, rules.hosts.canonical(provider))
    except SHAPE_ERRORS as error:
        raise _explained(error, rules, model, provider) from None
    return quirks.Identity(*facts)


def resolve_cascade(target: "quirks.Target", rules: Rules | None = None) -> Assignments:
    """The winning assignments for exactly this target: no classifying, hosts or defaults."""
    rules = rules or bundled()
    try:
        provider, model, api, class_, family, revision, purpose = [fact and fold(fact) for fact in target]
        if model is None or len(model) > MAX_ID_LENGTH:
            raise quirks.QuirksError(_TOO_LONG if model else "a target needs a model")
        if revision:
            parse_revision(revision)
        rules.misses += 1
        if rules.misses >= MAX_CACHED:
            rules.forget()
        route = rules.routes.get(provider, {}).get((api, purpose))
        if route is None:
            route = _routes(rules, provider)[api, purpose] = Route(rules, provider, api, purpose, bare=True)
    except ValueError as error:
        raise quirks.QuirksError(f"target: {error}") from None
    except SHAPE_ERRORS as error:
        raise _explained(error, rules, *target[1:], target[0]) from None
    result = rules.types.assignments()
    object.__setattr__(result, "__dict__", route.answer(model, (class_, family, revision)))
    object.__setattr__(result, "_target", target)
    for namespace in rules.types.declared:
        getattr(result, namespace)  # A tie raises now, not when the value is read.
    return result


def resolve(
    provider: str | None,
    model: str,
    api: str | None = None,
    base_url: object = None,
    purpose: str | None = None,
    overrides: "Overrides | None" = None,
    rules: Rules | None = None,
) -> Policy:
    """The policy for a model on a host: defaults, cascade, overlays, `overrides`, then forced rules."""
    if rules is None:
        rules = bundled()
    try:
        variant = api if base_url is None and purpose is None else (api, base_url and str(base_url), purpose)
        try:
            route: Route = rules.routes[provider][variant]
        except KeyError:
            route = _routes(rules, provider)[variant] = _new_route(rules, provider, api, base_url, purpose)
        if overrides is not None:
            route = _overridden(route, overrides)
        if model in route.policies:
            return route.policies[model]

        if len(model) > MAX_ID_LENGTH:
            raise quirks.QuirksError(_TOO_LONG)
        folded, facts = model, rules.taxonomy.by_id.get(model)  # Most ids come folded.
        if facts is None:
            if (other := model.strip().casefold()) != model:
                folded, facts = other, rules.taxonomy.by_id.get(other)
            facts = facts or rules.taxonomy.classify(folded, route.provider)
        unfinished = rules.types.unfinished
        policy = unfinished()
        policy.__dict__ = route.answer(folded, facts)
        policy._model = model
        policy._facts = facts
        policy.__class__ = rules.types.policy
    except SHAPE_ERRORS as error:
        raise _explained(error, rules, model, provider, api, purpose) from None
    route.policies[model] = policy
    # A miss adds at most one entry to each cache of a route, so one count bounds them all.
    rules.misses += 1
    if rules.misses >= MAX_CACHED:
        rules.forget()
    return policy


def _new_route(rules: Rules, name: str | None, api: str | None, base_url: object, purpose: str | None) -> Route:
    provider = rules.hosts.canonical(name)
    if base_url:
        from quirks.urls import provider_at  # Most callers give no URL.

        provider = provider_at(str(base_url), provider, rules.hosts)
    return Route(rules, provider, (api and fold(api)) or rules.hosts.default_api(provider), purpose and fold(purpose))


def _routes(rules: Rules, provider: str | None) -> dict[Any, Route]:
    rules.misses += _ROUTE_WEIGHT
    return rules.routes.setdefault(provider, {})


def _overridden(route: Route, overrides: "Overrides") -> Route:
    from quirks.overrides import merge_overrides

    merged = merge_overrides(route.rules, overrides)
    key = repr(merged)
    if key not in route.overridden:
        route.rules.misses += _ROUTE_WEIGHT
        route.overridden[key] = Route(route.rules, route.provider, route.api, route.purpose, merged)
    return route.overridden[key]


def _explained(error: Exception, rules: object, model: object, *names: object) -> Exception:
    """The error to raise for a failed look-up. Nothing is checked before, as that would slow every call."""
    if isinstance(error, quirks.QuirksError):
        return error
    if not isinstance(rules, Rules):
        return quirks.QuirksError(f"rules must come from quirks.load(), not be a {type(rules).__name__}")
    if not isinstance(model, str) or not all(isinstance(name, str | None) for name in names):
        return quirks.QuirksError("the model must be a string, and the other names strings or None")
    rules.blame()
    return error
