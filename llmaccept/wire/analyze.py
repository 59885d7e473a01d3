"""From an exchange to its reply, findings and timing. Live runs, `check`, `replay` and `load` all come through here."""

import re
from codecs import BOM_UTF8
from collections.abc import Generator
from dataclasses import dataclass, field

from llmaccept.wire import rules
from llmaccept.wire.api import Action, Api
from llmaccept.wire.apis import Route, find_route
from llmaccept.wire.checks.http import check_error_response, check_transport, media_type
from llmaccept.wire.checks.reply import check_reply, check_text
from llmaccept.wire.decoder import Decoder, error_message
from llmaccept.wire.findings import Finding, Findings, quote
from llmaccept.wire.model.exchange import Exchange, Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.rules import RULES, Rule
from llmaccept.wire.schema import schema_error
from llmaccept.wire.shape import parse_json, parse_object
from llmaccept.wire.side_routes import decode_side_route
from llmaccept.wire.sse import split_array, split_events
from llmaccept.wire.timing import Marks, Timing, Tokenizer, measure

SLICE = 128  # events between pauses: well under a millisecond
LINGER_MS = 1000
_SSE_START = re.compile(rb"\s*(?:data|event|id|retry|):")
_FIRST_CHARACTER = re.compile(rb"\s*(.?)")


@dataclass(slots=True)
class Analysis:
    exchange: Exchange
    api: Api | None = None
    action: Action | None = None
    prompt: Prompt = field(default_factory=Prompt)
    reply: Reply = field(default_factory=Reply)
    findings: list[Finding] = field(default_factory=list)
    consequences: list[Finding] = field(default_factory=list)  # more findings, which follow from `spoiled_by`
    timing: Timing = field(default_factory=Timing)

    @property
    def status(self) -> int:
        return self.exchange.response.status

    @property
    def unreadable(self) -> Finding | None:
        """The fault that kept the reply from being read whole."""
        return next((finding for finding in self.findings if RULES[finding.rule].makes_unreadable), None)

    def breaks(self, *wanted: Rule) -> bool:
        return any(RULES[finding.rule] in wanted for finding in self.findings)

    @property
    def refusal(self) -> str | None:
        if self.reply.error is None:
            return None
        where = f"status {self.status}" if self.status >= 400 else "a failure after status 200"
        return f"{where}: {quote(self.reply.error, 300)}"

    @property
    def error(self) -> str | None:
        """Why a client has no right answer, in one line."""
        if self.exchange.ending == "exhausted":
            return self.exchange.error
        must = self.unreadable or next((finding for finding in self.findings if finding.level == "must"), None)
        if self.refusal and not self.unreadable:
            return self.refusal
        return f"{must.rule}: {must.message}" if must else None


def analyze(exchange: Exchange, tokenizer: Tokenizer | None = None, route: Route | None = None) -> Analysis:
    analysis = Analysis(exchange)
    for _ in analyze_in_slices(analysis, tokenizer, route):
        pass
    return analysis


def analyze_in_slices(
    analysis: Analysis, tokenizer: Tokenizer | None = None, route: Route | None = None
) -> Generator[None, None, None]:
    """Fill in a reading, pausing often, so that an event loop can keep timing other streams."""
    exchange, findings, marks = analysis.exchange, Findings(), Marks()
    request, response = exchange.request, exchange.response
    route = route or find_route(request)
    analysis.api, analysis.action = (route.api, route.action) if route else (None, None)
    errors = Findings()
    if route and route.action in ("generate", "count") and request.method == "POST":
        analysis.prompt = route.api.decode_request(request, errors)
    check_transport(exchange, findings)
    if response.status >= 400:
        judged = route and request.method not in ("OPTIONS", "HEAD")
        vendor = route.api.vendor if route and judged else None
        if response.status >= 500:
            check_schemas(analysis.prompt, errors)
        analysis.reply.error = check_error_response(response, vendor, errors.settled(), findings)
    elif route and 200 <= response.status < 300 and request.method in ("GET", "POST"):
        body = _clean_body(exchange, findings)
        if route.action == "generate":
            yield from _decode_generation(analysis, route.api, body, marks, findings)
            if not analysis.prompt.turns and not analysis.prompt.previous_id and errors.settled():
                findings.add(rules.ERROR_BAD_REQUEST_ACCEPTED, "status", f"400 ({errors.settled()[0].message})", "200")
        elif (value := _json_body(analysis, body, findings)) is not None:
            analysis.reply = decode_side_route(route, request, value, findings)
    analysis.timing = timing = measure(exchange.timing, marks, analysis.reply, tokenizer)
    if (wait := timing.linger_ms[0]) > LINGER_MS:
        findings.add(rules.STREAM_LINGERS, "", "the end of the body", f"an open connection for {wait:.0f} ms more")
    analysis.findings = findings.settled()
    if exchange.ending in ("left", "exhausted"):
        analysis.findings = [finding for finding in analysis.findings if not RULES[finding.rule].needs_intact]
    else:
        analysis.consequences = findings.consequences()


def check_schemas(prompt: Prompt, errors: Findings) -> None:
    for schema in (prompt.schema, *(tool.parameters for _, tool in prompt.offered_tools())):
        if schema and (error := schema_error(schema)):
            errors.add(rules.SHAPE_FIELD, "schema", "a valid JSON schema", error)


def _clean_body(exchange: Exchange, findings: Findings) -> bytes:
    body = exchange.response.body
    if not body.isascii():
        try:
            body.decode()
        except UnicodeDecodeError as error:
            if error.end < len(body):  # a character cut at the very end belongs to the cut
                findings.add(
                    rules.HTTP_UTF8, "", "UTF-8", f"0x{body[error.start : error.end].hex()} at byte {error.start}"
                )
        if body.startswith(BOM_UTF8):
            findings.add(rules.HTTP_BOM, "", "no byte order mark", "one")
            return body.removeprefix(BOM_UTF8)
    return body


def _json_body(analysis: Analysis, body: bytes, findings: Findings) -> Json | None:
    try:
        value = parse_json(body)
    except ValueError as error:
        findings.add(rules.HTTP_NOT_JSON, "", "a JSON object", f"{quote(body)} ({error})")
        return None
    if not isinstance(value, dict):
        findings.add(rules.HTTP_NOT_JSON, "", "a JSON object", quote(body))
        return None
    if (value.get("error") and value.get("object") != "response") or value.get("object") == "error":
        analysis.reply.error = error_message(value) or quote(body)
        findings.add(rules.ERROR_STATUS_200, "status", "an error status", f"200 with {quote(body)}")
        return None
    _check_media_type(analysis, "application/json", findings)
    return value


def _check_media_type(analysis: Analysis, expected: str, findings: Findings) -> None:
    if (got := media_type(analysis.exchange.response)) != expected and not findings.has(rules.HTTP_MODE):
        findings.add(rules.HTTP_CONTENT_TYPE, "Content-Type", expected, quote(got))


def _decode_generation(
    analysis: Analysis, api: Api, body: bytes, marks: Marks, findings: Findings
) -> Generator[None, None, None]:
    if body[:200].lstrip().startswith(b"<"):
        findings.add(rules.HTTP_NOT_JSON, "", "a reply of this API", f"a web page: {quote(body)}")
        return
    prompt, array = analysis.prompt, api.streams_array(analysis.exchange.request)
    asked = "a JSON object" if not prompt.stream else "a JSON array" if array else "an event stream"
    came = _form(body, asked, api)
    decoder = api.decoder(prompt, findings)
    if came != asked and not (came == "a JSON object" and b'"error"' in body[:40]):
        findings.add(rules.HTTP_MODE, "", asked, came)
    if came == "a JSON object":
        if (value := _json_body(analysis, body, findings)) is None:
            return
        decoder.unstreamed(value)
    else:
        _check_media_type(analysis, "application/json" if came == "a JSON array" else "text/event-stream", findings)
        yield from _decode_stream(decoder, api, body, came == "a JSON array", marks)
    analysis.reply = decoder.reply
    templated = "history" in api.capabilities
    if decoder.reply.error is None and analysis.exchange.ending == "complete":
        check_reply(prompt, decoder.reply, templated, findings)
    else:
        for choice in decoder.reply.choices:
            check_text(prompt, choice, templated, findings)


def _form(body: bytes, asked: str, api: Api) -> str:
    """What the body is, whatever it is labelled."""
    if _SSE_START.match(body):
        return "an event stream"
    start = _FIRST_CHARACTER.match(body)
    first = start[1] if start else b""
    if first == b"[" and api.vendor.dialect == "google":
        return "a JSON array"
    return "a JSON object" if first == b"{" and parse_object(body) is not None else asked


def _decode_stream(decoder: Decoder, api: Api, body: bytes, array: bool, marks: Marks) -> Generator[None, None, None]:
    findings, event = decoder.findings, decoder.event
    framing = split_array(body, findings) if array else split_events(body, api.vendor.dialect, findings)
    for number, name, data in framing.frames:
        findings.event = number
        event(name, data)
        if not number % SLICE:
            yield
    findings.event = 0
    decoder.end()
    ends = [0, *framing.ends()]
    marks.tokens = [ends[number] for number in dict.fromkeys(decoder.token_events)]
    marks.first_text = ends[decoder.first_text_event] or None
    marks.last_event = ends[decoder.last_event] or None
