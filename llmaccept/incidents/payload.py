"""The request that a file holds, and the same request for a server."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from llmaccept.errors import CannotRun
from llmaccept.incidents.captures import is_har, read_captures
from llmaccept.targets.credentials import holds_credential
from llmaccept.targets.server import Server
from llmaccept.userfiles import read_json
from llmaccept.wire import rules
from llmaccept.wire.api import Api
from llmaccept.wire.apis import find_route
from llmaccept.wire.fields import as_object, get_field, without
from llmaccept.wire.model.exchange import Json, Request, with_query
from llmaccept.wire.payloads import unwrap, with_settings
from llmaccept.wire.shape import parse_object
from llmaccept.wire.surrogates import with_stand_ins

_OF_THAT_CONNECTION = ("host", "connection", "keep-alive", "proxy-connection", "te", "upgrade", "expect")
_OF_THAT_BODY = ("content-length", "content-type", "transfer-encoding")
_UNUSABLE = re.compile(r"<(?:secret|server|address)>|\*{4}|\$\{|[^ -~]")  # masked, or no plain value


@dataclass
class Payload:
    """A captured request, without its credentials."""

    body: Json
    apis: list[Api]  # those that it may be for, the likeliest first
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    entry: int | None = None  # of a HAR file


def read_payload(path: Path, entry: int | None = None, api: Api | None = None) -> Payload:
    """Of a HAR file, the entry that is named, or else the last for this API that failed, or else the last."""
    if is_har(path):
        request, entry = _from_har(path, entry, api)
        captured = {"request": {"path": request.path, "headers": request.headers, "body": request.body}}
    elif entry is not None:
        raise CannotRun(f"--entry is for a HAR file, and {path} is none.")
    else:
        captured = read_json(path, dict[str, Any], with_stand_ins)
    if isinstance(text := get_field(captured, "request.body"), str | bytes):
        captured["request"]["body"] = parse_object(
            with_stand_ins(text if isinstance(text, str) else text.decode(errors="replace"))
        )
    payload = Payload(*unwrap(captured), entry=entry)
    if isinstance(saved_path := get_field(captured, "request.path"), str):
        headers = {name.lower(): value for name, value in as_object(captured["request"].get("headers")).items()}
        payload.headers = _harmless(without(headers, *_OF_THAT_CONNECTION, *_OF_THAT_BODY))
        payload.query = _harmless(without(dict(parse_qsl(saved_path.partition("?")[2])), "alt"))
    return payload


def _harmless(fields: Json) -> dict[str, str]:
    plain = {
        name: value for name, value in fields.items() if re.fullmatch(r"[\w.$-]+", name) and isinstance(value, str)
    }
    return {
        name: value for name, value in plain.items() if not (holds_credential(name, value) or _UNUSABLE.search(value))
    }


def _from_har(path: Path, entry: int | None, api: Api | None) -> tuple[Request, int | None]:
    found = [
        (capture.analysis, capture.entry, route.api)
        for capture in read_captures(path)
        if capture.analysis
        and (request := capture.analysis.exchange.request).body
        and (route := find_route(request))
        and route.action == "generate"
    ]
    if not found:
        raise CannotRun(f"{path} has no request to generate, with its body.")
    if entry is not None and not (named := [each for each in found if each[1] == entry]):
        numbers = ", ".join(str(number) for _, number, _ in found[:30])
        raise CannotRun(f"Entry {entry} of {path} is no request to generate. These are: {numbers}.")
    fitting = named if entry is not None else [each for each in found if each[2] is api] or found
    analysis, number, _ = (
        [each for each in fitting if each[0].error and not each[0].breaks(rules.HTTP_REDIRECT)] or fitting
    )[-1]
    return analysis.exchange.request, number


def api_at(server: Server) -> Api | None:
    """For a server whose URL is a full endpoint."""
    if not server.path.strip("/") or server.path.endswith("/v1"):
        raise CannotRun("--url must be the full endpoint, such as http://host:8000/v1/messages.")
    route = find_route(Request("POST", server.path))
    return route.api if route else None


def request_for(server: Server, api: Api, payload: Payload, settings: dict[str, Any]) -> Request:
    """The server's key and query take the place of the payload's. Its body may still have stand-ins."""
    keys = server.headers(api, server.key)
    if api.keys.also_bearer:
        keys |= server.headers(api, server.key, "authorization")
    headers = {"content-type": "application/json", **keys, **payload.headers}
    request = with_settings(api, Request("POST", server.path, headers, payload.body), **settings)
    request.path = with_query(request.path, urlencode(without(payload.query, *server.endpoint.query)))
    return request
