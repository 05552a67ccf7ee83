"""One reply's deltas, made plain."""

import re
from collections.abc import Mapping
from typing import Any

from quirks.errors import QuirksError
from quirks.policy import Policy
from quirks.reply.content import FieldSplitter, Splitter
from quirks.reply.fields import as_json, read_parts, text_in
from quirks.reply.indexes import CallIndexer, Json, merged
from quirks.reply.plan import Plan, think_block_is_open
from quirks.reply.repeats import Overlap, Snapshots
from quirks.reply.tools import Toolbox, Tools

_CUT_SHORT = ("length", "content_filter", "error")
_MID_SENTENCE = re.compile(r"\w \Z")


class Normalizer:
    """Takes the deltas of one choice in order. It never changes them."""

    def __init__(
        self, policy: Policy, tools: Tools | None = None, *, thinking: bool | None = None, xml_tools: bool = False
    ) -> None:
        """`thinking` and `xml_tools` are what `quirks.request.adapt` reported for the request."""
        if not isinstance(policy, Policy):
            raise QuirksError(f"policy must come from quirks.resolve(), not be a {type(policy).__name__}")
        plan = policy.derived(Plan)
        self._toolbox = toolbox = Toolbox(tools, escaped=xml_tools)
        self._markers = plan.markers(bool(toolbox.schemas), xml_tools or policy.wire.tool_call_format == "xml")
        self._fields = plan.reasoning_fields
        self._opened = think_block_is_open(policy, thinking)
        self._splitter = Splitter(self._markers, toolbox, self._opened)
        self._calls = CallIndexer(toolbox, "arguments" in plan.cumulative)
        self._content_snapshots = Snapshots() if "content" in plan.cumulative else None
        self._reasoning_snapshots = Snapshots() if "reasoning" in plan.cumulative else None
        self._native: list[str] = []
        self._inline: list[str] = []
        self._field: FieldSplitter | None = None
        self._has_text_field = False
        self._echoes = 0
        """How many of the first pieces of reasoning came as `content` too."""
        self._sometimes_open = policy.reply.think_opened == "sometimes"
        self._overlap: Overlap | None = None
        self._reasoning_may_wait = False

    @property
    def has_calls(self) -> bool:
        return self._calls.count > 0

    def feed(self, delta: Mapping[str, Any]) -> Json:
        """What can be passed on by now. It is empty if all is held back."""
        if type(delta) is not dict:
            delta = as_json(delta, "a delta")
        text = delta.get("content")
        if len(delta) == 1 and type(text) is str and not self._reasoning_may_wait:
            # Most deltas are a few words of plain text.
            splitter = self._splitter
            if self._content_snapshots and text:
                text = self._content_snapshots.feed(text)
            if not (splitter.steady and text) or splitter.find_initial(text):
                splitter.feed(text)
                settled = splitter.new_answer or splitter.new_reasoning or splitter.new_calls
                return self._collect({}, "", []) if settled else {}
            splitter.prose.parts.append(text)
            if splitter.thought is None:
                return {"content": text}
            if self._native:
                return {}
            self._inline.append(text)
            return {"reasoning_content": text}
        return self._feed_fields(delta)

    def finish(self, finish_reason: str | None = None) -> Json:
        """All that was held back. Some hosts go on after a finish reason, so later deltas are still taken."""
        splitter = self._splitter
        reasoning = self._flush_reasoning()
        if self._content_snapshots:
            splitter.feed(self._content_snapshots.flush())
        splitter.end()
        finished = finish_reason not in _CUT_SHORT
        splitter.settle_drafts(run=finished)
        splitter.answer.catch_up()
        silent = splitter.answer.blank and not (self.has_calls or splitter.new_calls)
        if field := self._field:
            # A model that calls a tool without closing its think block leaves the call in the host's reasoning field.
            field.settle_drafts(run=finished and silent)
            reasoning += field.take()
            splitter.new_calls += field.new_calls
        if splitter.thought and (answer := self._hidden_answer(finished, finish_reason)):
            again = self._split(answer.lstrip("\r\n"), opened=False)
            splitter.new_answer += again.new_answer
            splitter.new_calls += again.new_calls
        elif silent and not splitter.new_calls:
            # The host's parser waited in vain for a closer, or what looked like an echo was all the answer there is.
            all_of_it = self._opened and finish_reason == "stop"
            splitter.new_answer += self._native if all_of_it else self._native[: self._echoes if finished else 0]
        result = self._collect({}, reasoning, [])
        if waiting := self._calls.finish(finished):
            result["tool_calls"] = merged([*result.get("tool_calls", ()), *waiting])
        self._splitter = Splitter(self._markers, self._toolbox, opened=False)
        self._native.clear()
        self._inline.clear()
        self._field, self._echoes = None, 0
        return result

    def whole(self, message: Json, finish_reason: str | None, may_be_open: bool) -> list[Json]:
        """The deltas for a whole message. Here a closer, or the lack of one, shows whether a block was open."""
        content = message.get("content")
        if may_be_open and isinstance(content, str):
            trial = self._split(content, opened=True)
            cut_short = finish_reason in _CUT_SHORT and self._opened
            closed = not trial.assumed or (self._opened and trial.after_quoted_closer() is not None)
            self._splitter = Splitter(self._markers, self._toolbox, closed or cut_short)
        elif self._sometimes_open and isinstance(content, str) and self._has_lone_closer(content):
            self._splitter = Splitter(self._markers, self._toolbox, opened=True)
        if isinstance(content, str):
            self._splitter.patience = len(content)  # Nobody is kept waiting.
        return [self.feed(message), self.finish(finish_reason)]

    def _has_lone_closer(self, content: str) -> bool:
        """Whether a closer ends a block that was never opened, rather than being named in a sentence."""
        at = min((at for closer in self._markers.closers if (at := content.find(closer)) >= 0), default=0)
        before = content[:at]
        if not before or _MID_SENTENCE.match(before[-2:]) or any(opener in before for opener in self._markers.tags):
            return False
        return not self._split(content, opened=True).assumed

    def _hidden_answer(self, finished: bool, finish_reason: str | None) -> str:
        """The part of a think block that was never closed which turns out to be the answer."""
        splitter = self._splitter
        if (rest := splitter.after_quoted_closer()) is not None:
            return rest
        text, native = "".join(splitter.prose.parts).strip(), "".join(self._native).strip()
        if finished and native and not native.startswith(text):
            return text.removeprefix(native).lstrip()  # It was cut as a copy, but is more than that.
        if splitter.assumed:
            return "".join(splitter.prose.parts) if finished else ""
        # An opener was seen, so only the host's word shows that the reply did not just break off.
        if not (finished and finish_reason) or self.has_calls or splitter.new_calls:
            return ""
        if not splitter.answer.blank or splitter.opener[0].isalpha():
            splitter.new_answer.append(splitter.opener)
            return "".join(splitter.prose.parts)
        return text

    def _split(self, text: str, opened: bool) -> Splitter:
        splitter = Splitter(self._markers, self._toolbox, opened)
        splitter.feed(text)
        splitter.end()
        splitter.settle_drafts(run=True)
        return splitter

    def _feed_fields(self, delta: Json) -> Json:
        result = delta.copy()
        text, fragments = result.pop("content", None), result.pop("tool_calls", None)
        reasoning = ""
        for field in self._fields:
            if field in result:
                value = result[field]
                # Hosts that fill several fields put the same text in each. Lists also hold signatures, so they stay.
                if value is None or type(value) is str:
                    del result[field]
                    if value and not reasoning:
                        reasoning, self._has_text_field = value, True
                elif not (reasoning or self._has_text_field):
                    reasoning = text_in(value)
        if type(text) is not str and text is not None:
            text, thoughts = read_parts(text, result)
            reasoning = reasoning or thoughts
        if reasoning:
            if text == reasoning and self._echoes == len(self._native) and not self._splitter.opener:
                text, self._echoes = None, self._echoes + 1
            reasoning = self._native_reasoning(reasoning)
        elif self._reasoning_may_wait and (text or fragments):
            reasoning = self._flush_reasoning()
        if text:
            self._splitter.feed(self._content_snapshots.feed(text) if self._content_snapshots else text)
        calls = []
        if fragments:
            for fragment in fragments if isinstance(fragments, list | tuple) else [fragments]:
                calls += self._calls.native(fragment if type(fragment) is dict else as_json(fragment, "a tool call"))
        return self._collect(result, reasoning, calls)

    def _native_reasoning(self, text: str) -> str:
        field = self._field
        if field is None:
            field = self._field = FieldSplitter(self._markers, self._toolbox)
            self._splitter.note_native()
            self._overlap = Overlap("".join(self._inline)) if self._inline else None
        if self._reasoning_snapshots:
            text = self._reasoning_snapshots.feed(text)
            self._reasoning_may_wait = True
        self._native.append(text)
        if self._overlap:
            text = self._overlap.feed(text)
        if field.steady and not field.find_initial(text):
            field.prose.parts.append(text)
            return text
        field.feed(text)
        self._reasoning_may_wait = True
        return field.take()

    def _flush_reasoning(self) -> str:
        self._reasoning_may_wait = False
        if self._field is None:
            return ""
        if self._reasoning_snapshots and (text := self._reasoning_snapshots.flush()):
            self._native.append(text)
            self._field.feed(self._overlap.feed(text) if self._overlap else text)
        self._field.pause()
        return self._field.take()

    def _collect(self, result: Json, reasoning: str, calls: list[Json]) -> Json:
        splitter = self._splitter
        if splitter.new_reasoning:
            if not self._native:
                reasoning = "".join(splitter.new_reasoning)
                self._inline.append(reasoning)
            splitter.new_reasoning.clear()
        if reasoning:
            result["reasoning_content"] = reasoning
        if splitter.new_answer:
            result["content"] = "".join(splitter.new_answer)
            splitter.new_answer.clear()
        if splitter.new_calls:
            calls += [fragment for call in splitter.new_calls for fragment in self._calls.written(call)]
            splitter.new_calls.clear()
        if calls:
            result["tool_calls"] = calls
        return result
