"""What llmaccept/suite/runner/internals.py assumes of Behave and allure-behave, and that nothing else assumes more."""

import re

import behave.parser
from allure_behave.utils import scenario_history_id, scenario_parameters
from behave.configuration import Configuration
from behave.runner import Context, ModelRunner
from behave.runner_util import parse_features

from llmaccept.suite.runner import internals
from tests.tools import ROOT

OUTLINE = "Feature: F\n Scenario Outline: S\n  Given <a>\n  Examples:\n  | a |\n  | 1 |\n"


def test_a_context_knows_its_runner():
    runner = ModelRunner(Configuration([], load_config=False))
    assert internals.runner_of(Context(runner)) == runner


def test_a_row_gives_allure_its_parameters_and_history_id():
    (scenario,) = behave.parser.parse_feature(OUTLINE).walk_scenarios()
    assert internals.row_of(scenario) == {"a": "1"}
    before = scenario_history_id(scenario)
    internals.set_parameters(scenario, {"api": "chat"})
    assert [(each.name, each.value) for each in scenario_parameters(scenario)] == [("api", "chat")]
    assert scenario_history_id(scenario) != before


def test_behave_parses_files_through_the_function_that_is_replaced(monkeypatch):
    monkeypatch.setattr(behave.parser, "parse_file", behave.parser.parse_file)
    internals.replace_file_parser(lambda filename, language: behave.parser.parse_feature(OUTLINE, language, filename))
    assert [feature.name for feature in parse_features(["none.feature"])] == ["F"]


def test_no_other_module_touches_a_private_attribute():
    sources = [*(ROOT / "llmaccept").rglob("*.py"), *(ROOT / "steps").glob("*.py")]
    private = re.compile(r"\b(?!self\b|os\b|re\b)\w+\._[a-z]")
    assert [path.name for path in sources if private.search(path.read_text(encoding="utf-8"))] == ["internals.py"]
