"""Answers in JSON."""

from collections.abc import Iterator
from typing import Any, Literal

from llmaccept.api import Conversation, Mismatch, Table, Value, expect, quote, step
from llmaccept.errors import CannotRun
from llmaccept.quantities import Bound, within
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments.limits import defer_to
from llmaccept.suite.scenario.values import check_field, checked_schema, field_of, folded, schema_from
from llmaccept.wire import rules
from llmaccept.wire.fields import MISSING
from llmaccept.wire.schema import validation_error
from llmaccept.wire.shape import json_text, parse_json


def _values(talk: Conversation) -> Iterator[Any]:
    for choice in talk.answers():
        defer_to(talk, rules.JSON_SYNTAX, rules.JSON_STRICT_SCHEMA)
        try:
            value = parse_json(choice.text)
        except ValueError:
            if talk.was_cut(choice) and choice.text.lstrip().startswith(("{", "[")):
                talk.doubt("the token limit cut the JSON short")
                continue
            raise Mismatch("JSON", quote(choice.text)) from None
        if not isinstance(value, dict | list):  # "12" may be the start of "12 apples"
            talk.doubt_if_cut(choice)
        yield value


@setting("the answer must be JSON[ with]")
def must_be_json(talk: Conversation, fields: Table | None = None) -> None:
    """Given the answer must be JSON
    Given the answer must be JSON with:
    | field | type   |
    | city  | string |
    # Types: string, integer, number, boolean, "list of string", or "one of red, green". Dots nest: address.city
    """
    talk.prompt.json, talk.prompt.schema = True, (fields and schema_from(fields)) or None


@setting("the answer must follow the schema {schema}")
def must_follow(talk: Conversation, schema: Value) -> None:
    """Given the answer must follow the schema {"type": "object", "required": ["city"]}"""
    talk.prompt.json, talk.prompt.schema = True, checked_schema(schema)


@step("the answer is [valid ]JSON[ that {fitting}]")
def is_json(talk: Conversation, fitting: Literal["fits the schema"] | None = None) -> None:
    """Then the answer is JSON that fits the schema
    Then the answer is JSON
    """
    for value in _values(talk):
        schema = talk.prompt.schema or (talk.focus and talk.focus.prompt.schema)
        if fitting and not schema:
            raise CannotRun("The request had no schema to fit.")
        if schema and (error := validation_error(value, schema)):
            raise Mismatch("a fit to the schema", error)


@step("the JSON field {path} is {value}")
def json_field(talk: Conversation, path: str, value: Value) -> None:
    """Then the JSON field "stops[0].city" is "Paris"
    # A value is quoted text, a number, true, false, null, or other JSON.
    """
    for answer in _values(talk):
        check_field(answer, path, value)


@step("the JSON field {path} exists")
def json_field_exists(talk: Conversation, path: str) -> None:
    """Then the JSON field "city" exists"""
    for answer in _values(talk):
        check_field(answer, path, MISSING)


@step("the JSON field {path} contains {text}")
def json_field_contains(talk: Conversation, path: str, text: str) -> None:
    '''Then the JSON field "vendor" contains "Acme"'''
    if not text:
        raise CannotRun('Any field contains "". Give some text.')
    for answer in _values(talk):
        found = field_of(answer, path)
        written = found if isinstance(found, str) else json_text(found)
        expect(folded(text) in folded(written), f"{quote(text)} in {quote(path)}", quote(found))


@step("the JSON field {path} is {bound} {limit}")
def json_number(talk: Conversation, path: str, bound: Bound, limit: float) -> None:
    """Then the JSON field "total" is over 10"""
    for answer in _values(talk):
        found = field_of(answer, path)
        holds = type(found) in (int, float) and within(found, bound, limit)
        expect(holds, f"a number {bound} {limit:g} in {quote(path)}", quote(found))


@step("the JSON field {path} has [{bound} ]{count} item[s]")
def json_items(talk: Conversation, path: str, count: int, bound: Bound = "exactly") -> None:
    """Then the JSON field "stops" has 2 items
    Then the JSON field "stops" has at least 1 item
    """
    for answer in _values(talk):
        found = field_of(answer, path)
        holds = isinstance(found, list) and within(len(found), bound, count)
        expect(holds, f"{bound} {count} items in {quote(path)}", quote(found))
