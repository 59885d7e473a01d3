"""Streams cut into frames: server-sent events, and Gemini's gradually written JSON array."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import msgspec

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote

DONE = b"[DONE]"
_BLANK_LINE = re.compile(rb"(?:\r\n|\r(?!\n)|\n){2}")
_STRINGS_AND_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)

# Which legal SSE an API's official SDKs can read.
Dialect = Literal["openai", "anthropic", "google"]
Frame = tuple[int, bytes, bytes]  # its number from 1, its name, its data


class Event(msgspec.Struct, gc=False):
    """A frame for the mock to send."""

    data: Any  # a JSON value, or bytes as they stand
    name: str = ""
    tokens: bool = False  # whether it carries generated tokens, and so is paced

    def payload(self) -> bytes:
        return self.data if isinstance(self.data, bytes) else msgspec.json.encode(self.data)

    def as_sse(self) -> bytes:
        if self.name:
            return b"event: %s\ndata: %s\n\n" % (self.name.encode(), self.payload())
        return b"data: %s\n\n" % self.payload()


class Framing(NamedTuple):
    frames: Iterator[Frame]
    ends: Callable[[], list[int]]  # the offset in the body at which each frame ends


def split_events(body: bytes, dialect: Dialect, findings: Findings) -> Framing:
    if b"\r" in body:
        blocks = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n\n")
        return Framing(
            _Blocks(dialect, findings).frames(blocks),
            lambda: [*(match.end() for match in _BLANK_LINE.finditer(body)), len(body)],
        )
    blocks = body.split(b"\n\n")
    return Framing(
        _Blocks(dialect, findings).frames(blocks), lambda: list(accumulate([len(block) + 2 for block in blocks]))
    )


def split_array(body: bytes, findings: Findings) -> Framing:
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
                        findings.add(rules.STREAM_PAYLOAD, "", f"{quote(separator)} before the object", quote(between))
                    separator = b","
            elif match[0] in b"}]":
                depth -= 1
                if depth == 1:
                    ends.append(match.end())
                    yield len(ends), b"", body[start : match.end()]
        if depth:
            findings.add(rules.STREAM_CUT, "", 'the closing "]"', "the end of the body")

    return Framing(frames(), lambda: ends)


class _Blocks:
    def __init__(self, dialect: Dialect, findings: Findings) -> None:
        self.dialect = dialect
        self.findings = findings
        self.id_seen = False

    def frames(self, blocks: list[bytes]) -> Iterator[Frame]:
        named = self.dialect != "google"
        last = len(blocks)
        for number, block in enumerate(blocks, 1):
            head, newline, rest = block.partition(b"\n")
            # The two usual frames first: they are nearly all that a long stream holds.
            if not newline and head[:6] == b"data: " and number < last:
                yield number, b"", head[6:]
            elif named and head[:7] == b"event: " and rest[:6] == b"data: " and b"\n" not in rest and number < last:
                yield number, head[7:], rest[6:]
            elif block.strip():
                self.findings.event = number
                if frame := self._unusual(number, block.strip(b"\n").split(b"\n"), ended=number < last):
                    yield frame

    def _unusual(self, number: int, lines: list[bytes], ended: bool) -> Frame | None:
        if self.dialect == "google" and re.match(rb'\{\s*"error"', bare := b"\n".join(lines)):
            return number, b"", bare  # Google's SDKs look for a failure outside any event
        name, data, fields = b"", [], set()
        for line in lines:
            field, _, value = line.partition(b":")
            fields.add(field)
            if field == b"data":
                data.append(value.removeprefix(b" "))
            elif field == b"event":
                name = value.removeprefix(b" ")
            elif field not in (b"", b"id", b"retry") and ended:
                self._stray(line)
        self.id_seen |= b"id" in fields
        payload = b"\n".join(data)
        if not ended:
            if not data or not _is_intact(payload):
                if fields - {b""}:
                    self._cut(b"\n".join(lines))
                return None
            rule = rules.STREAM_DONE_MARKER if payload.strip() == DONE else rules.STREAM_UNTERMINATED
            self.findings.add(rule, "", "a blank line after the last event", "the end of the body")
        if self.dialect == "google":
            only_data = all(line.startswith(b"data: ") for line in lines)
            if only_data and len(lines) > 1:
                self.findings.add(rules.GEMINI_MULTILINE, "", "one data line", f"{len(lines)} of them")
            elif not only_data and not fields - {b"", b"data", b"event", b"id", b"retry"}:
                self.findings.add(
                    rules.GEMINI_FRAMING, "", 'one line that starts with "data: "', quote(b"\n".join(lines))
                )
        elif self.dialect == "openai" and not data and (self.id_seen or fields & {b"event", b"retry"}):
            self.findings.add(rules.STREAM_DATALESS, "", "a data line", quote(b"\n".join(lines)))
        return (number, name, payload) if data else None

    def _stray(self, line: bytes) -> None:
        lost = b'"' in line or b"}" in line
        if lost or self.dialect == "google":
            self.findings.add(rules.STREAM_PAYLOAD, "", 'a line that starts with "data:"', quote(line))
        else:
            self.findings.add(rules.STREAM_STRAY_LINE, "", "a field or a comment", quote(line))

    def _cut(self, rest: bytes) -> None:
        if rest.startswith(b"{") or rest.count(b"data:") > 1:
            self.findings.add(rules.STREAM_PAYLOAD, "", "events that a blank line separates", quote(rest))
        else:
            self.findings.add(rules.STREAM_CUT, "", "a whole event", quote(rest))


def _is_intact(payload: bytes) -> bool:
    try:
        msgspec.json.decode(payload, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return payload.strip() == DONE
    return True
