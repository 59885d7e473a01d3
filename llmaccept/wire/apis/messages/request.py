"""Messages requests, from a prompt and back."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.apis.messages.conversation import (
    decode_block,
    decode_message,
    decode_tool,
    encode_block,
    encode_message,
    encode_tools,
)
from llmaccept.wire.fields import as_list
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.parts import encode_content, pop_content
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import ToolChoice, flat_names
from llmaccept.wire.shape import Count, Shape, given
from llmaccept.wire.vendors.anthropic import NEW_VERSION, OLD_VERSION

MIN_THINKING = 1024
_CHOICES: dict[str, ToolChoice] = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}


def encode_prompt(prompt: Prompt) -> Request:
    wanted = MIN_THINKING if prompt.reasoning_budget is None else prompt.reasoning_budget
    budget = min(wanted, (prompt.max_tokens or 0) - 1)
    thinking = {"type": "enabled", "budget_tokens": budget} if budget >= MIN_THINKING else {"type": "adaptive"}
    settings = given(
        max_tokens=prompt.max_tokens,
        temperature=prompt.temperature,
        stop_sequences=prompt.stop or None,
        thinking=thinking if prompt.reasoning else None,
        output_config=prompt.schema and {"format": {"type": "json_schema", "schema": prompt.schema}},
        stream=prompt.stream or None,
    )
    return Request("POST", "/v1/messages", body=encode_count(prompt).body | settings)


def encode_count(prompt: Prompt) -> Request:
    body = given(
        model=prompt.model,
        system=prompt.instructions and encode_content(prompt.instructions.parts, encode_block),
        messages=list(map(encode_message, prompt.turns)),
        tools=encode_tools(prompt.tools) or None,
        tool_choice=_encode_tool_choice(prompt),
    )
    return Request("POST", "/v1/messages/count_tokens", body=body)


def _encode_tool_choice(prompt: Prompt) -> Json | None:
    single = {"disable_parallel_tool_use": True} if prompt.parallel_calls is False else {}
    names = flat_names(prompt.tools, prompt.tool_names)
    if len(names) == 1 and prompt.tool_choice == "required":
        return {"type": "tool", "name": names[0], **single}
    if prompt.tool_choice == "none":
        return {"type": "none"}
    if prompt.tool_choice or single:
        return {"type": "any" if prompt.tool_choice == "required" else "auto", **single}
    return None


class _Source(Struct):
    media_type: str = ""
    data: str = ""
    url: str = ""


class _Block(Struct):
    type: str
    text: str = ""
    source: _Source | str | None = None
    id: str = ""
    name: str = ""
    input: Json = {}
    tool_use_id: str = ""
    content: Any = ""
    thinking: str = ""
    signature: str | None = None


class _Message(Struct):
    role: Literal["user", "assistant", "system"]
    content: str | list[_Block]


class _Tool(Struct):
    name: str | None = None
    type: str | None = None
    description: str = ""
    input_schema: Json | None = None
    strict: bool = False


class _ToolChoice(Struct):
    type: Literal["auto", "any", "none", "tool"]
    name: str = ""
    disable_parallel_tool_use: bool = False


class _Format(Struct):
    schema: Json


class _OutputConfig(Struct):
    format: _Format | None = None


class _Thinking(Struct):
    type: Literal["enabled", "adaptive", "disabled"]
    budget_tokens: int = 0
    display: str | None = None


class _Thread(Struct):
    previous_message_id: str | None = None


class _Body(Struct):
    messages: Annotated[list[_Message], Meta(min_length=1)]
    model: str = ""
    max_tokens: Count | None = None
    system: str | list[_Block] = ""
    stream: bool | None = None
    temperature: Annotated[float, Meta(ge=0, le=1)] | None = None
    stop_sequences: list[str] | None = None
    tools: list[_Tool] | None = None
    tool_choice: _ToolChoice | None = None
    output_config: _OutputConfig | None = None
    output_format: _Format | None = None  # its earlier name, which gateways still send
    thinking: _Thinking | None = None
    thread: _Thread | None = None


_BODY, _RESULT = Shape[_Body](_Body), Shape[str | list[_Block]](str | list[_Block])


def decode_prompt(request: Request, errors: Findings) -> Prompt:
    body = _BODY.fit(request.body, errors)
    _check_demands(request, body, errors)
    _check_content(body, errors)
    system = pop_content(dict(request.body), "system", decode_block)
    tools = list(map(decode_tool, as_list(request.body.get("tools"))))
    prompt = Prompt(
        model=body.model,
        instructions=Turn("system", system) if system else None,
        turns=list(map(decode_message, as_list(request.body.get("messages")))),
        stream=bool(body.stream),
        max_tokens=body.max_tokens,
        limit_counts_reasoning=True,
        temperature=body.temperature,
        stop=body.stop_sequences or [],
        reasoning=body.thinking is not None and body.thinking.type != "disabled",
        reasoning_budget=body.thinking.budget_tokens if body.thinking and body.thinking.type != "disabled" else None,
        hidden_reasoning=body.thinking is not None and body.thinking.display == "omitted",
        thread=(body.thread.previous_message_id or "") if body.thread else None,
        may_be_compacted=bool(request.body.get("context_management")),
        tools=tools,
        # A provider's tool without a name is a set of them.
        hidden_tools=bool(body.thread and body.thread.previous_message_id) or not all(t.name for t in tools),
    )
    if choice := body.tool_choice:
        prompt.tool_choice = _CHOICES.get(choice.type)
        prompt.tool_names = [choice.name] if choice.type == "tool" else []
        prompt.parallel_calls = False if choice.disable_parallel_tool_use else None
    if output_format := (body.output_config and body.output_config.format) or body.output_format:
        prompt.json, prompt.schema = True, output_format.schema
    return prompt


def _check_demands(request: Request, body: _Body, errors: Findings) -> None:
    """What Anthropic demands beyond the types."""
    version = request.header("anthropic-version")
    if version not in (OLD_VERSION, NEW_VERSION):
        errors.add(rules.SHAPE_DETAIL, "anthropic-version", f"{OLD_VERSION} or {NEW_VERSION}", quote(version))
    elif version == NEW_VERSION and (sampling := request.body.keys() & {"temperature", "top_p", "top_k"}):
        errors.add(rules.SHAPE_FIELD, min(sampling), f"nothing under version {NEW_VERSION}", "a value")
    if "count_tokens" in request.path:
        return
    if body.max_tokens is None:
        errors.add(rules.SHAPE_FIELD, "max_tokens", "an integer", "nothing")
    elif body.thinking and body.thinking.type == "enabled":
        budget = body.thinking.budget_tokens
        if not MIN_THINKING <= budget < body.max_tokens:
            errors.add(
                rules.SHAPE_FIELD, "thinking.budget_tokens", f"from {MIN_THINKING} to below max_tokens", str(budget)
            )


def _check_content(body: _Body, errors: Findings) -> None:
    if any(not tool.name and tool.type in (None, "custom") for tool in body.tools or ()):
        errors.add(rules.SHAPE_FIELD, "tools[].name", "a string of length at least 1", "nothing")
    for block in (each for message in body.messages if isinstance(message.content, list) for each in message.content):
        if block.type == "tool_result":
            _RESULT.fit(block.content, errors, "messages[].content[].content")
        elif block.type == "thinking" and block.signature is None:
            errors.add(rules.SHAPE_FIELD, "messages[].content[].signature", "a string", "nothing")
