"""Captured request bodies: which APIs they fit, and changing their settings."""

from typing import Any

from llmaccept.errors import CannotRun
from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS, find_route
from llmaccept.wire.fields import MISSING, get_field, with_field
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request


def unwrap(captured: Json) -> tuple[Json, list[Api]]:
    """The body in a captured payload or a saved exchange, and the APIs that it may be for, the likeliest first."""
    if isinstance(path := get_field(captured, "request.path"), str):
        if not isinstance(captured := get_field(captured, "request.body"), dict):
            raise CannotRun(
                "The request of this saved exchange has no JSON object for a body, so it cannot be replayed."
            )
        if route := find_route(Request("POST", path)):
            return captured, [route.api]
    apis = [api for api in reversed(APIS.values()) if api.prompt_field in captured]
    owners = [api for api in apis if api.owns_body(captured)]
    return captured, [min(owners, key=lambda api: _count_errors(api, captured))] if owners else apis


def _count_errors(api: Api, body: Json) -> int:
    """But for those in settings, which a replay may supply."""
    errors = Findings()
    api.decode_request(Request("POST", "", dict(api.headers), body), errors)
    return sum(error.field not in api.fields.values() for error in errors.settled())


def with_settings(api: Api, request: Request, **settings: Any) -> Request:
    """The request with each setting that is not None, wherever its API has that."""
    path, body = request.path, request.body
    for name, value in settings.items():
        if value is None:
            continue
        if name in api.newer_fields and get_field(body, api.newer_fields[name]) is not MISSING:
            body = with_field(body, api.newer_fields[name], value)
        elif name in api.fields:
            body = with_field(body, api.fields[name], value)
        else:
            path = api.set_in_path(path, name, value)
    for field in api.stream_fields if settings.get("stream") is False else ():
        body = with_field(body, field, MISSING)
    return Request(request.method, path, request.headers, body)
