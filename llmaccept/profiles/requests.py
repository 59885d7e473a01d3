"""Building a request that has a trait, and its plain twin that has not."""

from typing import Any

from msgspec.structs import replace

from llmaccept import filler
from llmaccept.profiles.trait import IMAGE, REPLY_ID, WORDS, Base, Form
from llmaccept.wire.api import Api
from llmaccept.wire.capabilities import PLAIN_QUESTION
from llmaccept.wire.fields import MISSING, as_list, get_field, with_field
from llmaccept.wire.model.exchange import Json, Request, with_query
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.model.samples import red_square
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.shape import json_text, parse_json

PADDING_WORDS = 40
PADDING = f" {filler.words(PADDING_WORDS)}"
_CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = Tool("get_weather", "Get the weather.", _CITY)


def plain_prompt(base: Base) -> tuple[list[Turn], Json]:
    """Its turns, and its other settings."""
    question, call = Turn("user", PLAIN_QUESTION), Call("call00001", WEATHER.name, '{"city":"Oslo"}')
    tool_turn = [Turn("user", "Is it sunny in Oslo?"), Turn("assistant", [call]), Turn("tool", [call.result("Yes.")])]
    match base:
        case "question":
            return [question], {}
        case "system":
            return [question], {"instructions": Turn("system", "Be brief.")}
        case "history":
            return [Turn("user", "My name is Ada."), Turn("assistant", "Hello, Ada."), question], {}
        case "reasoning":
            return [question], {"reasoning": True}
        case "tools":
            return [question], {"tools": [WEATHER]}
        case "tool_turn":
            return tool_turn, {"tools": [WEATHER]}
        case "tool_history":
            return [*tool_turn, Turn("assistant", "It is sunny."), question], {"tools": [WEATHER]}


def prompt_with(form: Form) -> tuple[list[Turn], Json]:
    """The part of a trait that needs no API's words."""
    turns, settings = plain_prompt(form.base)
    if form.parameters is not None:
        settings["tools"] = [replace(WEATHER, parameters=form.parameters)]
    for number, text in _numbered("Do.", form.more_tools):
        settings["tools"].append(Tool(f"do{number}", text, {"type": "object", "properties": {}}))
    for number, text in _numbered("Note this.", form.more_turns // 2):
        turns[2 * number : 2 * number] = [Turn("user", f"{number}: {text}"), Turn("assistant", "Yes.")]
    if form.limit:
        settings["max_tokens"] = None if form.limit == "none" else form.limit
    return turns, settings


def _numbered(text: str, count: int) -> list[tuple[int, str]]:
    """A server that keeps only some of many loses the first or the last, or else those in the middle."""
    return [(number, f"{text} {WORDS}" if number in (0, count // 2, count - 1) else text) for number in range(count)]


def request_with(form: Form, api: Api, request: Request, place: int | None = None, reply_id: str = "") -> Request:
    """The rest of the trait, with more words in one of its places. With `reply_id`, it goes on from that reply."""
    body, prefix = request.body, f"{api.prompt_field}." if api.wraps else ""
    if isinstance(body, dict):
        fields = filled(form.set, IMAGE, red_square().data)
        fields |= filled(form.continued_by, REPLY_ID, reply_id) if reply_id else {}
        for path, value in (dict.fromkeys(form.drop, MISSING) | fields).items():
            body = with_field(body, prefix + path, value)
        for path, items in form.insert.items():
            body = _inserted(body, prefix + path, items)
        body = _padded(body, place) if form.places else body
    # A target's own header may be what gets the request in.
    own = request.headers
    headers = own | {name: f"{own[name]}, {value}" if name in own else value for name, value in form.headers.items()}
    return Request(request.method, with_query(request.path, form.query), headers, body)


def _inserted(body: Json, path: str, items: list[Any]) -> Any:
    list_path, _, index = path.removesuffix("]").rpartition("[") if path.endswith("]") else (path, "", "")
    old = as_list(get_field(body, list_path))
    at = int(index) if index else len(old)
    return with_field(body, list_path, [*old[:at], *items, *old[at:]])


def filled(value: Json, placeholder: str, text: str) -> Any:
    return parse_json(json_text(value).replace(placeholder, json_text(text)[1:-1]))


def _padded(body: Json, place: int | None) -> Any:
    pieces = json_text(body).split(f" {WORDS}")
    return parse_json("".join(piece + PADDING * (at == place) for at, piece in enumerate(pieces[:-1])) + pieces[-1])
