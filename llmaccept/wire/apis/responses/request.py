"""Responses requests, from a prompt and back."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.apis.responses.conversation import decode_tool, decode_turns, encode_items, encode_tool
from llmaccept.wire.fields import as_list, as_object
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import ToolChoice
from llmaccept.wire.shape import Shape, given
from llmaccept.wire.vendors.openai import Probability, Temperature
from llmaccept.wire.vendors.openai_tools import Format, Function, encode_schema, tool_kind

MIN_TOKENS = 16
_LOGPROBS = "message.output_text.logprobs"
# These call through items of their own. A server may turn any other into functions.
_PROVIDER_TOOLS = re.compile(
    r"(?:web|file|tool)_search\w*|code_interpreter|image_generation|(?:local_)?shell|apply_patch|mcp|computer\w*"
)


def encode_prompt(prompt: Prompt) -> Request:
    settings = given(
        max_output_tokens=prompt.max_tokens,
        temperature=prompt.temperature,
        reasoning={"effort": "low", "summary": "auto"} if prompt.reasoning else None,
        include=[_LOGPROBS] if prompt.logprobs is not None else None,
        top_logprobs=prompt.logprobs or None,
        stream=prompt.stream or None,
    )
    return Request("POST", "/v1/responses", body=encode_count(prompt).body | settings)


def encode_count(prompt: Prompt) -> Request:
    body = given(
        model=prompt.model,
        instructions=prompt.system or None,
        input=[item for turn in prompt.turns for item in encode_items(turn)],
        previous_response_id=prompt.previous_id,
        tools=list(map(encode_tool, prompt.tools)) or None,
        tool_choice=encode_tool_choice(prompt),
        parallel_tool_calls=prompt.parallel_calls,
        text={"format": encode_format(prompt)} if prompt.json else None,
    )
    return Request("POST", "/v1/responses/input_tokens", body=body)


def encode_tool_choice(prompt: Prompt) -> Json | str | None:
    kinds = {name: tool_kind(prompt.tools, name) for name in prompt.tool_names}
    named = [{"type": name} if kind == "provider" else {"type": kind, "name": name} for name, kind in kinds.items()]
    if not named:
        return prompt.tool_choice
    if len(named) == 1 and prompt.tool_choice == "required":
        return named[0]
    return {"type": "allowed_tools", "mode": prompt.tool_choice or "auto", "tools": named}


def encode_format(prompt: Prompt) -> Json:
    if prompt.schema is not None:
        return {"type": "json_schema", **encode_schema(prompt)}
    return {"type": "json_object" if prompt.json else "text"}


class _Part(Struct):
    text: str = ""
    image_url: str | None = None


class _Item(Struct):
    type: str = "message"
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[_Part] | None = None
    id: str | None = None
    call_id: str | None = None
    name: str = ""
    arguments: Any = ""
    output: Any = ""
    summary: list[_Part] = []
    encrypted_content: str | None = None


class _Text(Struct):
    format: Format | None = None


class _Reasoning(Struct):
    effort: str | None = None


class _Body(Struct):
    model: str = ""
    input: str | Annotated[list[_Item], Meta(min_length=1)] | None = None
    instructions: str | None = None
    previous_response_id: str | None = None
    store: bool | None = None
    stream: bool | None = None
    background: bool | None = None
    max_output_tokens: int | None = None
    temperature: Temperature | None = None
    top_p: Probability | None = None
    tools: list[Json] | None = None
    tool_choice: ToolChoice | Json | None = None
    parallel_tool_calls: bool | None = None
    text: _Text | None = None
    reasoning: _Reasoning | None = None
    include: list[str] | None = None
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None


_BODY, _DEFINITIONS = Shape[_Body](_Body), Shape[list[Function]](list[Function])
_OUTPUT = Shape[str | list[_Part]](str | list[_Part])


def decode_prompt(request: Request, errors: Findings) -> Prompt:
    body = _BODY.fit(request.body, errors)
    if body.input is None and not (body.previous_response_id or request.body.keys() & {"prompt", "conversation"}):
        errors.add(rules.SHAPE_FIELD, "input", "a string or a list", "nothing")
    if body.max_output_tokens is not None and body.max_output_tokens < MIN_TOKENS:
        errors.add(rules.SHAPE_FIELD, "max_output_tokens", f"at least {MIN_TOKENS}", str(body.max_output_tokens))
    _check_items(body, errors)
    tools = list(map(decode_tool, as_list(request.body.get("tools"))))
    unfamiliar = [tool for tool in tools if tool.kind == "provider" and not _PROVIDER_TOOLS.fullmatch(tool.name)]
    items = request.body.get("input")
    prompt = Prompt(
        model=body.model,
        instructions=Turn("system", body.instructions) if body.instructions else None,
        turns=[Turn("user", items)] if isinstance(items, str) else decode_turns(as_list(items)),
        stream=bool(body.stream),
        max_tokens=body.max_output_tokens,
        limit_counts_reasoning=True,
        temperature=body.temperature,
        logprobs=(body.top_logprobs or 0) if _LOGPROBS in (body.include or ()) else None,
        reasoning=body.reasoning is not None and body.reasoning.effort != "none",
        tools=tools,
        hidden_tools=bool(request.body.get("prompt") or unfamiliar),
        may_be_compacted=bool(request.body.get("context_management")) or _has_summary(request.body),
        parallel_calls=body.parallel_tool_calls,
        previous_id=body.previous_response_id,
        store=body.store is not False,
        background=bool(body.background),
    )
    prompt.tool_choice, prompt.tool_names = _decode_tool_choice(body.tool_choice)
    if body.text and body.text.format and body.text.format.type in ("json_object", "json_schema"):
        body.text.format.apply(prompt)
    return prompt


def _has_summary(body: Json) -> bool:
    items = map(as_object, as_list(body.get("input")))
    return body.get("truncation") == "auto" or any(item.get("type") == "compaction" for item in items)


def _decode_tool_choice(choice: ToolChoice | Json | None) -> tuple[ToolChoice | None, list[str]]:
    if not isinstance(choice, dict):
        return choice, []
    if choice.get("type") != "allowed_tools":
        return "required", [decode_tool(choice).name]
    allowed = map(as_object, as_list(choice.get("tools")))
    names = [str(tool.get("name")) if tool.get("type") == "namespace" else decode_tool(tool).name for tool in allowed]
    return "required" if choice.get("mode") == "required" else "auto", names


def _check_items(body: _Body, errors: Findings) -> None:
    named = [tool for tool in body.tools or () if tool.get("type") in ("function", "custom", "namespace")]
    _DEFINITIONS.fit(named, errors, "tools")
    for item in body.input if isinstance(body.input, list) else ():
        if item.type in ("function_call_output", "custom_tool_call_output"):
            _OUTPUT.fit(item.output, errors, "input[].output")
            if not item.call_id:
                errors.add(rules.SHAPE_FIELD, "input[].call_id", "the id of a call", "nothing")
        elif item.type == "message" and item.role != "assistant" and (item.role is None or item.content is None):
            errors.add(rules.SHAPE_FIELD, "input[]", "a role and content", "an item without")
