"""Decoding Gemini replies and streams.

Each event is a reply that holds only what is new. A legal stream has any number with parts, and for each candidate
one with its finish reason, after which it has no more parts. Token counts are running totals. Nothing marks the end.
"""

import re
from typing import Annotated, Any, ClassVar

from msgspec import Struct

from llmaccept.wire import rules
from llmaccept.wire.apis.gemini.conversation import decode_part
from llmaccept.wire.apis.gemini.partial_arguments import PartialArgument, PartialArguments
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.fields import as_object, get_field, without
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Finish, Logprob, Usage
from llmaccept.wire.shape import DETAIL, Count, Shape, given, json_text, parse_object
from llmaccept.wire.sse import DONE
from llmaccept.wire.vendors.google import ERRORS

_BLOCKED = (
    "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII MODEL_ARMOR ESCALATION PUP_LIMITED_DISABLED "
    "IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION"
)
_FAILED = (
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "MISSING_THOUGHT_SIGNATURE",
    "TOO_MANY_TOOL_CALLS",
    "UNEXPECTED_TOOL_CALL",
)
_BY_NUMBER = (
    "FINISH_REASON_UNSPECIFIED STOP MAX_TOKENS SAFETY RECITATION OTHER BLOCKLIST PROHIBITED_CONTENT SPII "
    "MALFORMED_FUNCTION_CALL MODEL_ARMOR"
)
_REASONS_BY_NUMBER = dict(enumerate(_BY_NUMBER.split()))  # Vertex's
_CALL = "candidates[].content.parts[].functionCall"
_BASE64 = re.compile(r"(?:[\w+/-]{4})*(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?)?", re.ASCII)


class _Camel(Struct, rename="camel", gc=False): ...


class _Call(_Camel):
    name: str | None = None  # Vertex gives it only in the first piece of a call
    id: str | None = None
    args: dict[str, Any] | None = None
    partial_args: list[PartialArgument] = []
    will_continue: bool | None = None


class _Part(_Camel):
    text: str | None = None
    thought: bool | None = None
    thought_signature: str | None = None
    function_call: _Call | None = None


class _Content(_Camel):
    role: str | None = None
    parts: list[_Part] | None = None


class _Token(_Camel):
    token: str = ""
    log_probability: float = 0.0


class _Top(_Camel):
    candidates: list[_Token] = []


class _Logprobs(_Camel):
    chosen_candidates: list[_Token] = []
    top_candidates: list[_Top] = []


class _Candidate(_Camel):
    index: Count | None = None
    content: _Content | None = None
    finish_reason: str | int | None = None
    logprobs_result: _Logprobs | None = None


class _Counts(_Camel):
    prompt_token_count: Count | None = None
    candidates_token_count: Count | None = None
    thoughts_token_count: Count | None = None
    tool_use_prompt_token_count: Count | None = None
    cached_content_token_count: Count | None = None
    total_token_count: Count | None = None


class _Feedback(_Camel):
    block_reason: str | int | None = None


class Payload(_Camel):
    """A reply, or one event of a stream."""

    candidates: list[_Candidate] | None = None
    usage_metadata: _Counts | None = None
    prompt_feedback: _Feedback | None = None
    model_version: Annotated[str | None, DETAIL] = None
    response_id: Annotated[str | None, DETAIL] = None
    response: "Payload | None" = None  # Code Assist's envelope
    error: Any = None


_PAYLOAD = Shape[Payload](Payload)


class _Draft(Struct):
    choice: Choice
    pieces: dict[int, list[str]] = {}  # by the place of each part that is text or reasoning
    open_text: Text | Reasoning | None = None  # the last part, while more pieces may join it
    last_call: Call | None = None
    open_call: PartialArguments | None = None  # the arguments of the last call, while more of it is to come


class GeminiDecoder(Decoder):
    """Each candidate is a choice."""

    FINISH: ClassVar[dict[str, Finish]] = {
        "STOP": "stop",
        "MAX_TOKENS": "length",
        **dict.fromkeys(_BLOCKED.split(), "filter"),
        **dict.fromkeys(("OTHER", "IMAGE_OTHER", "NO_IMAGE", "CONTINUATION", *_FAILED), "other"),
    }
    FINISH_LIST_GROWS = True
    WRAPPED: ClassVar[bool] = False

    def __init__(self, prompt: Prompt, findings: Findings) -> None:
        super().__init__(prompt, findings)
        self.drafts: dict[int, _Draft] = {}
        self.counts: _Counts | None = None
        self.blocked = False
        self.source: Json | bytes = b""  # the payload being taken, for the parts that the shape does not list

    def unstreamed(self, body: Json) -> None:
        self.source = body
        self._take(_PAYLOAD.fit(body, self.findings))
        if not self.drafts and not self.blocked:
            self.findings.once(rules.SHAPE_FIELD, "candidates", "a candidate, or promptFeedback", "neither")
        self._complete()

    def event(self, name: bytes, data: bytes) -> None:
        try:
            payload = _PAYLOAD.decode(data)
        except (ValueError, RecursionError):
            payload = None
        if payload is None or payload.error:
            if data.strip() == DONE:
                self.findings.add(rules.GEMINI_FRAMING, "", "no [DONE]", "[DONE]", "[DONE]")
                return
            payload = self.decode_leniently(_PAYLOAD, name, data)
        if payload is not None:
            self.source = data
            self._take(payload)

    def _take(self, payload: Payload) -> None:
        if (payload.response is not None) != self.WRAPPED and (payload.response or payload.candidates):
            expected, got = ("the envelope", "none") if self.WRAPPED else ("no envelope", "one")
            self.findings.add(rules.GEMINI_ENVELOPE, "response", expected, got)
        payload = payload.response or payload
        if payload.response_id != self.reply.id and payload.response_id:
            if self.reply.id:
                self.findings.add(rules.STREAM_METADATA, "responseId", quote(self.reply.id), quote(payload.response_id))
            self.reply.id = payload.response_id
        self.reply.model = payload.model_version or self.reply.model
        if counts := payload.usage_metadata:
            if self.counts and (counts.total_token_count or 0) < (self.counts.total_token_count or 0):
                got = f"{counts.total_token_count} after {self.counts.total_token_count}"
                self.findings.add(rules.USAGE_FALLS, "usageMetadata.totalTokenCount", "a running total", got)
            self.counts = counts
        if payload.prompt_feedback and payload.prompt_feedback.block_reason:
            self.blocked = True
        for position, candidate in enumerate(payload.candidates or ()):
            index = position if candidate.index is None else candidate.index
            self._take_candidate(self.drafts.get(index) or self._draft(index), candidate, position)

    def _draft(self, index: int) -> _Draft:
        if index >= self.prompt.choices:
            self.findings.add(rules.CHOICE_INDEX, "candidates[].index", f"0 to {self.prompt.choices - 1}", str(index))
            index = 0
        return self.drafts.setdefault(index, _Draft(Choice()))

    def _take_candidate(self, draft: _Draft, candidate: _Candidate, position: int) -> None:
        choice, content = draft.choice, candidate.content
        if content:
            if content.role != "model" and content.role:
                self.findings.add(rules.SHAPE_FIELD, "candidates[].content.role", '"model"', quote(content.role))
            elif not content.role and content.parts:
                self.findings.add(rules.SHAPE_DETAIL, "candidates[].content.role", '"model"', "nothing")
            for number, part in enumerate(content.parts or ()):
                if part.text and self.findings.event:  # the many pieces of a streamed text are not parsed again
                    self._take_piece(draft, part, part.text)
                else:
                    self._take_part(draft, part, self._raw_extras(position, number))
        if result := candidate.logprobs_result:
            tops = [len(top.candidates) for top in result.top_candidates] or [0] * len(result.chosen_candidates)
            pairs = zip(result.chosen_candidates, tops, strict=False)
            choice.logprobs += [Logprob(token.token, token.log_probability, top) for token, top in pairs]
        if candidate.finish_reason:
            self._take_finish(choice, candidate.finish_reason)

    def _take_finish(self, choice: Choice, reason: str | int) -> None:
        if isinstance(reason, int):
            if not self.prompt.integer_enums:
                self.findings.add(rules.SHAPE_FIELD, "candidates[].finishReason", "a string or null", str(reason))
            reason = _REASONS_BY_NUMBER.get(reason, "OTHER")
        if reason != "FINISH_REASON_UNSPECIFIED":
            choice.finish = self.finish(reason, "candidates[].finishReason")
            self.last_event = self.findings.event
            if reason in _FAILED:
                self.findings.add(rules.FINISH_FAILED, "candidates[].finishReason", "an end", reason)

    def _take_piece(self, draft: _Draft, part: _Part, piece: str) -> None:
        joins = type(draft.open_text) is (Reasoning if part.thought else Text)
        if not joins or part.thought_signature or part.function_call or draft.choice.finish:
            self._take_part(draft, part, {})
        else:
            self.token_events.append(self.findings.event)
            draft.pieces[len(draft.choice.parts) - 1].append(piece)

    def _take_part(self, draft: _Draft, part: _Part, extra: Json) -> None:
        choice, signature, call = draft.choice, part.thought_signature, part.function_call
        if part.text or call:
            self.token_events.append(self.findings.event)
            if choice.finish:
                self.findings.add(rules.FINISH_EARLY, "candidates[].content", "nothing after the finish reason", "more")
        if call:
            self._take_call(draft, call, signature or "", extra)
        if part.text or (signature and part.text is not None and not (call or extra)):
            self._take_text(draft, part, part.text or "", {} if call else extra)
        elif not call and (extra or signature):
            choice.parts.append(decode_part(extra | given(thought=part.thought, thoughtSignature=signature)))
            draft.open_text = None
        elif not call and part.text is None:
            self.findings.add(
                rules.SHAPE_DETAIL, "candidates[].content.parts[]", "a text, a call or other data", "none"
            )
        if signature and not _BASE64.fullmatch(signature):
            self.findings.add(rules.GEMINI_SIGNATURE, "thoughtSignature", "base64", quote(signature))

    def _raw_extras(self, position: int, number: int) -> Json:
        """The fields of a part that its shape does not list."""
        if isinstance(self.source, bytes):
            self.source = as_object(parse_object(self.source))
        payload = self.source.get("response") or self.source
        raw = as_object(get_field(payload, f"candidates[{position}].content.parts[{number}]"))
        extra = given(**without(raw, *_Part.__struct_encode_fields__))
        inner = without(as_object(raw.get("functionCall")), *_Call.__struct_encode_fields__)
        return extra | ({"functionCall": inner} if inner else {})

    def _take_text(self, draft: _Draft, part: _Part, piece: str, extra: Json) -> None:
        """Begin a part. Google wants a signed piece back as a part of its own."""
        kind, parts = Reasoning if part.thought else Text, draft.choice.parts
        text = draft.open_text = kind("", extra=extra)
        draft.pieces[len(parts)] = [piece]
        parts.append(text)
        if piece and not self.first_text_event and kind is Text:
            self.first_text_event = self.findings.event
        if part.thought_signature and not part.function_call:
            if isinstance(text, Reasoning):
                text.signature = part.thought_signature
            else:
                text.extra |= {"thoughtSignature": part.thought_signature}
            draft.open_text = None

    def _take_call(self, draft: _Draft, call: _Call, signature: str, extra: Json) -> None:
        arguments, draft.open_text = draft.open_call, None
        if call.name or arguments is None:
            if not call.name:
                self.findings.add(rules.SHAPE_FIELD, f"{_CALL}.name", "a string of length at least 1", "nothing")
            draft.last_call = Call(call.id or "", call.name or "", json_text(call.args or {}), signature, extra=extra)
            draft.choice.parts.append(draft.last_call)
            arguments = PartialArguments(call.args or {})
        for piece in call.partial_args:
            if not arguments.add(piece):
                self.findings.add(
                    rules.SHAPE_FIELD, f"{_CALL}.partialArgs[].jsonPath", "a path", quote(piece.json_path)
                )
        draft.open_call = arguments if call.will_continue else None
        if draft.last_call and not call.will_continue:
            draft.last_call.arguments = arguments.text()

    def stream_error(self, name: bytes, payload: Json) -> None:
        error = payload.get("error")
        code = error.get("code") if isinstance(error, dict) else None
        if next(iter(payload), "") == "error" and type(code) is int and 400 <= code <= 599:
            ERRORS.check_fields(code, payload, self.findings)
        else:
            self.findings.add(
                rules.ERROR_IN_STREAM, "error", "the first key, with a code from 400 to 599", quote(payload)
            )

    def end(self) -> None:
        finished = sum(draft.choice.finish is not None for draft in self.drafts.values())
        ended = finished == len(self.drafts) > 0 and (finished == self.prompt.choices or self.counts)
        if not ended and not self.blocked and self.reply.error is None:
            self.findings.add(
                rules.STREAM_CUT, "", "a finishReason", "the end of the body", "after usage" * bool(self.counts)
            )
        self._complete()

    def _complete(self) -> None:
        for _, draft in sorted(self.drafts.items()):
            choice = draft.choice
            for at, pieces in draft.pieces.items():
                if isinstance(part := choice.parts[at], Text | Reasoning):
                    part.text = self.joined(pieces, "text" if isinstance(part, Text) else "reasoning")
            if draft.open_call:
                choice.calls[-1].arguments = draft.open_call.text().removesuffix("}")  # it never ended
            if choice.finish == "stop" and choice.calls:
                choice.finish = "tool_calls"
            elif choice.finish is None and self.reply.error is None:
                self.findings.add(rules.FINISH_MISSING, "candidates[].finishReason", "a reason", "none")
            self.reply.choices.append(choice)
        if self.blocked and not self.drafts:
            self.reply.choices = [Choice(finish="filter")]
        if self.reply.error is None and self.reply.choices:
            self._take_usage()

    def _take_usage(self) -> None:
        counts = self.counts
        if counts is None or counts == _Counts():
            if not self.blocked and not self.findings.has(rules.SHAPE_FIELD):
                self.findings.add(rules.USAGE_MISSING, "usageMetadata", "the token counts", "none")
            return
        prompt, answer = counts.prompt_token_count or 0, counts.candidates_token_count or 0
        thoughts, tools = counts.thoughts_token_count or 0, counts.tool_use_prompt_token_count or 0
        parts = (prompt, answer, *filter(None, (thoughts, tools)))
        self.check_total("usageMetadata.totalTokenCount", counts.total_token_count or 0, *parts)
        self.reply.usage = Usage(prompt + tools, answer + thoughts, counts.cached_content_token_count or 0, thoughts)
