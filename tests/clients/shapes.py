"""The shape of a request, as a set of short facts, and the traits that a shape has."""

import re
from functools import cache
from itertools import pairwise

from llmaccept.profiles.dress import FROM_REPLY
from llmaccept.profiles.requests import plain_prompt, prompt_with, request_with
from llmaccept.profiles.trait import traits
from llmaccept.wire.model.prompt import Prompt

SCHEMAS = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema", "response_json_schema")
_ENUMERATED = ("type", "role", "mode", "effort", "display", "tool_choice", "summary", "include", "thinkingLevel")
_OWN_CONTENT = ("args", "input", "response", "client_metadata")  # when it is an object
_LIMITS = ("max_tokens", "max_output_tokens", "maxOutputTokens")
_LISTED_HEADERS = ("accept-encoding", "anthropic-beta", "anthropic-version", "content-encoding")
UNTOLD_HEADERS = (
    "host",
    "connection",
    "content-length",
    "content-type",
    "authorization",
    "x-api-key",
    "x-goog-api-key",
)
# With these, OpenAI leaves out fields that the rules would then miss.
UNTOLD_HEADERS += ("x-codex-exclude", "x-codex-exclude-stream-fields")


def shape_of(request):
    facts = {f"query {pair}" for pair in request.path.partition("?")[2].split("&") if pair}
    for name, value in request.headers.items():
        if name in _LISTED_HEADERS:
            facts |= {f"{name}: {each.strip()}" for each in value.split(",")}
        elif name not in UNTOLD_HEADERS:
            facts.add(f"{name}: {value.partition('/')[0]}" if name == "user-agent" else f"header {name}")
    return facts | set(facts_of(request.body))


def facts_of(value, path="", name=""):
    if value == FROM_REPLY:
        yield f"{path} {FROM_REPLY}"
    elif isinstance(value, dict) and name in SCHEMAS:
        yield path
        yield from schema_facts(value)
    elif isinstance(value, dict) and value and name not in _OWN_CONTENT:
        for key, inner in value.items():
            yield from facts_of(inner, f"{path}.{key}".lstrip("."), key)
    elif isinstance(value, list) and value:
        kinds = [_kind(each) if isinstance(each, dict) else "" for each in value]
        for kind, each in zip(kinds, value, strict=True):
            yield from facts_of(each, f"{path}[{kind}]", name if not isinstance(each, dict) else "")
        yield from _order_facts(path, name, kinds, value)
    else:
        yield path + _worth_telling(name, value)


def _kind(item):
    return (item.get("role") or item.get("type") or "") + " with calls" * bool(item.get("tool_calls"))


def _order_facts(path, name, kinds, items):
    if name in ("messages", "input", "contents"):
        yield from (f"{path}: {after} after {before}" for before, after in pairwise(kinds))
        yield from (f"{path}: {kinds[0]} is first", f"{path}: {kinds[-1]} is last")
    elif name in ("tools", "functionDeclarations"):
        yield from [f"{path}: many"] * (len(items) >= 40)
    elif sum(isinstance(each, dict) and "text" in each and not each.get("thought") for each in items) > 1:
        yield f"{path}: several texts"
    elif len(kinds) > 1 and kinds[-1] == "text":
        yield f"{path}: text after {kinds[-2]}"


def _worth_telling(name, value):
    if name in _LIMITS:
        return "=large" if value >= 32_000 else ""
    if value in (None, "", [], {}) or isinstance(value, bool) or (isinstance(value, str) and name in _ENUMERATED):
        return f"={value!r}"
    if name == "thoughtSignature" and value.startswith(("skip_", "c2tpcF")):
        return f"={value}"
    if name.endswith("id") and isinstance(value, str) and re.search(r"[{:]|^\S{65}", value):
        return "=unusual"
    return ""


def schema_facts(schema):
    for key, value in schema.items() if isinstance(schema, dict) else ():
        told = key in ("type", "format") or isinstance(value, bool) or value in ({}, None)
        yield f"schema {key}={value!r}" if told else f"schema {key}"
        if key == "pattern":
            yield from (f"schema pattern with {sign}" for sign in ("(?", "\\p", "\\d") if sign in value)
        if key == "maxLength" and value > 10_000:
            yield "schema maxLength is large"
        if key == "enum" and not isinstance(value[0], str):
            yield "schema enum of numbers"
        if key == "type" and value == "array" and "items" not in schema:
            yield "schema array without items"
        if key == "properties":
            yield from (f"schema property named {name}" for name in value if name in ("type", "properties"))
        inner = value.values() if key in ("properties", "$defs") else value if isinstance(value, list) else [value]
        for each in inner if key not in ("default", "enum", "const") else ():
            yield from schema_facts(each)


def _request(api, turns, settings):
    return api.encode_request(Prompt(**{"model": "m", "stream": True, "max_tokens": 2000} | settings, turns=turns))


@cache
def trait_facts(api):
    """For each trait: the facts that it adds to its plain twin, and those that it takes away."""
    found = {}
    for name, trait in traits().items():
        if form := trait.form_on(api):
            plain = shape_of(_request(api, *plain_prompt(form.base)))
            own = shape_of(request_with(form, api, _request(api, *prompt_with(form))))
            found[name] = own - plain, plain - own
    return found


def traits_in(api, requests, sample):
    """A trait counts only if one request has all that it adds, so that its refusal is sure to break the client.

    What the sample marks as having come from the server does not count, since another server may not send it.
    """
    echoed = tuple(fact.replace(f" {FROM_REPLY}", ".") for fact in facts_of(sample) if fact.endswith(FROM_REPLY))
    shapes = [{fact for fact in shape_of(request) if not f"{fact}.".startswith(echoed)} for request in requests]
    return [
        name
        for name, (added, taken) in trait_facts(api).items()
        if any(added <= shape if added else taken and _lacks(shape, taken) for shape in shapes)
    ]


def _lacks(shape, taken):
    """For a trait that leaves something out. The request must have the place for it."""
    places = {fact.rpartition(".")[0] for fact in taken if not fact.startswith(("schema", "generationConfig"))}
    lacking = not any(fact.startswith(each.partition("=")[0]) for each in taken for fact in shape)
    return lacking and all(any(fact.startswith(place) for fact in shape) for place in places)
