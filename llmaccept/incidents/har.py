"""HAR files, as browsers and proxies export them. Only the requests to an API are taken."""

import base64
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct, field

from llmaccept.errors import CannotRun
from llmaccept.incidents.transcript import analyze_reply
from llmaccept.userfiles import read_json
from llmaccept.wire.analyze import Analysis, analyze_finished
from llmaccept.wire.apis import find_route
from llmaccept.wire.model.exchange import Exchange, Request, Response, with_query
from llmaccept.wire.surrogates import captured_body


class _Header(Struct):
    name: str
    value: str


class _Content(Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None


class _Request(Struct, rename="camel"):
    method: str
    url: str
    headers: list[_Header] = []
    post_data: _Content | None = None


class _Response(Struct):
    status: int = 0
    headers: list[_Header] = []
    content: _Content = field(default_factory=_Content)
    error: str | None = field(default=None, name="_error")  # Chrome's


class _Entry(Struct):
    request: _Request
    response: _Response = field(default_factory=_Response)


class _Log(Struct):
    entries: list[_Entry]


class _Har(Struct):
    log: _Log


def read_har(path: Path) -> list[tuple[Analysis | None, int, str]]:
    """Each entry's analysis, its place from 1, and why it cannot be judged. Then the analysis has only its request."""
    found: list[tuple[Analysis | None, int, str]] = []
    entries = read_json(path, _Har).log.entries
    for number, entry in enumerate(entries, 1):
        try:
            if _is_for_api(exchange := _exchange(entry)):
                analysis, error = _analysis(exchange)
                found.append((analysis, number, error))
        except ValueError as error:
            found.append((None, number, f"it cannot be read ({error})"))
    if not found:
        raise CannotRun(f"{path}: none of its {len(entries):,} entries is a request to an API.")
    return found


def _exchange(entry: _Entry) -> Exchange:
    sent, got, url = entry.request, entry.response, urlsplit(entry.request.url)
    headers = {each.name.lower(): each.value for each in sent.headers if not each.name.startswith(":")}
    body = _bytes(sent.post_data)
    request = Request(sent.method.upper(), with_query(url.path.rstrip("/"), url.query), headers, captured_body(body))
    response = Response(max(0, got.status), [(each.name, each.value) for each in got.headers], _bytes(got.content))
    if response.header("content-type") is None and got.content.mime_type:
        response.headers.append(("content-type", got.content.mime_type))
    if "ERR_ABORTED" in (got.error or ""):
        return Exchange(request, response, ending="left")
    if not response.status:
        return Exchange(request, response, ending="unreachable", error=got.error or "no answer")
    return Exchange(request, response, ending="reset" if got.error else "complete", error=got.error or "")


def _bytes(content: _Content | None) -> bytes:
    text = (content and content.text) or ""
    return base64.b64decode(text) if content and content.encoding == "base64" else text.encode()


def _is_for_api(exchange: Exchange) -> bool:
    """A site's own routes may end as an API's do, such as /messages or /models/logo.png."""
    request, route = exchange.request, find_route(exchange.request)
    if route is None or exchange.response.status == HTTPStatus.NOT_MODIFIED:
        return False
    if request.method == "POST" and route.action == "generate":
        fields = request.body.keys() if isinstance(request.body, dict) else None
        return fields is None or bool(fields & {route.api.prompt_field, "model"})
    return request.method in ("POST", "OPTIONS") or route.prefix.endswith(route.api.base)


def _analysis(exchange: Exchange) -> tuple[Analysis, str]:
    request, response = exchange.request, exchange.response
    has_no_body = request.method in ("OPTIONS", "HEAD") or response.header("content-length") == "0"
    if not response.body and exchange.ending == "complete" and not has_no_body and not 300 <= response.status < 400:
        return Analysis(exchange), "the file lacks the body of its response. Save the HAR with content"
    route = find_route(request)
    if request.body is None and request.method == "POST" and route and route.action == "generate":
        return analyze_reply(route.api, exchange), ""
    return analyze_finished(exchange), ""
