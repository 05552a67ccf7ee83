"""What applications call."""

import itertools
import json
import logging
import random
import resource
from collections import deque

import httpx2
import openai

import quirks
from bench.timing import best, show
from quirks.reply import find_leak, normalize
from quirks.request import adapt
from quirks.rules import bundled_path
from quirks.sdk import wrap
from support.requests import CHAT, GOOGLE, MESSAGES, RESPONSES, ask, call, result, talk, text_turn, tool

logging.disable(logging.WARNING)
RANDOM = random.Random(0)
WORDS = ["the", "of", "platform", "leaves", "`code`", "between", "nine", "timetable.", "a", "delayed,", "north\n"]


def prose(words):
    return " ".join(RANDOM.choices(WORDS, k=words))


def lookups():
    show("load the bundled rules", best(lambda: quirks.load(bundled_path())))
    show("resolve, repeated", best(lambda: [quirks.resolve("groq", "qwen3-32b").wire for _ in range(1000)]) / 1000)
    overrides = {"thinking-required": True}
    show(
        "resolve with overrides, repeated", best(lambda: quirks.resolve("groq", "qwen3-32b", overrides=overrides).wire)
    )
    ids = (f"{stem}-{n}" for n in itertools.count() for stem in ("gpt-5.2", "us.anthropic.claude-opus-4-6", "house"))
    show("resolve, an id never seen", best(lambda: quirks.resolve("azure", next(ids)).wire))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for model in itertools.islice(ids, 1_000_000):
        quirks.resolve("azure", model)
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    print(f"  a million distinct ids add {growth >> 10} MB at the peak")
    show("explain", best(lambda: str(quirks.resolve("groq", "qwen3-32b").explain())))


def history(api):
    """1,000 messages, half of them in tool loops, with 100 tools."""
    groups = []
    for number in range(250):
        id = f"call_{number:024}"
        groups += [
            call(api, id),
            result(api, id, text=prose(60)),
            text_turn(api, "assistant", prose(60)),
            text_turn(api, "user", prose(25)),
        ]
    properties = {name: {"type": "string", "description": prose(10)} for name in ("from", "to", "day")}
    properties |= {
        "via": {"type": "array", "items": {"type": "string"}},
        "seat": {"type": "string", "enum": ["window", "aisle"]},
    }
    schema = {"type": "object", "properties": properties, "required": ["from", "to"]}
    return json.loads(
        json.dumps(
            talk(api, *groups, tools=[tool(api, schema, f"tool_{n}", description=prose(25)) for n in range(100)])
        )
    )


def requests():
    for provider, model, api in [
        ("openai", "gpt-5", CHAT),
        ("openai", "gpt-5", RESPONSES),
        ("anthropic", "claude-sonnet-4-6", MESSAGES),
        ("google", "gemini-2.5-pro", GOOGLE),
        ("google-vertex", "gemini-3-flash", GOOGLE),
        ("deepseek", "deepseek-v4-pro", CHAT),
        ("mistral", "devstral-small", CHAT),
        ("openrouter", "moonshotai/kimi-k2.6", CHAT),
    ]:
        policy, label = quirks.resolve(provider, model, api), f"{provider} {api}"
        small = ask(api, **({} if api == GOOGLE else {"temperature": 0.2, "max_tokens": 5000}))
        show(f"small, {label}", best(lambda: adapt(small, policy, "high")))
        large = history(api)
        seconds, changes = best(lambda: adapt(large, policy)), len(adapt(large, policy).changes)
        show(
            f"large, {label}",
            seconds,
            f"{seconds / best(lambda: json.dumps(large)):.2f}x json.dumps, {changes} changes",
        )


def chunk(delta):
    choice = {"index": 0, "delta": delta, "finish_reason": None}
    return json.dumps(
        {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    )


SHORT_CALLS = {
    "short function-xml calls": (
        "qwen3-32b",
        "<tool_call>~\n~<function~=depart~ures~>\n~<parameter~=station~>\nOslo~\n~</parameter~>\n~</function~>\n~</tool_call>",
    ),
    "short tagged-json calls": (
        "qwen3-32b",
        '<tool_call>~\n~{"~name~":~ "~depart~ures~",~ "~arguments~":~ {"~station~":~ "~Os~lo~"}}\n~</tool_call>',
    ),
    "short arg-pairs calls": (
        "glm-4.6",
        "<tool_call>~depart~ures~\n~<arg_key>~station~</arg_key>~\n~<arg_value>~Os~lo~</arg_value>~\n~</tool_call>",
    ),
    "short bracket-args calls": ("devstral-small", '[TOOL_CALLS]~depart~ures~[ARGS]~{"~station~":~ "~Os~lo~"}'),
}
"""Streams of nothing but markup, the worst case: a model, and the tokens of one call."""


def stream(kind, words):
    pieces = [f" {word}" for word in prose(words).split(" ")]
    if kind == "native call":
        first = {"tool_calls": [{"index": 0, "id": "a", "function": {"name": "departures", "arguments": ""}}]}
        return [first, *({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in pieces)]
    if kind in SHORT_CALLS:
        tokens = SHORT_CALLS[kind][1].split("~")
        return [{"content": token} for token in tokens * (words // len(tokens))]
    opener, closer = {
        "think tags": ("<think>", "</think>Done."),
        "call as markup": (
            "<tool_call><function=departures><parameter=station>",
            "</parameter></function></tool_call>",
        ),
    }.get(kind, ("", ""))
    return [{"reasoning" if kind == "reasoning" else "content": piece} for piece in (opener, *pieces, closer)]


def replies():
    tools = [tool()]
    for kind in ("text", "reasoning", "think tags", "native call", "call as markup", *SHORT_CALLS):
        policy = quirks.resolve("lmstudio", SHORT_CALLS[kind][0] if kind in SHORT_CALLS else "qwen3-32b")
        short, long = stream(kind, 2000), stream(kind, 20000)
        chunks = [chunk(delta) for delta in short]
        seconds, longer = (best(lambda: deque(normalize(deltas, policy, tools), 0)) for deltas in (short, long))
        ratio = seconds / best(lambda: [json.loads(text) for text in chunks])
        show(
            f"normalize a delta of {kind}",
            seconds / len(short),
            f"{ratio:.2f}x json.loads; 10x as long: {longer / seconds:.1f}x",
        )
    text = prose(20000)
    show(f"find_leak in {len(text) // 1000} kB", best(lambda: find_leak(text)))


def clients():
    whole = {
        "id": "c",
        "object": "chat.completion",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": "Hi"}}],
    }
    events = "".join(f"data: {chunk(delta)}\n\n" for delta in stream("text", 2000)) + "data: [DONE]\n\n"

    def answer(request):
        if b'"stream":' in request.content:
            return httpx2.Response(200, headers={"content-type": "text/event-stream"}, text=events)
        return httpx2.Response(200, json=whole)

    plain = openai.OpenAI(
        base_url="http://127.0.0.1", api_key="k", http_client=httpx2.Client(transport=httpx2.MockTransport(answer))
    )
    wrapped = wrap(plain, "lmstudio")
    for label, body in (
        ("a small call", ask()),
        ("a large call", history(CHAT)),
        ("a stream of 2,000", ask(stream=True)),
    ):
        before, after = (
            best(lambda: list(client.chat.completions.create(model="qwen3-32b", **body)), 5)
            for client in (plain, wrapped)
        )
        show(f"openai client, {label}", after, f"{after / before:.2f}x the unwrapped client")
