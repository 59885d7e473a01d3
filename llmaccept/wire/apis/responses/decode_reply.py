"""Decoding responses and their streams.

A legal stream, with rising sequence numbers:

    response.created, response.in_progress
    for each item, numbered from 0: output_item.added, its lanes, output_item.done
        a lane of a message or a summary: part added, deltas, text done, part done
        a call's lane: deltas, done
    response.completed, incomplete or failed, which holds the same items
"""

import re
from typing import Any

from llmaccept.wire import rules
from llmaccept.wire.apis.responses import shapes
from llmaccept.wire.apis.responses.items import Items, Lane, LaneKey, texts_of
from llmaccept.wire.apis.responses.output import as_choice
from llmaccept.wire.apis.responses.shapes import EVENT, EVENT_NAMES, PART_LANES, RESPONSE, Delta, Response
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.fields import as_list, get_field
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Finish, Logprob, Usage
from llmaccept.wire.shape import Unknown, parse_object
from llmaccept.wire.sse import DONE

_FINAL_STATUSES = ("completed", "incomplete", "failed")
_CUTS: dict[str | None, Finish] = {"max_output_tokens": "length", "content_filter": "filter"}


class ResponsesDecoder(Decoder):
    """A response is one choice, whose parts come from its items."""

    def __init__(self, prompt: Prompt, findings: Findings) -> None:
        super().__init__(prompt, findings)
        self.items = Items(findings)
        self.seen: set[type] = set()
        self.sequence = -1
        self.final: Response | None = None
        self.final_output: list[Any] = []  # as it came
        self.logprobs: list[Logprob] = []
        self.lane = Lane()
        self.lane_address: tuple[Any, ...] = ()  # that of the last event, if it was a delta

    def unstreamed(self, body: Json) -> None:
        response, self.final_output = RESPONSE.fit(body, self.findings), as_list(body.get("output"))
        self._take_response(response, [(item, texts_of(item)) for item in response.output])

    def event(self, name: bytes, data: bytes) -> None:
        try:
            event = EVENT.decode(data)
        except (ValueError, RecursionError):
            event = self._unusual_event(name, data)
            if event is None:
                return
        kind, number = type(event), event.sequence_number
        if name != EVENT_NAMES[kind]:
            self.findings.add(rules.RESPONSES_EVENT_NAME, "event", EVENT_NAMES[kind].decode(), quote(name or None))
        if number is None or number <= self.sequence:
            got = "nothing" if number is None else f"{number} after {self.sequence}"
            self.findings.add(rules.RESPONSES_SEQUENCE, "sequence_number", "a rising number", got)
        else:
            self.sequence = number
        if not isinstance(event, Delta):
            self.lane_address = ()
            if self.final is None and isinstance(event, shapes.Terminal):
                self.final_output = as_list(get_field(parse_object(data), "response.output"))
            self._take_event(event)
            return
        address = (kind, event.item_id, event.output_index, event.content_index, event.summary_index)
        if address != self.lane_address:
            self._enter_lane(event, address)
        if event.delta:
            self.lane.pieces.append(event.delta)
            self.token_events.append(self.findings.event)
        if event.logprobs:
            self.logprobs += [entry.plain() for entry in event.logprobs]

    def _unusual_event(self, name: bytes, data: bytes) -> shapes.StreamEvent | None:
        if data.strip() == DONE or (payload := self.payload(name, data)) is None:
            return None
        if not self.seen and payload.get("type") != "response.created":
            self._check_order(Unknown, str(payload.get("type")))
            if payload.keys() <= {"type", "sequence_number"}:
                return None
        event = EVENT.fit(payload, self.findings)
        if not isinstance(event, Unknown):
            return event
        if event.type and not re.fullmatch(shapes.OTHER_EVENTS, event.type):
            self.findings.add(rules.SHAPE_UNKNOWN_EVENT, "type", "an event of this API", quote(event.type))
        return None

    def _check_order(self, kind: type, name: str) -> None:
        if (kind is shapes.Created) == bool(self.seen):
            expected = "one response.created" if self.seen else "response.created first"
            self.findings.add(rules.RESPONSES_ORDER, "type", expected, name, "twice" if self.seen else "not first")
        elif self.last_event:
            self.findings.add(rules.STREAM_AFTER_END, "type", "nothing after the last event", name)
        self.seen.add(kind)

    def _enter_lane(self, event: Delta, address: tuple[Any, ...]) -> None:
        self._check_order(type(event), EVENT_NAMES[type(event)].decode())
        self.lane, self.lane_address = self.items.lane(event, event.LANE), address
        if self.lane.done:
            self.findings.once(rules.RESPONSES_DELTAS, "delta", "none after the .done event", quote(event.delta))
        if event.LANE == "text":
            self.first_text_event = self.first_text_event or self.findings.event
            if event.logprobs is None:
                self.findings.add(rules.SHAPE_DETAIL, "logprobs", "a list", "nothing")

    def _take_event(self, event: shapes.StreamEvent) -> None:
        self._check_order(type(event), EVENT_NAMES[type(event)].decode())
        match event:
            case shapes.Lifecycle():
                self._take_lifecycle(event)
            case shapes.ItemAdded():
                self.items.add(event)
            case shapes.ItemDone():
                self.items.close(event)
            case shapes.PartAdded(part=part) if type(part) in PART_LANES:
                lane = self.items.lane(event, PART_LANES[type(part)], opening=True)
                if part.text and not lane.pieces:
                    lane.pieces.append(part.text)
            case shapes.PartDone(part=part) if type(part) in PART_LANES:
                lane = self.items.lane(event, PART_LANES[type(part)])
                self.items.compare(lane, PART_LANES[type(part)], part.text, "part.text")
                lane.part_done = True
            case shapes.LaneDone():
                lane = self.items.lane(event, event.LANE)
                self.items.compare(lane, event.LANE, event.text, event.LANE)
                lane.done = True

    def _take_lifecycle(self, event: shapes.Lifecycle) -> None:
        response = event.response
        if self.reply.id and response.id and response.id != self.reply.id:
            self.findings.add(rules.STREAM_ID, "response.id", quote(self.reply.id), quote(response.id))
        self.reply.id = response.id or self.reply.id
        if not isinstance(event, shapes.Terminal):
            if response.status in _FINAL_STATUSES:
                self.findings.once(rules.RESPONSES_STATUS, "response.status", '"in_progress"', quote(response.status))
        elif self.final is None:
            self.final, self.last_event = response, self.findings.event
            if response.status and response.status != event.STATUS:
                expected, got = quote(event.STATUS), quote(response.status)
                if response.status in _FINAL_STATUSES:
                    expected, got = f"{got} to come in response.{response.status}", f"it in response.{event.STATUS}"
                self.findings.add(rules.RESPONSES_STATUS, "response.status", expected, got)
            if response.status != "failed":
                self.items.compare_final(response.output, completed=response.status == "completed")

    def stream_error(self, name: bytes, payload: Json) -> None:
        if payload.get("type") != "error":
            self.findings.add(
                rules.ERROR_IN_STREAM,
                "type",
                '"error", or response.failed',
                quote(payload),
                "text" * isinstance(payload.get("error"), str),
            )

    def end(self) -> None:
        items = [
            (each.item, texts_of(each.item) | {key: self._text(key, lane) for key, lane in each.lanes.items()})
            for each in self.items.streamed
        ]
        if self.final is not None:
            self._take_response(self.final, items or [(item, texts_of(item)) for item in self.final.output])
            if shapes.InProgress not in self.seen and self.final.status != "failed":
                self.findings.add(rules.RESPONSES_EVENT_MISSING, "response.in_progress", "the event", "none")
            return
        self.reply.choices = [as_choice(items, [])]
        if self.reply.error is None:
            said = self.reply.text or self.reply.calls
            way = "between items" if said and all(each.closed for each in self.items.streamed) else ""
            self.findings.add(
                rules.STREAM_CUT, "", "response.completed, incomplete or failed", "the end of the body", way
            )
        else:
            self.findings.add(rules.RESPONSES_EVENT_MISSING, "response.failed", "it after the error", "none")

    def _text(self, key: LaneKey, lane: Lane) -> str:
        return self.joined(lane.pieces, key[0])

    def _take_response(self, response: Response, items: list[tuple[Any, dict[LaneKey, str]]]) -> None:
        reply, choice = self.reply, as_choice(items, self.final_output)
        reply.id, reply.model, reply.choices = response.id, response.model, [choice]
        choice.logprobs = self.logprobs or choice.logprobs
        if usage := response.usage:
            self.check_total("usage.total_tokens", usage.total_tokens, usage.input_tokens, usage.output_tokens)
            cached, reasoning = usage.input_tokens_details.cached_tokens, usage.output_tokens_details.reasoning_tokens
            reply.usage = Usage(usage.input_tokens, usage.output_tokens, max(0, cached), max(0, reasoning))
        elif response.status in ("completed", "incomplete") and not self.findings.has(rules.SHAPE_FIELD):
            self.findings.add(rules.USAGE_MISSING, "usage", "the token counts", "none")
        choice.finish = self._finish(response, choice)
        self._check_item_statuses(response)
        for item in response.output:
            if isinstance(item, Unknown) and item.type:
                self.unknown_kind(item.type, shapes.OTHER_ITEMS, "output[].type", "an item")
            for part in item.content if isinstance(item, shapes.Message) else ():
                if isinstance(part, Unknown) and part.type:
                    self.findings.add(rules.SHAPE_FIELD, "output[].content[].type", '"output_text"', quote(part.type))

    def _finish(self, response: Response, choice: Choice) -> Finish:
        reason = response.incomplete_details.reason if response.incomplete_details else None
        if response.status == "failed" or response.error:
            self.reply.error = response.error.message if response.error else "the response failed"
            if response.status != "failed" or not response.error:
                got = f"{response.status} with {'an' if response.error else 'no'} error"
                self.findings.once(rules.RESPONSES_STATUS, "error", "an error if and only if it failed", got)
        elif response.status == "incomplete":
            if reason is None:
                self.findings.once(rules.RESPONSES_STATUS, "incomplete_details.reason", "a reason", "none")
            return _CUTS.get(reason or "max_output_tokens", "other")
        elif reason:
            self.findings.once(rules.RESPONSES_STATUS, "status", f'"incomplete", for {reason}', quote(response.status))
            return _CUTS.get(reason, "other")
        elif response.status in ("queued", "in_progress") and self.prompt.turns and not self.prompt.background:
            self.findings.once(rules.RESPONSES_STATUS, "status", "a final status", quote(response.status))
        elif response.status == "completed":
            return "tool_calls" if choice.calls else "stop"
        return "other"

    def _check_item_statuses(self, response: Response) -> None:
        statuses = [getattr(item, "status", None) for item in response.output]
        last = response.output[-1] if response.output else None
        cut = self.reply.first.finish == "length"
        if response.status == "completed" and {"in_progress", "incomplete"} & set(statuses):
            self.findings.add(rules.RESPONSES_ITEM_STATUS, "output[].status", '"completed"', quote(statuses))
        elif "incomplete" in statuses[:-1]:
            self.findings.add(rules.RESPONSES_ITEM_STATUS, "output[].status", "only the last one cut", quote(statuses))
        elif cut and isinstance(last, shapes.Message) and last.status in ("completed", "in_progress"):
            self.findings.add(rules.RESPONSES_ITEM_STATUS, "output[].status", '"incomplete"', quote(last.status))
