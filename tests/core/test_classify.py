import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import quirks
from quirks.matching import glob_matches

TAXONOMY = """
collapse {
    thinking-suffix "-thinking"
    effort-suffix "-high" tier="high"
    effort-suffix "-extra-high" tier="xhigh"
    effort-suffix "-max" tier="max" except-bare-prefix="owl"
}
class "owl" {
    bounded "owl"
    namespace "birds"
    glob "*-hoot"
    family "snow" glob="*snow*"
    family "barn" glob="*barn*"
    family "tawny" glob="*t*" priority=-1
    revision prefix="owl" collapsed=#true
    revision skip-bare "owl7"
    override model="alias" logical="owl-3-barn" effort="low"
    override glob="alias*" revision="9"
    override glob="ali*" provider="Special" revision="8"
}
class "fox" {
    exact "owl-fox"
    prefix "fox"
    namespace "mammals" bounded=#true
    namespace "woods"
    revision prefix="fox-" anywhere=#true
}
"""


@pytest.mark.parametrize(
    ("model", "provider", "facts"),
    [
        (" OWL-4-6-20260205 ", None, ("owl", None, "4.6.0")),
        ("owl3-32b", None, ("owl", None, "3.0.0")),
        ("owl-45", None, ("owl", None, "4.5.0")),
        ("owl-45.1", None, ("owl", None, "45.1.0")),
        ("owl-1.2.3.4", None, ("owl", None, "1.2.3")),
        ("owl7", None, ("owl", None, None)),
        ("owlet", None, ("unknown", None, None)),
        ("owl-fox", None, ("fox", None, None)),
        ("mammals/owl-2", None, ("owl", None, "2.0.0")),
        ("birds/fox-2", None, ("owl", None, None)),
        ("eu.mammals-1.big-fox-2", None, ("fox", None, "2.0.0")),
        ("birds/woods/x", None, ("unknown", None, None)),
        ("C:\\models\\big-hoot", None, ("owl", "tawny", None)),
        ("owl-snow-barn", None, ("owl", None, None)),
        ("owl-2-snow-extra-high", None, ("owl", "snow", "2.0.0", "xhigh")),
        ("fox-2-thinking", None, ("fox", None, "2.0.0", None, True)),
        ("owl-max", None, ("owl", None, None, None)),
        ("alias", "special", ("owl", "barn", "3.0.0", "low")),
        ("alias-high", None, ("owl", None, "9.0.0", None)),
        ("alias-2", "special", ("owl", None, "8.0.0")),
    ],
)
def test_the_steps_in_order(project, model, provider, facts):
    project.write("rules/taxonomy/classes.kdl", TAXONOMY)
    assert quirks.classify(model, provider, project.load())[: len(facts)] == facts


def test_what_was_seen_before_changes_nothing(project):
    project.write("rules/taxonomy/classes.kdl", TAXONOMY)
    rules = project.load()
    seen = [("birds/x", None), ("x", None), ("alias-2", None), ("alias-2", "special")]
    assert [quirks.classify(*each, rules)[:3:2] for each in seen] == [
        ("owl", None),
        ("unknown", None),
        ("owl", "9.0.0"),
        ("owl", "8.0.0"),
    ]


@pytest.mark.parametrize(
    ("model", "class_", "revision"),
    [
        ("gpt-4o-mini-2024-07-18", "openai", "4.0.0"),
        ("gpt-4-0125-preview", "openai", "4.0.0"),
        ("gpt-35-turbo", "openai", "3.5.0"),
        ("gpt-5-2025-08-07", "openai", "5.0.0"),
        ("gpt-image-1", "openai", None),
        ("ft:gpt-4.1-mini:acme::abc123", "openai", "4.1.0"),
        ("openai/gpt-oss-120b:free", "gpt-oss", None),
        ("us.anthropic.claude-opus-4-20250514-v1:0", "anthropic", "4.0.0"),
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-3-5-haiku-20241022-v1:0",
            "anthropic",
            "3.5.0",
        ),
        ("claude-sonnet-4-5@20250929", "anthropic", "4.5.0"),
        ("models/gemini-2.5-pro-preview-05-06", "gemini", "2.5.0"),
        ("gemini-exp-1206", "gemini", None),
        ("medgemma-4b-it", "gemma", None),
        ("gemma-7b", "gemma", None),
        ("gemma3n:e4b", "gemma", "3.0.0"),
        ("google_gemma-4-31B-it-Q4_K_M.gguf", "gemma", "4.0.0"),
        ("qwen2.5-1.5b-instruct", "qwen", "2.5.0"),
        ("Qwen3-0.6B", "qwen", "3.0.0"),
        ("qwen3_8b", "qwen", "3.0.0"),
        ("qwen2.5vl:7b", "qwen", "2.5.0"),
        ("qwen-plus-2025-07-28", "qwen", None),
        ("hf.co/unsloth/Qwen3.6-27B-GGUF:Q4_K_M", "qwen", "3.6.0"),
        ("zai.glm-5", "glm", "5.0.0"),
        ("glm-4.6v", "glm", "4.6.0"),
        ("accounts/fireworks/models/glm-5p2", "glm", "5.2.0"),
        ("deepseek-r1-0528", "deepseek", None),
        ("deepseek-chat-v3-0324", "deepseek", "3.0.0"),
        ("kimi-k2-0905-preview", "kimi", "2.0.0"),
        ("MiniMax-M2.5-highspeed", "minimax", "2.5.0"),
        ("mistral-small-2506", "mistral", None),
        ("llama3.2:1b", "meta", "3.2.0"),
        ("llama-v3p1-8b-instruct", "meta", "3.1.0"),
        ("MiniCPM-V-4_6-Q4_K_M.gguf", "minicpm", "4.6.0"),
        ("xiaomi/mimo-v2.5-pro", "mimo", "2.5.0"),
    ],
)
def test_the_bundled_taxonomy_reads_each_hosts_spelling(model, class_, revision):
    assert quirks.classify(model)[:3:2] == (class_, revision)


def test_a_revision_past_the_reviewed_ones_is_marked_and_inherits():
    policy = quirks.resolve("anthropic", "claude-opus-9")
    assert (policy.identity.unreviewed, policy.thinking.mode) == (True, "anthropic-adaptive")
    assert not quirks.classify("claude-opus-4-7").unreviewed


@given(st.text() | st.text("gpt-.0159/²", max_size=30) | st.just("gpt-" + "9" * 5000))
def test_classifying_never_raises(model):
    assert list(quirks.classify(model).as_dict()) == ["class", "family", "revision", "effort", "thinking_variant"]


def test_a_glob_with_many_stars_does_not_backtrack():
    assert not glob_matches(tuple(("*a" * 40 + "*b*").split("*")), "a" * 4000)


def bounded(token, text):
    return re.match(rf"{re.escape(token)}($|[-_.:0-9])", text)


def fits(matcher, model):
    token, bare = matcher["token"], model.rpartition("/")[2]
    if matcher["kind"] == "namespace" and matcher["bounded"]:
        return any(bounded(token, part) for part in re.split("[/.:]", model))
    return {
        "exact": token == bare,
        "bounded": bounded(token, bare),
        "namespace": token in model.split("/"),
        "prefix": bare.startswith(token),
        "glob": re.fullmatch(re.escape(token).replace(r"\*", ".*"), bare),
    }[matcher["kind"]]


KINDS = ["exact", "bounded", "namespace", "prefix", "glob"]
MATCHER = st.fixed_dictionaries(
    {
        "class": st.sampled_from("xy"),
        "kind": st.sampled_from(KINDS),
        "token": st.sampled_from(["a", "b", "ab", "a-", "a1", "a.b", ".a", "a*", "*b", "*a*", "a*b"]),
        "bounded": st.booleans(),
    }
)


@given(st.lists(MATCHER, max_size=8), st.lists(st.text("aab-.1/", max_size=6), min_size=20, max_size=20))
def test_the_class_is_that_of_the_strongest_matcher_unless_two_tie(matchers, models):
    rules = quirks.Rules([{"axes": [], "rules": [], "taxonomy": {"matchers": matchers}}])
    for model in models:
        hits = {((-KINDS.index(m["kind"]), len(m["token"])), m["class"]) for m in matchers if fits(m, model)}
        winners = [class_ for strength, class_ in hits if strength == max(hits)[0]]
        assert quirks.classify(model, rules=rules).class_ == (winners[0] if len(winners) == 1 else "unknown")
