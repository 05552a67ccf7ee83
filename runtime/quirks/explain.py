"""Why a policy is what it is. It reads the resolver's own layers, so it cannot tell another story."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from quirks.errors import QuirksError, did_you_mean
from quirks.identity import Identity
from quirks.matching import Rank, Stage, fold
from quirks.near_misses import conditions_of
from quirks.policy import FrozenMap, Policy, freeze, same, thaw
from quirks.rule import Rule, Target
from quirks.rules import Spec, path_of, shipped_axes
from quirks.taxonomy import UNKNOWN, Entry

_RANK_PARTS = ("force", "exactness", "dimensions", "priority")
_MISSES_IN_OVERVIEW = 2


class Candidate(NamedTuple):
    """A value that a layer offered for an axis."""

    layer: str
    value: Any
    rule: Rule | None = None
    rank: Rank | None = None
    note: str = ""
    """Why it lost, or which default it is."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "layer": self.layer,
            "value": thaw(self.value),
            "rule": self.rule and describe_rule(self.rule),
            "rank": self.rank and dict(zip(_RANK_PARTS, self.rank, strict=True)),
            "note": self.note,
        }


class NearMiss(NamedTuple):
    """A rule for the axis that matches in all but one selector."""

    rule: Rule
    value: Any
    selector: str
    actual: str | None
    """What the target has in that dimension."""

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"rule": describe_rule(self.rule), "value": thaw(self.value)}


class AxisExplanation(NamedTuple):
    name: str
    path: str
    winner: Candidate | None = None
    beaten: tuple[Candidate, ...] = ()
    """The other candidates, strongest first."""
    near_misses: tuple[NearMiss, ...] = ()

    @property
    def value(self) -> Any:
        return self.winner.value if self.winner else None

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "value": thaw(self.value),
            "winner": self.winner and self.winner.as_dict(),
            "beaten": [candidate.as_dict() for candidate in self.beaten],
            "near_misses": [miss.as_dict() for miss in self.near_misses],
        }


class Explanation(NamedTuple):
    """`str()` gives it as text, and `as_dict()` as plain JSON."""

    target: Target
    identity: Identity
    like: tuple[str, ...]
    """The hosts whose rules apply before the provider's own."""
    classification: tuple[str, ...]
    """The steps from the id to the identity, a sentence each."""
    axes: Mapping[str, AxisExplanation]
    """By path, such as `thinking.mode`."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "target": self.target.as_dict(),
            "identity": self.identity.as_dict() | {"unreviewed": self.identity.unreviewed},
            "like": list(self.like),
            "classification": list(self.classification),
            "axes": {path: axis.as_dict() for path, axis in self.axes.items()},
        }

    def __str__(self) -> str:
        from quirks.explain_text import lines_of

        return "\n".join(text for _, text in lines_of(self))


def explain(policy: Policy, axis: str | None = None) -> Explanation:
    """With an `axis`, that one with all its near misses. Without, every axis with the nearest that would matter."""
    decided, target = policy.derived(_decisions), policy.target
    chain = policy.rules.hosts.chain(policy.provider)
    spec = None if axis is None else _find_axis(policy, axis)
    facts = target.as_dict() | {"models": target.model}
    misses: dict[str, list[NearMiss]] = {}
    for rule, selector in conditions_of(policy.rules).near_misses(target, chain):
        for name, value in rule.values.items():
            if name == spec["name"] if spec else _matters(rule, selector, value, decided.get(name)):
                found = misses.setdefault(name, [])
                if spec or len(found) < _MISSES_IN_OVERVIEW:
                    found.append(NearMiss(rule, freeze(value), selector, facts[selector]))
    specs = {spec["name"]: spec} if spec else policy.rules.axes
    axes = {}
    for name in specs if spec else decided.keys() | (misses.keys() & specs.keys()):
        known = decided.get(name) or AxisExplanation(name, path_of(specs[name]))
        axes[known.path] = known._replace(near_misses=tuple(misses[name])) if name in misses else known
    like = tuple(filter(None, chain[:-1]))
    return Explanation(target, policy.identity, like, tuple(_classification(policy)), FrozenMap(sorted(axes.items())))


def describe_rule(rule: Rule) -> dict[str, Any]:
    return {"file": rule.file, "selector": rule.selector, "why": rule.why, "ref": rule.ref}


def _find_axis(policy: Policy, name: str) -> Spec:
    known = {key: axis for axis in policy.rules.axes.values() for key in (axis["name"], path_of(axis))}
    if isinstance(name, str) and name in known:
        return known[name]
    raise QuirksError(f"there is no axis {name!r}{did_you_mean(str(name), known)}")


def _matters(rule: Rule, selector: str, value: Any, decided: AxisExplanation | None) -> bool:
    """Most rules miss by being about another host or model altogether, which explains nothing."""
    if not decided:
        return selector in ("revision", "family", "purpose") and (rule.dimensions > 1 or selector == "purpose")
    return (rule.dimensions > 1 or selector in ("api", "purpose")) and not same(value, decided.value)


def _decisions(policy: Policy) -> dict[str, AxisExplanation]:
    """By name, each axis that some layer has a value for."""
    route, matched = policy._route, policy._matched
    rule_of = conditions_of(policy.rules).by_entry
    hits: dict[Rule, tuple[Stage, str, Rank]] = {}
    # An override may name a shipped axis that the loaded rules lack.
    specs = {path_of(axis): axis for axis in (*shipped_axes().values(), *policy.rules.axes.values())}
    offered: dict[str, dict[object, Candidate]] = {}
    for namespace in dict.fromkeys([*policy.rules.types.declared, *route.overrides]):
        for number, ((_, stage, rank), layer, entry, values) in enumerate(route.layers(namespace, matched)):
            rule = rule_of[id(entry)] if entry else None
            if rule:
                hits[rule] = stage, layer, rank
            for key, value in values.items():
                candidates = offered.setdefault(specs[f"{namespace}.{key}"]["name"], {})
                # A rule for both a host and one that is like it comes twice. The later place counts.
                candidates.pop(rule, None)
                candidates[rule or number] = Candidate(layer, value, rule, rank if rule else None)

    ignored: dict[str, list[Candidate]] = {}
    for rule, (_, layer, rank) in reversed(hits.items()):
        for name, value in rule.values.items():
            if name in policy.rules.axes and rule not in offered.get(name, ()):
                reason = policy.rules.unusable(policy.rules.axes[name], value) or "the top rank is tied or unusable"
                ignored.setdefault(name, []).append(Candidate(layer, freeze(value), rule, rank, f"ignored: {reason}"))

    stages: dict[Rule | None, Stage] = {rule: hit[0] for rule, hit in hits.items()}
    decided = {}
    for name in offered.keys() | ignored.keys():
        spec = policy.rules.axes.get(name) or shipped_axes()[name]
        ranked = [*reversed(offered.get(name, {}).values())]
        winner = ranked[0] if ranked else None
        beaten = [loser._replace(note=_why_lost(loser, ranked[0], stages)) for loser in ranked[1:]]
        if winner and winner.layer == "default" and policy.api in spec.get("api_defaults", ()):
            winner = winner._replace(note=f"for {policy.api}")
        decided[name] = AxisExplanation(name, path_of(spec), winner, (*ignored.get(name, ()), *beaten))
    return decided


def _why_lost(loser: Candidate, winner: Candidate, stages: Mapping[Rule | None, Stage]) -> str:
    if loser.layer != winner.layer or not loser.rank or not winner.rank:
        return "less specific" if loser.layer == winner.layer else "lower layer"
    if stages[loser.rule] != stages[winner.rule]:
        return "inherited from the host or rules below"
    for lost, won, note in zip(
        loser.rank[1:], winner.rank[1:], ("less exact", "fewer dimensions", "lower priority"), strict=True
    ):
        if lost != won:
            return note
    return "same rank"


def _classification(policy: Policy) -> Iterator[str]:
    used: dict[str, Entry] = {}
    identity = Identity(*policy.rules.taxonomy.classify(fold(policy.model), policy.provider, used=used))
    if override := used.get("override"):
        subject = " on ".join(f'"{override[key]}"' for key in ("model", "glob", "provider") if key in override)
        reading = f' reads the id as "{override["logical"]}"' if "logical" in override else " applies"
        yield f"the override for {subject}{reading}"
    if suffix := used.get("suffix"):
        yield f'the suffix "{suffix["suffix"]}" is cut off'

    def by_override(fact: str) -> str | None:
        return "set by the override" if override and fact in override else None

    if matcher := used.get("class"):
        yield f'class {identity.class_}: {matcher["kind"]} "{matcher["token"]}" matches'
    elif identity.class_ == UNKNOWN and not by_override("class"):
        yield "class unknown: no matcher fits, or those of two classes tie"
        return
    else:
        yield f"class {identity.class_}: set by the override"
    if identity.family:
        reason = by_override("family") or f'glob "{used["family"]["glob"]}" matches'
        yield f"family {identity.family}: {reason}"
    else:
        yield f"no family: {'two families tie' if 'family' in used else 'no glob of the class matches'}"
    if identity.revision:
        reason = by_override("revision") or f'read after "{used["revision"]["prefix"]}"'
        yield f"revision {identity.revision}: {reason}"
    elif "revision" in used:
        yield f'no revision: none follows "{used["revision"]["prefix"]}"'
    else:
        yield "no revision: no prefix of the class fits, or the name is skipped"
    if identity.effort or identity.thinking_variant:
        facts = [f"effort {identity.effort}"] * bool(identity.effort) + ["thinking variant"] * identity.thinking_variant
        yield f"{', '.join(facts)}: set by the {'override' if override else 'suffix'}"
    if identity.unreviewed:
        yield "unreviewed: the revision is newer than any that the rules were checked against"
