"""A client's real requests, cut down to their shape. Its maker's prompts, and the names of its tools, stay out."""

import re
from copy import deepcopy
from itertools import count
from urllib.parse import parse_qsl

from msgspec.structs import replace

from llmaccept.mock.settings import DEFAULT_MODEL
from llmaccept.profiles.dress import FROM_REPLY, PROSE, RESULT
from llmaccept.profiles.profile import Manner
from llmaccept.wire.analyze import analyze
from llmaccept.wire.model.parts import Call, Opaque, Reasoning, Text
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.shape import json_text, parse_json
from tests.clients.shapes import UNTOLD_HEADERS, facts_of, schema_facts
from tests.clients.stage import NOTES

_BYTES_A_TOKEN = 4
_IDS = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{64}|(?<=ses_)\w{26}|\b1\d{12}\b"


def sampled(exchanges, unsigned, is_agent):
    """From the two exchanges of a sound job, and those of a job whose replies had no reasoning and no signature."""
    first, second = map(analyze, exchanges)
    api, request, tools = first.api, first.exchange.request, _cut_tools(first.prompt.tools, set(), count(1))
    opening, later = (_cut(each.prompt, tools) for each in (first, second))
    _cut_models_turn(later, first.reply.first, analyze(unsigned[1]).prompt)
    body, after_call = (api.encode_request(prompt).body for prompt in (opening, later))
    headers = {name: value for name, value in request.headers.items() if name not in UNTOLD_HEADERS}
    headers = {name: value for name, value in headers.items() if api.headers.get(name) != value}
    headers, body, after_call = _with_fixed_ids([headers, body, after_call])
    base, own_path = request.path.partition("/models/")[0], api.encode_request(opening).path
    return Manner(
        modes=["streamed"] if is_agent else [],
        opening_tokens=round(len(request.encoded_body()) // _BYTES_A_TOKEN, -3) if is_agent else 0,
        opening_tools=len(first.prompt.offered_tools()) if is_agent else 0,
        base_path=base if "/models/" in request.path and base != api.base else None,
        query={} if "?" in own_path else dict(parse_qsl(request.path.partition("?")[2])),
        key_header="authorization" if "authorization" in request.headers.keys() - {api.keys.header} else None,
        headers=headers,
        spelling={camel: own for own in sorted(_names(request.body)) if (camel := _camel(own)) in _names(body) - {own}},
        request=body,
        after_call={name: value for name, value in after_call.items() if body.get(name) != value},
    )


def _names(body):
    return set(re.findall(r'"(\w+)":', json_text(body)))


def _camel(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def _cut(prompt, tools):
    for turn in filter(None, (prompt.instructions, *prompt.turns)):
        for part in turn.parts if turn.role != "assistant" else ():
            if isinstance(part, Text):
                part.text = PROSE
        for result in turn.results:
            result.call_id, result.name = result.call_id and "call_1", result.name and "tool_1"
            result.extra = _as_result(result.extra)
            for part in result.parts:
                part.text = RESULT
    return replace(prompt, tools=tools)


def _as_result(value):
    if isinstance(value, dict):
        return {name: "tool_1" if name == "name" else _as_result(inner) for name, inner in value.items()}
    return RESULT if isinstance(value, str) and NOTES["note.txt"] in value else value


def _cut_models_turn(prompt, said, unsigned):
    """Google's SDKs make a turn of each event. One is left here, with a part of each kind."""
    turns = [turn for turn in prompt.turns if turn.role == "assistant"]
    parts = {type(part): part for turn in turns for part in turn.parts if part != Text("")}
    thought, call = said.thoughts[0] if said.thoughts else Reasoning(""), said.calls[0]
    for part in parts.values():
        match part:
            case Call():
                part.id, part.name, part.arguments = part.id and "call_1", "tool_1", "{}"
                part.extra = _marked(part.extra, call.extra)
                stand_in = next(each.signature for turn in unsigned.turns for each in turn.calls)
                part.signature = stand_in or (part.signature and FROM_REPLY)
            case Reasoning():
                part.extra = _marked(part.extra, thought.extra)
                part.text, part.signature = FROM_REPLY, part.signature and FROM_REPLY
            case Opaque():
                part.value = _marked(part.value, thought.extra)
            case Text():
                part.text = part.text.replace(thought.text, FROM_REPLY)
    at = prompt.turns.index(turns[0])
    prompt.turns[at : at + len(turns)] = [Turn("assistant", list(parts.values()), turns[0].extra)]


def _marked(fields, servers):
    """What only goes back because the server sent it is no habit of the client's."""
    return {
        name: FROM_REPLY if servers.get(name) and (servers[name] == value or name == "status") else value
        for name, value in fields.items()
    }


def _cut_tools(tools, seen, numbers):
    """Only the tools and the parameters that show something new."""
    kept = []
    for tool in _merged(tools):
        before = len(seen)
        seen |= {f"{tool.kind} {fact}" for fact in facts_of(tool.extra)} | {tool.kind}
        members = _cut_tools(tool.members, set() if len(seen) > before else seen, numbers)
        parameters = tool.parameters and _cut_schema(tool.parameters, seen)
        if tool.kind == "provider":
            kept.append(tool)
        elif len(seen) > before:
            name, description = f"tool_{next(numbers)}", "Never call this."
            kept.append(replace(tool, name=name, description=description, parameters=parameters, members=members))
    return kept


def _merged(tools):
    """Functions of one form become one, with the parameters of all."""
    merged = {}
    for number, tool in enumerate(tools):
        first = merged.setdefault(json_text(tool.extra) if tool.kind == "function" else number, deepcopy(tool))
        for name, value in (tool.parameters or {}).get("properties", {}).items():
            first.parameters["properties"].setdefault(
                name if name in ("type", "properties") else f"{number}{name}", value
            )
    return merged.values()


def _cut_schema(schema, seen):
    if not isinstance(schema, dict):
        return schema
    cut = {}
    for key, value in schema.items():
        if key in ("description", "title") or (key in ("default", "const") and isinstance(value, str)):
            cut[key] = "Text."
        elif key == "enum" and isinstance(value[0], str):
            cut[key] = ["Text."]
        elif key in ("anyOf", "oneOf", "allOf"):
            cut[key] = [_cut_schema(each, seen) for each in value]
        elif key != "properties":
            cut[key] = _cut_schema(value, seen)
    if "properties" in schema:
        cut["properties"] = {}
        for name, value in schema["properties"].items():
            if set(schema_facts({"properties": {name: value}})) - seen or not cut["properties"]:
                name = name if name in ("type", "properties") else f"p{len(cut['properties']) + 1}"
                cut["properties"][name] = _cut_schema(value, seen)
                seen.update(schema_facts({"properties": {name: cut["properties"][name]}}))
    if cut.get("required"):
        cut["required"] = list(cut["properties"])[:1]
    seen.update(schema_facts(cut))
    return cut


def _with_fixed_ids(value):
    """Each id keeps its length, and stays distinct."""
    fixed = {}

    def fix(match):
        number = str(fixed.setdefault(match[0], len(fixed) + 1))
        return "1" + re.sub(r"\w", "0", match[0])[1 : -len(number)] + number

    return parse_json(re.sub(_IDS, fix, json_text(value)).replace(DEFAULT_MODEL, "model"))
