"""The rules of HTTP itself: how an exchange ended, CORS, and refusals."""

import re
import time
from email.utils import parsedate_to_datetime

from llmaccept.wire import rules
from llmaccept.wire.error_format import ErrorFormat, error_message
from llmaccept.wire.findings import Finding, Findings, quote
from llmaccept.wire.model.exchange import Exchange, Response
from llmaccept.wire.shape import parse_object

_ENDINGS = {
    "unreachable": (rules.HTTP_UNREACHABLE, "a connection"),
    "reset": (rules.HTTP_BROKEN, "the whole response"),
    "timeout": (rules.HTTP_TIMEOUT, "the whole response"),
    "too-large": (rules.HTTP_TOO_LARGE, "a response within the limit"),
}
_NOISE = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_GLANCE = 400  # characters
_BLAMES_CLIENT = re.compile(
    r"invalid_request_error|INVALID_ARGUMENT|BadRequest|context.{0,12}(?:length|size|window)|too long|api.?key"
    r"|input token count"
    r"|model.{0,80}(?:not found|does not exist)|is required|must be|not supported",
    re.IGNORECASE,
)


def check_transport(exchange: Exchange, findings: Findings) -> None:
    response = exchange.response
    if exchange.ending in _ENDINGS:
        rule, expected = _ENDINGS[exchange.ending]
        findings.add(rule, "", expected, exchange.error or exchange.ending)
    if 300 <= response.status < 400:
        way = "keeping the method" * (response.status in (307, 308))
        findings.add(rules.HTTP_REDIRECT, "status", "an answer", f"a {response.status} redirect", way)
    if (wait := response.header("retry-after")) is not None and retry_after(response) is None:
        findings.add(rules.HTTP_RETRY_AFTER, "Retry-After", "seconds or a date", quote(wait))
    _check_cors(exchange, findings)


def retry_after(response: Response) -> float | None:
    """The seconds that the server asks a client to wait."""
    value = (response.header("retry-after") or "").strip()
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def _check_cors(exchange: Exchange, findings: Findings) -> None:
    request, response = exchange.request, exchange.response
    if (origin := request.header("origin")) is None:
        return
    preflight = request.method == "OPTIONS"
    if preflight and response.status == 401:
        findings.add(rules.CORS_PREFLIGHT_KEY, "status", "a 2xx", "401")
    if (allowed := response.header("access-control-allow-origin")) is None:
        return
    if allowed not in ("*", origin):
        findings.add(rules.CORS_ORIGIN, "Access-Control-Allow-Origin", f'"*" or {quote(origin)}', quote(allowed))
    if preflight and response.status < 300:
        asked = _header_names(request.header("access-control-request-headers"))
        admitted = _header_names(response.header("access-control-allow-headers"))
        if "*" not in admitted and asked - admitted:
            missing = ", ".join(sorted(asked - admitted))
            findings.add(rules.CORS_HEADERS, "Access-Control-Allow-Headers", f"{missing} too", quote(sorted(admitted)))
        elif "authorization" in asked - admitted:
            findings.add(rules.CORS_WILDCARD, "Access-Control-Allow-Headers", "authorization by name", '"*"')


def _header_names(value: str | None) -> set[str]:
    return set(re.findall(r"[^\s,]+", (value or "").lower()))


def check_error_response(
    response: Response, error_format: ErrorFormat | None, errors: list[Finding], findings: Findings
) -> str:
    """Returns its message. `errors` are those of the request. A route of no API has no format."""
    raw = response.body.strip()
    body = error_format.decode(raw) if error_format else parse_object(raw)
    message = error_message(body) if body else None
    if not error_format and response.status == 500 and body is None:
        findings.add(rules.ERROR_DETAIL, "", "a JSON error", f"500 with {quote(response.body)}")
    elif error_format and not findings.has(rules.HTTP_BROKEN, rules.HTTP_TIMEOUT, rules.HTTP_TOO_LARGE):
        error_format.check(response, body, findings)
    if message and len(_NOISE.findall(message[:_GLANCE])) > max(2, len(message[:_GLANCE]) // 10):
        findings.add(rules.ERROR_GARBLED, "message", "readable text", quote(message))
    if response.status in (500, 502):
        if errors:
            findings.add(rules.ERROR_BLAMES_SERVER, "status", f"a 4xx ({errors[0].message})", str(response.status))
        elif body and _BLAMES_CLIENT.search(raw[:4000].decode(errors="replace")):
            findings.add(rules.ERROR_BLAMES_SERVER, "status", f"a 4xx for {quote(message)}", str(response.status))
    return message or quote(response.body)
