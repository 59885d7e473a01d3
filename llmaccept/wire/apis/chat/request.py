"""Chat requests, from a prompt and back."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.apis.chat.conversation import decode_tool, decode_turns, encode_messages, encode_tools
from llmaccept.wire.fields import as_list, renamed
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.tools import ToolChoice, flat_names, flattened
from llmaccept.wire.shape import Name, Shape, given
from llmaccept.wire.vendors.choices.request import Settings, encode_settings
from llmaccept.wire.vendors.openai import Positive
from llmaccept.wire.vendors.openai_tools import Format, Function, encode_schema, tool_kind


def encode_prompt(prompt: Prompt) -> Request:
    body = given(
        model=prompt.model,
        messages=[each for turn in (prompt.instructions, *prompt.turns) if turn for each in encode_messages(turn)],
        tools=encode_tools(prompt.tools) or None,
        tool_choice=_encode_tool_choice(prompt),
        parallel_tool_calls=prompt.parallel_calls,
        response_format=_encode_format(prompt),
        logprobs=True if prompt.logprobs is not None else None,
        top_logprobs=prompt.logprobs or None,
        reasoning_effort="low" if prompt.reasoning else None,
    )
    body |= encode_settings(prompt)
    if prompt.limit_counts_reasoning:
        body = renamed(body, "max_tokens", "max_completion_tokens")
    return Request("POST", "/v1/chat/completions", body=body)


def _encode_tool_choice(prompt: Prompt) -> Json | str | None:
    kinds = {name: tool_kind(flattened(prompt.tools), name) for name in flat_names(prompt.tools, prompt.tool_names)}
    named = [{"type": kind, kind: {"name": name}} for name, kind in kinds.items()]
    if not named:
        return prompt.tool_choice
    if len(named) == 1 and prompt.tool_choice == "required":
        return named[0]
    return {"type": "allowed_tools", "allowed_tools": {"mode": prompt.tool_choice or "auto", "tools": named}}


def _encode_format(prompt: Prompt) -> Json | None:
    if prompt.schema is not None:
        return {"type": "json_schema", "json_schema": encode_schema(prompt)}
    return {"type": "json_object"} if prompt.json else None


class _ImageUrl(Struct):
    url: Name


class _Part(Struct):
    type: str
    text: str = ""
    image_url: _ImageUrl | None = None


class _Called(Struct):
    name: str
    arguments: str


class _Call(Struct):
    id: str
    function: _Called | None = None


class _Message(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str = ""
    reasoning_content: str | None = None


class _Tool(Struct):
    type: str
    function: Function | None = None
    custom: Function | None = None


class _ResponseFormat(Struct):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: Format | None = None


class _Body(Settings):
    messages: Annotated[list[_Message], Meta(min_length=1)]
    max_tokens: Positive | None = None
    max_completion_tokens: Positive | None = None
    tools: list[_Tool] | None = None
    tool_choice: ToolChoice | _Tool | None = None
    parallel_tool_calls: bool | None = None
    response_format: _ResponseFormat | None = None
    logprobs: bool | None = None
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None
    reasoning_effort: str | None = None


_BODY = Shape[_Body](_Body)


def decode_prompt(request: Request, errors: Findings) -> Prompt:
    body = _BODY.fit(request.body, errors)
    prompt = body.as_prompt()
    prompt.turns = decode_turns(as_list(request.body.get("messages")))
    if len(prompt.turns) > 1 and prompt.turns[0].is_system:
        prompt.instructions = prompt.turns.pop(0)
    if any(message.content is None and message.role != "assistant" for message in body.messages):
        errors.add(rules.SHAPE_FIELD, "messages[].content", "a string or a list", "nothing")
    prompt.max_tokens = body.max_completion_tokens or body.max_tokens
    prompt.limit_counts_reasoning = body.max_completion_tokens is not None  # servers differ on the older name
    prompt.tools = list(map(decode_tool, as_list(request.body.get("tools"))))
    prompt.hidden_tools = prompt.has_provider_tools()  # Chat has none, so these are some server's own
    for tool in body.tools or ():
        if tool.type in ("function", "custom") and not getattr(tool, tool.type):
            errors.add(rules.SHAPE_FIELD, f"tools[].{tool.type}", "an object", "nothing")
    prompt.tool_choice, prompt.tool_names = _decode_tool_choice(request.body.get("tool_choice"))
    prompt.parallel_calls = body.parallel_tool_calls
    if body.response_format and body.response_format.type in ("json_object", "json_schema"):
        (body.response_format.json_schema or Format()).apply(prompt)
    prompt.logprobs = (body.top_logprobs or 0) if body.logprobs else None
    prompt.reasoning = body.reasoning_effort not in (None, "none")
    return prompt


def _decode_tool_choice(choice: Any) -> tuple[ToolChoice | None, list[str]]:
    match choice:
        case "auto" | "none" | "required":
            return choice, []
        case {"function": {"name": str(name)}} | {"custom": {"name": str(name)}}:
            return "required", [name]
        case {"allowed_tools": {"mode": mode, "tools": list(tools)}}:
            return "required" if mode == "required" else "auto", [decode_tool(tool).name for tool in tools]
    return None, []
