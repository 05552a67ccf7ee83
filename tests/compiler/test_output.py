import difflib
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import jsonschema
import pytest

import quirks
from quirks.rule import Rule
from support import ROOT, run

RULES = """date "2027-01-01"
provider "a" why="Parce que c'était lui." {
    flag #true
    class "gpt" { size 3; thinking-mode "effort"; }
}
provider "b" { thinking-efforts "low"; extra { kept-As written 1; }; }
""".replace("kept-As written 1", 'kept-As "written" 1')


def compiled(project, text, name="a.kdl"):
    project.write(f"rules/{name}", text)
    assert project.compile().exit_code == 0
    return project.output.read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + RULES,
        RULES.replace("\n", "\r\n"),
        RULES.replace("\n", "\r"),
        RULES.replace("    ", "\t"),
        RULES.replace("#true", "true"),
        RULES.rstrip(),
        RULES.replace('"gpt"', '" GPT "'),
        "\n".join(
            reversed(RULES.replace("{\n", "{").replace("#true\n", "#true;").replace("}\n}", "}; }").splitlines())
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_bytes(project, saved):
    assert compiled(project, saved) == compiled(project, RULES)


def test_the_bytes_depend_on_neither_locale_nor_how_accents_are_stored(project):
    expected = compiled(project, RULES, "mes règles.kdl")
    (project.root / "rules/mes règles.kdl").rename(project.root / unicodedata.normalize("NFD", "rules/mes règles.kdl"))
    project.write("rules/._companion.kdl", b"\x00\x05\x16")
    project.output.unlink()
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-m", "quirkc", "compile"], env=environment, check=True, capture_output=True)
    assert project.output.read_bytes() == expected


def test_editing_one_rule_changes_one_line(project):
    before = compiled(project, RULES).decode().splitlines()
    after = compiled(project, "// A comment.\n\n" + RULES.replace("size 3", "size 4")).decode().splitlines()
    assert [line[0] for line in difflib.ndiff(before, after) if line[0] in "+-"] == ["-", "+"]


def test_every_type_of_value(project):
    project.write(
        "axes/more.kdl",
        """namespace "team" {
    axis "team-rate" type="float" { min 0; }
    axis "priority" type="int"
    axis "cost" type="record" { field "input-threshold" type="int"; field "tags" type="list"; }
    axis "other-cost" like="cost"
    axis "budgets" type="map" { keys "low" "high"; value type="int"; }
}""",
    )
    rules = project.load(
        """provider "a" { team-rate 2; priority 5; cost { inputThreshold 9; tags; }; other-cost {}; budgets { low 1; }
        extra { one 1; several 1 "b" #null; inner {}; }; thinking-efforts; }"""
    )
    assert quirks.resolve("a", "m", rules=rules).as_dict() == {
        "team": {
            "rate": 2.0,
            "priority": 5,
            "cost": {"input_threshold": 9, "tags": []},
            "other_cost": {},
            "budgets": {"low": 1},
        },
        "wire": {"extra": {"one": 1, "several": [1, "b", None], "inner": {}}},
        "thinking": {"efforts": []},
    }


def test_a_failure_leaves_the_old_output_whole(project):
    before = compiled(project, RULES)
    assert project.diagnostics('provider "a" { size 999; }')
    assert (project.output.read_bytes(), os.listdir("build")) == (before, ["rules.json"])


def test_check_writes_nothing_and_fails_when_stale(project):
    before = compiled(project, RULES)
    assert project.compile("--check").exit_code == 0
    project.write("rules/a.kdl", RULES.replace("size 3", "size 4"))
    result = project.compile("--check")
    assert (result.exit_code, "stale-output" in result.stderr, project.output.read_bytes()) == (1, True, before)


@pytest.mark.parametrize(
    ("option", "path", "code"),
    [
        ("--rules", "nowhere", "missing-folder"),
        ("--axes", "empty", "empty-folder"),
        ("-o", "empty", "unwritable-output"),
    ],
)
def test_folders_that_cannot_be_used(project, option, path, code):
    project.write("empty/notes.txt", "")
    found = json.loads(project.compile(option, path, "--format", "json").stdout)
    assert [(d["code"], d["file"]) for d in found if d["severity"] == "error"] == [(code, path)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a {" * 100, "deeper than the limit of 64"),
        ("/" * (9 << 20), "larger than the limit of 8 MiB"),
        ("a " + "9" * 5000, "not a number"),
    ],
    ids=["depth", "size", "digits"],
)
def test_input_past_a_limit_is_refused(project, text, message):
    assert message in project.diagnostics(text)[0]["message"]


def test_bad_usage_exits_2():
    assert run("compile", "--format", "xml").exit_code == 2
    assert "did you mean 'compile'" in run("compiel").stderr


def test_the_committed_files_are_up_to_date(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert run("compile", "--check", "--strict").exit_code == 0
    assert run("types", "--builtin", "--check", "-o", "runtime/quirks/axes.py").exit_code == 0
    assert run("schema", "--check", "-o", "build/rules.schema.json").exit_code == 0
    assert run("axes", "--check", "-o", "docs/axes.md").exit_code == 0


def test_the_bundled_rules_fit_their_schema_and_give_reasons():
    document, schema = (
        json.loads((ROOT / "build" / name).read_bytes()) for name in ("rules.json", "rules.schema.json")
    )
    jsonschema.validate(document, schema)
    assert [
        rule for rule in map(Rule, document["rules"]) if not (rule.why and str(rule.ref).startswith("https://"))
    ] == []
    assert [axis["name"] for axis in document["axes"] if not axis.get("doc")] == []


def test_the_axis_reference_covers_a_teams_axes_and_keeps_their_docs_as_text(project):
    project.write(
        "axes/team.kdl",
        """namespace "team" {
            axis "quota" type="record" doc="Sent as `<quota>`, never as <script>." {
                field "per-day" type="int" min=1 required=#true doc="a | b"
                default api="openai-chat" { per-day 5; }
            }
            axis "spare" like="quota"
        }""",
    )
    project.load('provider "a" { flag #true; }')
    page = run("axes", "--rules", project.output).stdout
    assert '`team.quota`: record. Default on `openai-chat`: `{"per_day": 5}`.' in page
    assert "Sent as `<quota>`, never as &lt;script>." in page
    assert "| `per-day` | int, at least 1, required | a &#124; b |" in page
    assert "`team.spare`: as `quota`." in page
    project.write("axes.md", page + "\n")
    assert run("axes", "--rules", project.output, "--check", "-o", "axes.md").exit_code == 1


def test_linked_folders_are_read_once(project):
    project.write("elsewhere/a.kdl", 'provider "a" { size 1; }')
    Path("rules/linked").symlink_to("../elsewhere")
    Path("rules/linked-again").symlink_to("../elsewhere")
    Path("elsewhere/circle").symlink_to("../rules")
    assert [Rule(rule).file for rule in project.load().documents[0]["rules"]] == ["linked/a.kdl"]


def test_a_pipe_is_written_to_and_a_folder_refused(project):
    project.load('provider "a" { size 1; }')
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert project.compile("-o", "pipe").exit_code == 0
    assert (os.read(reader, 1 << 16), Path("pipe").is_fifo()) == (project.output.read_bytes(), True)
    os.close(reader)
    assert "unwritable-output" in project.compile("-o", "rules").stderr


def test_an_overlay_cannot_take_a_hosts_name_as_an_alias(project):
    project.load('host "a"')
    project.write("team/rules/a.kdl", 'host "b" { aliases "a"; }')
    project.write("team/axes/a.kdl", 'namespace "team" {}')
    result = run("compile", "--axes", "team/axes", "--rules", "team/rules", "--base", project.output, "-o", "o.json")
    assert "the alias `a` is another host's name" in result.stderr
