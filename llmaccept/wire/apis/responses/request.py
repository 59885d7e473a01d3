"""Responses requests, from a prompt and back."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Call, Image, Prompt, Thought, ToolChoice, Turn
from llmaccept.wire.shape import Shape, given
from llmaccept.wire.vendors.openai import Probability, Temperature
from llmaccept.wire.vendors.openai_tools import Format, Function, encode_function, encode_schema

MIN_TOKENS = 16
_LOGPROBS = "message.output_text.logprobs"


def encode_request(prompt: Prompt) -> Request:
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
        input=[item for turn in prompt.turns for item in encode_turn(turn)],
        previous_response_id=prompt.previous_id,
        tools=encode_tools(prompt) or None,
        tool_choice=encode_tool_choice(prompt),
        parallel_tool_calls=prompt.parallel_calls,
        text={"format": encode_format(prompt)} if prompt.json else None,
    )
    return Request("POST", "/v1/responses/input_tokens", body=body)


def encode_tools(prompt: Prompt) -> list[Json]:
    return [{"type": "function", **encode_function(tool), "strict": tool.strict} for tool in prompt.tools]


def encode_tool_choice(prompt: Prompt) -> Json | str | None:
    return {"type": "function", "name": prompt.tool_names[0]} if prompt.tool_names else prompt.tool_choice


def encode_format(prompt: Prompt) -> Json:
    if prompt.schema is not None:
        return {"type": "json_schema", **encode_schema(prompt)}
    return {"type": "json_object" if prompt.json else "text"}


def encode_thought(thought: Thought) -> Json:
    raw = thought.form == "content"
    summary = [{"type": "summary_text", "text": thought.text}] if thought.text and not raw else []
    content = [{"type": "reasoning_text", "text": thought.text}] if raw else None
    signature = thought.signature or None
    return given(type="reasoning", id=thought.id or None, summary=summary, content=content, encrypted_content=signature)


def encode_call(call: Call) -> Json:
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def encode_turn(turn: Turn) -> list[Json]:
    if turn.answers:
        return [{"type": "function_call_output", "call_id": turn.answers.id, "output": turn.text}]
    if turn.role == "assistant":
        message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn.text}]}
        return [*map(encode_thought, turn.thoughts), *([message] if turn.text else []), *map(encode_call, turn.calls)]
    images = [{"type": "input_image", "image_url": image.url, "detail": "auto"} for image in turn.images]
    return [
        {"role": turn.role, "content": [{"type": "input_text", "text": turn.text}, *images] if images else turn.text}
    ]


class _Part(Struct):
    text: str = ""
    image_url: str | None = None


class _Item(Struct):
    type: str = "message"
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[_Part] | None = None
    id: str | None = None
    call_id: str = ""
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


_BODY, _FUNCTIONS = Shape[_Body](_Body), Shape[list[Function]](list[Function])
_OUTPUT = Shape[str | list[_Part]](str | list[_Part])


def decode_request(request: Request, errors: Findings) -> Prompt:
    body = _BODY.fit(request.body, errors)
    if body.input is None and not (body.previous_response_id or request.body.keys() & {"prompt", "conversation"}):
        errors.add(rules.SHAPE_FIELD, "input", "a string or a list", "nothing")
    if body.max_output_tokens is not None and body.max_output_tokens < MIN_TOKENS:
        errors.add(rules.SHAPE_FIELD, "max_output_tokens", f"at least {MIN_TOKENS}", str(body.max_output_tokens))
    functions = [tool for tool in body.tools or () if tool.get("type") == "function"]
    prompt = Prompt(
        model=body.model,
        system=body.instructions or "",
        turns=[Turn("user", body.input)] if isinstance(body.input, str) else _parse_items(body.input or [], errors),
        stream=bool(body.stream),
        max_tokens=body.max_output_tokens,
        limit_counts_reasoning=True,
        temperature=body.temperature,
        logprobs=(body.top_logprobs or 0) if _LOGPROBS in (body.include or ()) else None,
        reasoning=body.reasoning is not None and body.reasoning.effort != "none",
        tools=[function.tool() for function in _FUNCTIONS.fit(functions, errors, "tools")],
        server_tools=len(functions) < len(body.tools or ()),
        stored_tools=bool(request.body.get("prompt")),
        parallel_calls=body.parallel_tool_calls,
        previous_id=body.previous_response_id,
        store=body.store is not False,
        background=bool(body.background),
    )
    if not isinstance(body.tool_choice, dict):
        prompt.tool_choice = body.tool_choice
    elif body.tool_choice.get("type") == "function":
        prompt.tool_choice, prompt.tool_names = "required", [str(body.tool_choice.get("name"))]
    if body.text and body.text.format and body.text.format.type in ("json_object", "json_schema"):
        body.text.format.apply(prompt)
    return prompt


def _text(content: str | list[_Part] | None) -> str:
    return "".join(part.text for part in content) if isinstance(content, list) else content or ""


def _parse_items(items: list[_Item], errors: Findings) -> list[Turn]:
    turns: list[Turn] = []
    for item in items:
        if item.type == "function_call_output":
            text = _text(_OUTPUT.fit(item.output, errors, "input[].output"))
            turns.append(Turn("tool", text, answers=Call(item.call_id, "", "")))
        elif item.type in ("function_call", "reasoning") or item.role == "assistant":
            if not turns or turns[-1].role != "assistant":
                turns.append(Turn("assistant"))
            if item.type == "function_call":
                turns[-1].calls.append(Call(item.call_id, item.name, str(item.arguments)))
            elif item.type == "reasoning":
                text = _text(item.content or item.summary)
                turns[-1].thoughts.append(Thought(text, item.encrypted_content or "", item.id or ""))
            else:
                turns[-1].text += _text(item.content)
        elif item.type == "message":
            if item.role is None or item.content is None:
                errors.add(rules.SHAPE_FIELD, "input[]", "a role and content", "an item without")
            parts = item.content if isinstance(item.content, list) else []
            images = [Image.from_url(part.image_url) for part in parts if part.image_url]
            turns.append(Turn("user" if item.role == "user" else "system", _text(item.content), images))
    return turns
