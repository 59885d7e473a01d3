"""Gemini requests, from a prompt and back."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Call, Image, Prompt, Thought, Tool, ToolChoice, Turn
from llmaccept.wire.shape import Name, Shape, given, json_text, parse_object
from llmaccept.wire.vendors.google import camel_case, model_in_path, model_path

_MODES: dict[str, ToolChoice] = {"AUTO": "auto", "NONE": "none", "ANY": "required"}


def encode_request(prompt: Prompt) -> Request:
    return Request("POST", model_path(prompt.model, encode_method(prompt)), body=encode_body(prompt))


def encode_count(prompt: Prompt) -> Request:
    body = encode_body(prompt)
    body.pop("generationConfig", None)
    if len(body) > 1:
        body = {"generateContentRequest": {"model": f"models/{prompt.model}", **body}}
    return Request("POST", model_path(prompt.model, "countTokens"), body=body)


def encode_method(prompt: Prompt) -> str:
    return "streamGenerateContent?alt=sse" if prompt.stream else "generateContent"


def encode_body(prompt: Prompt) -> Json:
    functions = [
        given(name=tool.name, description=tool.description or None, parametersJsonSchema=tool.parameters)
        for tool in prompt.tools
    ]
    mode = next((mode for mode, choice in _MODES.items() if choice == prompt.tool_choice), None)
    config = given(
        maxOutputTokens=prompt.max_tokens,
        temperature=prompt.temperature,
        seed=prompt.seed,
        stopSequences=prompt.stop or None,
        candidateCount=prompt.choices if prompt.choices > 1 else None,
        responseLogprobs=True if prompt.logprobs is not None else None,
        logprobs=prompt.logprobs or None,
        responseMimeType="application/json" if prompt.json else None,
        responseJsonSchema=prompt.schema,
        thinkingConfig={"includeThoughts": True} if prompt.reasoning else None,
    )
    contents = [
        {
            "role": "model" if turns[0].role == "assistant" else "user",
            "parts": [part for turn in turns for part in encode_parts(turn)] or [{"text": ""}],
        }
        for turns in prompt.grouped_turns()
    ]
    return given(
        systemInstruction={"parts": [{"text": prompt.system}]} if prompt.system else None,
        contents=contents,
        tools=[{"functionDeclarations": functions}] if functions else None,
        toolConfig=mode and {"functionCallingConfig": given(mode=mode, allowedFunctionNames=prompt.tool_names or None)},
        generationConfig=config or None,
    )


def encode_parts(turn: Turn) -> list[Json]:
    if call := turn.answers:
        return [{"functionResponse": given(id=call.id or None, name=call.name, response={"result": turn.text})}]
    parts = [
        given(text=thought.text, thought=True, thoughtSignature=thought.signature or None) for thought in turn.thoughts
    ]
    if turn.text:
        parts.append(given(text=turn.text, thoughtSignature=turn.signature or None))
    parts += [{"inlineData": {"mimeType": image.media_type, "data": image.data}} for image in turn.images]
    for call in turn.calls:
        function = given(id=call.id or None, name=call.name, args=parse_object(call.arguments) or {})
        parts.append(given(functionCall=function, thoughtSignature=call.signature or None))
    return parts


def streams_array(request: Request) -> bool:
    return "streamGenerateContent" in request.path and request.query("alt") != "sse"


class _Camel(Struct, rename="camel"): ...


class _Blob(_Camel):
    mime_type: str
    data: str


class _Function(_Camel):
    name: Name
    id: str | None = None
    args: Json | None = None
    response: Json | None = None


class _Part(_Camel):
    text: str = ""
    thought: bool = False
    thought_signature: str = ""
    inline_data: _Blob | None = None
    function_call: _Function | None = None
    function_response: _Function | None = None


class _Content(_Camel):
    parts: list[_Part]
    role: Literal["user", "model", "function", "system", "tool", ""] = ""


class _Declaration(_Camel):
    name: Name
    description: str = ""
    parameters: Json | None = None
    parameters_json_schema: Json | None = None


class _Tool(_Camel):
    function_declarations: list[_Declaration] | None = None


class _Calling(_Camel):
    mode: str = ""
    allowed_function_names: list[str] = []


class _ToolConfig(_Camel):
    function_calling_config: _Calling | None = None


class _Thinking(_Camel):
    include_thoughts: bool = False


class _Config(_Camel):
    max_output_tokens: Annotated[int, Meta(ge=1)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    seed: int | None = None
    stop_sequences: list[str] | None = None
    candidate_count: Annotated[int, Meta(ge=1, le=8)] | None = None
    response_logprobs: bool = False
    logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None
    response_mime_type: str = ""
    response_schema: Json | None = None
    response_json_schema: Json | None = None
    thinking_config: _Thinking | None = None


class _Body(_Camel):
    contents: Annotated[list[_Content], Meta(min_length=1)]
    system_instruction: _Content | None = None
    tools: list[_Tool] | None = None
    tool_config: _ToolConfig | None = None
    generation_config: _Config | None = None
    cached_content: str | None = None


_BODY = Shape[_Body](_Body)


def decode_request(request: Request, errors: Findings) -> Prompt:
    body = camel_case(request.body)
    return decode_body(request, body.get("generateContentRequest", body), model_in_path(request.path), errors)


def decode_body(request: Request, raw: Any, model: str, errors: Findings) -> Prompt:
    body = _BODY.fit(raw, errors)
    config, path = body.generation_config or _Config(), request.path.partition("?")[0]
    declared = [function for tool in body.tools or () for function in tool.function_declarations or ()]
    calling = (body.tool_config and body.tool_config.function_calling_config) or _Calling()
    # The mock's paced routes name no method, so there the body decides.
    named = path.endswith(("Content", "Tokens"))
    return Prompt(
        model=model,
        system="".join(part.text for part in body.system_instruction.parts) if body.system_instruction else "",
        turns=[turn for content in _joined(body.contents) for turn in _parse_content(content)],
        stream="streamGenerate" in path if named else request.body.get("stream") is not False,
        max_tokens=config.max_output_tokens,
        temperature=config.temperature,
        seed=config.seed,
        stop=config.stop_sequences or [],
        choices=config.candidate_count or 1,
        logprobs=(config.logprobs or 0) if config.response_logprobs else None,
        reasoning=bool(config.thinking_config and config.thinking_config.include_thoughts),
        tools=[Tool(f.name, f.description, f.parameters_json_schema or _json_schema(f.parameters)) for f in declared],
        server_tools=any(tool.function_declarations is None for tool in body.tools or ()),
        stored_tools=bool(body.cached_content),
        tool_choice=_MODES.get(calling.mode.upper()),
        tool_names=calling.allowed_function_names,
        json=config.response_mime_type == "application/json",
        schema=config.response_json_schema or _json_schema(config.response_schema),
    )


def _joined(contents: list[_Content]) -> Iterator[_Content]:
    """Google's SDK sends a streamed turn back as one content for each chunk."""
    for from_model, group in groupby(contents, lambda content: content.role == "model"):
        if from_model:
            yield _Content([part for content in group for part in content.parts], "model")
        else:
            yield from group


def _parse_content(content: _Content) -> list[Turn]:
    turn, results = Turn("assistant" if content.role == "model" else "user"), []
    for part in content.parts:
        if answer := part.function_response:
            result = (answer.response or {}).get("result")
            text = result if isinstance(result, str) else json_text(answer.response)
            results.append(Turn("tool", text, answers=Call(answer.id or "", answer.name, "")))
        elif call := part.function_call:
            turn.calls.append(Call(call.id or "", call.name, json_text(call.args or {}), part.thought_signature))
        elif part.inline_data:
            turn.images.append(Image(part.inline_data.mime_type, part.inline_data.data))
        elif part.thought:
            begun = turn.thoughts.pop().text if turn.thoughts and not turn.thoughts[-1].signature else ""
            turn.thoughts.append(Thought(begun + part.text, part.thought_signature))
        else:
            turn.text += part.text
    return results if results and not turn.text else [*results, turn]


def _json_schema(schema: Any, depth: int = 0) -> Any:
    """Google's own schema dialect, as JSON Schema: types are upper case, and null is a flag."""
    if not isinstance(schema, dict) or depth > 32:
        return schema
    result = {key: value for key, value in schema.items() if key in ("enum", "required", "minimum", "maximum")}
    if isinstance(kind := schema.get("type"), str):
        result["type"] = [kind.lower(), "null"] if schema.get("nullable") else kind.lower()
    if isinstance(properties := schema.get("properties"), dict):
        result["properties"] = {name: _json_schema(value, depth + 1) for name, value in properties.items()}
    if "items" in schema:
        result["items"] = _json_schema(schema["items"], depth + 1)
    if isinstance(options := schema.get("anyOf", schema.get("any_of")), list):
        result["anyOf"] = [_json_schema(option, depth + 1) for option in options]
    return result
