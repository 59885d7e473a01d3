"""Anthropic's errors and model list."""

from typing import Annotated, Literal

from msgspec import Struct

from llmaccept.wire import rules
from llmaccept.wire.api_parts import ModelList
from llmaccept.wire.error_format import ApiError, ErrorFormat
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.shape import DETAIL, Name, Shape

OLD_VERSION, NEW_VERSION = "2023-06-01", "2026-10-21"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class _Model(Struct):
    id: Name
    type: Annotated[Literal["model"], DETAIL]
    display_name: Annotated[str, DETAIL]
    created_at: Annotated[str, DETAIL]


class _Models(Struct):
    data: list[_Model]
    has_more: Annotated[bool, DETAIL]


_MODEL, _MODELS = Shape[_Model](_Model), Shape[_Models](_Models)


class AnthropicErrors(ErrorFormat):
    """Each status has its own type."""

    too_long = "prompt is too long: {size} tokens > {limit} maximum"
    too_long_signs = "(?:prompt|input) is too long"

    def encode(self, error: ApiError) -> Json:
        kind = ERROR_TYPES.get(error.status) or ERROR_TYPES[500 if error.status >= 500 else 400]
        return {"type": "error", "error": {"type": kind, "message": error.message}}

    def check_fields(self, status: int, body: Json, findings: Findings) -> None:
        kind = body["error"].get("type")
        if body.get("type") != "error":
            findings.add(rules.ERROR_DETAIL, "type", '"error"', quote(body["type"]) if "type" in body else "nothing")
        elif kind not in ERROR_TYPES.values() or kind != ERROR_TYPES.get(status, kind):
            findings.add(
                rules.ERROR_DETAIL, "error.type", ERROR_TYPES.get(status, "one of the API's types"), quote(kind)
            )


def _encode_model(name: str, context_size: int) -> Json:
    facts = {"created_at": "2023-11-14T22:13:20Z", "lifecycle": "active", "max_input_tokens": context_size}
    return {"id": name, "type": "model", "display_name": name, **facts}


def _decode_models(body: Json, single: bool, findings: Findings) -> list[str]:
    models = [_MODEL.fit(body, findings)] if single else _MODELS.fit(body, findings).data
    return [model.id for model in models if model.id]


def _encode_models(data: list[Json]) -> Json:
    return {"data": data, "has_more": False, "first_id": data[0]["id"], "last_id": data[-1]["id"]}


def next_page(page: Json) -> dict[str, str]:
    return {"after_id": str(page["last_id"])} if page.get("has_more") and page.get("last_id") else {}


ERRORS = AnthropicErrors()
MODELS = ModelList(_encode_model, _encode_models, _decode_models, next_page)
