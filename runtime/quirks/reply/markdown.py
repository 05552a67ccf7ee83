"""Whether the end of a Markdown text lies in code, where markers are only quoted."""

import re

_CODE_MARK = re.compile(r"(?P<indent>\n[ \t>]*+)?(?P<run>`+|~{3,})(?P<info>(?=[\w+#-]{0,30}\r?\n))?|\n")
_QUOTES = "\"'“‘"
_BEFORE_QUOTE = re.compile(r"[\s(\[=]")
_SENTENCE_END = re.compile(r"(?:[.!?。！？]|(?:\w{3}\.|[!?]) )\Z")
"""With a space after it, the dot of a short word may be that of an abbreviation."""
_CODE_INDENT = 4
_TAIL = 80


class Prose:
    """A growing text. Append to `parts`, and call `catch_up` before reading anything else.

    Most replies hold no marker, so they are never looked at.
    """

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.blank = True
        self.fence = ""
        self.span = ""
        self.tail = "\n"
        """The last few words."""
        self.indent: int | None = 0
        """The width of the last line, if that is blank."""
        self._read = 0
        self._fence_is_new = False

    def catch_up(self) -> None:
        if self._read == len(self.parts):
            return
        text = "".join(self.parts[self._read :])
        self._read = len(self.parts)
        if not text:
            return
        if self.span or "`" in text or "~" in text or self.fence:
            for mark in _CODE_MARK.finditer(text if self.indent is None else f"\n{text}"):
                self._pass(mark)
        self.blank = self.blank and text.isspace()
        self.tail = (self.tail + text)[-_TAIL:]
        _, newline, line = text.rpartition("\n")
        before = 0 if newline else self.indent
        self.indent = None if before is None or line.strip() else before + len(line.expandtabs(_CODE_INDENT))

    @property
    def quoting(self) -> bool:
        """Whether what comes next is in a code block, a code span or quotation marks."""
        indented = not self.blank and (self.indent or 0) >= _CODE_INDENT
        return bool(self.fence or self.span or indented or (self.tail[-1] in _QUOTES and self.opens_quote))

    @property
    def opens_quote(self) -> bool:
        """Whether a quotation or a code span begins right here."""
        last = self.tail[-1]
        return bool(self.span) if last == "`" else last in _QUOTES and bool(_BEFORE_QUOTE.match(self.tail[-2]))

    @property
    def between_sentences(self) -> bool:
        return self.indent is not None or bool(_SENTENCE_END.search(self.tail[-5:]))

    def _pass(self, mark: re.Match[str]) -> None:
        run, starts_line = mark["run"], mark["indent"] is not None
        if starts_line or not run:
            self.span, self._fence_is_new = "", False
        if not run:
            return
        if self.fence:
            names_language = mark.string[mark.end() : mark.end() + 1].isalnum()
            if run.startswith(self.fence) and (self._fence_is_new or (starts_line and not names_language)):
                self.fence = ""
        elif self.span:
            self.span = "" if run == self.span else self.span
        elif len(run) >= 3 and (starts_line or (mark["info"] is not None and run[0] == "`")):
            self.fence, self._fence_is_new = run, True
        elif run[0] == "`":
            self.span = run
