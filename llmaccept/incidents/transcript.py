"""The output of curl: a response, with its head or without, and no request."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from msgspec.structs import replace

from llmaccept.errors import CannotRun
from llmaccept.userfiles import read_bytes
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS
from llmaccept.wire.error_format import error_message
from llmaccept.wire.model.exchange import Exchange, Json, Request, Response
from llmaccept.wire.model.prompt import MAX_CHOICES, Prompt, Turn
from llmaccept.wire.shape import parse_object

_HEAD = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3}).*\n((?:[\w-]+:.*\n)*)", re.IGNORECASE)
# The command as it was typed, over any number of lines.
_COMMAND = re.compile(rb"""\s*(?:[^\n{]*[$%>#] )?curl(?:\.exe)? (?:'[^']*'|"(?:[^"\\]|\\.)*"|\\\n|[^\n])*+\n""")
_TYPED_HEADER = re.compile(rb"""(?:-H|--header)[ =]*["']([\w-]+): *([^"'\n]+)""")
_TYPED_QUERY = re.compile(rb"""\?[^\s"']+""")
_NEXT_PROMPT = re.compile(rb'(?<=[\n}\]])[^\n{}<"]*[$%#>]\s*\Z')
_CURL_ERROR = re.compile(rb"curl: \((\d+)\) ([^\n]*)\s*\Z")
_NOISE = re.compile(rb"(?m)^(?:\* +(?:Trying|Connected|Host) |\s*% Total +% Received)")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_TIMED_OUT = b"28"
_GLANCE_BYTES = 1 << 16
# Whether these are broken depends on what was asked, or on headers that the file may lack.
_NEED_REQUEST = {rules.USAGE_PLACEMENT.id, rules.USAGE_MISSING.id, rules.TOOLS_AS_TEXT.id, rules.TEXT_EMPTY.id}
_NEED_REQUEST |= {rules.MODEL_SUBSTITUTED.id, rules.FINISH_CAP_UNREACHED.id}
_NEED_HEAD = {rules.HTTP_CONTENT_TYPE.id, rules.ERROR_DETAIL.id, rules.ERROR_BLAMES_SERVER.id}


def read_transcript(path: Path) -> Analysis | None:
    """None if it is no response of any API."""
    data = read_bytes(path)
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # as PowerShell redirects
        data = data.decode("utf-16", errors="replace").encode()
    if _NOISE.search(data[:_GLANCE_BYTES]):
        raise CannotRun(f"{path} has curl's own messages among the response. Run it with -sS -i -N, and without -v.")
    # Text that was copied from a terminal has that system's line ends, and may be padded.
    lines = data.removeprefix(BOM_UTF8).replace(b"\r\r\n", b"\n").splitlines()
    exchange = _exchange(b"".join(line.rstrip() + b"\n" for line in lines))
    response = exchange.response
    has_head, error = bool(response.status), parse_object(response.body)
    if reason := _why_no_reply(exchange, error or {}):
        raise CannotRun(f"{path} {reason}")
    is_error = error is not None and "error" in error and "request" not in error and bool(error_message(error))
    response.status = response.status or (400 if is_error else 200)
    glance = replace(exchange, response=replace(response, body=_opening(response.body)))
    best = max((analyze_reply(api, glance) for api in APIS.values()), key=_likeness)
    if best.api is None or not (has_head or is_error or any(_likeness(best)[:-1])):
        return None
    analysis = analyze_reply(best.api, exchange)
    analysis.findings = [finding for finding in analysis.findings if has_head or finding.rule not in _NEED_HEAD]
    response.status *= has_head
    return analysis


def _why_no_reply(exchange: Exchange, body: Json) -> str:
    response = exchange.response
    if exchange.error and not (response.status or response.body.strip()):
        return "holds no response, only an error of curl."
    if response.header("content-encoding") and _BINARY.search(response.body[:100]):
        return "holds a compressed body. Run curl with --compressed."
    if any(isinstance(body.get(name), list) for name in ("data", "models", "embeddings")):
        return "holds a list. Of the output of curl, only a reply that a model generated can be judged."
    return ""


def _exchange(data: bytes) -> Exchange:
    """Of several heads the last counts. The others are a proxy's, a redirect's or a 100 Continue."""
    typed = command[0] if (command := _COMMAND.match(data)) else b""
    exchange = Exchange(_typed_request(typed), Response())
    response, at = exchange.response, len(typed)
    while head := _HEAD.match(data, at):
        lines = (line.partition(":") for line in head[2].decode("latin-1").split("\n") if line.strip())
        response.status, response.headers = int(head[1]), [(name, value.strip()) for name, _, value in lines]
        at = head.end()
    body = data[at:].lstrip(b"\n")
    if prompt := _NEXT_PROMPT.search(body, max(0, len(body) - 200)):
        body = body[: prompt.start()]
    if failure := _CURL_ERROR.search(body, max(0, len(body) - 1000)):
        exchange.ending = "left" if failure[1] == _TIMED_OUT else "reset"
        body, exchange.error = body[: failure.start()], failure[2].decode(errors="replace").strip()
    # Editors and terminals drop the blank line that ends the last event.
    response.body = body.rstrip() + b"\n\n" if body.rstrip().endswith((b"}", b"]")) else body
    return exchange


def _typed_request(command: bytes) -> Request:
    """Just enough to mask its keys."""
    query = found[0] if (found := _TYPED_QUERY.search(command)) else b""
    headers = {name.decode(): value.decode("latin-1") for name, value in _TYPED_HEADER.findall(command)}
    return Request("POST", query.decode("latin-1"), headers)


def _opening(body: bytes) -> bytes:
    """Enough to tell the API by."""
    return body if body[:1] == b"{" else body[:_GLANCE_BYTES]


def _likeness(analysis: Analysis) -> tuple[bool, bool, bool, bool, int]:
    reply = analysis.reply
    said = reply.text or reply.calls or reply.first.reasoning or reply.first.refusal
    return (
        bool(said),
        reply.first.finish not in (None, "other"),
        bool(reply.usage),
        bool(reply.model),
        -len(analysis.findings),
    )


def analyze_reply(api: Api, exchange: Exchange) -> Analysis:
    """Without its request. It is judged as the answer to one that asked for just what came."""
    body = exchange.response.body
    stream = parse_object(body) is None and body.lstrip()[:1] != b"{"
    prompt = Prompt(model="model", turns=[Turn("user", "?")], stream=stream, max_tokens=1 << 30)

    def answer_to(prompt: Prompt) -> Analysis:
        request = api.encode_request(prompt)
        request.headers |= api.headers
        request.body["other_tools"] = True  # so any call may have been offered
        if body.lstrip()[:1] == b"[":
            request.path = request.path.partition("?")[0]
        return analyze(replace(exchange, request=request))

    analysis = answer_to(prompt)
    if len(analysis.reply.choices) > 1 or analysis.breaks(rules.CHOICE_INDEX):
        count = len(answer_to(replace(prompt, choices=MAX_CHOICES)).reply.choices)
        analysis = answer_to(replace(prompt, choices=max(1, count)))
    analysis.exchange = exchange
    analysis.findings, analysis.consequences = (
        [finding for finding in each if finding.rule not in _NEED_REQUEST]
        for each in (analysis.findings, analysis.consequences)
    )
    return analysis
