"""Captured request bodies: which APIs they fit, and changing their settings."""

import re
from typing import Any

from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS, find_route
from llmaccept.wire.fields import MISSING, get_field, with_field
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.shape import json_text
from llmaccept.wire.vendors.google import model_path

_ONLY_MESSAGES = re.compile(r'"(?:input_schema|stop_sequences|tool_use_id|thinking|system|cache_control)":')
_ONLY_CHAT = re.compile(r'"role":"(?:system|developer|tool)"|"(?:function|stream_options|response_format|image_url)":')


def unwrap(captured: Json) -> tuple[Json, list[Api]]:
    """The body in a captured payload or a saved exchange, and the APIs that it may be for, the likeliest first."""
    body, path = get_field(captured, "request.body"), get_field(captured, "request.path")
    if isinstance(body, dict) and isinstance(path, str) and (route := find_route(Request("POST", path))):
        return body, [route.api]
    apis = [api for api in APIS.values() if api.prompt_field in captured]
    if "messages" in captured:
        text = json_text(captured)
        chat = _ONLY_CHAT.search(text) or "max_tokens" not in captured
        names = ["messages"] if _ONLY_MESSAGES.search(text) else ["chat"] if chat else ["messages", "chat"]
        apis = [APIS[name] for name in names]
    return captured, apis


def with_settings(api: Api, request: Request, **settings: Any) -> Request:
    """The request with each setting that is not None, wherever its API has that."""
    path, body = request.path, request.body
    for name, value in settings.items():
        if value is None:
            continue
        if name == "max_tokens" and get_field(body, "max_completion_tokens") is not MISSING:
            body = with_field(body, "max_completion_tokens", value)
        elif name in api.fields:
            body = with_field(body, api.fields[name], value)
        elif name == "model":
            path = re.sub(r"/models/.+:", model_path(value, "").removeprefix("/v1beta"), path)
        elif name == "stream":
            path = re.sub(
                r":\w+(?:\?alt=sse)?$", ":streamGenerateContent?alt=sse" if value else ":generateContent", path
            )
    if settings.get("stream") is False:
        body = with_field(body, "stream_options", MISSING)
    return Request(request.method, path, request.headers, body)
