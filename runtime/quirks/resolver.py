"""The look-ups: classify, the bare cascade, and the policy with all its layers."""

from typing import TYPE_CHECKING, Any

import quirks
from quirks.matching import MAX_CACHED, MAX_ID_LENGTH, fold, parse_revision
from quirks.policy import Assignments, Policy
from quirks.routes import Route
from quirks.rules import SHAPE_ERRORS, Rules, bundled

if TYPE_CHECKING:
    from quirks.identity import Identity
    from quirks.overrides import Overrides
    from quirks.rule import Target

_ROUTE_WEIGHT = 8
"""A route takes about as much memory as this many policies."""
_TOO_LONG = f"the model id is longer than the limit of {MAX_ID_LENGTH} characters"


def classify(model: str, provider: str | None = None, rules: Rules | None = None) -> "Identity":
    """What the taxonomy makes of a model id. An id that it does not know has the class `unknown`."""
    rules = rules or bundled()
    if not isinstance(model, str) or len(model) > MAX_ID_LENGTH:
        return quirks.Identity()
    folded = fold(model)
    try:
        facts = rules.taxonomy.by_id.get(folded) or rules.taxonomy.classify(folded, rules.hosts.canonical(provider))
    except SHAPE_ERRORS as error:
        raise _explained(error, rules, model, provider) from None
    return quirks.Identity._make(facts)


def resolve_cascade(target: "Target", rules: Rules | None = None) -> Assignments:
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
    result._answer, result._target = route.answer(model, (class_, family, revision)), target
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
        policy = route.policies.get(model)
        if policy is not None:
            return policy

        if len(model) > MAX_ID_LENGTH:
            raise quirks.QuirksError(_TOO_LONG)
        folded = model.strip().casefold()
        facts = rules.taxonomy.by_id.get(folded) or rules.taxonomy.classify(folded, route.provider)
        policy = rules.types.policy()
        policy._answer = route.answer(folded, facts)
        policy._model = model
        policy._facts = facts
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
