"""Which rules match a target, from single names, globs and revisions up to an index. The compiler uses these too.

A set of rules is an integer with bits for each, so conditions combine by `&`.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

import quirks

if TYPE_CHECKING:
    Test = Callable[[str, str], bool]
    """From a text and a needle in it to whether the text matches."""

Revision = tuple[int, int, int]
RevisionRange = tuple[Revision, Revision]
"""From the first revision up to, but without, the second."""
Glob = tuple[str, ...]
"""A glob's text, split at each `*`."""

LOWEST: Revision = (0, 0, 0)
BEYOND: Revision = (sys.maxsize, 0, 0)
WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789")
MAX_ID_LENGTH = 4096
MAX_CACHED = 16_384
"""The bound on every cache. A full one starts over, which needs no lock and no bookkeeping on a hit."""

Entry = Sequence[Any]
"""A rule as it stands in rules.json: its file, selector and values, and then any options."""
Rank = tuple[bool, int, int, int]
"""Forced, exactness, dimensions, priority."""
Stage = tuple[int, int]
"""Which document, and which host of those that the provider is like. Only rules of one stage are ranked together."""
Layer = tuple[tuple[bool, Stage, Rank], str, Entry | None, dict[str, Any]]
"""What gives values to a namespace: its place in rising order, its layer's name, the rule if any, and the values."""
BELOW_RULES, BELOW_FORCED = [(forced, (0, 0), (False, 0, 0, 0)) for forced in (False, True)]
"""The places of the defaults and of the caller's overrides."""
Pattern = tuple[str, "Test | None", int]
"""What `glob_test` gives for a glob or a token, and the rules that have it."""
OfClass = tuple[int, dict[str, int], int, list[tuple[Revision, Revision, int]]]
"""The rules that can match a class: all, those for each family ("" for others), for any revision, and for ranges."""
START = slice(3)
"""Globs are filed by these first characters, where those are fixed."""

DIMENSIONS = ("provider", "api", "class", "family", "revision", "purpose", "models", "tokens")
"""In the order of a selector."""
ESCAPES = (("%", "%25"), (",", "%2c"), ("|", "%7c"))
"""How a selector writes the characters of a name that it would otherwise be split at."""


def fold(name: str) -> str:
    return name.strip().casefold()


def bare_name(model: str) -> str:
    return model.rpartition("/")[2].rpartition("\\")[2]


def glob_test(glob: str) -> "tuple[str, Test | None]":
    """A needle that every match contains, as a cheap first test, and the full test, unless the first settles it."""
    parts = glob.split("*")
    if len(parts) == 2 and not (parts[0] and parts[1]):
        return (parts[0], str.startswith) if parts[0] else (parts[1], str.endswith)
    if len(parts) == 3 and not parts[0] and not parts[2]:
        return parts[1], None
    whole = tuple(parts)
    return max(parts, key=len), lambda text, _: glob_matches(whole, text)


def glob_matches(parts: Glob, text: str) -> bool:
    """Taking each part's first fit never needs to backtrack."""
    if len(parts) == 1:
        return text == parts[0]
    head, tail = parts[0], parts[-1]
    if (head and not text.startswith(head)) or (tail and not text.endswith(tail)):
        return False
    start, end = len(head), len(text) - len(tail)
    for part in parts[1:-1]:
        start = text.find(part, start, end)
        if start < 0:
            return False
        start += len(part)
    return start <= end


def has_token(text: str, token: str) -> bool:
    at = text.find(token)
    while at >= 0:
        end = at + len(token)
        if text[at - 1 : at] not in WORD_CHARACTERS and text[end : end + 1] not in WORD_CHARACTERS:
            return True
        at = text.find(token, at + 1)
    return False


@lru_cache(1024)
def parse_revision(text: str) -> Revision:
    parts = text.strip().split(".")
    if len(parts) > 3 or not all(part.isascii() and part.isdigit() and len(part) < 10 for part in parts):
        raise ValueError(f"{text!r} is not a revision such as 5, 5.6 or 5.6.1")
    major, minor, patch = map(int, [*parts, "0", "0"][:3])
    return major, minor, patch


def format_revision(revision: Revision) -> str:
    return f"{revision[0]}.{revision[1]}.{revision[2]}"


@lru_cache(1024)
def parse_range(text: str) -> RevisionRange:
    """The revisions that satisfy every term of a constraint such as `>=5 <6`. The range may be empty."""
    low, high = LOWEST, BEYOND
    words = iter(text.split() or [""])
    for word in words:
        number = word.lstrip("<>=")
        operator = word.removesuffix(number)
        if operator not in (">=", ">", "<=", "<", "="):
            raise ValueError(f"{word!r} does not start with >=, >, <=, < or =")
        revision = parse_revision(number or next(words, ""))
        successor = (revision[0], revision[1], revision[2] + 1)
        if operator[0] != "<":
            low = max(low, successor if operator == ">" else revision)
        if operator[0] != ">":
            high = min(high, revision if operator == "<" else successor)
    return low, high


def read_condition(condition: str) -> tuple[str, list[str]]:
    """The dimension and the folded names of what stands between a selector's commas, such as `models a | b*`."""
    dimension, _, text = condition.strip().partition(" ")
    names = [*map(str.strip, text.casefold().split("|"))] if "|" in text else [text.casefold().strip()]
    if dimension not in DIMENSIONS or "" in names:
        raise ValueError(f"its condition {condition.strip()!r:.60} is unknown or invalid")
    if "%" in text:
        for character, written in reversed(ESCAPES):
            names = [name.replace(written, character) for name in names]
    return dimension, names


def rank_of(entry: Entry, exactness: int) -> Rank:
    selector = entry[1]
    dimensions = selector.count(",") + 1 if selector else 0
    if "tokens" in selector and {"models", "tokens"} <= {read_condition(text)[0] for text in selector.split(",")}:
        dimensions -= 1
    if len(entry) < 4:
        return False, exactness, dimensions, 0
    force, priority = entry[3].get("force", False), entry[3].get("priority", 0)
    if type(force) is not bool or type(priority) is not int:
        raise TypeError("`force` or `priority` has the wrong type")
    return force, exactness, dimensions, priority


class Index:
    """The rules that name one provider, or none. Their bits begin at `start`, past those of other indexes.

    A rule has two bits. The second stands for it where it matched an exact id, and so has a higher rank.
    """

    def __init__(self, entries: Sequence[Entry], provider: str | None, start: int, stage: Stage) -> None:
        self._entries, self._start, self._stage = entries, start, stage
        self.end = start + 2 * len(entries)
        self.every = self._valid = (1 << self.end) - (1 << start)
        self.selected: dict[tuple[Any, ...], int] = {}
        """What `select` gave."""
        self._by_class: dict[str, OfClass] = {}
        self._floating_among: dict[int, list[Pattern]] = {}
        self._setting: dict[str, int] = {}
        self._layers: dict[str, dict[int, Layer]] = {}
        # For each dimension, the rules that have a condition on it, and those that name each text there.
        self._selective = dict.fromkeys(DIMENSIONS, 0)
        self._naming: dict[str, dict[str, int]] = {kind: {} for kind in (*DIMENSIONS, "globs")}
        self._read_selectors(first=1 if provider else 0)

        inexact = self.every // 3  # The first bit of each rule.
        self._plain = inexact & ~(self._selective["models"] | self._selective["tokens"])
        self.ids = self._naming["models"]
        """Both bits of the rules that name each id."""
        self.any_id = self._plain | (self._naming["globs"].pop("*", 0) & inexact)
        self.anchored: dict[str, list[Pattern]] = {}
        self._floating: list[Pattern] = []
        for token, bits in self._naming["tokens"].items():
            self._floating.append((token, has_token, bits & inexact))
        for glob, bits in self._naming["globs"].items():
            needle, test = glob_test(glob)
            patterns = self._floating if "*" in glob[START] else self.anchored.setdefault(glob[START], [])
            patterns.append((needle, test, bits & inexact))
        self.with_floating = 0
        for pattern in self._floating:
            self.with_floating |= pattern[2]

    def _read_selectors(self, first: int) -> None:
        having: dict[str, int] = {}
        bits = 3 << self._start
        for entry in self._entries:
            if entry[1]:
                for condition in entry[1].split(",")[first:]:
                    if condition not in having:
                        having[condition] = bits
                    elif having[condition] & bits:
                        self._skip(bits, "it repeats a condition")
                    else:
                        having[condition] |= bits
            bits <<= 2
        selective, naming = self._selective, self._naming
        for condition, bits in having.items():
            try:
                dimension, names = read_condition(condition)
            except ValueError as error:
                self._skip(bits, error)
                continue
            if misplaced := bits if dimension == "provider" else bits & selective[dimension]:
                self._skip(misplaced, f"its condition on `{dimension}` is out of place")
            selective[dimension] |= bits
            for name in names:
                named = naming["globs" if "*" in name and dimension == "models" else dimension]
                named[name] = named[name] | bits if name in named else bits

    def _skip(self, rules: int, reason: object) -> None:
        rules &= self._valid
        self._valid &= ~rules
        while rules:
            position = rules.bit_length() - 2
            quirks.errors.warn(f"a rule of {self._entries[position - self._start >> 1][0]} is skipped: {reason}")
            rules ^= 3 << position

    def fitting(self, api: str | None, purpose: str | None) -> int:
        """The rules that can match a target with this API and purpose."""
        selective, naming = self._selective, self._naming
        found = self.every & (~selective["api"] | naming["api"].get(api or "", 0))
        return found & (~selective["purpose"] | naming["purpose"].get(purpose or "", 0))

    def setting(self, namespace: str, axes: Collection[str]) -> int:
        """The rules that set any of a namespace's axes."""
        if namespace not in self._setting:
            found, bits = 0, 3 << self._start
            for entry in self._entries:
                for axis in entry[2]:
                    if axis in axes:
                        found |= bits
                        break
                bits <<= 2
            self._setting[namespace] = found
        return self._setting[namespace]

    def select(self, facts: tuple[Any, ...]) -> int:
        """The rules that can match a class, family and revision."""
        # All the classes that no rule names are one case, so that they cannot fill the cache.
        class_ = facts[0] if facts[0] in self._naming["class"] else ""
        found, by_family, within, ranges = self._by_class.get(class_) or self._of_class(class_)
        if by_family:
            found = by_family.get(facts[1]) or by_family[""]
        if ranges:
            if facts[2]:
                revision = parse_revision(facts[2])
                for low, high, bits in ranges:
                    if low <= revision < high:
                        within |= bits
            found &= within
        self.selected[facts] = found
        return found

    def _of_class(self, class_: str) -> OfClass:
        found = self.every & ~self._selective["class"] | self._naming["class"].get(class_, 0)
        ranges = []
        if found & self._selective["revision"]:
            for text, bits in self._naming["revision"].items():
                if bits & found:
                    try:
                        ranges.append((*parse_range(text), bits))
                    except ValueError as error:
                        self._skip(bits, error)
        found &= self._valid
        by_family = {}
        if found & self._selective["family"]:
            by_family[""] = found & ~self._selective["family"]
            for name, bits in self._naming["family"].items():
                if own := bits & found:
                    by_family[name] = by_family[""] | own
        self._by_class[class_] = found, by_family, found & ~self._selective["revision"], ranges
        return self._by_class[class_]

    def floating_among(self, rules: int) -> list[Pattern]:
        rules &= self.with_floating
        found = self._floating_among.get(rules)
        if found is None:
            found = self._floating_among[rules] = [pattern for pattern in self._floating if pattern[2] & rules]
        return found

    def add_layers(self, rules: int, namespace: str, values_of: "Callable[..., Any]", into: list[Layer]) -> None:
        known = self._layers.get(namespace) or self._layers.setdefault(namespace, {})
        while rules:
            position = rules.bit_length() - 1
            if position not in known:
                entry = self._entries[position - self._start >> 1]
                rank = rank_of(entry, 2 if position & 1 else 0 if self._plain >> position & 1 else 1)
                name = "forced" if rank[0] else "overlay" if self._stage[0] else "cascade"
                known[position] = (rank[0], self._stage, rank), name, entry, values_of(entry, namespace)
            into.append(known[position])
            # A rule that names the id does not count again for a pattern.
            rules &= (1 << (position & -2)) - 1


class Cascade:
    """The rules of one document. A provider's are indexed when first asked for, so that loading stays cheap."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.indexes: dict[tuple[str | None, int, Stage], Index] = {}
        by_first_condition: dict[str, list[Entry]] = {}
        previous = None
        for entry in entries:
            if type(entry[2]) is not dict:
                raise TypeError
            condition = entry[1].partition(",")[0]
            if condition != previous:
                previous, group = condition, by_first_condition.setdefault(condition, [])
            group.append(entry)
        groups: defaultdict[str | None, list[list[Entry]]] = defaultdict(list)
        for condition, group in by_first_condition.items():
            try:
                dimension, names = read_condition(condition)
            except ValueError:
                dimension = ""  # Indexing reports these rules, and skips them.
            for name in names if dimension == "provider" else (None,):
                groups[name].append(group)
        self._groups = groups

    def index(self, provider: str | None, start: int, stage: Stage) -> Index | None:
        key = provider, start, stage
        if key not in self.indexes and provider in self._groups:
            distinct = {id(group): group for group in self._groups[provider]}  # A condition may repeat a name.
            self.indexes[key] = Index([*chain(*distinct.values())], *key)
        return self.indexes.get(key)
