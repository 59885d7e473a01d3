"""Building a request that has a trait, and its plain twin that has not."""

from typing import Any

from msgspec.structs import replace

from llmaccept.profiles.trait import IMAGE, REPLY_ID, WORDS, Base, Form
from llmaccept.wire.api import Api
from llmaccept.wire.capabilities import PLAIN_QUESTION
from llmaccept.wire.fields import MISSING, get_field, with_field
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.pictures import red_square
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.shape import json_text, parse_json

_CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
_WEATHER = Tool("get_weather", "Get the weather.", _CITY)


def plain_prompt(base: Base) -> tuple[list[Turn], Json]:
    """Its turns, and its other settings."""
    question, call = Turn("user", PLAIN_QUESTION), Call("call00001", _WEATHER.name, '{"city":"Oslo"}')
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
            return [question], {"tools": [_WEATHER]}
        case "tool_turn":
            return tool_turn, {"tools": [_WEATHER]}
        case "tool_history":
            return [*tool_turn, Turn("assistant", "It is sunny."), question], {"tools": [_WEATHER]}


def prompt_with(form: Form, words: str) -> tuple[list[Turn], Json]:
    """The part of a trait that needs no API's words."""
    turns, settings = plain_prompt(form.base)
    if form.parameters is not None:
        settings["tools"] = [replace(_WEATHER, parameters=_filled(form.parameters, WORDS, words))]
    for number in range(form.more_tools, 0, -1):
        description = f"Do. {words}" if number == 1 else "Do."
        settings["tools"].append(Tool(f"do{number}", description, {"type": "object", "properties": {}}))
    for number in range(form.more_turns // 2, 0, -1):
        turns[:0] = [Turn("user", f"Note {number}. {words if number == 1 else ''}".strip()), Turn("assistant", "Yes.")]
    if form.limit:
        settings["max_tokens"] = None if form.limit == "none" else form.limit
    return turns, settings


def request_with(form: Form, api: Api, request: Request, words: str = "", reply_id: str = "") -> Request:
    """The rest of the trait. With `reply_id`, it is the request that goes on from that reply."""
    body, prefix = request.body, f"{api.prompt_field}." if api.wraps else ""
    if isinstance(body, dict):
        fields = _filled(form.set, IMAGE, red_square().data)
        fields |= _filled(form.continued_by, REPLY_ID, reply_id) if reply_id else {}
        for path, value in (dict.fromkeys(form.drop, MISSING) | _filled(fields, WORDS, words)).items():
            body = with_field(body, prefix + path, value)
        for path, items in _filled(form.insert, WORDS, words).items():
            body = _inserted(body, prefix + path, items)
    # A target's own header may be what gets the request in.
    own = request.headers
    headers = own | {name: f"{own[name]}, {value}" if name in own else value for name, value in form.headers.items()}
    query = form.query and ("&" if "?" in request.path else "?") + form.query
    return Request(request.method, request.path + query, headers, body)


def _inserted(body: Json, path: str, items: list[Any]) -> Any:
    list_path, _, index = path.removesuffix("]").rpartition("[") if path.endswith("]") else (path, "", "")
    old = [] if (found := get_field(body, list_path)) is MISSING else found
    at = int(index) if index else len(old)
    return with_field(body, list_path, [*old[:at], *items, *old[at:]])


def _filled(value: Json, placeholder: str, text: str) -> Any:
    """An empty text takes the space before it along."""
    written = json_text(value).replace(f" {placeholder}", f" {placeholder}" if text else "")
    return parse_json(written.replace(placeholder, json_text(text)[1:-1]))
