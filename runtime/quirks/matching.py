"""How names, globs, tokens and revisions match. The compiler uses these too."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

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
