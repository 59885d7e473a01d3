"""Google's errors, model list and embeddings."""

import re
from typing import Annotated, Any
from urllib.parse import quote as quote_path
from urllib.parse import unquote

from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.api_parts import EmbeddingRequest, Embeddings, KeyStyle, ModelList
from llmaccept.wire.error_format import ApiError, ErrorFormat
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.shape import Name, Shape, given, parse_object

STATUSES = {
    400: ("INVALID_ARGUMENT", "FAILED_PRECONDITION", "OUT_OF_RANGE"),
    401: ("UNAUTHENTICATED",),
    403: ("PERMISSION_DENIED",),
    404: ("NOT_FOUND",),
    409: ("ALREADY_EXISTS", "ABORTED"),
    429: ("RESOURCE_EXHAUSTED",),
    499: ("CANCELLED",),
    500: ("INTERNAL", "UNKNOWN", "DATA_LOSS"),
    501: ("UNIMPLEMENTED",),
    503: ("UNAVAILABLE",),
    504: ("DEADLINE_EXCEEDED",),
}
# The fields that are decoded, in either spelling. Any other may be the caller's own, and is left alone.
_HOLDS_FIELDS = """request requests generateContentRequest content contents parts systemInstruction tools
    functionDeclarations toolConfig functionCallingConfig functionCall functionResponse inlineData fileData
    generationConfig thinkingConfig"""
_PLAIN = """allowedFunctionNames cachedContent candidateCount fileUri frequencyPenalty includeThoughts
    maxOutputTokens mimeType outputDimensionality parametersJsonSchema presencePenalty responseJsonSchema
    responseLogprobs responseMimeType responseSchema stopSequences thinkingBudget thinkingLevel
    thoughtSignature topK topP"""
_HOLDERS = set(_HOLDS_FIELDS.split())
_CAMEL_CASE = {re.sub("[A-Z]", r"_\g<0>", name).lower(): name for name in (*_HOLDERS, *_PLAIN.split())}


class _Model(Struct):
    name: Name


class _Models(Struct):
    models: list[_Model]


class _Text(Struct):
    text: str = ""


class _Content(Struct):
    parts: list[_Text]


class _Embed(Struct, rename="camel"):
    content: _Content
    output_dimensionality: Annotated[int, Meta(ge=1, le=8192)] | None = None


class _Batch(Struct):
    requests: Annotated[list[_Embed], Meta(min_length=1, max_length=2048)]


class _Vector(Struct):
    values: list[float]


_MODEL, _MODELS = Shape[_Model](_Model), Shape[_Models](_Models)
_BATCH, _VECTORS = Shape[_Batch](_Batch), Shape[list[_Vector]](list[_Vector])


class GoogleErrors(ErrorFormat):
    """The status as a number, and as gRPC names it."""

    too_long = "The input token count ({size}) exceeds the maximum number of tokens allowed ({limit})."
    too_long_signs = "input token count.*exceeds the maximum"

    def encode(self, error: ApiError) -> Json:
        status = STATUSES.get(error.status) or STATUSES[500 if error.status >= 500 else 400]
        return {"error": {"code": error.status, "message": error.message, "status": status[0]}}

    def check_fields(self, status: int, body: Json, findings: Findings) -> None:
        code, name = body["error"].get("code"), body["error"].get("status")
        allowed = STATUSES.get(status) or [name for names in STATUSES.values() for name in names]
        if code != status:
            findings.add(rules.ERROR_DETAIL, "error.code", f"the number {status}", quote(code))
        elif name not in allowed:
            findings.add(rules.ERROR_DETAIL, "error.status", " or ".join(allowed[:3]), quote(name))

    def decode(self, body: bytes) -> Json | None:
        """A request for an array stream gets its error in an array."""
        return parse_object(body[1:-1] if body[:1] == b"[" else body)


def camel_case(value: Any, depth: int = 0) -> Any:
    """Google takes field names in either case, and its own SDK mixes them."""
    if depth < 12 and isinstance(value, list):
        return [camel_case(item, depth + 1) for item in value]
    if depth < 12 and isinstance(value, dict):
        fields = ((_CAMEL_CASE.get(key, key), item) for key, item in value.items())
        return {key: camel_case(item, depth + 1) if key in _HOLDERS else item for key, item in fields}
    return value


def model_path(model: str, method: str) -> str:
    return f"/v1beta/models/{quote_path(model.removeprefix('models/'), safe='/:@')}:{method}"


def model_in_path(path: str) -> str:
    match = re.search(r"/models/(.+):\w+$", unquote(path.partition("?")[0]))
    return match[1] if match else ""


def _decode_models(body: Json, single: bool, findings: Findings) -> list[str]:
    models = [_MODEL.fit(body, findings)] if single else _MODELS.fit(body, findings).models
    return [model.name.removeprefix("models/") for model in models if model.name]


def _encode_embeddings_request(asked: EmbeddingRequest) -> Request:
    model = "models/" + asked.model.removeprefix("models/")
    requests = [
        given(model=model, content={"parts": [{"text": text}]}, outputDimensionality=asked.dimensions)
        for text in asked.texts
    ]
    return Request("POST", model_path(asked.model, "batchEmbedContents"), body={"requests": requests})


def _decode_embeddings_request(request: Request, errors: Findings) -> EmbeddingRequest:
    batch = ":batchEmbed" in unquote(request.path)
    items = _BATCH.fit(camel_case(request.body if batch else {"requests": [request.body]}), errors).requests
    texts = [" ".join(part.text for part in item.content.parts) for item in items]
    dimensions = items[0].output_dimensionality if items else None
    return EmbeddingRequest(model_in_path(request.path), texts, dimensions, batch=batch)


def _encode_embeddings_reply(asked: EmbeddingRequest, vectors: list[list[float]], _tokens: int) -> Json:
    values = [{"values": vector} for vector in vectors]
    return {"embeddings": values} if asked.batch else {"embedding": values[0]}


def _decode_embeddings_reply(asked: EmbeddingRequest, body: Json, findings: Findings) -> list[list[float]]:
    items = body.get("embeddings") if asked.batch else [body.get("embedding")]
    return [vector.values for vector in _VECTORS.fit(items, findings, "embeddings")]


def _encode_model(name: str, context_size: int) -> Json:
    return {"name": f"models/{name}", "displayName": name, "inputTokenLimit": context_size}


def _next_page(page: Json) -> dict[str, str]:
    return {"pageToken": str(page["nextPageToken"])} if page.get("nextPageToken") else {}


ERRORS = GoogleErrors()
KEYS = KeyStyle("x-goog-api-key", query="key", status_if_missing=403, status_if_wrong=400)
MODELS = ModelList(_encode_model, lambda models: {"models": models}, _decode_models, _next_page)
EMBEDDINGS = Embeddings(
    _encode_embeddings_request, _decode_embeddings_request, _encode_embeddings_reply, _decode_embeddings_reply
)
