"""Which values and priorities can be deleted without changing an answer or causing a tie.

Each question allows for the deletions proposed before it, made or not. So of two rules that repeat each other
only one is named, and an author may follow any or all of the warnings. A question left open is answered with no,
and noted in `unsettled`.
"""

from collections import defaultdict

from quirkc.lints.layers import as_proved, as_resolved
from quirkc.lints.ranking import Ranking
from quirkc.proof.budget import Budget, OutOfBudget
from quirkc.source import Span
from quirkc.tree import Tree
from quirks.rule import Rule


class Edits:
    def __init__(self, tree: Tree) -> None:
        budget, hosts = Budget(len(tree.rules)), tree.all_hosts()
        self.sources = {source.rule: source for source in tree.rules}
        self.resolved = Ranking(as_resolved(tree, hosts), budget)
        self._rankings = [self.resolved, *(Ranking(claims, budget) for claims in as_proved(tree, hosts))]
        self.deleted: set[tuple[Rule, str]] = set()
        self.unsettled: defaultdict[Rule, set[str]] = defaultdict(set)
        """For each rule, the codes of the lints that ran out of work on it."""
        self._deleted: defaultdict[tuple[Ranking, str], int] = defaultdict(int)
        self._levelled: defaultdict[Ranking, int] = defaultdict(int)

    def never_wins(self, rule: Rule, axis: str) -> bool:
        try:
            return not self.resolved.wins(rule, axis)
        except OutOfBudget:
            self.unsettled[rule].add("never-wins")
            return False

    def propose_deleting(self, rule: Rule, axis: str, *, never_wins: bool = False) -> bool:
        """Record that a rule's value can go, if it can: because it `never_wins`, or else though it does."""
        try:
            if not never_wins and (
                self.resolved.alone(rule, axis, self._deleted[self.resolved, axis])
                or not self.resolved.wins(rule, axis)
            ):
                return False
            for ranking in self._rankings[1:] if never_wins else self._rankings:
                if ranking.hides_other_value(rule, axis, self._deleted[ranking, axis]):
                    return False
        except OutOfBudget:
            self.unsettled[rule].add("never-wins" if never_wins else "repeats-inherited")
            return False
        self.deleted.add((rule, axis))
        for ranking in self._rankings:
            self._deleted[ranking, axis] |= ranking.of(rule)
        return True

    def propose_levelling(self, rule: Rule) -> bool:
        """Record that a rule's priority can go, if it can."""
        try:
            for ranking in self._rankings:
                for axis in rule.values:
                    if ranking.priority_decides(rule, axis, self._deleted[ranking, axis], self._levelled[ranking]):
                        return False
        except OutOfBudget:
            self.unsettled[rule].add("needless-priority")
            return False
        for ranking in self._rankings:
            self._levelled[ranking] |= ranking.of(rule)
        return True

    def stand_in(self, rule: Rule, axis: str) -> Rule | None:
        try:
            return self.resolved.stand_in(rule, axis)
        except OutOfBudget:
            return None

    def mention(self, rule: Rule | None, axis: str, label: str) -> tuple[list[tuple[Span, str]], list[str]]:
        """A diagnostic's related places and notes: the one if the rule has a source, and else the other."""
        if rule is None:
            return [], []
        if rule in self.sources:
            return [(self.sources[rule].assignments[axis].span, label)], []
        return [], [f"{label}: " + (f"the base's {rule}" if rule.file else "the axis's default")]
