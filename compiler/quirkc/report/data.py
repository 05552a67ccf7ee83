"""The page's data. Thousands of cells share few explanations, so each piece is stored once and named by number."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from quirkc.diff.claims import canonical
from quirkc.report.subjects import row_key, row_name
from quirks import Policy, Rules, resolve
from quirks.explain import AxisExplanation, Candidate, NearMiss, describe_rule
from quirks.explain_text import miss_text, rank_text, show
from quirks.rule import Rule
from quirks.rules import path_of


class _Table(dict[Hashable, int]):
    """Numbers its keys in the order in which they are first asked for."""

    def __missing__(self, key: Hashable) -> int:
        return self.setdefault(key, len(self))


class PageData:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._hosts, self._axes, self._steps = _Table(), _Table(), _Table()
        self._decisions, self._policies, self._misses, self._miss_lists = _Table(), _Table(), _Table(), _Table()
        self._rule_numbers: dict[Rule, int] = {}
        self._values: dict[str, tuple[int, str]] = {}
        self._known_values: dict[tuple[Rule, str], int] = {}

    def build(self, models: Iterable[tuple[str, str]]) -> dict[str, Any]:
        rows: dict[str, list[tuple[str, Policy]]] = {}
        for host, model in models:
            policy = resolve(host, model, rules=self._rules)
            rows.setdefault(row_key(row_name(policy)), []).append((host, policy))
        built = [self._row(cells) for cells in rows.values()]
        docs = {path_of(axis): axis.get("doc", "") for axis in self._rules.axes.values()}
        return {
            "date": self._rules.documents[-1].get("date"),
            "rows": sorted(built, key=lambda row: (-len({cell[0] for cell in row["cells"]}), row["name"])),
            "hosts": list(self._hosts),
            "axes": [{"path": path, "doc": docs[str(path)]} for path in self._axes],
            "rules": [describe_rule(rule) for rule in self._rule_numbers],
            "values": [text for _, text in self._values.values()],
            "steps": list(self._steps),
            "decisions": list(self._decisions),
            "policies": list(self._policies),
            "misses": list(self._misses),
            "missLists": list(self._miss_lists),
        }

    def _row(self, cells: list[tuple[str, Policy]]) -> dict[str, Any]:
        [(name, _)] = Counter(row_name(policy) for _, policy in cells).most_common(1)
        [(identity, _)] = Counter(policy.identity for _, policy in cells).most_common(1)
        lineage = " ".join(filter(None, identity[:3]))
        return {"name": name, "identity": lineage, "cells": [self._cell(*cell) for cell in cells]}

    def _cell(self, host: str, policy: Policy) -> tuple[int, str, str | None, int, int, int]:
        explanation = policy.explain()
        axes = explanation.axes.values()
        steps = (*explanation.classification, *(f"the host is like {name}" for name in explanation.like))
        decisions = tuple([self._decision(axis) for axis in axes if axis.winner or axis.beaten])
        misses = tuple([self._miss(axis, miss) for axis in axes for miss in axis.near_misses])
        numbers = self._steps[steps], self._policies[decisions], self._miss_lists[misses]
        return self._hosts[host], policy.model, policy.api, *numbers

    def _decision(self, axis: AxisExplanation) -> int:
        def pack(candidate: Candidate) -> tuple[object, ...]:
            layer, value, rule, _, note = candidate
            return self._value(value, rule, axis), self._rule(rule), layer, rank_text(candidate), note

        return self._decisions[self._axes[axis.path], axis.winner and pack(axis.winner), tuple(map(pack, axis.beaten))]

    def _miss(self, axis: AxisExplanation, miss: NearMiss) -> int:
        value = self._value(miss.value, miss.rule, axis)
        return self._misses[self._axes[axis.path], value, self._rule(miss.rule), miss_text(miss)]

    def _rule(self, rule: Rule | None) -> int | None:
        return self._rule_numbers.setdefault(rule, len(self._rule_numbers)) if rule else None

    def _value(self, value: Any, rule: Rule | None, axis: AxisExplanation) -> int:
        """Equal values get one number, which is how the page compares hosts."""
        if rule and (rule, axis.name) in self._known_values:
            return self._known_values[rule, axis.name]
        number, _ = self._values.setdefault(canonical(value), (len(self._values), show(value)))
        if rule:
            self._known_values[rule, axis.name] = number
        return number
