"""Messages requests, from a prompt and back."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Call, Image, Prompt, Thought, Tool, ToolChoice, Turn
from llmaccept.wire.shape import Count, Name, Shape, given, json_text, parse_object
from llmaccept.wire.vendors.anthropic import NEW_VERSION, OLD_VERSION

MIN_THINKING = 1024
_CHOICES: dict[str, ToolChoice] = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}


def encode_request(prompt: Prompt) -> Request:
    thinking: Json = {"type": "enabled", "budget_tokens": MIN_THINKING}
    if (prompt.max_tokens or 0) <= MIN_THINKING:
        thinking = {"type": "adaptive"}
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
        system=prompt.system or None,
        messages=[_encode_message(turns) for turns in prompt.grouped_turns()],
        tools=[_encode_tool(tool) for tool in prompt.tools] or None,
        tool_choice=_encode_tool_choice(prompt),
    )
    return Request("POST", "/v1/messages/count_tokens", body=body)


def encode_blocks(turn: Turn) -> list[Json]:
    if turn.answers:
        return [{"type": "tool_result", "tool_use_id": turn.answers.id, "content": turn.text}]
    blocks: list[Json] = [
        {"type": "redacted_thinking", "data": thought.signature}
        if thought.form == "redacted"
        else {"type": "thinking", "thinking": thought.text, "signature": thought.signature}
        for thought in turn.thoughts
    ]
    for image in turn.images:
        blocks.append(
            {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}
        )
    if turn.text:
        blocks.append({"type": "text", "text": turn.text})
    for call in turn.calls:
        blocks.append(
            {"type": "tool_use", "id": call.id, "name": call.name, "input": parse_object(call.arguments) or {}}
        )
    return blocks


def _encode_message(turns: list[Turn]) -> Json:
    blocks = [block for turn in turns for block in encode_blocks(turn)]
    plain = all(block["type"] == "text" for block in blocks)
    return {"role": "user" if turns[0].role == "tool" else turns[0].role, "content": turns[0].text if plain else blocks}


def _encode_tool(tool: Tool) -> Json:
    schema = tool.parameters or {"type": "object", "properties": {}}
    return given(name=tool.name, description=tool.description or None, input_schema=schema, strict=tool.strict or None)


def _encode_tool_choice(prompt: Prompt) -> Json | None:
    single = {"disable_parallel_tool_use": True} if prompt.parallel_calls is False else {}
    if prompt.tool_names:
        return {"type": "tool", "name": prompt.tool_names[0], **single}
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
    name: Name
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
    thinking: _Thinking | None = None
    thread: Json | None = None


_BODY, _RESULT = Shape[_Body](_Body), Shape[str | list[_Block]](str | list[_Block])


def decode_request(request: Request, errors: Findings) -> Prompt:
    body = _BODY.fit(request.body, errors)
    _check_demands(request, body, errors)
    own_tools = [tool for tool in body.tools or () if tool.type in (None, "custom")]
    prompt = Prompt(
        model=body.model,
        system=_text(body.system),
        turns=[turn for message in body.messages for turn in _parse_message(message, errors)],
        stream=bool(body.stream),
        max_tokens=body.max_tokens,
        limit_counts_reasoning=True,
        temperature=body.temperature,
        stop=body.stop_sequences or [],
        reasoning=body.thinking is not None and body.thinking.type != "disabled",
        tools=[Tool(tool.name, tool.description, tool.input_schema, tool.strict) for tool in own_tools],
        server_tools=len(own_tools) < len(body.tools or ()),
        stored_tools=bool(body.thread and body.thread.get("previous_message_id")),
    )
    if choice := body.tool_choice:
        prompt.tool_choice = _CHOICES.get(choice.type)
        prompt.tool_names = [choice.name] if choice.type == "tool" else []
        prompt.parallel_calls = False if choice.disable_parallel_tool_use else None
    if body.output_config and body.output_config.format:
        prompt.json, prompt.schema = True, body.output_config.format.schema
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


def _text(content: str | list[_Block]) -> str:
    return content if isinstance(content, str) else "".join(block.text for block in content)


def _parse_message(message: _Message, errors: Findings) -> list[Turn]:
    turn, results = Turn(message.role or "user", _text(message.content)), []
    for block in message.content if isinstance(message.content, list) else ():
        if block.type == "tool_result":
            text = _text(_RESULT.fit(block.content, errors, "messages[].content[].content"))
            results.append(Turn("tool", text, answers=Call(block.tool_use_id, "", "")))
        elif block.type == "tool_use":
            turn.calls.append(Call(block.id, block.name, json_text(block.input)))
        elif block.type == "image" and isinstance(block.source, _Source):
            turn.images.append(Image(block.source.media_type, block.source.data or block.source.url))
        elif block.type == "thinking":
            if block.signature is None:
                errors.add(rules.SHAPE_FIELD, "messages[].content[].signature", "a string", "nothing")
            turn.thoughts.append(Thought(block.thinking, block.signature or ""))
    return results if results and not turn.text else [*results, turn]
