"""Numbering tool calls, so that a client which joins fragments by index gets each call once and whole."""

import json
import os
from functools import cached_property
from typing import Any

from quirks.reply.cursor import JsonExtent, MismatchError, parse_json
from quirks.reply.markup import call_in_name
from quirks.reply.tools import Call, Toolbox

Json = dict[str, Any]

_NO_ARGUMENTS = "{}"


class _Native:
    """A call that the host is sending in fragments."""

    def __init__(self, given_id: str | None) -> None:
        self.given_id = given_id
        self.index: int | None = None
        self.name = ""
        self.arguments: list[str] = []
        self.size = 0
        self.held: list[Json] | None = None
        self.custom = False
        self.placeholder = False
        """It began with `{}`, which is held back, as some hosts send the real arguments after that."""
        self._repeats = False
        self._extent = JsonExtent()
        self._scanned = 0
        self._unscanned = ""

    def extend(self, arguments: str, may_repeat: bool) -> str:
        """Add what is new in `arguments`, and return what can be sent."""
        if arguments[:1] == "{":
            arguments = self._news_in(arguments, may_repeat)
        elif may_repeat and self.is_repeated_by(arguments):
            arguments = arguments[self.size :]
        elif self.placeholder and not arguments.strip():
            return ""
        if arguments:
            self.placeholder = False
            self.arguments.append(arguments)
            self.size += len(arguments)
        return arguments

    def _news_in(self, arguments: str, may_repeat: bool) -> str:
        """A fragment that opens an object may start the arguments over."""
        if not self.size:
            self.placeholder = arguments == _NO_ARGUMENTS
            return "" if self.placeholder else arguments
        # Only where a value is due could an object that begins like the whole be a part of it.
        if self.is_repeated_by(arguments) and (
            may_repeat or self._repeats or not arguments[: self.size].rstrip().endswith((":", "[", ","))
        ):
            self._repeats = True
            return arguments[self.size :]
        return "" if self.is_whole() and _canonical(arguments) in (self.value, _NO_ARGUMENTS) else arguments

    @cached_property
    def value(self) -> str:
        """The arguments in one spelling, once they are whole."""
        return _canonical("".join(self.arguments))

    def is_followed_by(self, fragment: Json, arguments: str) -> bool:
        """Whether the call is over, and a further object begins under its id."""
        if not (self.name and self.size) or fragment.get("id") not in (None, "", self.given_id):
            return False
        return self.is_whole() and arguments != _NO_ARGUMENTS and not self.is_repeated_by(arguments)

    def fill(self) -> list[Json]:
        """The fragment that gives empty arguments to a call that has none."""
        if self.size or self.index is None or self.custom:
            return []
        self.placeholder = False
        self.arguments, self.size = [_NO_ARGUMENTS], len(_NO_ARGUMENTS)
        return [{"index": self.index, "function": {"arguments": _NO_ARGUMENTS}}]

    def is_whole(self) -> bool:
        if not self._extent.closed:
            text = self._unscanned + "".join(self.arguments[self._scanned :])
            self._scanned = len(self.arguments)
            self._unscanned = text[self._extent.scan(text, 0) :]
        return self._extent.closed or self.placeholder

    def is_repeated_by(self, arguments: str) -> bool:
        return 0 < self.size <= len(arguments) and arguments.startswith("".join(self.arguments))


class CallIndexer:
    def __init__(self, toolbox: Toolbox, cumulative: bool) -> None:
        self.count = 0
        self._toolbox = toolbox
        self._cumulative = cumulative
        self._natives: list[_Native] = []
        self._by_index: dict[int | None, _Native] = {}
        self._by_id: dict[str, _Native] = {}
        self._ids: set[str] = set()
        self._written: dict[str, list[str]] = {}
        self._waiting: list[_Native] = []
        self._late: list[Call] = []

    def native(self, fragment: Json) -> list[Json]:
        """The fragments to send on for one that the host sent."""
        function = fragment.get("function")
        function = function if isinstance(function, dict) else {}
        arguments, index = function.get("arguments"), fragment.get("index")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
        index = index if isinstance(index, int) else None
        call = self._by_index.get(index)
        is_bare = len(fragment) == 2 and len(function) == 1 and "arguments" in function
        if call and arguments[:1] == "{" and not function.get("name") and call.is_followed_by(fragment, arguments):
            # Another call of the same tool, unless it proves to be this one again.
            function = {"name": call.name}
            self._written.setdefault(call.name, []).extend(() if call.held else ["".join(call.arguments)])
        elif is_bare and call and call.index is not None:
            # Most fragments are a few more characters of arguments.
            return [{"index": call.index, "function": {"arguments": call.extend(arguments, self._cumulative)}}]
        name, call_id = function.get("name"), fragment.get("id")
        name = name if isinstance(name, str) else ""
        call_id = call_id if isinstance(call_id, str) and call_id else None
        if name and name not in self._toolbox.schemas:
            name, arguments = self._mended(name, arguments)

        call, earlier = self._continued(index, call_id, name, arguments), []
        if call is None:
            if self._natives and self._natives[-1].placeholder:
                earlier = self._natives[-1].fill()
            call = _Native(call_id)
            self._natives.append(call)
            if name in self._written:
                # A host may both parse a call and leave its markup in the text. It must not run twice.
                call.held = []
                self._waiting.append(call)
        if index is not None:
            self._by_index[index] = call
        if call_id:
            self._by_id[call_id] = call
        arguments = call.extend(arguments, self._cumulative or bool(name))

        result = {key: value for key, value in fragment.items() if key not in ("id", "type") and value is not None}
        call.custom = call.custom or "custom" in result
        if "custom" not in result:
            result["function"] = {"arguments": arguments}
            if name and name != call.name:
                call.name += name
                result["function"]["name"] = name
        if call.held is not None:
            call.held.append(result)
            return earlier
        return [*earlier, self._numbered(call, result)]

    def _mended(self, name: str, arguments: str) -> tuple[str, str]:
        """A host's parser may leave markup in a name."""
        if "arg_key>" in name and arguments in ("", _NO_ARGUMENTS) and (call := call_in_name(name, self._toolbox)):
            return call.name, call.arguments
        return name if "<arg_key>" in name else self._toolbox.named(name) or name.partition("<|")[0], arguments

    def written(self, call: Call) -> list[Json]:
        """The fragments to send for a call that was read from markup."""
        if self._natives:
            self._late.append(call)
            return []
        self._written.setdefault(call.name, []).append(call.arguments)
        return [self._whole(call)]

    def finish(self, finished: bool) -> list[Json]:
        """The calls that waited to be compared with those that came the other way, and arguments that never came."""
        fragments = []
        waiting, self._waiting = self._waiting, []
        sent = {(name, _canonical(each)) for name, all_of in self._written.items() if waiting for each in all_of}
        for call in waiting:
            if call.held and (call.name, _canonical("".join(call.arguments))) not in sent:
                fragments += [self._numbered(call, fragment) for fragment in call.held]
                call.held = None
        fragments += [fragment for call in self._natives if finished or call.placeholder for fragment in call.fill()]
        if self._late:
            natives = {(call.name, _canonical("".join(call.arguments))) for call in self._natives}
            fragments += [self._whole(c) for c in self._late if (c.name, _canonical(c.arguments)) not in natives]
            self._late = []
        return fragments

    def _continued(self, index: int | None, call_id: str | None, name: str, arguments: str) -> _Native | None:
        """The call that a fragment belongs to, or None if it starts one."""
        last = self._natives[-1] if self._natives else None
        call = last if index is None else self._by_index.get(index)
        if call_id in self._by_id and (index is None or (call and call.given_id != call_id)):
            call = self._by_id[call_id]
        if not name:
            # Some hosts give each fragment a new id or a new index, but a call cannot start without a name.
            if call is None and last and arguments and not call_id and not last.is_whole():
                return last
            return call
        if call is None or not call.name:
            return call
        if call_id and call.given_id and call_id != call.given_id:
            return call if name == call.name and call.size and not call.is_whole() and arguments[:1] != "{" else None
        if name != call.name:
            return None if call.size or call.name in self._toolbox.schemas else call
        if not call.is_whole():
            return call
        if call_id:
            return call if call.placeholder or not arguments.strip() or call.is_repeated_by(arguments) else None
        return None if arguments.strip() or index is None else call

    def _numbered(self, call: _Native, fragment: Json) -> Json:
        if call.index is None:
            call.index = self.count
            fragment.update(self._start(call.given_id), type="custom" if "custom" in fragment else "function")
        fragment["index"] = call.index
        return fragment

    def _whole(self, call: Call) -> Json:
        fragment = self._start(call.id)
        fragment["type"], fragment["function"] = "function", {"name": call.name, "arguments": call.arguments}
        return fragment

    def _start(self, call_id: str | None) -> Json:
        # Ids are random, since some hosts refuse a conversation in which two turns use the same one.
        unique = call_id if call_id and call_id not in self._ids else f"call_{os.urandom(12).hex()}"
        self._ids.add(unique)
        self.count += 1
        return {"index": self.count - 1, "id": unique}


def merged(fragments: list[Json]) -> list[Json]:
    """Fragments that go out together, as one for each call. Some clients cannot take an index twice in a delta."""
    calls: dict[int, Json] = {}
    for fragment in fragments:
        first = calls.setdefault(fragment["index"], fragment)
        if first is not fragment:
            joined = calls[fragment["index"]] = first | fragment
            if "function" in first and "function" in fragment:
                before, after = first["function"], fragment["function"]
                joined["function"] = before | {key: before.get(key, "") + text for key, text in after.items()}
    return list(calls.values())


def _canonical(arguments: str) -> str:
    try:
        return json.dumps(parse_json(arguments or "{}"), sort_keys=True)
    except (MismatchError, RecursionError):
        return arguments
