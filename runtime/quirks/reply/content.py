"""Splitting a reply's `content` into reasoning, answer and calls."""

import re

from quirks.reply.cursor import KEPT, Cursor, Literals, MismatchError, Reading
from quirks.reply.markdown import Prose
from quirks.reply.markup import BARE, UNANNOUNCED, Piece
from quirks.reply.plan import Markers
from quirks.reply.tools import Call, Toolbox

_GOES_ON = re.compile(r" [a-z]|[,.]")
"""What follows a marker that a sentence is only naming."""
_STARTS_ANEW = re.compile(r'[^\W_]|["“]|\s[A-Z]')
"""What follows a word only where a token was dropped."""
_PATIENCE = 2000
_DIGITS = re.compile(r"\d*")
_QUOTE_ENDS = tuple("`\"'”’")
_FENCE_LINE = re.compile(r"^[ \t]*+(?:```|~~~)", re.MULTILINE)


class Splitter:
    """Takes content piece by piece, and adds what is settled to `new_answer`, `new_reasoning` and `new_calls`."""

    def __init__(self, markers: Markers, toolbox: Toolbox, opened: bool) -> None:
        """`opened`: the prompt has probably opened a think block."""
        self.new_answer: list[str] = []
        self.new_reasoning: list[str] = []
        self.new_calls: list[Call] = []
        self.answer = Prose()
        self.thought = Prose() if opened else None
        """The open think block."""
        self.assumed = opened
        """No opener was seen for that block."""
        self.opener = ""
        self.has_native = False
        self.patience = _PATIENCE
        """How many characters may be held back to learn whether the first word was a marker."""
        self.steady = False
        """Nothing is pending, so text without a marker's first character can go straight to `prose`."""
        self.prose = self.thought or self.answer
        self._markers = markers
        self._toolbox = toolbox
        self._cursor = Cursor()
        self._closers = markers.closers
        self._look_for(markers.literals)
        self._block: Reading[None] | None = None
        self._leading = bool(markers.leads)
        self._open_element = ""
        self._drafts: list[Piece] = []
        self._trimming = False
        self._mirrored = False
        self._saw_opener = False
        self._after_quoted_closer: int | None = None

    def feed(self, text: str) -> None:
        cursor = self._cursor
        if cursor.at > KEPT:
            cursor.shed()
        cursor.text += text
        while True:
            if self._block is not None:
                if next(self._block, True) is None:
                    self.steady = False
                    return
                self._block = None
            if self._leading:
                self._leading, self._block = False, self._read_lead()
                continue
            marker = cursor.seek(self._literals) if cursor.at < len(cursor.text) else None
            if passed := cursor.take():
                self._write(passed)
            if marker is None:
                self.steady = cursor.at == len(cursor.text) and not (self._trimming or self._drafts)
                return
            cursor.at += len(marker)
            self._meet(marker)

    def note_native(self) -> None:
        """The host sends reasoning in a field, so it has dealt with a block that the prompt opened."""
        self.has_native = True
        if self.assumed and self.thought and not "".join(self.thought.parts).strip():
            self._close()

    def end(self) -> None:
        self._cursor.ended = True
        self.feed("")

    def settle_drafts(self, run: bool) -> None:
        """Calls in reasoning are drafts, unless they are the last thing that the model wrote."""
        drafts, self._drafts = self._drafts, []
        if run:
            self.new_calls += [call for piece in drafts for call in piece.calls]
        else:
            self.new_reasoning += [piece.text for piece in drafts]
            if self.thought:
                self.thought.parts += [piece.text for piece in drafts]

    def after_quoted_closer(self) -> str | None:
        """What follows the last closer that was taken for code, unless that code ends there as it should."""
        if self.thought is None or self._after_quoted_closer is None:
            return None
        rest = "".join(self.thought.parts[self._after_quoted_closer :])
        return None if rest.startswith(_QUOTE_ENDS) or len(_FENCE_LINE.findall(rest)) % 2 else rest

    def _look_for(self, literals: Literals) -> None:
        self._literals, self.find_initial = literals, literals.initial.search

    def _read_lead(self) -> Reading[None]:
        cursor, markers = self._cursor, self._markers
        self.prose.catch_up()
        if not self.prose.blank:
            return
        word = yield from cursor.accept(*markers.leads)
        if word is None and UNANNOUNCED in markers.markup.openers:
            word = UNANNOUNCED if (yield from cursor.is_at([f"{name}:" for name in self._toolbox.schemas])) else None
        if word in markers.markup.openers:
            yield from markers.markup.read(cursor, word, self._toolbox, self._emit)
        elif word and word in markers.tags:
            if _STARTS_ANEW.match((yield from cursor.ahead(2))) or (yield from self._is_closed(word)):
                cursor.take()
                self._open(word)
                self._look_for(markers.with_words)
        elif word is not None:
            cursor.take()

    def _is_closed(self, word: str) -> Reading[bool]:
        """Whether a word that could as well begin a sentence has a closer further on, which settles it."""
        if self.has_native or self.opener:
            return False  # The reasoning has come already, so this is the answer.
        cursor, between = self._cursor, Prose()
        lead = cursor.take()
        try:
            text, _ = yield from cursor.until(*self._markers.tags[word], within=self.patience)
        except MismatchError:
            closed = False
        else:
            between.parts.append(text)
            between.catch_up()
            closed = not (between.quoting or text.endswith(" "))
        cursor.rewind()
        if not closed:
            self._write(lead)
        return closed

    def _meet(self, marker: str) -> None:
        markers, prose = self._markers, self.prose
        prose.catch_up()
        self._saw_opener = self._saw_opener or marker in markers.openings
        if self.thought and marker in self._closers:
            self._meet_closer(marker)
        elif prose.quoting:
            self._write(self._cursor.take())
        elif marker in markers.markup.openers and (marker not in BARE or (prose.blank and not self.thought)):
            self._cursor.behind = prose.tail
            self._block = markers.markup.read(self._cursor, marker, self._toolbox, self._emit)
        elif marker in markers.tags and self._may_open():
            self._block = self._read_opener(marker)
        elif marker == self._open_element:
            self._open_element = ""
            self._write(self._cursor.take())
        elif marker in markers.numbered or (marker in markers.tokens and prose.tail[-1] == " " and not prose.blank):
            self._block = self._read_token(marker)
        elif marker in markers.tokens or (prose.blank and (marker in markers.closers or marker in markers.elements)):
            self._cursor.take()
            self._trimming = self._trimming or prose.blank
        elif marker in markers.closers and self._may_be_stray():
            self._block = self._read_stray_closer()
        else:
            self._open_element = markers.elements.get(marker, self._open_element)
            self._write(self._cursor.take())

    def _read_opener(self, opener: str) -> Reading[None]:
        if self.prose.blank or not _GOES_ON.match((yield from self._cursor.ahead(2))):
            self._cursor.take()
            self._open(opener)

    def _read_token(self, token: str) -> Reading[None]:
        cursor, end = self._cursor, self._markers.numbered.get(token)
        if end is not None:
            if not (yield from cursor.run(_DIGITS)) or (yield from cursor.ahead(len(end))) != end:
                return
            cursor.at += len(end)
        if self.prose.blank or self.prose.tail[-1] != " " or not _GOES_ON.match((yield from cursor.ahead(2))):
            cursor.take()

    def _meet_closer(self, closer: str) -> None:
        prose = self.prose
        self._cursor.take()
        # A stray backtick must not hide the answer, so a code span counts only if it begins right here.
        if prose.fence or prose.opens_quote:
            self._write(closer)
            self._after_quoted_closer = len(prose.parts)
        else:
            self._close()

    def _may_be_stray(self) -> bool:
        """The host has separated the reasoning, and the answer is neither naming a closer nor showing a pair."""
        return self.has_native and not (self.thought or self._saw_opener or self.prose.tail[-1] == " ")

    def _read_stray_closer(self) -> Reading[None]:
        """Before more text it stays, as the only sign that what went out may have been reasoning."""
        cursor = self._cursor
        closer = cursor.take()
        if not (yield from cursor.peek(*self._markers.call_tags)) and (yield from cursor.ahead(1)):
            self._write(closer)

    def _may_open(self) -> bool:
        """Within a sentence, or in an answer that the host has already separated, a tag is only being named."""
        prose = self.prose
        if prose.blank or self.thought:
            return prose.blank
        return prose.between_sentences and (self._mirrored or not self.has_native)

    def _open(self, opener: str) -> None:
        self.prose = self.thought = Prose()
        self._closers = frozenset(self._markers.tags[opener])
        self._after_quoted_closer = None
        self.opener, self.assumed, self._trimming = opener, False, True

    def _close(self) -> None:
        self._mirrored = self.has_native and not self.assumed
        self.prose, self.thought, self.assumed = self.answer, None, False
        self._look_for(self._markers.literals)
        self._trim_at_line_start()

    def _trim_at_line_start(self) -> None:
        """The line breaks that follow markup are part of it, unless they are what keeps two lines apart."""
        self.answer.catch_up()
        self._trimming = self.answer.indent is not None
        self._leading, self.steady = self.answer.blank and bool(self._markers.leads), False

    def _emit(self, piece: Piece) -> None:
        if not piece.is_markup:
            self._write(piece.text)
        elif self.thought:
            self._drafts.append(piece)
        else:
            if self._drafts:
                self.settle_drafts(run=False)
            self.new_calls += piece.calls
            self._trim_at_line_start()

    def _write(self, text: str) -> None:
        if self._trimming:
            text = text.lstrip("\r\n")
            self._trimming = not text
        if not text:
            return
        if self._drafts:
            lead = len(text) - len(text.lstrip())
            self._drafts.append(Piece(text[:lead], True))
            text = text[lead:]
            if not text:
                return
            self.settle_drafts(run=False)
        self.prose.parts.append(text)
        (self.new_reasoning if self.thought else self.new_answer).append(text)


class FieldSplitter(Splitter):
    """For a host's reasoning field, in which its parser may have left the tags or a call. All of it is reasoning."""

    def __init__(self, markers: Markers, toolbox: Toolbox) -> None:
        super().__init__(markers, toolbox, opened=True)
        self._leading = False

    def take(self) -> str:
        text = "".join(self.new_reasoning)
        self.new_reasoning.clear()
        return text

    def pause(self) -> None:
        """The answer has begun. More reasoning may yet come."""
        self.end()
        self._cursor.ended = False
        if not any(piece.calls for piece in self._drafts):
            self._drafts.clear()

    def _meet_closer(self, closer: str) -> None:
        # Like a draft, it is markup only if nothing follows.
        self._emit(Piece(self._cursor.take(), is_markup=not self.prose.quoting))
