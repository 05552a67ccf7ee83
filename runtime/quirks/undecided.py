"""What matching rules fail to decide, as those of a hand-edited or newer file can."""

from collections.abc import Iterator, Sequence

import quirks
from quirks.matching import Entry, Layer, Rank, Stage
from quirks.policy import same
from quirks.rules import UNUSABLE, Rules

Hit = tuple[Rank, Entry]


def without_undecided(layers: Sequence[Layer], rules: Rules, namespace: str, *, raising: bool) -> list[Layer]:
    """The layers, with each axis that a stage does not decide left to the stages below."""
    stages: dict[Stage, list[Hit]] = {}
    for (_, stage, rank), _, entry, _ in layers:
        if entry:
            stages.setdefault(stage, []).append((rank, entry))
    undecided = {stage: {UNUSABLE, *_undecided_keys(hits, rules, namespace, raising)} for stage, hits in stages.items()}
    return [
        (place, name, entry, {key: value for key, value in values.items() if key not in undecided.get(place[1], ())})
        for place, name, entry, values in layers
    ]


def _undecided_keys(hits: Sequence[Hit], rules: Rules, namespace: str, raising: bool) -> Iterator[str]:
    """The tied ones, and those whose winner is unusable."""
    axes = rules.by_namespace.get(namespace, {})
    winners: dict[str, Hit] = {}
    for rank, entry in reversed(hits):
        for name, value in entry[2].items():
            top, winner = winners.setdefault(name, (rank, entry))
            if rank != top or name not in axes:
                continue
            if winner is entry:
                if rules.unusable(axes[name], value):
                    yield axes[name]["key"]
            elif not same(value, winner[2][name]):
                from quirks.rule import Rule  # A tie that a higher rule covers never gets here.

                message = f"two rules of equal rank disagree on {name}: [{Rule(entry)}] and [{Rule(winner)}]"
                if raising:
                    raise quirks.AmbiguousOverlapError(message)
                quirks.errors.warn(message)
                yield axes[name]["key"]
