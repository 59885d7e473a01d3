"""From an exchange to its reply, findings and timing. Live runs, `check`, `replay` and `load` all come through here."""

import re
from codecs import BOM_UTF8
from collections.abc import Generator
from dataclasses import dataclass, field

from msgspec.structs import replace

from llmaccept.wire import rules
from llmaccept.wire.api import Action, Api
from llmaccept.wire.apis import Route, find_route
from llmaccept.wire.checks.http import check_error_response, check_transport
from llmaccept.wire.checks.model_name import check_model_name
from llmaccept.wire.checks.reply import check_reply, check_text
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.error_format import error_message
from llmaccept.wire.findings import Finding, Findings, quote
from llmaccept.wire.framing import Frames, Framing
from llmaccept.wire.model.exchange import Exchange, Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.rules import RULES, Rule
from llmaccept.wire.schema import schema_error
from llmaccept.wire.shape import parse_json, parse_object
from llmaccept.wire.side_routes import decode_side_route
from llmaccept.wire.timing import Marks, Timing, Tokenizer, compute_timing

SLICE = 128  # events between pauses: well under a millisecond
LINGER_MS = 1000
_JUDGED_METHODS = {"generate": ("POST",)}  # a GET there lists what the server has stored
_UNSTREAMED = "a JSON object"
_OBJECT_START = re.compile(rb"\s*\{")


@dataclass(slots=True, eq=False)
class Analysis:
    """An exchange, and all that can be told from it."""

    exchange: Exchange
    api: Api | None = None
    action: Action | None = None
    prompt: Prompt = field(default_factory=Prompt)
    reply: Reply = field(default_factory=Reply)
    findings: list[Finding] = field(default_factory=list)
    consequences: list[Finding] = field(default_factory=list)  # more findings, which follow from `unreadable`
    timing: Timing = field(default_factory=Timing)

    @property
    def status(self) -> int:
        return self.exchange.response.status

    @property
    def unreadable(self) -> Finding | None:
        """The finding for which part of the reply is lost."""
        return next((finding for finding in self.findings if RULES[finding.rule].makes_unreadable), None)

    @property
    def unanswered(self) -> bool:
        """Whether a client is left without a reply that it can use, right or wrong."""
        return bool(self.refusal or self.unreadable) or self.exchange.ending == "exhausted"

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


def analyze_finished(exchange: Exchange) -> Analysis:
    """For another client's exchange. Many close once they have the last event, just before the body ends."""
    if exchange.ending == "left" and exchange.response.body:
        whole = analyze(replace(exchange, ending="complete"))
        if whole.action == "generate" and not whole.unreadable and not whole.breaks(rules.STREAM_DONE_MARKER):
            return whole
    return analyze(exchange)


def analyze_in_slices(
    analysis: Analysis, tokenizer: Tokenizer | None = None, route: Route | None = None
) -> Generator[None, None, None]:
    """Fill in an analysis, pausing often, so that an event loop can keep timing other streams."""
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
        error_format = route.api.errors if route and judged else None
        if response.status >= 500:
            check_schemas(analysis.prompt, errors)
        analysis.reply.error = check_error_response(response, error_format, errors.settled(), findings)
    elif (
        route and 200 <= response.status < 300 and request.method in _JUDGED_METHODS.get(route.action, ("GET", "POST"))
    ):
        body = _clean_body(exchange, findings)
        if route.action == "generate":
            yield from _decode_generation(analysis, route.api, body, marks, findings)
            if not analysis.prompt.turns and not analysis.prompt.previous_id and errors.settled():
                findings.add(rules.ERROR_BAD_REQUEST_ACCEPTED, "status", f"400 ({errors.settled()[0].message})", "200")
        elif (value := _json_body(analysis, route.api, body, findings)) is not None:
            analysis.reply = decode_side_route(route, request, value, findings)
    analysis.timing = timing = compute_timing(exchange.timing, marks, analysis.reply, tokenizer)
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


def _json_body(analysis: Analysis, api: Api, body: bytes, findings: Findings) -> Json | None:
    try:
        value = parse_json(body)
    except ValueError as error:
        findings.add(rules.HTTP_NOT_JSON, "", "a JSON object", f"{quote(body)} ({error})")
        return None
    if not isinstance(value, dict):
        findings.add(rules.HTTP_NOT_JSON, "", "a JSON object", quote(body))
        return None
    if api.errors.is_error(value):
        analysis.reply.error = error_message(value) or quote(body)
        findings.add(rules.ERROR_STATUS_200, "status", "an error status", f"200 with {quote(body)}")
        return None
    _check_media_type(analysis, "application/json", findings)
    return value


def _check_media_type(analysis: Analysis, expected: str, findings: Findings) -> None:
    if (got := analysis.exchange.response.media_type) != expected and not findings.has(rules.HTTP_MODE):
        findings.add(rules.HTTP_CONTENT_TYPE, "Content-Type", expected, quote(got))


def _decode_generation(
    analysis: Analysis, api: Api, body: bytes, marks: Marks, findings: Findings
) -> Generator[None, None, None]:
    if body[:200].lstrip().startswith(b"<"):
        findings.add(rules.HTTP_NOT_JSON, "", "a reply of this API", f"a web page: {quote(body)}")
        return
    prompt = analysis.prompt
    asked = api.framing_for(analysis.exchange.request) if prompt.stream else None
    came, decoder = _framing_of(body, asked, api), api.decoder(prompt, findings)
    if came is not asked and (came or b'"error"' not in body[:40]):
        findings.add(rules.HTTP_MODE, "", asked.title if asked else _UNSTREAMED, came.title if came else _UNSTREAMED)
    if came:
        _check_media_type(analysis, came.media_type, findings)
        yield from _decode_stream(decoder, came.split(body, findings), marks)
    elif (value := _json_body(analysis, api, body, findings)) is not None:
        decoder.unstreamed(value)
    else:
        return
    analysis.reply = decoder.reply
    if decoder.reply.error is None and analysis.exchange.ending == "complete":
        check_model_name(prompt.model, decoder.reply.model, analysis.exchange, findings)
        check_reply(prompt, decoder.reply, api.templated, findings)
    else:
        for choice in decoder.reply.choices:
            check_text(prompt, choice, api.templated, findings)


def _framing_of(body: bytes, asked: Framing | None, api: Api) -> Framing | None:
    """What the body is, whatever it is labelled. None stands for one JSON object."""
    if asked and asked.recognises(body):
        return asked
    other = next((framing for framing in api.framings if framing.recognises(body)), asked)
    return None if other and _OBJECT_START.match(body) and parse_object(body) is not None else other


def _decode_stream(decoder: Decoder, stream: Frames, marks: Marks) -> Generator[None, None, None]:
    findings, event = decoder.findings, decoder.event
    for number, name, data in stream.frames:
        findings.event = number
        event(name, data)
        if not number % SLICE:
            yield
    findings.event = 0
    decoder.end()
    ends = [0, *stream.ends()]
    marks.tokens = [ends[number] for number in dict.fromkeys(decoder.token_events)]
    marks.first_text = ends[decoder.first_text_event] or None
    marks.last_event = ends[decoder.last_event] or None
