"""Choosing between pinned, cached and bundled rules, and keeping the choice fresh."""

import os
import random
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from platformdirs import user_cache_path

from quirks.document import check, validate
from quirks.errors import QuirksError, RulesError, warn
from quirks.rules import MAX_RULES_BYTES, Document, Rules, bundled, path_of, read_bytes, shipped, stack
from quirks.rules import Path as PathLike
from quirks.updates.address import DownloadError, parse_address
from quirks.updates.cache import Cache, Check, Download
from quirks.updates.status import Origin, Status

PIN_VARIABLE = "QUIRKS_RULES"
MAX_DAYS_AHEAD = 30
"""A mistyped date would shut out every correct file until that day."""
_JITTER = 0.1
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Candidate:
    """Rules that could be the base."""

    origin: Origin
    date: str
    """Empty if they have none, which sorts as the oldest."""
    rules: Rules
    download: Download | None = None


class _Choice(NamedTuple):
    """All that readers see, so that one assignment swaps it."""

    rules: Rules
    base: _Candidate
    available: _Candidate
    """The base if there were no pin."""


class Source:
    """The best rules at hand: a pinned file, else the newer of the cached and the bundled rules, else none.

    Only `refresh` and `start` use the network, and only with a `url`. `overlays` are stacked on whichever
    rules are chosen. `timeout`, in seconds, is for a whole download. Safe to share between threads.
    """

    def __init__(
        self,
        url: str | None = None,
        pin: PathLike | None = None,
        cache_dir: PathLike | None = None,
        *,
        overlays: Iterable[PathLike | Rules] | PathLike | Rules | None = None,
        timeout: float = 10,
        max_bytes: int = MAX_RULES_BYTES,
    ) -> None:
        if not (0 < timeout <= threading.TIMEOUT_MAX and max_bytes > 0):
            raise QuirksError("timeout and max_bytes must be finite and above 0")
        self._url, self._timeout, self._max_bytes = url and str(url), timeout, min(max_bytes, MAX_RULES_BYTES)
        self.cache_dir = Path(
            os.path.expanduser(cache_dir or user_cache_path("model-quirks", appauthor=False))
        ).absolute()
        self._cache = Cache(self.cache_dir)
        self._skipped: dict[str, str] = {}
        self._locks: dict[int, threading.Lock] = {}
        self._stopped = threading.Event()
        self._warned_of_pin = self._unsaved = False

        pin = pin or os.environ.get(PIN_VARIABLE)
        self._pinned = self._attempt("the pinned file", partial(_read_pin, pin)) if pin else None
        self._bundled = self._attempt("the bundled file", _read_bundled) or _Candidate("empty", "", Rules())
        self._overlays: list[Document] = []
        listed = [overlays] if isinstance(overlays, str | os.PathLike | Rules) else overlays or ()
        for number, overlay in enumerate(listed, 1):
            self._overlays += self._attempt(f"overlay {number}", partial(_read_overlay, overlay)) or ()
        self._check = self._cache.last_check()
        self._choice = self._choose(_newer(self._bundled, self._read_cache(self._bundled)))

    @property
    def rules(self) -> Rules:
        """The rules to pass to `resolve`. Read this for each request: a refresh replaces the object."""
        return self._choice.rules

    def status(self) -> Status:
        _, base, available = self._choice
        last, skipped = self._check, tuple(self._skipped.values())
        return Status(
            origin=base.origin,
            date=base.date or None,
            last_check=last.at if last else None,
            last_error=last.error if last and last.error else next(iter(skipped), None),
            pin_is_stale=base.date < available.date,
            available_date=available.date or None,
            skipped=skipped,
        )

    def refresh(self) -> bool:
        """Take newer rules from the cache folder and the URL, and say whether `rules` changed.

        A failure is logged and shown in the status, and the rules in use stay.
        """
        # A lock for each process, as a fork copies a held lock but not the thread that would release it.
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            before = self._choice
            cached = self._read_cache(before.available)
            # Rules that could not be cached are not given up for what they replaced on the same day.
            if cached and (cached.date > before.available.date or not self._unsaved):
                self._choice = self._choose(_newer(before.available, cached), before)
            if self._url:
                self._check = Check(datetime.now(UTC), self._try_update(self._url, cached))
                self._cache.record(self._check)
            else:
                self._check = self._cache.last_check()
            return self.rules is not before.rules

    def start(self, interval: float = 24 * 3600) -> Self:
        """Refresh in the background: now, and then every `interval` seconds, give or take a tenth."""
        if not 0 < interval <= threading.TIMEOUT_MAX / 2:
            raise QuirksError("interval must be finite and above 0")
        self.stop()
        self._stopped = stopped = threading.Event()

        def repeat() -> None:
            while not stopped.is_set():
                self.refresh()
                stopped.wait(interval * random.SystemRandom().uniform(1 - _JITTER, 1 + _JITTER))

        threading.Thread(target=repeat, name="quirks-refresh", daemon=True).start()
        return self

    def stop(self) -> None:
        """End the background refresh. This does not wait for one that is under way."""
        self._stopped.set()

    def _try_update(self, url: str, cached: _Candidate | None) -> str | None:
        try:
            self._update(url, cached)
        except QuirksError as error:
            problem = str(error)
        except Exception as error:  # Such as no memory or no threads left. Its text might quote the URL.
            problem = f"unexpected {type(error).__name__}"
        else:
            return None
        warn(f"refreshing the rules: {problem}")
        return problem

    def _update(self, url: str, cached: _Candidate | None) -> None:
        from quirks.updates.download import download  # Start-up does not pay for importing HTTP and TLS.

        address, held = parse_address(url), self._choice.available
        try:
            fetched = download(address, held.download and held.download.tag, self._timeout, self._max_bytes)
        except DownloadError as error:
            raise DownloadError(f"{address}: {error}") from None
        offered = self._admit(fetched, str(address), held) if fetched else held
        if offered.date < held.date:
            raise RulesError(f"{address}: dated {offered.date}, which is older than the rules at hand ({held.date})")
        self._choice = self._choose(offered, self._choice)
        if offered.download and not (cached and cached.download == offered.download):
            self._unsaved = True
            try:
                self._cache.write(offered.download, offered.date)
            except OSError as error:
                cause = error.strerror or error
                raise QuirksError(f"{self.cache_dir}: the download could not be cached: {cause}") from None
            self._read_cache(offered)  # A damaged file that this replaced leaves the status.
        self._unsaved = False

    def _admit(self, download: Download, name: str, held: _Candidate) -> _Candidate:
        """Validate a download, fresh or cached."""
        if held.download and held.download.body == download.body:
            return _Candidate("cache", held.date, held.rules, download)
        document = validate(download.body, name)
        if document.get("overlay"):
            raise RulesError(f"{name}: an overlay, not whole rules; compile it without --base")
        if "date" not in document:
            raise RulesError(f"{name}: it has no date, so it cannot be told from older rules")
        # The bundled date is a floor for a clock that was never set.
        today = max(datetime.now(UTC).date(), date.fromisoformat(self._bundled.date or date.min.isoformat()))
        if date.fromisoformat(document["date"]) - today > timedelta(MAX_DAYS_AHEAD):
            raise RulesError(f"{name}: dated {document['date']}, more than {MAX_DAYS_AHEAD} days in the future")
        return _Candidate("cache", document["date"], stack(_guarded(document), name=name), download)

    def _read_cache(self, held: _Candidate) -> _Candidate | None:
        found, problem = None, None
        for path in self._cache.paths():
            try:
                found = self._admit(self._cache.read(path), str(path), held)
                break
            except RulesError as error:
                problem = problem or error
        self._note("a cached file", problem)
        return found

    def _choose(self, available: _Candidate, before: _Choice | None = None) -> _Choice:
        base = self._pinned or available
        if base.date < available.date and not self._warned_of_pin:
            self._warned_of_pin = True
            warn(f"the pinned rules ({base.date or 'undated'}) are older than others at hand ({available.date})")
        if before and before.base.rules is base.rules:
            return _Choice(before.rules, base, available)  # With its warm caches.
        return _Choice(
            Rules([*base.rules.documents, *self._overlays]) if self._overlays else base.rules, base, available
        )

    def _attempt(self, what: str, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except RulesError as error:
            self._note(what, error)
            return None

    def _note(self, what: str, error: RulesError | None) -> None:
        """Keep, and log once, why something is skipped. `status` may be reading, so the dict is replaced."""
        skipped = {key: text for key, text in self._skipped.items() if key != what}
        if error:
            skipped[what] = f"{what} is skipped: {error}"
            if skipped[what] != self._skipped.get(what):
                warn(skipped[what])
        self._skipped = skipped

    def __repr__(self) -> str:
        return f"<Source: {self._choice.base.origin} rules, dated {self._choice.base.date or None}>"


def _newer(held: _Candidate, cached: _Candidate | None) -> _Candidate:
    """The cache wins a tie, so that a same-day fix arrives."""
    return cached if cached and cached.date >= held.date else held


def _guarded(document: Document) -> Document:
    """A download cannot escape the declarations that the helpers rely on by leaving out `builtin`.

    Only a vocabulary of somebody's own, with no builtin axis at all, may give such an axis further values.
    """
    is_ours, known = any(axis.get("builtin") for axis in document["axes"]), shipped().axes_by_path
    axes = [
        axis | {"builtin": True} if own and (is_ours or own["type"] != axis["type"]) else axis
        for axis in document["axes"]
        for own in [known.get(path_of(axis))]
    ]
    return {**document, "axes": axes}


def _read_file(path: PathLike) -> Document:
    return validate(read_bytes(os.path.expanduser(path)), os.fspath(path))


def _read_pin(path: PathLike) -> _Candidate:
    rules = stack(_read_file(path), name=os.fspath(path))
    return _Candidate("pinned", rules.date or "", rules)


def _read_bundled() -> _Candidate:
    rules = bundled()
    rules.blame("rules.json")
    return _Candidate("bundled", rules.date or "", rules)


def _read_overlay(overlay: PathLike | Rules) -> list[Document]:
    if not isinstance(overlay, Rules):
        return [_read_file(overlay)]
    # Loading an overlay puts a base under it, which would hide the rules that it is stacked on here.
    return [check(document, "its rules") for document in overlay.documents[1:] or overlay.documents]
