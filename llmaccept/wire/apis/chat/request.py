"""Chat requests, from a prompt and back."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Call, Image, Prompt, Thought, ToolChoice, Turn
from llmaccept.wire.shape import Name, Shape, given
from llmaccept.wire.vendors.choices.request import Settings, encode_settings
from llmaccept.wire.vendors.openai import Positive
from llmaccept.wire.vendors.openai_tools import Format, Function, encode_function, encode_schema


def encode_request(prompt: Prompt) -> Request:
    system = [Turn("system", prompt.system)] if prompt.system else []
    body = given(
        model=prompt.model,
        messages=[_encode_turn(turn) for turn in system + prompt.turns],
        tools=[{"type": "function", "function": encode_function(tool)} for tool in prompt.tools] or None,
        tool_choice=(
            {"type": "function", "function": {"name": prompt.tool_names[0]}}
            if prompt.tool_names
            else prompt.tool_choice
        ),
        parallel_tool_calls=prompt.parallel_calls,
        response_format=_encode_format(prompt),
        logprobs=True if prompt.logprobs is not None else None,
        top_logprobs=prompt.logprobs or None,
        reasoning_effort="low" if prompt.reasoning else None,
    )
    return Request("POST", "/v1/chat/completions", body=body | encode_settings(prompt))


def encode_call(call: Call) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _encode_turn(turn: Turn) -> Json:
    message: Json = {"role": turn.role, "content": turn.text}
    if turn.images:
        images = [{"type": "image_url", "image_url": {"url": image.url}} for image in turn.images]
        message["content"] = [{"type": "text", "text": turn.text}, *images]
    if turn.calls:
        message |= {"content": turn.text or None, "tool_calls": [encode_call(call) for call in turn.calls]}
    for thought in turn.thoughts:
        message[thought.form or "reasoning_content"] = thought.text
    if turn.answers:
        message["tool_call_id"] = turn.answers.id
    return message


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
    functions: Any = None
    response_format: _ResponseFormat | None = None
    logprobs: bool | None = None
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None
    reasoning_effort: str | None = None


_BODY = Shape[_Body](_Body)


def decode_request(request: Request, errors: Findings) -> Prompt:
    body = _BODY.fit(request.body, errors)
    prompt = body.as_prompt()
    prompt.turns = [_parse_turn(message, errors) for message in body.messages]
    prompt.lift_system()
    prompt.max_tokens = body.max_completion_tokens or body.max_tokens
    prompt.limit_counts_reasoning = body.max_completion_tokens is not None  # servers differ on the older name
    prompt.tools = [tool.function.tool() for tool in body.tools or () if tool.function]
    prompt.server_tools = bool(body.functions) or any(tool.type != "function" for tool in body.tools or ())
    if any(tool.type == "function" and not tool.function for tool in body.tools or ()):
        errors.add(rules.SHAPE_FIELD, "tools[].function", "an object", "nothing")
    if not isinstance(body.tool_choice, _Tool):
        prompt.tool_choice = body.tool_choice
    elif body.tool_choice.function:
        prompt.tool_choice, prompt.tool_names = "required", [body.tool_choice.function.name]
    prompt.parallel_calls = body.parallel_tool_calls
    if body.response_format and body.response_format.type in ("json_object", "json_schema"):
        (body.response_format.json_schema or Format()).apply(prompt)
    prompt.logprobs = (body.top_logprobs or 0) if body.logprobs else None
    prompt.reasoning = body.reasoning_effort not in (None, "none")
    return prompt


def _parse_turn(message: _Message, errors: Findings) -> Turn:
    if message.content is None and message.role != "assistant":
        errors.add(rules.SHAPE_FIELD, "messages[].content", "a string or a list", "nothing")
    parts = message.content if isinstance(message.content, list) else [_Part("text", message.content or "")]
    turn = Turn("user", "".join(part.text for part in parts))
    turn.images = [Image.from_url(part.image_url.url) for part in parts if part.image_url]
    if message.role in ("system", "developer"):
        turn.role = "system"
    elif message.role == "tool":
        turn.role, turn.answers = "tool", Call(message.tool_call_id, "", "")
    elif message.role == "assistant":
        turn.role = "assistant"
        calls = message.tool_calls or ()
        turn.calls = [Call(call.id, call.function.name, call.function.arguments) for call in calls if call.function]
        turn.thoughts = [Thought(message.reasoning_content)] if message.reasoning_content else []
    return turn
