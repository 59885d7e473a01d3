"""Gemini requests, from a prompt and back."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from msgspec import Meta, Struct

from llmaccept.wire.apis.gemini.conversation import (
    decode_tools,
    decode_turn,
    encode_tools,
    encode_turn,
    json_schema,
    listed,
)
from llmaccept.wire.fields import as_object, get_field, without
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.tools import ToolChoice, flat_names
from llmaccept.wire.shape import Name, Shape, given
from llmaccept.wire.vendors.google import camel_case, model_in_path, model_path

_MODES: dict[str, ToolChoice] = {"AUTO": "auto", "NONE": "none", "ANY": "required"}
_REASONING_LEVELS = ("LOW", "MEDIUM", "HIGH")
# The server runs these. Any other, such as computer use, may bring functions for the client.
_PROVIDER_TOOLS = re.compile(r"\w*search\w*|retrieval|code_?execution|url_?context|google_?maps", re.IGNORECASE)


def encode_prompt(prompt: Prompt) -> Request:
    return Request("POST", model_path(prompt.model, encode_method(prompt)), body=encode_body(prompt))


def encode_count(prompt: Prompt) -> Request:
    body = encode_body(prompt)
    body.pop("generationConfig", None)
    if len(body) > 1:
        body = {"generateContentRequest": {"model": f"models/{prompt.model}", **body}}
    return Request("POST", model_path(prompt.model, "countTokens"), body=body)


def encode_method(prompt: Prompt) -> str:
    return "streamGenerateContent?alt=sse" if prompt.stream else "generateContent"


def set_in_path(path: str, setting: str, value: Any) -> str:
    if setting == "model":
        return re.sub(r"/models/.+:", model_path(value, "").removeprefix("/v1beta"), path)
    return re.sub(r":\w+(?:\?alt=sse)?$", f":{encode_method(Prompt(stream=value))}", path)


def encode_body(prompt: Prompt) -> Json:
    names = flat_names(prompt.tools, prompt.tool_names)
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
        **_encode_schema(prompt),
        thinkingConfig={"includeThoughts": True} if prompt.reasoning else None,
    )
    system = prompt.instructions and without(encode_turn(prompt.instructions), "role") | prompt.instructions.extra
    return given(
        systemInstruction=system,
        contents=list(map(encode_turn, prompt.turns)),
        tools=encode_tools(prompt.tools) or None,
        toolConfig=mode and {"functionCallingConfig": given(mode=mode, allowedFunctionNames=names or None)},
        generationConfig=config or None,
    )


def _encode_schema(prompt: Prompt) -> Json:
    """One that came in Google's own dialect stays in it, since a request must not have both."""
    source = as_object(prompt.source)
    own = get_field(source.get("request", source), "generationConfig.responseSchema")
    if prompt.schema is not None and json_schema(own) == prompt.schema:
        return {"responseSchema": own}
    return {"responseJsonSchema": prompt.schema}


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
    parts: list[_Part] | _Part
    role: Literal["user", "model", "function", "system", "tool", ""] = ""


class _Declaration(_Camel):
    name: Name
    description: str = ""
    parameters: Json | None = None
    parameters_json_schema: Json | None = None


class _Tool(_Camel):
    function_declarations: list[_Declaration] | _Declaration | None = None


class _Calling(_Camel):
    mode: str = ""
    allowed_function_names: list[str] = []


class _ToolConfig(_Camel):
    function_calling_config: _Calling | None = None


class _Thinking(_Camel):
    include_thoughts: bool = False
    thinking_level: str | int | None = None
    thinking_budget: int | None = None

    @property
    def is_on(self) -> bool:
        return bool(self.thinking_budget) or str(self.thinking_level).upper() in _REASONING_LEVELS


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
    contents: Annotated[list[_Content], Meta(min_length=1)] | _Content
    system_instruction: _Content | None = None
    tools: list[_Tool] | _Tool | None = None
    tool_config: _ToolConfig | None = None
    generation_config: _Config | None = None
    cached_content: str | None = None


_BODY = Shape[_Body](_Body)


def decode_prompt(request: Request, errors: Findings) -> Prompt:
    body = camel_case(request.body)
    return decode_body(request, body.get("generateContentRequest", body), model_in_path(request.path), errors)


def decode_body(request: Request, raw: Any, model: str, errors: Findings) -> Prompt:
    body = _BODY.fit(raw, errors)
    config, path = body.generation_config or _Config(), request.path.partition("?")[0]
    fields, thinking = as_object(raw), config.thinking_config or _Thinking()
    tools, instructions = decode_tools(fields.get("tools")), decode_turn(system := fields.get("systemInstruction"))
    instructions.role, instructions.extra = "system", without(as_object(system), "parts")
    unfamiliar = [tool for tool in tools if tool.kind == "provider" and not _PROVIDER_TOOLS.fullmatch(tool.name)]
    calling = (body.tool_config and body.tool_config.function_calling_config) or _Calling()
    # The mock's paced routes name no method, so there the body decides.
    named = path.endswith(("Content", "Tokens"))
    return Prompt(
        model=model,
        instructions=instructions if instructions.parts else None,
        turns=list(map(decode_turn, listed(fields.get("contents")))),
        stream="streamGenerate" in path if named else request.body.get("stream") is not False,
        max_tokens=config.max_output_tokens,
        temperature=config.temperature,
        seed=config.seed,
        stop=config.stop_sequences or [],
        choices=config.candidate_count or 1,
        logprobs=(config.logprobs or 0) if config.response_logprobs else None,
        reasoning=thinking.include_thoughts,
        hidden_reasoning=not thinking.include_thoughts and thinking.is_on,
        limit_slack=1,
        integer_enums="enum-encoding=int" in unquote(request.path),
        tools=tools,
        hidden_tools=bool(body.cached_content or unfamiliar),
        tool_choice=_MODES.get(calling.mode.upper()),
        tool_names=calling.allowed_function_names,
        json=config.response_mime_type == "application/json",
        schema=config.response_json_schema or json_schema(config.response_schema),
        source=fields,
    )
