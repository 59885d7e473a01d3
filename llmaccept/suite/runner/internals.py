"""All that leans on what Behave and allure-behave keep private. tests/test_internals.py fails if that changes."""

from collections.abc import Callable

import behave.parser
from behave.model import Row

from llmaccept.suite.language import behave_types


def runner_of(context: behave_types.Context) -> behave_types.Runner:
    return context._runner


def row_of(scenario: behave_types.Scenario) -> dict[str, str]:
    """The cells of the example that an outline's scenario was made from."""
    row = scenario._row
    return dict(zip(row.headings, row.cells, strict=True)) if row else {}


def set_parameters(scenario: behave_types.Scenario, parameters: dict[str, str]) -> None:
    """allure-behave makes its parameters and its history id from the row."""
    scenario._row = Row(list(parameters), list(parameters.values()))


def replace_file_parser(parse: Callable[..., behave_types.Feature | None]) -> None:
    """Behave has no hook between finding a feature file and parsing it."""
    behave.parser.parse_file = parse
