"""Making a request as a client would, after the sample in its profile.

The settings and the opening turns are the sample's. The last part of each kind takes the form of the sample's part of
that kind. Earlier ones stay plain, since clients put ids and cache marks only once.
"""

from copy import deepcopy
from typing import Any
from urllib.parse import urlencode

from msgspec.structs import asdict, replace

from llmaccept.profiles.client import Client
from llmaccept.profiles.requests import filled
from llmaccept.wire.fields import as_object
from llmaccept.wire.model.exchange import Json, Request, with_query
from llmaccept.wire.model.parts import Call, Opaque, Part, Reasoning, Text, ToolResult
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.shape import json_text, parse_json

PROSE = "Be brief."  # stands in a sample for each text of the client's own
FROM_REPLY, RESULT = "{reply}", "{result}"  # a value that it sends back if the server gave one, and a tool's result
_SCHEMA_HABITS = ("$schema", "title", "additionalProperties")
_PLAIN = asdict(Prompt())


def dressed(prompt: Prompt, client: Client) -> Prompt:
    """What the prompt sets goes before the sample's settings. Its token limit always does."""
    if not client.manner.request:
        return prompt
    sample, turns = client.sample(any(turn.results for turn in prompt.turns)), list(map(deepcopy, prompt.turns))
    made_by_model = next((at for at, turn in enumerate(sample.turns) if turn.role == "assistant"), len(sample.turns))
    asked = max((at for at, turn in enumerate(sample.turns[:made_by_model]) if turn.role == "user"), default=0)
    for role in ("assistant", "tool"):
        own, shown = ([turn for turn in each if turn.role == role] for each in (turns, sample.turns))
        if own and shown and (own[-1].calls or own[-1].results):
            _take_form(own[-1], shown[-1])
    if sample.turns and (first := next((at for at, turn in enumerate(turns) if turn.role == "user"), None)) is not None:
        _ask_like(turns[first], sample.turns[asked])
        turns[first + 1 : first + 1] = sample.turns[asked + 1 : made_by_model]
    instructions, opening = _opening(prompt, sample.instructions, sample.turns[:asked], client.is_agent)
    settings = {name: value for name, value in asdict(prompt).items() if value != _PLAIN[name] and name != "source"}
    settings |= {"instructions": instructions, "turns": [*opening, *turns], "tools": _tools(prompt, sample, client)}
    settings |= {"stream": prompt.stream, "max_tokens": prompt.max_tokens}
    if not settings["tools"]:
        settings |= {"tool_choice": prompt.tool_choice, "parallel_calls": prompt.parallel_calls}
    return replace(sample, **settings)


def addressed_by(client: Client, request: Request, own_headers: set[str]) -> Request:
    """With its headers, query and spelling. The target's own headers stay, as they may be what gets the request in."""
    headers = {name: value for name, value in client.manner.headers.items() if name not in own_headers}
    body = request.body
    for usual, own in client.manner.spelling.items() if isinstance(body, dict) else ():
        body = parse_json(json_text(body).replace(f"{json_text(usual)}:", f"{json_text(own)}:"))
    return Request(
        request.method, with_query(request.path, urlencode(client.manner.query)), request.headers | headers, body
    )


def _opening(
    prompt: Prompt, instructions: Turn | None, turns: list[Turn], keep: bool
) -> tuple[Turn | None, list[Turn]]:
    """The prompt's system text goes where the sample has its own. Without one, only an agent has such a turn."""
    place = instructions or next((turn for turn in turns if turn.is_system), None)
    texts = [part for part in place.parts if isinstance(part, Text)] if place else []
    if not texts:
        return prompt.instructions, turns
    if prompt.system:
        texts[-1].text = prompt.system
    elif not keep:
        return None, [turn for turn in turns if turn is not place]
    return instructions, turns


def _ask_like(own: Turn, shown: Turn) -> None:
    own.extra = shown.extra | own.extra
    if shown.parts and isinstance(question := shown.parts[-1], Text):
        if texts := [part for part in own.parts if isinstance(part, Text)]:
            texts[-1].extra = question.extra | texts[-1].extra
        own.parts[:0] = shown.parts[:-1]


def _take_form(own: Turn, shown: Turn) -> None:
    own.extra = _fields_like(shown.extra, own.extra)
    own.parts = [
        kept for part in own.parts for kept in (_reasoning_like(part, shown) if isinstance(part, Reasoning) else [part])
    ]
    for call in own.calls if shown.calls else ():
        form = shown.calls[-1]
        call.extra = _fields_like(form.extra, call.extra, adding=call is own.calls[-1])
        call.signature = call.signature or form.signature.replace(FROM_REPLY, "")
    for result in own.results[-1:] if shown.results else ():
        _result_like(result, shown.results[-1])


def _reasoning_like(own: Reasoning, shown: Turn) -> list[Part]:
    """A client sends it back, or a reference to it, or its words as text, or nothing."""
    match next((part for part in shown.parts if not isinstance(part, Call)), None):
        case Reasoning() as form if own.text and form.text in form.extra.values():  # a field holds the text
            return [own]
        case Reasoning() as form:
            return [replace(own, extra=_fields_like(form.extra, own.extra))]
        case Opaque(value):
            return [Opaque(_fields_like(as_object(value), own.extra))]
        case Text(text) as form if own.text:
            return [replace(form, text=text.replace(FROM_REPLY, own.text))]
    return []


def _result_like(own: ToolResult, shown: ToolResult) -> None:
    own.extra, own.call_id = filled(shown.extra, RESULT, own.text), shown.call_id and own.call_id
    for part, form in zip(own.parts, shown.parts, strict=False):
        part.extra = form.extra


def _fields_like(form: Json, own: Json, adding: bool = True) -> Json:
    """The fields that the form has. Where the server gave a value, that one."""
    fields: Json = {}
    for name, value in form.items():
        if isinstance(value, dict) and isinstance(own.get(name, {}), dict) and (adding or name in own):
            fields[name] = _fields_like(value, own.get(name, {}), adding)
        elif name in own:
            fields[name] = own[name]
        elif adding and value != FROM_REPLY:
            fields[name] = value
    return fields


def _tools(prompt: Prompt, sample: Prompt, client: Client) -> list[Tool]:
    """A library's one tool only shows the form, and an agent's tools go along."""
    form = next((tool for tool in sample.tools if tool.kind == "function"), None)
    own = [_tool_like(tool, form) if form and tool.kind == "function" else tool for tool in prompt.tools]
    names = {tool.name for tool in own}
    return own + [tool for tool in sample.tools if client.is_agent and tool.name not in names]


def _tool_like(own: Tool, form: Tool) -> Tool:
    schema = own.parameters or {}
    can_be_strict = set(schema.get("required", ())) == set(schema.get("properties", ()))
    parameters = own.parameters and _schema_like(schema, form.parameters or {})
    strict = own.strict or (form.strict and can_be_strict)
    return replace(own, parameters=parameters, strict=strict, extra=own.extra or form.extra)


def _schema_like(own: Any, form: Json) -> Any:
    if not isinstance(own, dict):
        return own
    habits = {name: form[name] for name in _SCHEMA_HABITS if name in form}
    if isinstance(properties := own.get("properties"), dict):
        inner = as_object(next(iter(as_object(form.get("properties")).values()), None))
        return habits | own | {"properties": {name: _schema_like(each, inner) for name, each in properties.items()}}
    habits.pop("additionalProperties", None)
    return habits | own
