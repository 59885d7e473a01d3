"""What the decoders of all APIs share. A decoder takes one reply, at once or event by event, and never raises."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, ClassVar, TypeVar

from llmaccept.wire import rules
from llmaccept.wire.error_format import error_message
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Finish, Reply
from llmaccept.wire.shape import ABSENT, Shape, parse_json

T = TypeVar("T")
_OTHER_APIS_REASONS = {"stop", "length", "tool_calls", "end_turn", "max_tokens", "tool_use", "content_filter"}
# Under another API's name for it, clients lose the call or the text.
_CALLS_AND_TEXTS = {"tool_call", "tool_calls", "tool_use", "function", "function_call", "text", "output_text"}


class Decoder(ABC):
    """Builds `reply`, and reports to `findings` on the way. It gets either `unstreamed`, or each `event` and `end`."""

    FINISH: ClassVar[Mapping[str, Finish]] = {}
    FINISH_LIST_GROWS: ClassVar[bool] = False

    def __init__(self, prompt: Prompt, findings: Findings) -> None:
        self.prompt = prompt
        self.findings = findings
        self.reply = Reply()
        self.token_events: list[int] = []  # the events that carried text, reasoning or arguments
        self.first_text_event = 0
        self.last_event = 0  # the one that ended the stream

    @abstractmethod
    def unstreamed(self, body: Json) -> None: ...

    @abstractmethod
    def event(self, name: bytes, data: bytes) -> None: ...

    @abstractmethod
    def end(self) -> None:
        """The stream is over: fill in the reply, and report what never came."""

    @abstractmethod
    def stream_error(self, name: bytes, payload: Json) -> None:
        """Take an event that holds an `error`."""

    def decode_leniently(self, shape: Shape[T], name: bytes, data: bytes) -> T | None:
        """Read an event that `shape.decode` refused."""
        payload = self.payload(name, data)
        return None if payload is None else shape.fit(payload, self.findings)

    def payload(self, name: bytes, data: bytes) -> Json | None:
        """The event's object, unless it is an error or no object at all."""
        if not data.strip():
            self.findings.add(rules.STREAM_DATALESS, "data", "a JSON object", "nothing")
            return None
        try:
            payload: Any = parse_json(data)
        except ValueError as error:
            self.findings.add(rules.STREAM_PAYLOAD, "", "a JSON object", f"{quote(data)} ({error})")
            return None
        if not isinstance(payload, dict):
            self.findings.add(rules.STREAM_PAYLOAD, "", "a JSON object", quote(data))
        elif payload.get("error") or name == b"error" or "error" in (payload.get("type"), payload.get("object")):
            self.reply.error = error_message(payload) or quote(data)
            self.stream_error(name, payload)
        else:
            return payload
        return None

    def finish(self, word: str, field: str) -> Finish:
        if word in self.FINISH:
            return self.FINISH[word]
        foreign = word.lower() in _OTHER_APIS_REASONS
        rule = rules.FINISH_UNFAMILIAR if self.FINISH_LIST_GROWS and not foreign else rules.FINISH_UNKNOWN
        self.findings.add(rule, field, "one of " + ", ".join(list(self.FINISH)[:5]), quote(word))
        return "other"

    def unknown_kind(self, kind: str, others: str, field: str, noun: str) -> None:
        """`others` is a pattern for the kinds that the API has, and the decoder passes over."""
        if kind in _CALLS_AND_TEXTS:
            self.findings.add(rules.SHAPE_FIELD, field, f"{noun} of this API", quote(kind))
        elif not re.fullmatch(others, kind):
            self.findings.add(rules.SHAPE_UNKNOWN_EVENT, field, f"{noun} of this API", quote(kind))

    def check_total(self, field: str, total: int, *parts: int) -> None:
        if ABSENT not in (total, *parts) and total != sum(parts):
            self.findings.add(
                rules.USAGE_SUM,
                field,
                f"{' + '.join(map(str, parts))} = {sum(parts)}",
                str(total),
                "a part is 0" * (0 in parts),
            )

    def joined(self, pieces: list[str], field: str) -> str:
        """The deltas as one text. Reports deltas that hold earlier text again."""
        text = "".join(pieces)
        length, longest = 0, max(map(len, pieces), default=0)
        for count, piece in enumerate(pieces):
            if length > longest:
                break
            if count > 1 and length >= 8 and piece.startswith(text[:length]) and len(set(pieces[:count])) > 1:
                self.findings.add(rules.TEXT_REPEATED, field, "only new text", f"all of it again: {quote(piece)}")
            length += len(piece)
        if len(pieces) >= 6 and pieces[::2] == pieces[1::2] and len(set(pieces)) > 2:
            self.findings.add(rules.TEXT_REPEATED, field, "only new text", f"each delta twice: {quote(text)}")
        elif len(pieces) >= 3 and all(new != old and new.startswith(old) for old, new in pairwise(pieces)):
            self.findings.once(
                rules.TEXT_REPEATED, field, "only new text", f"all so far each time: {quote(pieces[-1])}"
            )
        return text
