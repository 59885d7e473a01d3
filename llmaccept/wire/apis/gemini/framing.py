"""Google's two framings: a narrow kind of server-sent events, and a JSON array that is written bit by bit."""

import re
from collections.abc import Iterable, Iterator

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.framing import Encoded, Event, Frame, Frames, Framing
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.sse import FIELDS, Block, EventStream

_STRINGS_AND_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_ARRAY_START = re.compile(rb"\s*\[")
_BARE_ERROR = re.compile(rb'\{\s*"error"')


class GoogleEventStream(EventStream):
    """Google's SDKs read only data lines, and look for a failure outside any event."""

    has_names = False

    def is_bare_payload(self, block: bytes) -> bool:
        return _BARE_ERROR.match(block) is not None

    def is_fatal(self, stray_line: bytes) -> bool:
        return True

    def check_block(self, block: Block, findings: Findings) -> None:
        only_data = all(line.startswith(b"data: ") for line in block.lines)
        if only_data and len(block.lines) > 1:
            findings.add(rules.GEMINI_MULTILINE, "", "one data line", f"{len(block.lines)} of them")
        elif not only_data and block.fields <= FIELDS:
            expected = 'one line that starts with "data: "'
            way = "no data" if b"data" not in block.fields else "more fields" if len(block.fields) > 1 else "no space"
            findings.add(rules.GEMINI_FRAMING, "", expected, quote(b"\n".join(block.lines)), way)


class JsonArray(Framing):
    """Each event is an object in one array."""

    title = "a JSON array"
    media_type = "application/json"

    def is_asked_by(self, request: Request) -> bool:
        return "streamGenerateContent" in request.path and request.query("alt") != "sse"

    def recognises(self, body: bytes) -> bool:
        return _ARRAY_START.match(body) is not None

    def encode(self, events: Iterable[Event]) -> Iterator[Encoded]:
        opening = b"["
        for event in events:
            yield opening + event.payload(), event.tokens
            opening = b",\r\n"
        yield b"\n]", False  # Portkey loses the last event without the line break

    def split(self, body: bytes, findings: Findings) -> Frames:
        ends: list[int] = []

        def frames() -> Iterator[Frame]:
            depth, start, separator = 0, 0, b"["
            for match in _STRINGS_AND_BRACKETS.finditer(body):
                if match[0] in b"{[":
                    depth += 1
                    if depth == 2:
                        start = match.start()
                        if (between := body[ends[-1] if ends else 0 : start].strip()) != separator:
                            findings.event = len(ends) + 1
                            findings.add(
                                rules.STREAM_PAYLOAD, "", f"{quote(separator)} before the object", quote(between)
                            )
                        separator = b","
                elif match[0] in b"}]":
                    depth -= 1
                    if depth == 1:
                        ends.append(match.end())
                        yield len(ends), b"", body[start : match.end()]
            if depth:
                findings.add(rules.STREAM_CUT, "", 'the closing "]"', "the end of the body")

        return Frames(frames(), lambda: ends)


FRAMINGS = (JsonArray(), GoogleEventStream())
