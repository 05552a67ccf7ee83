"""A diff as text for a terminal, or as Markdown for a pull request. Both have the same lines."""

import re
from collections.abc import Iterator, Sized

import click

from quirkc.diff.cascade import Change
from quirkc.diff.nodes import NodeChange
from quirkc.diff.replay import Effect
from quirkc.diff.result import Diff
from quirkc.proof.examples import describe
from quirkc.render import printable
from quirks.explain_text import show
from quirks.rule import Rule

MAX_MARKDOWN = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_CASES_SHOWN, _MODELS_SHOWN = 5, 20
_COLOURS = {"-": "red", "+": "green"}

Item = tuple[str, list[str]]
"""A title, and lines that each start with `-`, `+` or a space, as in a patch."""


def as_text(diff: Diff, everything: bool) -> str:
    lines = []
    for heading, items in _sections(diff, everything):
        lines += [click.style(heading, bold=True, underline=True), ""]
        for title, body in items:
            lines.append(click.style(printable(title), bold=True))
            lines += [click.style(f"  {printable(line)}".rstrip(), fg=_COLOURS.get(line[0])) for line in body]
            lines.append("")
    return "\n".join([*lines, _summary(diff), *(f"note: {note}" for note in diff.notes)])


def as_markdown(diff: Diff, everything: bool) -> str:
    """All that comes from rules is inside code spans and blocks, where no mark-up, link or mention works."""
    blocks = ["## Changes in behaviour", _summary(diff), *(f"> **Note:** {note}" for note in diff.notes)]
    sections, left_out = list(_sections(diff, everything)), 0
    room = MAX_MARKDOWN
    for number, (heading, items) in enumerate(sections):
        blocks.append(f"### {heading}")
        share = room // (len(sections) - number)
        for title, body in items:
            title, text = printable(title), "\n".join(map(printable, body))
            block = f"{_fence(title, 1)} {title} {_fence(title, 1)}"
            block += f"\n\n{_fence(text, 3)}diff\n{text}\n{_fence(text, 3)}" if body else ""
            if everything or len(block) + 2 <= share:
                blocks.append(block)
                share, room = share - len(block) - 2, room - len(block) - 2
            else:
                left_out += 1
    if left_out:
        blocks.append(f"Left out to fit in a comment: {_count(left_out, 'item')}. `--all` shows everything.")
    return "\n\n".join(blocks)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _summary(diff: Diff) -> str:
    if not diff.differs:
        return "Nothing behaves differently."
    parts = [f"{_count(len(diff.cascade), 'change')} in the cascade"] * bool(diff.cascade)
    parts += [f"{_count(len(diff.nodes), 'node')} changed"] * bool(diff.nodes)
    if diff.effects is not None:
        parts.append(f"{_count(len({model for e in diff.effects for model in e.models}), 'model')} affected")
    return f"{', '.join(parts)}."


def _count(number: int, what: str) -> str:
    return f"{number:,} {what}{'s' * (number != 1)}"


def _sections(diff: Diff, everything: bool) -> Iterator[tuple[str, list[Item]]]:
    if diff.cascade:
        yield "Cascade", [_change(change, None if everything else _CASES_SHOWN) for change in diff.cascade]
    for part in ("axes", "taxonomy", "hosts"):
        if items := [_node(node) for node in diff.nodes if node.part == part]:
            yield part.capitalize(), items
    if diff.effects:
        yield "Models", [_effect(effect, None if everything else _MODELS_SHOWN) for effect in diff.effects]


def _rest(items: Sized, shown: int | None) -> list[str]:
    return [f"  and {len(items) - shown:,} more (--all lists them)"] if shown and len(items) > shown else []


def _change(change: Change, shown: int | None) -> Item:
    def outcome(rule: Rule | None) -> str:
        return show(rule.values[change.axis]) + " (forced)" * rule.force if rule else "not set"

    def winner(rule: Rule | None) -> str:
        return f"{rule}{f', priority {rule.priority}' * bool(rule.priority)}" if rule else "no rule"

    lines, explained = [], set()
    for old, new, example in change.cases[:shown]:
        lines += [f"  for example {describe(example)}", f"- {winner(old)}", f"+ {winner(new)}"]
        if new and new not in explained:
            explained.add(new)
            lines += [f"+   {key}: {text}" for key, text in (("why", new.why), ("ref", new.ref)) if text]
    first = change.cases[0]
    return f"{change.axis}: {outcome(first.old)} -> {outcome(first.new)}", lines + _rest(change.cases, shown)


def _node(node: NodeChange) -> Item:
    sides = (("-", node.old or {}), ("+", node.new or {}))
    return f"{node.kind} {node.node}", [f"{mark} {key} {show(v)}" for mark, side in sides for key, v in side.items()]


def _effect(effect: Effect, shown: int | None) -> Item:
    was, now = ("not set" if value is None else show(value) for value in (effect.old, effect.new))
    call = f", on {effect.api}" * bool(effect.api) + f", for the purpose {effect.purpose}" * bool(effect.purpose)
    lines = [f"  {provider} {model}" for provider, model in effect.models[:shown]] + _rest(effect.models, shown)
    return f"{effect.field}: {was} -> {now} ({_count(len(effect.models), 'model')}{call})", lines
