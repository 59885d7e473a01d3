"""Reading messages and their streams."""

import re
from typing import ClassVar

from msgspec import Struct, structs

from llmaccept.wire import rules
from llmaccept.wire.apis.messages import shapes
from llmaccept.wire.apis.messages.shapes import DELTA_OF, EVENT, EVENT_NAMES, MESSAGE, Block, BlockDelta
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Call, Prompt, Thought
from llmaccept.wire.model.reply import Choice, Finish, Usage
from llmaccept.wire.shape import ABSENT, Unknown, json_text
from llmaccept.wire.sse import DONE
from llmaccept.wire.vendors.anthropic import check_error


class _Draft(Struct):
    block: Block | Unknown
    takes: type | None  # its kind of delta, while it is open
    pieces: list[str] = []
    signature: str | None = None
    open: bool = True


class MessagesDecoder(Decoder):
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
        self.drafts = [_Draft(block, None) for block in message.content]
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
                rules.MESSAGES_EVENT_NAME, "event", EVENT_NAMES[type(event)].decode(), quote(name or None)
            )
        if type(event) is not BlockDelta:
            self._take_event(event)
            return
        draft, delta = self.by_index.get(event.index), event.delta
        if draft is None or type(delta) is not draft.takes:
            draft = self._odd_delta(draft, event)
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

    def _odd_delta(self, draft: _Draft | None, event: BlockDelta) -> _Draft | None:
        """The draft that takes the text of a delta that is not the plain next one, if any does."""
        delta = event.delta
        self._check_order(event)
        if isinstance(delta, Unknown) and delta.type not in shapes.OTHER_DELTAS:
            self.findings.add(rules.SHAPE_UNKNOWN_EVENT, "delta.type", "a delta of this API", quote(delta.type))
        if isinstance(delta, Unknown) or (draft and isinstance(draft.block, Unknown)):
            return None
        if draft is None:
            self._report_block("a block that was started", event.index)
            blank = shapes.Text("") if isinstance(delta, shapes.TextDelta) else Unknown("")
            return self._open(event.index, blank)
        if not draft.open:
            self._report_block("a block that is still open", event.index)
        if isinstance(draft.block, shapes.Thinking) and not isinstance(delta, shapes.TextDelta | shapes.InputDelta):
            if draft.signature:
                self.findings.add(rules.MESSAGES_SIGNATURE, "delta", "nothing after the signature", quote(delta.text))
            if isinstance(delta, shapes.SignatureDelta):
                draft.signature, draft.takes = delta.text, None
                return None
        if type(delta) is DELTA_OF.get(type(draft.block)):
            return draft
        kinds = (str(struct.__struct_config__.tag) for struct in (draft.block, delta))
        self.findings.add(rules.MESSAGES_DELTA_TYPE, "delta.type", f"a delta for a {next(kinds)} block", next(kinds))
        return None

    def _check_order(self, event: shapes.AnyEvent) -> None:
        name = EVENT_NAMES[type(event)].decode()
        if self.last_event:
            self.findings.add(rules.STREAM_AFTER_END, "type", "nothing after message_stop", name)
        elif isinstance(event, shapes.MessageStart) == self.started:
            expected = "one message_start" if self.started else "message_start first"
            self.findings.once(rules.MESSAGES_ORDER, "type", expected, name)
        elif self.ending and self.ending.stop_reason and isinstance(event, shapes.BlockStart | BlockDelta):
            self.findings.once(rules.MESSAGES_ORDER, "type", "no content after the stop reason", name)
        self.started = True

    def _take_event(self, event: shapes.AnyEvent) -> None:
        if isinstance(event, shapes.Ping):
            return
        self._check_order(event)
        match event:
            case shapes.MessageStart(message):
                self._take_message(message)
                if message.content:
                    self.findings.once(rules.MESSAGES_ORDER, "message.content", "[]", "blocks")
            case shapes.BlockStart(index, block):
                self._start_block(index, block)
            case shapes.BlockStop(index):
                if (draft := self.by_index.get(index)) and draft.open:
                    draft.open, draft.takes = False, None
                else:
                    self._report_block("an open block to stop", index)
            case shapes.MessageDelta(ending, usage):
                if self.ending and 0 <= usage.output_tokens < self.counts.get("output_tokens", 0):
                    got = f"{usage.output_tokens} after {self.counts['output_tokens']}"
                    self.findings.add(rules.USAGE_FALLS, "usage.output_tokens", "a running total", got)
                self.ending = ending
                self._take_counts(usage)
            case shapes.MessageStop():
                self.last_event = self.last_event or self.findings.event

    def _start_block(self, index: int, block: Block) -> None:
        if index != len(self.drafts):
            self._report_block(f"the next index, {len(self.drafts)}", index)
        elif self.drafts and self.drafts[-1].open:
            self.findings.add(
                rules.MESSAGES_BLOCK_OVERLAP, "index", f"block {index - 1} to stop", f"the start of {index}"
            )
        if isinstance(block, shapes.ToolUse) and block.input is None:
            self.findings.add(rules.SHAPE_DETAIL, "content_block.input", "{}", "nothing")
        elif filled := getattr(block, "input", None) or getattr(block, "text", None):
            self.findings.add(rules.SHAPE_DETAIL, "content_block", "an empty block, as deltas fill it", quote(filled))
        self._open(index, block)

    def _open(self, index: int, block: Block | Unknown) -> _Draft:
        draft = self.by_index[index] = _Draft(block, DELTA_OF.get(type(block)))
        self.drafts.append(draft)
        return draft

    def _report_block(self, expected: str, index: int) -> None:
        if index != ABSENT:
            self.findings.once(rules.MESSAGES_BLOCK, "index", expected, str(index))

    def _take_message(self, message: shapes.Message) -> None:
        self.reply.id, self.reply.model = message.id, message.model
        self._take_counts(message.usage)

    def _take_counts(self, usage: shapes.TokenCounts) -> None:
        self.counts |= {name: count for name, count in structs.asdict(usage).items() if count not in (None, ABSENT)}
        if usage.output_tokens == ABSENT:
            self.counts.pop("output_tokens", None)

    def stream_error(self, name: bytes, payload: Json) -> None:
        if name == b"error" and isinstance(payload.get("error"), dict):
            check_error(0, payload, self.findings)
        else:
            self.findings.add(
                rules.ERROR_IN_STREAM, "event", 'an event named "error" with an error object', quote(payload)
            )

    def end(self) -> None:
        if self.reply.error is None:
            if not self.last_event and not (self.ending and self.ending.stop_reason):
                self.findings.add(rules.STREAM_CUT, "", "message_delta and message_stop", "the end of the body")
            elif not self.last_event:
                self.findings.once(rules.MESSAGES_ORDER, "type", "message_stop", "the end of the body")
            if any(draft.open for draft in self.drafts):
                self.findings.once(rules.MESSAGES_BLOCK, "", "content_block_stop for each block", "a block left open")
        if self.ending is None:
            self.counts.pop("output_tokens", None)
        self._complete(self.ending or shapes.Ending())

    def _complete(self, ending: shapes.Ending) -> None:
        choice = Choice()
        self.reply.choices = [choice]
        for draft in self.drafts:
            self._take_block(choice, draft, cut=ending.stop_reason in (None, "max_tokens") and draft is self.drafts[-1])
        counts = self.counts
        if "input_tokens" in counts or "output_tokens" in counts:
            cached = counts.get("cache_read_input_tokens", 0)
            extra = counts.get("cache_creation_input_tokens", 0) + cached
            total = counts["input_tokens"] + extra if "input_tokens" in counts else ABSENT
            self.reply.usage = Usage(total, counts.get("output_tokens", ABSENT), cached)
        if ending.stop_reason:
            choice.finish = self.finish(ending.stop_reason, "stop_reason")
            self._check_reason(choice, ending)
        elif self.reply.error is None:
            self.findings.add(rules.FINISH_MISSING, "stop_reason", "a reason", "none")

    def _take_block(self, choice: Choice, draft: _Draft, cut: bool) -> None:
        match draft.block:
            case shapes.Text(text):
                choice.text += text + self.joined(draft.pieces, "text")
                if (
                    not (text or draft.pieces or cut)
                    and len(self.drafts) > 1
                    and not self.findings.has(rules.MESSAGES_BLOCK)
                ):
                    self.findings.add(rules.TEXT_EMPTY, "content[]", "text in each text block", "an empty one")
            case Unknown(kind):
                self.unknown_kind(kind, shapes.OTHER_BLOCKS, "content[].type", "a block")
            case shapes.ToolUse(id, name, arguments):
                if not re.fullmatch(r"[\w-]*", id, re.ASCII):
                    self.findings.add(rules.SHAPE_DETAIL, "content[].id", 'letters, digits, "_" and "-"', quote(id))
                choice.calls.append(Call(id, name, "".join(draft.pieces) or json_text(arguments or {})))
            case shapes.Redacted(data):
                choice.thoughts.append(Thought("", data, form="redacted"))
            case shapes.Thinking(text, opening_signature):
                signature = opening_signature if draft.signature is None else draft.signature
                if signature is None and not cut:
                    self.findings.add(rules.MESSAGES_SIGNATURE, "signature", "a string", "none")
                elif opening_signature is None:
                    self.findings.add(rules.SHAPE_DETAIL, "content_block.signature", "a string", "nothing")
                choice.thoughts.append(Thought(text + self.joined(draft.pieces, "reasoning"), signature or ""))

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
