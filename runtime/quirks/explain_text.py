"""An explanation as lines of text."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from quirks.explain import AxisExplanation, Candidate, Explanation, NearMiss
from quirks.rule import Rule

Line = tuple[str, str]
"""A role that a terminal may colour (heading, winner, detail, beaten or miss), and the text."""
Locate = Callable[[Rule, str], str | None]
"""Gives the file and line where a rule sets an axis, if they are known."""


def lines_of(explanation: Explanation, locate: Locate = lambda rule, axis: None) -> Iterator[Line]:
    target = explanation.target
    facts = [f"api {target.api}"] * bool(target.api) + [f"purpose {target.purpose}"] * bool(target.purpose)
    facts += [f"like {host}" for host in reversed(explanation.like)]
    yield "heading", f"{target.model} on {target.provider or 'no provider'}" + f" ({', '.join(facts)})" * bool(facts)
    for step in explanation.classification:
        yield "detail", f"  {step}"
    for axis in explanation.axes.values():
        yield "detail", ""
        yield from _axis_lines(axis, locate)


def show(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def rank_text(candidate: Candidate) -> str:
    return "exactness {1}, dimensions {2}, priority {3}".format(*candidate.rank) if candidate.rank else ""


def miss_text(miss: NearMiss) -> str:
    if miss.selector == "models":
        return "the id is not among its models"
    return f"the {miss.selector} is {miss.actual}" if miss.actual else f"there is no {miss.selector}"


def _axis_lines(axis: AxisExplanation, locate: Locate) -> Iterator[Line]:
    def place(rule: Rule) -> str:
        return f"{locate(rule, axis.name) or rule.file} [{rule.selector}]"

    winner = axis.winner
    yield "heading", f"{axis.path} = {show(axis.value)}" if axis.value is not None else f"{axis.path} has no value"
    if winner and winner.rule:
        yield "winner", f"  {winner.layer:9}{place(winner.rule)}"
        yield "detail", f"  rank     {rank_text(winner)}"
        for key, text in (("why", winner.rule.why), ("ref", winner.rule.ref)):
            if text:
                yield "detail", f"  {key:9}{text}"
    elif winner:
        source = "from the caller" if winner.layer == "override" else winner.note or "of the axis"
        yield "winner", f"  {winner.layer:9}{source}"
    for loser in axis.beaten:
        source = place(loser.rule) if loser.rule else f"the {loser.layer}"
        yield "beaten", f"  beats    {show(loser.value)} from {source}: {loser.note}"
    for miss in axis.near_misses:
        yield "miss", f"  misses   {show(miss.value)} from {place(miss.rule)}: {miss_text(miss)}"
