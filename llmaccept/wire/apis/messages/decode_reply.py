"""Decoding messages and their streams.

A legal stream, with pings anywhere:

    message_start
    for each block, numbered from 0: content_block_start, deltas of its type, content_block_stop
    message_delta, with the stop reason
    message_stop
"""

import re
from typing import Any, ClassVar

from msgspec import Struct, structs

from llmaccept.wire import rules
from llmaccept.wire.apis.messages import shapes
from llmaccept.wire.apis.messages.shapes import DELTA_OF, EVENT, EVENT_NAMES, MESSAGE, Block, BlockDelta
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.fields import as_list, as_object, get_field, without
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, Opaque, Part, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Finish, Usage
from llmaccept.wire.shape import ABSENT, Unknown, given, json_text, parse_object
from llmaccept.wire.sse import DONE
from llmaccept.wire.vendors.anthropic import ERRORS


class _Draft(Struct):
    block: Block | Unknown
    takes: type | None  # its kind of delta, while it is open
    raw: Json  # the block as it came
    pieces: list[str] = []
    signature: str | None = None
    open: bool = True


class MessagesDecoder(Decoder):
    """A message is one choice, and each block a part."""

    FINISH: ClassVar[dict[str, Finish]] = {
        "end_turn": "stop",
        "max_tokens": "length",
        "stop_sequence": "stop",
        "tool_use": "tool_calls",
        "refusal": "filter",
        "pause_turn": "other",
        "model_context_window_exceeded": "length",
        "schema_enforcement_failed": "other",
    }
    FINISH_LIST_GROWS = True

    def __init__(self, prompt: Prompt, findings: Findings) -> None:
        super().__init__(prompt, findings)
        self.drafts: list[_Draft] = []
        self.by_index: dict[int, _Draft] = {}
        self.started = False
        self.ending: shapes.Ending | None = None
        self.counts: dict[str, int] = {}

    def unstreamed(self, body: Json) -> None:
        message = MESSAGE.fit(body, self.findings)
        self._take_message(message)
        blocks = zip(message.content, as_list(body.get("content")), strict=True)
        self.drafts = [_Draft(block, None, as_object(raw)) for block, raw in blocks]
        for block in message.content:
            if isinstance(block, shapes.ToolUse) and block.input is None:
                self.findings.once(rules.SHAPE_FIELD, "content[].input", "an object", "nothing")
        self._complete(message)

    def event(self, name: bytes, data: bytes) -> None:
        try:
            event = EVENT.decode(data)
        except (ValueError, RecursionError):
            event = self._unusual_event(name, data)
            if event is None:
                return
        if name != EVENT_NAMES[type(event)] and not isinstance(event, shapes.Ping):
            self.findings.add(
                rules.MESSAGES_EVENT_NAME,
                "event",
                EVENT_NAMES[type(event)].decode(),
                quote(name or None),
                "wrong" if name else "missing",
            )
        if type(event) is not BlockDelta:
            self._take_event(event, data)
            return
        draft, delta = self.by_index.get(event.index), event.delta
        if draft is None or type(delta) is not draft.takes:
            draft = self._odd_delta(draft, event, data)
        if draft and delta.text:
            draft.pieces.append(delta.text)
            self.token_events.append(self.findings.event)
            if not self.first_text_event and type(delta) is shapes.TextDelta:
                self.first_text_event = self.findings.event

    def _unusual_event(self, name: bytes, data: bytes) -> shapes.AnyEvent | None:
        if data.strip() == DONE:
            self.findings.add(rules.STREAM_DONE_MARKER, "", "no [DONE] on this API", "[DONE]")
            return None
        if name == b"ping":
            return None
        event = self.decode_leniently(EVENT, name, data)
        if not isinstance(event, Unknown):
            return event
        if event.type:
            self.findings.add(rules.SHAPE_UNKNOWN_EVENT, "type", "an event of this API", quote(event.type))
        return None

    def _odd_delta(self, draft: _Draft | None, event: BlockDelta, data: bytes) -> _Draft | None:
        """The draft that takes the text of a delta that is not the plain next one, if any does."""
        delta = event.delta
        self._check_order(event)
        if isinstance(delta, Unknown) and delta.type not in shapes.OTHER_DELTAS:
            self.findings.add(rules.SHAPE_UNKNOWN_EVENT, "delta.type", "a delta of this API", quote(delta.type))
        if isinstance(delta, Unknown) or (draft and isinstance(draft.block, Unknown)):
            if draft:
                _keep_delta(draft, get_field(parse_object(data), "delta"))
            return None
        if draft is None:
            self._report_block("a block that was started", event.index, "never started")
            blank = shapes.Text("") if isinstance(delta, shapes.TextDelta) else Unknown("")
            return self._open(event.index, blank, {})
        if not draft.open:
            self._report_block("a block that is still open", event.index, "a delta after its stop")
        if isinstance(draft.block, shapes.Thinking) and not isinstance(delta, shapes.TextDelta | shapes.InputDelta):
            if draft.signature:
                self.findings.add(rules.MESSAGES_SIGNATURE, "delta", "nothing after the signature", quote(delta.text))
            if isinstance(delta, shapes.SignatureDelta):
                draft.signature, draft.takes = delta.text, None
                return None
        if type(delta) is DELTA_OF.get(type(draft.block)):
            return draft
        block, kind = (str(struct.__struct_config__.tag) for struct in (draft.block, delta))
        self.findings.add(rules.MESSAGES_DELTA_TYPE, "delta.type", f"a delta for a {block} block", kind, f"in {block}")
        return None

    def _check_order(self, event: shapes.AnyEvent) -> None:
        name = EVENT_NAMES[type(event)].decode()
        if self.last_event:
            self.findings.add(rules.STREAM_AFTER_END, "type", "nothing after message_stop", name)
        elif isinstance(event, shapes.MessageStart) == self.started:
            expected = "one message_start" if self.started else "message_start first"
            self.findings.once(
                rules.MESSAGES_ORDER, "type", expected, name, "a second start" if self.started else "no start"
            )
        elif self.ending and self.ending.stop_reason and isinstance(event, shapes.BlockStart | BlockDelta):
            self.findings.once(rules.MESSAGES_ORDER, "type", "no content after the stop reason", name, "late content")
        self.started = True

    def _take_event(self, event: shapes.AnyEvent, data: bytes) -> None:
        if isinstance(event, shapes.Ping):
            return
        self._check_order(event)
        match event:
            case shapes.MessageStart(message):
                self._take_message(message)
                if message.content:
                    self.findings.once(rules.MESSAGES_ORDER, "message.content", "[]", "blocks")
            case shapes.BlockStart(index, block):
                self._start_block(index, block, as_object(get_field(parse_object(data), "content_block")))
            case shapes.BlockStop(index):
                if (draft := self.by_index.get(index)) and draft.open:
                    draft.open, draft.takes = False, None
                else:
                    self._report_block("an open block to stop", index, "stopped twice" if draft else "never started")
            case shapes.MessageDelta(ending, usage):
                if self.ending and 0 <= usage.output_tokens < self.counts.get("output_tokens", 0):
                    got = f"{usage.output_tokens} after {self.counts['output_tokens']}"
                    self.findings.add(rules.USAGE_FALLS, "usage.output_tokens", "a running total", got)
                self.ending = ending
                self._take_counts(usage)
            case shapes.MessageStop():
                self.last_event = self.last_event or self.findings.event

    def _start_block(self, index: int, block: Block, raw: Json) -> None:
        if index != len(self.drafts):
            last = self.by_index.get(index)
            way = "skipped" if last is None else "started twice" if last.open else "reused"
            self._report_block(f"the next index, {len(self.drafts)}", index, way)
        elif self.drafts and self.drafts[-1].open:
            self.findings.add(
                rules.MESSAGES_BLOCK_OVERLAP, "index", f"block {index - 1} to stop", f"the start of {index}"
            )
        if isinstance(block, shapes.ToolUse) and block.input is None:
            self.findings.add(
                rules.SHAPE_DETAIL, "content_block.input", "{}", "nothing", "null" if "input" in raw else "missing"
            )
        elif filled := getattr(block, "input", None) or getattr(block, "text", None):
            self.findings.add(
                rules.SHAPE_DETAIL,
                "content_block",
                "an empty block, as deltas fill it",
                quote(filled),
                str(raw.get("type")),
            )
        self._open(index, block, raw)

    def _open(self, index: int, block: Block | Unknown, raw: Json) -> _Draft:
        draft = self.by_index[index] = _Draft(block, DELTA_OF.get(type(block)), raw)
        self.drafts.append(draft)
        return draft

    def _report_block(self, expected: str, index: int, variant: str) -> None:
        if index != ABSENT:
            self.findings.once(rules.MESSAGES_BLOCK, "index", expected, str(index), variant)

    def _take_message(self, message: shapes.Message) -> None:
        self.reply.id, self.reply.model = message.id, message.model
        self._take_counts(message.usage)

    def _take_counts(self, usage: shapes.TokenCounts) -> None:
        counts = structs.asdict(usage).items()
        self.counts |= {name: count for name, count in counts if type(count) is int and count != ABSENT}
        if usage.output_tokens == ABSENT:
            self.counts.pop("output_tokens", None)

    def stream_error(self, name: bytes, payload: Json) -> None:
        if name == b"error" and isinstance(payload.get("error"), dict):
            ERRORS.check_fields(0, payload, self.findings)
        else:
            self.findings.add(
                rules.ERROR_IN_STREAM, "event", 'an event named "error" with an error object', quote(payload)
            )

    def end(self) -> None:
        if self.reply.error is None:
            if not self.last_event and not (self.ending and self.ending.stop_reason):
                self.findings.add(rules.STREAM_CUT, "", "message_delta and message_stop", "the end of the body")
            elif not self.last_event:
                self.findings.once(rules.MESSAGES_ORDER, "type", "message_stop", "the end of the body", "no stop")
            if any(draft.open for draft in self.drafts):
                way = "the last" * self.drafts[-1].open
                self.findings.once(
                    rules.MESSAGES_BLOCK, "", "content_block_stop for each block", "a block left open", way
                )
        if self.ending is None:
            self.counts.pop("output_tokens", None)
        self._complete(self.ending or shapes.Ending())

    def _complete(self, ending: shapes.Ending) -> None:
        choice = Choice()
        self.reply.choices = [choice]
        for draft in self.drafts:
            cut = ending.stop_reason in (None, "max_tokens") and draft is self.drafts[-1]
            choice.parts.append(self._part(draft, cut))
        counts = self.counts
        if "input_tokens" in counts or "output_tokens" in counts:
            cached = counts.get("cache_read_input_tokens", 0)
            written = counts.get("cache_creation_input_tokens", 0)
            total = counts["input_tokens"] + cached + written if "input_tokens" in counts else ABSENT
            self.reply.usage = Usage(total, counts.get("output_tokens", ABSENT), cached, cache_writes=written)
        if ending.stop_reason:
            choice.finish = self.finish(ending.stop_reason, "stop_reason")
            self._check_reason(choice, ending)
        elif self.reply.error is None:
            self.findings.add(
                rules.FINISH_MISSING, "stop_reason", "a reason", "none", "no event" * (self.started and not self.ending)
            )

    def _part(self, draft: _Draft, cut: bool) -> Part:
        findings, raw = self.findings, draft.raw
        match draft.block:
            case shapes.Text(text):
                if (
                    not (text or draft.pieces or cut)
                    and len(self.drafts) > 1
                    and not findings.has(rules.MESSAGES_BLOCK)
                ):
                    findings.add(rules.TEXT_EMPTY, "content[]", "text in each text block", "an empty one")
                return Text(text + self.joined(draft.pieces, "text"), extra=without(raw, "text"))
            case shapes.ToolUse(id, name, arguments):
                if not re.fullmatch(r"[\w-]*", id, re.ASCII):
                    findings.add(rules.SHAPE_DETAIL, "content[].id", 'letters, digits, "_" and "-"', quote(id))
                text = "".join(draft.pieces) or json_text(arguments or {})
                return Call(id, name, text, extra=without(raw, "type", "id", "name", "input"))
            case shapes.Redacted(data):
                return Reasoning("", data, extra=without(raw, "data"))
            case shapes.Thinking(text, opening_signature):
                signature = opening_signature if draft.signature is None else draft.signature
                if signature is None and not cut:
                    findings.add(rules.MESSAGES_SIGNATURE, "signature", "a string", "none")
                elif opening_signature is None:
                    findings.add(rules.SHAPE_DETAIL, "content_block.signature", "a string", "nothing")
                text += self.joined(draft.pieces, "reasoning")
                return Reasoning(text, signature or "", extra=without(raw, "type", "thinking", "signature"))
            case Unknown(kind):
                self.unknown_kind(kind, shapes.OTHER_BLOCKS, "content[].type", "a block")
                called = str(raw.get("name") or kind) if kind.endswith("_tool_use") else ""
                return Opaque(raw | given(input=parse_object("".join(draft.pieces))), called=called)

    def _check_reason(self, choice: Choice, ending: shapes.Ending) -> None:
        reason, matched = ending.stop_reason, ending.stop_sequence
        if reason == "stop_sequence":
            choice.stop_sequence = matched
            if matched not in self.prompt.stop:
                self.findings.add(rules.MESSAGES_STOP_REASON, "stop_sequence", quote(self.prompt.stop), quote(matched))
        elif reason == "end_turn" and choice.calls:
            self.findings.add(rules.MESSAGES_STOP_REASON, "stop_reason", '"tool_use"', '"end_turn"')
        elif reason == "end_turn" and matched:
            self.findings.add(rules.MESSAGES_STOP_REASON, "stop_sequence", 'the reason "stop_sequence"', '"end_turn"')


def _keep_delta(draft: _Draft, delta: Any) -> None:
    """A delta that holds no token for the client, but is part of the block that goes back."""
    match as_object(delta):
        case {"citation": citation}:
            draft.raw["citations"] = as_list(draft.raw.get("citations"))
            draft.raw["citations"].append(citation)
        case {"partial_json": str(piece)} if isinstance(draft.block, Unknown):
            draft.pieces.append(piece)
        case {"type": "compaction_delta", **fields}:
            draft.raw |= fields
