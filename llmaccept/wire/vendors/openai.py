"""OpenAI's errors, framing, model list and embeddings."""

import base64
import struct
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.api_parts import EmbeddingRequest, Embeddings, ModelList
from llmaccept.wire.error_format import ApiError, ErrorFormat
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.shape import DETAIL, Count, Name, Shape, given
from llmaccept.wire.sse import Block, EventStream
from llmaccept.wire.vendors.anthropic import next_page

_ERROR_DETAIL = Meta(extra={"rule": rules.ERROR_DETAIL})
PENALTIES = {name: name for name in ("frequency_penalty", "presence_penalty")}
UnixSeconds = Annotated[int, Meta(ge=0, le=10**11), DETAIL]
ServiceTier = Literal["auto", "default", "flex", "scale", "priority", "fast", "ultrafast"]
Temperature = Annotated[float, Meta(ge=0, le=2)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[int, Meta(ge=1)]


class _Error(Struct):
    type: Annotated[str, _ERROR_DETAIL]
    param: Annotated[str | None, _ERROR_DETAIL] = None
    code: Annotated[str | None, _ERROR_DETAIL] = None


class _Model(Struct):
    id: Name
    object: Annotated[Literal["model"], DETAIL]
    created: UnixSeconds
    owned_by: Annotated[str, DETAIL]


class _Models(Struct):
    object: Annotated[Literal["list"], DETAIL]
    data: list[_Model]


class _EmbeddingBody(Struct):
    input: Name | Annotated[list[Any], Meta(min_length=1, max_length=2048)]
    model: str = ""
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: Annotated[int, Meta(ge=1, le=8192)] | None = None


class _Embedding(Struct):
    object: Annotated[Literal["embedding"], DETAIL]
    index: Count
    embedding: list[float] | str


class _EmbeddingUsage(Struct):
    prompt_tokens: Count
    total_tokens: Count


class _Embeddings(Struct):
    object: Annotated[Literal["list"], DETAIL]
    model: Annotated[str, DETAIL]
    data: list[_Embedding]
    usage: _EmbeddingUsage


_ERROR = Shape[_Error](_Error)
_MODEL, _MODELS = Shape[_Model](_Model), Shape[_Models](_Models)
_EMBEDDING_BODY, _EMBEDDINGS = Shape[_EmbeddingBody](_EmbeddingBody), Shape[_Embeddings](_Embeddings)


class OpenAIErrors(ErrorFormat):
    """A type, and perhaps a code and the parameter."""

    too_long = "This model's maximum context length is {limit} tokens. However, you sent {size} tokens."
    too_long_signs = "context_length_exceeded|maximum context length|exceeds the (?:available )?context"

    def encode(self, error: ApiError) -> Json:
        status = error.status
        kind = "rate_limit_error" if status == 429 else "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": error.message, "type": kind, "param": error.param, "code": error.code}}

    def check_fields(self, status: int, body: Json, findings: Findings) -> None:
        _ERROR.fit(body["error"], findings, "error")

    def is_error(self, body: Json) -> bool:
        """A response that failed has an error too, and is judged as a response."""
        return body.get("object") != "response" and super().is_error(body)


def _encode_model(name: str, context_size: int) -> Json:
    return {
        "id": name,
        "object": "model",
        "created": 1700000000,
        "owned_by": "llmaccept",
        "max_model_len": context_size,
    }


def _decode_models(body: Json, single: bool, findings: Findings) -> list[str]:
    models = [_MODEL.fit(body, findings)] if single else _MODELS.fit(body, findings).data
    return [model.id for model in models if model.id]


def _encode_embeddings_request(asked: EmbeddingRequest) -> Request:
    encoding = "base64" if asked.base64 else None
    body = given(model=asked.model, input=asked.texts, dimensions=asked.dimensions, encoding_format=encoding)
    return Request("POST", "/v1/embeddings", body=body)


def _decode_embeddings_request(request: Request, errors: Findings) -> EmbeddingRequest:
    body = _EMBEDDING_BODY.fit(request.body, errors)
    single = isinstance(body.input, str) or (body.input and isinstance(body.input[0], int))
    texts = [str(text) for text in ([body.input] if single else body.input)]
    return EmbeddingRequest(body.model, texts, body.dimensions, body.encoding_format == "base64")


def _encode_embeddings_reply(asked: EmbeddingRequest, vectors: list[list[float]], tokens: int) -> Json:
    def encoded(vector: list[float]) -> list[float] | str:
        return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode() if asked.base64 else vector

    data = [{"object": "embedding", "index": i, "embedding": encoded(vector)} for i, vector in enumerate(vectors)]
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return {"object": "list", "model": asked.model, "data": data, "usage": usage}


def _decode_embeddings_reply(asked: EmbeddingRequest, body: Json, findings: Findings) -> list[list[float]]:
    reply = _EMBEDDINGS.fit(body, findings)
    items = sorted(reply.data, key=lambda item: item.index)
    indexes = [item.index for item in items]
    if indexes != list(range(len(items))) and not findings.has(rules.SHAPE_FIELD):
        findings.add(rules.EMBEDDINGS_COUNT, "data[].index", "each index from 0, once", quote(indexes))
    if reply.usage.prompt_tokens == 0:
        findings.add(rules.USAGE_ZERO, "usage.prompt_tokens", "a count above 0", "0")
    elif reply.usage.total_tokens < reply.usage.prompt_tokens and not findings.has(rules.SHAPE_FIELD):
        findings.add(
            rules.USAGE_SUM, "usage.total_tokens", str(reply.usage.prompt_tokens), str(reply.usage.total_tokens)
        )
    return [_vector(item.embedding, asked.base64, findings) for item in items]


def _vector(value: list[float] | str, as_base64: bool, findings: Findings) -> list[float]:
    if isinstance(value, str) != as_base64 and not findings.has(rules.SHAPE_FIELD):
        findings.add(rules.EMBEDDINGS_ENCODING, "data[].embedding", "base64" if as_base64 else "numbers", quote(value))
    if isinstance(value, list):
        return value
    try:
        return [number for (number,) in struct.iter_unpack("<f", base64.b64decode(value, validate=True))]
    except (ValueError, struct.error):
        findings.add(rules.SHAPE_FIELD, "data[].embedding", "32-bit floats in base64", quote(value))
        return []


class OpenAIEventStream(EventStream):
    """The openai SDKs try to parse any event that has a name, a retry or an id, even one without data."""

    def check_block(self, block: Block, findings: Findings) -> None:
        if b"data" not in block.fields and (block.id_seen or block.fields & {b"event", b"retry"}):
            findings.add(rules.STREAM_DATALESS, "", "a data line", quote(b"\n".join(block.lines)))


ERRORS = OpenAIErrors()
FRAMINGS = (OpenAIEventStream(),)
MODELS = ModelList(
    _encode_model, lambda models: {"object": "list", "data": models}, _decode_models, next_page
)  # Anthropic serves Chat too
EMBEDDINGS = Embeddings(
    _encode_embeddings_request, _decode_embeddings_request, _encode_embeddings_reply, _decode_embeddings_reply
)
