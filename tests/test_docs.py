"""The manual's examples run, and its generated pages are current."""

import re
import shlex

import pytest

from llmaccept.cli import main
from llmaccept.mock.script import Script
from llmaccept.profiles.profile import Manner, Profile
from llmaccept.profiles.roster import Roster, built_in
from llmaccept.suite.language.gherkin import example_steps
from llmaccept.suite.language.phrases import VOCABULARY, find_phrase
from llmaccept.suite.runner.loading import load_steps
from llmaccept.targets.file import Target
from llmaccept.userfiles import read_yaml
from llmaccept.wire.capabilities import CAPABILITIES
from llmaccept.wire.gateway.replies import REPLY_ASPECTS
from llmaccept.wire.gateway.requests import REQUEST_ASPECTS
from llmaccept.wire.model.exchange import encode_exchange
from tests.exchanges import sample
from tests.tools import ROOT, command, free_port, run, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    return [
        block
        for page in pages
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    ]


def test_every_feature_in_the_manual_passes_on_the_mock(tmp_path):
    port = free_port()
    features = [block for block in blocks("gherkin") if "Feature:" in block]
    for number, text in enumerate(features):
        write(tmp_path / "own" / f"{number}.feature", text)
    for number, text in enumerate(blocks("python", [ROOT / "docs" / "scenarios.md"])):
        write(tmp_path / "own" / "steps" / f"own{number}.py", text)
    done = run(tmp_path, "own", "--url", f"127.0.0.1:{port}", "--upstream", port)
    assert done.returncode == 0, done.output
    assert len({each["feature"] for each in done.scenarios if each["outcome"] == "passed"}) == len(features) > 3


def test_every_target_and_script_in_the_manual_loads(tmp_path):
    (tmp_path / "incident.json").write_bytes(encode_exchange(sample().exchange))
    scripts = blocks("yaml", [ROOT / "docs" / "mock.md"])
    assert [len(Script(write(tmp_path / "s.yaml", text)).file.rules) > 0 for text in scripts] == [True]
    (profile,) = [text for text in blocks("yaml") if text.startswith("# support-bot.yaml")]
    assert Roster([write(tmp_path / "support-bot.yaml", profile)], ["Support Bot"]).named == ["support-bot"]
    others = [text for text in blocks("yaml") if text not in (*scripts, profile)]
    assert len([read_yaml(write(tmp_path / "t.yaml", text), Target) for text in others]) > 3


def test_the_manual_has_every_client_and_every_field_of_a_profile():
    page = (ROOT / "docs" / "clients.md").read_text("utf-8")
    assert [client.id for client in built_in() if f"| `{client.id}` | {client.version} |" not in page] == []
    assert [name for name in (*Profile.__struct_fields__, *Manner.__struct_fields__) if f"`{name}`" not in page] == []


def test_the_manual_names_every_field_of_a_target():
    page = (ROOT / "docs" / "targets.md").read_text("utf-8")
    assert [name for name in (*Target.__struct_fields__, *CAPABILITIES) if f"`{name}`" not in page] == []


def test_the_manual_names_every_aspect():
    page = (ROOT / "docs" / "gateways.md").read_text("utf-8")
    assert [name for name in (*REQUEST_ASPECTS, *REPLY_ASPECTS) if f"`{name}`" not in page] == []


def test_every_command_in_the_manual_has_its_options():
    commands = [
        line
        for block in blocks("sh")
        for line in block.replace("\\\n", " ").splitlines()
        if line.startswith("llmaccept ")
    ]
    for line in commands:
        _, name, *arguments = shlex.split(line, comments=True)
        main.commands[name].make_context(name, arguments)
    assert len(commands) > 15


def test_every_link_in_the_manual_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", ["rules", "steps"])
def test_a_generated_page_is_current(name):
    assert (ROOT / "docs" / f"{name}.md").read_text("utf-8") == command(name, "--markdown").stdout


def test_each_example_of_a_step_is_that_step_and_no_other():
    load_steps(ROOT / "steps")
    for phrase in VOCABULARY.values():
        examples = example_steps(phrase.example)
        assert {getattr(find_phrase(text), "pattern", text) for text in examples} == {phrase.pattern}
