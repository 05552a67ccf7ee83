"""From a model id to its class, family, revision and effort."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from quirks.matching import MAX_CACHED, bare_name, format_revision, glob_matches, glob_test, parse_revision

UNKNOWN = "unknown"
MATCHERS = ("exact", "bounded", "word", "namespace", "prefix", "glob")
"""Strongest first."""

Entry = Mapping[str, Any]
Facts = tuple[Any, ...]
"""The first three or more fields of an `Identity`. A short plain tuple is quicker to make and to hash."""
_ByStart = dict[str, list[tuple[str, str, Entry]]]
"""By two first characters: matchers, each with its token and the characters that may follow that."""
_NOTHING: Entry = {}
_AFTER_BOUNDED = "-_.:0123456789"
_FIRST_TWO = slice(2)
_SELECTS_BY = {
    "families": "glob",
    "revisions": "prefix",
    "skipped": "name",
    "reviewed": "revision",
    "suffixes": "suffix",
}
_OVERRIDE_FIELDS = frozenset(
    ["declared_in", "model", "glob", "provider", "logical", "class", "family", "revision", "effort", "thinking_variant"]
)
_SUFFIX_FIELDS = ("suffix", "effort", "thinking_variant")
"""A suffix is read as an override is, so other fields of a newer file must stay out."""


def understood(kind: str, entries: Sequence[Entry]) -> list[Entry]:
    """Without those of a newer file that match in a way unknown here, and so would match too much."""
    if kind == "overrides":  # Conditions and facts lie side by side, so an unknown field could be either.
        return [entry for entry in entries if _OVERRIDE_FIELDS.issuperset(entry)]
    if kind == "matchers":
        return [entry for entry in entries if entry.get("kind") in MATCHERS and "when" not in entry]
    needed = _SELECTS_BY.get(kind, "name")
    return [entry for entry in entries if needed in entry and "when" not in entry]


class Taxonomy:
    """The taxonomy of a stack of rules.json documents. Later documents add to earlier ones."""

    def __init__(self, documents: Sequence[Mapping[str, Sequence[Entry]]]) -> None:
        self._documents = documents[::-1]
        self._by_kind: dict[str, list[Entry]] = {}
        self._lineages: dict[str, _Lineage] = {}
        self._overrides: dict[str, list[Entry]] = {}
        self._glob_overrides = []
        for entry in self.entries("overrides"):
            if "model" in entry:
                self._overrides.setdefault(entry["model"], []).append(entry)
            elif "glob" in entry:
                self._glob_overrides.append((tuple(entry["glob"].split("*")), entry))
        self._suffixes = [
            (e["suffix"], tuple(e.get("except_bare_prefix", ())), {key: e[key] for key in _SUFFIX_FIELDS if key in e})
            for e in sorted(self.entries("suffixes"), key=lambda e: -len(e["suffix"]))
        ]
        # A name with none of these endings and needles has no suffix, and fits no override's glob.
        tails = [glob[-1] for glob, _ in self._glob_overrides if glob[-1]]
        self._endings = (*tails, *[suffix for suffix, _, _ in self._suffixes])
        self._needles = [max(glob, key=len) for glob, _ in self._glob_overrides if not glob[-1]]

        self._names: _ByStart = {}
        self._namespaces: _ByStart = {}
        self._words: list[tuple[str, Entry]] = []
        self._words_by_initial: dict[str, list[tuple[str, Entry]]] = {}
        self._prefixes: list[Entry] = []
        self._globs = []
        for entry in self.entries("matchers"):
            kind, token = entry["kind"], entry["token"]
            if kind == "prefix":
                self._prefixes.append(entry)
            elif kind == "glob":
                self._globs.append((*glob_test(token), entry))
            elif kind == "word":
                self._words.append((token, entry))
                self._words_by_initial.setdefault(token[0], []).append((token, entry))
            else:
                self._file(kind, token, entry)
        self._any_prefix = tuple([entry["token"] for entry in self._prefixes])
        self._by_bare_name: dict[str, Facts] = {}
        self.by_id: dict[str, Facts] = {}
        """The ids seen so far that have one identity on every provider."""

    def entries(self, kind: str) -> list[Entry]:
        """Those of later documents first."""
        if kind not in self._by_kind:
            self._by_kind[kind] = understood(kind, [entry for part in self._documents for entry in part.get(kind, ())])
        return self._by_kind[kind]

    def _file(self, kind: str, token: str, entry: Entry) -> None:
        """File a matcher under the first two characters of whatever it can fit."""
        bounded = kind == "bounded" or (kind == "namespace" and entry.get("bounded", False))
        table = self._namespaces if kind == "namespace" else self._names
        start = token.partition(".")[0].partition(":")[0] if kind == "namespace" else token  # Ids are split at these.
        for key in {(start + after)[:2] for after in ("", *_AFTER_BOUNDED)} if len(start) < 2 else (start[:2],):
            table.setdefault(key, []).append((token, _AFTER_BOUNDED if bounded else "", entry))

    def classify(self, model: str, provider: str | None, used: dict[str, Entry] | None = None) -> Facts:
        """Classify a folded id. `used` receives the entries that decided, by step."""
        if len(self.by_id) >= MAX_CACHED:
            self.by_id, self._by_bare_name = {}, {}
        key = bare = bare_name(model) if "\\" in model else model.rpartition("/")[2]
        if used is None and (facts := self._by_bare_name.get(bare)):
            self.by_id[model] = facts
            return facts
        given, name, overridden = _NOTHING, model, False
        special = bare in self._overrides or bare.endswith(self._endings)
        for needle in self._needles:
            if needle in bare:
                special = True
        if special:
            given, name, overridden = self._given(model, bare, provider)
            bare = bare_name(name)

        matcher = None
        for token, followers, entry in self._names.get(bare[_FIRST_TWO], ()):
            if token in bare and _leads(token, bare, followers):
                matcher = _stronger(matcher, entry) if matcher else entry
        if self._words and not matcher:
            matcher = self._first_word(bare)
        by_name = matcher is not None
        if not by_name:
            matcher = self._weaker_matcher(name, bare)
        class_ = matcher["class"] if matcher else None
        if class_ is None or (given and "class" in given):
            class_, matcher = given.get("class") or given.get("declared_in", UNKNOWN) if given else UNKNOWN, None
        lineage = self._lineages.get(class_) or self._lineages.setdefault(class_, _Lineage(class_, self))
        facts = lineage.identify(bare, given, used) if given else lineage.only or lineage.identify(bare, given, used)

        if used is not None:
            steps = {"suffix" if "suffix" in given else "override": given, "class": matcher}
            used.update({step: entry for step, entry in steps.items() if entry})
        elif not overridden:
            self.by_id[model] = facts
            if by_name:
                self._by_bare_name[key] = facts
        return facts

    def _given(self, model: str, bare: str, provider: str | None) -> tuple[Entry, str, bool]:
        """The override or suffix that applies, the id to infer the rest from, and if any provider has an override."""
        overrides = [*self._overrides.get(bare, ())]
        for glob, entry in self._glob_overrides:
            if glob[-1] in bare and glob_matches(glob, bare):
                overrides.append(entry)
        if fitting := overrides and [entry for entry in overrides if entry.get("provider", provider) == provider]:
            entry = max(fitting, key=lambda e: ("model" in e, "provider" in e, len(e.get("glob", ""))))
            return entry, entry.get("logical", model), True
        for suffix, exceptions, entry in self._suffixes:
            if suffix in bare and bare.endswith(suffix) and not bare.startswith(exceptions):
                return entry, model.removesuffix(suffix), bool(overrides)
        return _NOTHING, model, bool(overrides)

    def _first_word(self, bare: str) -> Entry | None:
        # Most names start with their word, which spares trying the others.
        for words in (self._words_by_initial.get(bare[:1], ()), self._words):
            matcher, first = None, len(bare)
            for token, entry in words:
                if token in bare and 0 <= (at := _find_word(token, bare)) <= first:
                    matcher, first = _stronger(matcher, entry) if at == first else entry, at
            if not first:
                break
        return matcher

    def _weaker_matcher(self, model: str, bare: str) -> Entry | None:
        matcher = None
        for part in model.replace(".", "/").replace(":", "/").split("/"):
            for token, followers, entry in self._namespaces.get(part[_FIRST_TWO], ()):
                if token in model and (_leads(token, part, followers) if followers else token in model.split("/")):
                    matcher = _stronger(matcher, entry) if matcher else entry
        if not matcher and bare.startswith(self._any_prefix):
            for entry in self._prefixes:
                if entry["token"] in bare and bare.startswith(entry["token"]):
                    matcher = _stronger(matcher, entry)
        if not matcher:
            for needle, test, entry in self._globs:
                if needle in bare and (test is None or test(bare, needle)):
                    matcher = _stronger(matcher, entry)
        return matcher


class _Lineage:
    """The families and revisions of one class."""

    def __init__(self, class_: str, taxonomy: Taxonomy) -> None:
        def own(kind: str) -> list[Entry]:
            return [entry for entry in taxonomy.entries(kind) if entry["class"] == class_]

        self._class = class_
        ranked = [((e.get("priority", 0), len(e["glob"].replace("*", ""))), e) for e in own("families")]
        ranked.sort(key=lambda family: family[0], reverse=True)
        self._families = [(*glob_test(entry["glob"]), rank, entry) for rank, entry in ranked]
        self._readers = [(entry["prefix"], entry) for entry in own("revisions")]
        self._ready: dict[int, Callable[[str, int], str | None]] = {}
        self._skipped = {entry["name"] for entry in own("skipped")}
        self._reviewed = {entry.get("family"): parse_revision(entry["revision"]) for entry in own("reviewed")[::-1]}
        self._identities: dict[Facts, Facts] = {}
        self.only = None if self._families or self._readers else (class_, None, None)
        """The identity of every id, if the class has nothing to tell them apart by."""

    def identify(self, bare: str, given: Entry, used: dict[str, Entry] | None) -> Facts:
        """`given` holds the facts that an override or a suffix has settled."""
        family, best = None, None
        for needle, test, rank, entry in self._families:
            if best and rank != best:
                break
            if needle in bare and (test is None or test(bare, needle)):
                if best is None:
                    family, best = entry["family"], rank
                    if used is not None and "family" not in given:
                        used["family"] = entry
                elif family != entry["family"]:
                    family = None
                    break
        revision = None
        for prefix, entry in self._readers:
            if prefix in bare and (not (at := bare.find(prefix)) or entry.get("anywhere")):
                if bare in self._skipped:
                    break
                if used is not None and "revision" not in given:
                    used["revision"] = entry
                revision = (self._ready.get(id(entry)) or self._prepare(entry))(bare, at)
                if revision or not entry.get("strict"):
                    break
        facts: Facts = (self._class, family, revision)
        if given:
            revision = format_revision(parse_revision(given["revision"])) if "revision" in given else revision
            family = given.get("family", family)
            facts = (self._class, family, revision, given.get("effort"), given.get("thinking_variant", False))
        identity = self._identities.get(facts)
        if identity is None:
            if len(self._identities) >= MAX_CACHED:
                self._identities = {}
            newest = self._reviewed.get(family) or self._reviewed.get(None)
            unreviewed = newest and revision and parse_revision(revision) > newest
            identity = self._identities[facts] = (*(*facts, None, False)[:5], True) if unreviewed else facts
        return identity

    def _prepare(self, entry: Entry) -> "Callable[[str, int], str | None]":
        """A reader's pattern is slow to compile, and most are never needed."""
        from quirks.revisions import reader_for

        return self._ready.setdefault(id(entry), reader_for(entry))


def _stronger(best: Entry | None, other: Entry) -> Entry:
    """The matcher of the stronger kind with the longer token. If two classes tie, one as strong without a class."""
    if best is None:
        return other
    lead = (best["kind"] == "exact") - (other["kind"] == "exact") or len(best["token"]) - len(other["token"])
    return other if lead < 0 else best if lead or best["class"] == other["class"] else {**best, "class": None}


def _leads(token: str, text: str, followers: str) -> bool:
    """Whether a text starts with the token, and then ends or goes on with one of `followers`."""
    rest = text.removeprefix(token)
    return rest != text and (not rest or rest[0] in followers)


def _find_word(token: str, text: str) -> int:
    at = text.find(token)
    while at >= 0 and (text[at - 1 : at].isalnum() or text[at + len(token) : at + len(token) + 1].isalpha()):
        at = text.find(token, at + 1)
    return at
