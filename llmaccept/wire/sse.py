"""Server-sent events.

An event is lines of `field: value`, and ends at a blank line. Lines end in LF, CRLF or CR. The official SDKs read less
than the standard allows, so a vendor's subclass adds what its own cannot read.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import ClassVar, NamedTuple

import msgspec

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.framing import Encoded, Event, Frame, Frames, Framing

DONE = b"[DONE]"
FIELDS = {b"", b"data", b"event", b"id", b"retry"}  # the empty name is a comment's
_START = re.compile(rb"\s*(?:data|event|id|retry|):")
_BLANK_LINE = re.compile(rb"(?:\r\n|\r(?!\n)|\n){2}")


class Block(NamedTuple):
    """The lines between two blank ones."""

    lines: list[bytes]
    fields: set[bytes]
    id_seen: bool  # in it, or before it


class EventStream(Framing):
    """Server-sent events, as the standard has them."""

    title = "an event stream"
    media_type = "text/event-stream"
    has_names: ClassVar[bool] = True  # without them, a block with a name goes to `check_block`

    def recognises(self, body: bytes) -> bool:
        return _START.match(body) is not None

    def encode(self, events: Iterable[Event]) -> Iterator[Encoded]:
        for event in events:
            if event.name:
                yield b"event: %s\ndata: %s\n\n" % (event.name.encode(), event.payload()), event.tokens
            else:
                yield b"data: %s\n\n" % event.payload(), event.tokens

    def split(self, body: bytes, findings: Findings) -> Frames:
        if b"\r" in body:
            blocks = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n\n")
            return Frames(
                self._frames(blocks, findings),
                lambda: [*(match.end() for match in _BLANK_LINE.finditer(body)), len(body)],
            )
        blocks = body.split(b"\n\n")
        return Frames(self._frames(blocks, findings), lambda: list(accumulate([len(block) + 2 for block in blocks])))

    def is_bare_payload(self, block: bytes) -> bool:
        """Whether the vendor's SDKs take this for a payload, though it is no event."""
        return False

    def check_block(self, block: Block, findings: Findings) -> None:
        """For any block but the usual: one data line, perhaps after a name."""

    def is_fatal(self, stray_line: bytes) -> bool:
        """Clients drop a line that is no field, and so lose any part of a payload in it."""
        return b'"' in stray_line or b"}" in stray_line

    def _frames(self, blocks: list[bytes], findings: Findings) -> Iterator[Frame]:
        named, last, id_seen = self.has_names, len(blocks), False
        for number, block in enumerate(blocks, 1):
            head, newline, rest = block.partition(b"\n")
            # The two usual frames first: they are nearly all that a long stream holds.
            if not newline and head[:6] == b"data: " and number < last:
                yield number, b"", head[6:]
            elif named and head[:7] == b"event: " and rest[:6] == b"data: " and b"\n" not in rest and number < last:
                yield number, head[7:], rest[6:]
            elif self.is_bare_payload(block := block.strip(b"\n")):
                yield number, b"", block
            elif block.strip():
                findings.event, lines = number, block.split(b"\n")
                fields = {line.partition(b":")[0] for line in lines}
                id_seen |= b"id" in fields
                if frame := self._unusual(number, Block(lines, fields, id_seen), number < last, findings):
                    yield frame

    def _unusual(self, number: int, block: Block, ended: bool, findings: Findings) -> Frame | None:
        name, data = b"", []
        for line in block.lines:
            field, _, value = line.partition(b":")
            if field == b"data":
                data.append(value.removeprefix(b" "))
            elif field == b"event":
                name = value.removeprefix(b" ")
            elif field in FIELDS or not ended:
                continue
            elif self.is_fatal(line):
                findings.add(rules.STREAM_PAYLOAD, "", 'a line that starts with "data:"', quote(line), "a stray line")
            else:
                findings.add(rules.STREAM_STRAY_LINE, "", "a field or a comment", quote(line))
        payload = b"\n".join(data)
        if not ended:
            if not data or not _is_intact(payload):
                if block.fields - {b""}:
                    _report_cut(b"\n".join(block.lines), findings)
                return None
            rule = rules.STREAM_DONE_MARKER if payload.strip() == DONE else rules.STREAM_UNTERMINATED
            findings.add(rule, "", "a blank line after the last event", "the end of the body")
        self.check_block(block, findings)
        return (number, name, payload) if data else None


def _report_cut(rest: bytes, findings: Findings) -> None:
    if rest.startswith(b"{") or rest.count(b"data:") > 1:
        findings.add(rules.STREAM_PAYLOAD, "", "events that a blank line separates", quote(rest), "no blank lines")
    else:
        findings.add(rules.STREAM_CUT, "", "a whole event", quote(rest), "within an event")


def _is_intact(payload: bytes) -> bool:
    try:
        msgspec.json.decode(payload, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return payload.strip() == DONE
    return True
