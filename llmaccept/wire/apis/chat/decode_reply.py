"""Decoding Chat replies and streams.

The chunks come as `ChunkDecoder` expects. A choice names its role once. A call gives its index in every fragment, and
its id, type and name in the first.
"""

from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

from msgspec import UNSET, Struct, UnsetType, field

from llmaccept.wire import rules
from llmaccept.wire.apis.chat.conversation import INPUT_FIELDS
from llmaccept.wire.fields import as_list, as_object, get_field, merged, pop_field, without
from llmaccept.wire.findings import quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, CallKind, Reasoning, Text
from llmaccept.wire.model.reply import Finish
from llmaccept.wire.shape import DETAIL, Count, Shape, given, parse_object
from llmaccept.wire.vendors.choices.decode_reply import ChunkDecoder, Draft, Envelope, TokenLogprob


class _Function(Struct, gc=False):
    name: str | None = None
    arguments: str | None = None


class _Custom(Struct, gc=False):
    name: str | None = None
    arguments: str | None = field(default=None, name="input")


class _Call(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: _Function | None = None
    custom: _Custom | None = None
    extra_content: Any = None  # Gemini's signature, which must go back


class _Delta(Struct, gc=False):
    role: str | None = None
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    # Gemini's and OpenRouter's signatures, which must go back.
    extra_content: Any = None
    reasoning_details: Any = None


class _Logprobs(Struct):
    content: list[TokenLogprob] | None = None


class _ChunkChoice(Struct, gc=False):
    index: Count
    delta: _Delta
    finish_reason: str | UnsetType | None = UNSET
    logprobs: _Logprobs | None = None
    token_ids: list[int] | None = None


class _CompletionChoice(Struct):
    index: Count
    message: _Delta
    logprobs: _Logprobs | None = None  # OpenAI leaves it out for models that reason
    finish_reason: str | None = None
    token_ids: list[int] | None = None
    response_token_ids: list[int] | None = None


class _Chunk(Envelope):
    object: Literal["chat.completion.chunk"]
    choices: list[_ChunkChoice]


class _Completion(Envelope):
    object: Annotated[Literal["chat.completion"], DETAIL]
    choices: list[_CompletionChoice]


_CHUNK, _COMPLETION = Shape[_Chunk](_Chunk), Shape[_Completion](_Completion)


class _CallDraft(Struct):
    id: str = ""
    has_id: bool = False  # if only an empty one
    type: str = ""
    name: str = ""
    arguments: list[str] = []
    extra: Json = {}


class _ChatDraft(Draft):
    __slots__ = ("calls", "reasoning", "reasoning_field", "refusal", "role")

    def __init__(self) -> None:
        super().__init__()
        self.role = ""
        self.reasoning: list[str] = []
        self.reasoning_field = ""
        self.refusal = ""
        self.calls: list[_CallDraft] = []


class ChatDecoder(ChunkDecoder):
    """Each choice is one message: reasoning, text, a refusal, then calls."""

    FINISH: ClassVar[dict[str, Finish]] = {**ChunkDecoder.FINISH, "tool_calls": "tool_calls", "function_call": "other"}

    def new_draft(self) -> Draft:
        return _ChatDraft()

    def unstreamed(self, body: Json) -> None:
        reply = _COMPLETION.fit(body, self.findings)
        self.take_unstreamed(reply, [choice.index for choice in reply.choices])
        readable = not self.findings.has(rules.SHAPE_FIELD)
        for raw in body["choices"] if readable else ():
            for key in sorted({"content", "refusal"} - raw["message"].keys()):
                self.findings.add(rules.SHAPE_DETAIL, f"choices[].message.{key}", "a string or null", "nothing")
            if raw["message"].get("tool_calls") == []:  # which OpenAI refuses when the message is sent back
                self.findings.add(rules.SHAPE_DETAIL, "choices[].message.tool_calls", "calls, or no such field", "[]")
        for at, item in sorted(enumerate(reply.choices), key=lambda pair: pair[1].index):
            draft, message = _ChatDraft(), as_object(as_object(body["choices"][at]).get("message"))
            for position, call in enumerate(item.message.tool_calls or ()):
                call.index = position
            self._take_delta(draft, item.message, message)
            self._take_tokens(draft, item.logprobs, item.token_ids or item.response_token_ids)
            if item.finish_reason:
                self.take_finish(draft.choice, item.finish_reason)
            elif readable:
                self.findings.add(rules.FINISH_MISSING, "choices[].finish_reason", "a reason", "none")
            self.complete(draft, item.message.content or "")
            modelled = ["role", *(key for key in ("content", "refusal", "tool_calls") if message.get(key))]
            draft.choice.extra = without(message, *modelled, draft.reasoning_field)
            self.reply.choices.append(draft.choice)

    def event(self, name: bytes, data: bytes) -> None:
        chunk = self.chunk(_CHUNK, name, data)
        if chunk is None:
            return
        for item in chunk.choices:
            draft = self.drafts.get(item.index) or self.draft(item.index)
            delta = item.delta
            carried = bool(delta.content)
            if carried:
                draft.text.append(delta.content)
                self.first_text_event = self.first_text_event or self.findings.event
            if (
                delta.role is not None
                or delta.tool_calls
                or delta.reasoning_content
                or delta.reasoning
                or delta.refusal
            ):
                raw = {}
                if delta.tool_calls and any(map(_may_have_extras, delta.tool_calls)):
                    raw = as_object(get_field(parse_object(data), f"choices[{chunk.choices.index(item)}].delta"))
                carried |= self._take_delta(draft, delta, raw)
            if delta.extra_content or delta.reasoning_details:
                _keep_signatures(draft.choice.extra, delta)
            if item.logprobs or item.token_ids:
                self._take_tokens(draft, item.logprobs, item.token_ids)
            if carried:
                self.token_events.append(self.findings.event)
                if draft.choice.finish:
                    self.findings.once(rules.FINISH_EARLY, "choices[].delta", "nothing after the finish reason", "more")
            if item.finish_reason is not None:
                self.take_finish(draft.choice, item.finish_reason)

    def _take_tokens(self, draft: Draft, logprobs: _Logprobs | None, ids: list[int] | None) -> None:
        self.take_token_ids(ids or ())
        if logprobs and logprobs.content:
            self.take_logprobs(draft.choice, logprobs.content, has_ids=bool(ids))

    def _take_delta(self, draft: _ChatDraft, delta: _Delta, raw: Json) -> bool:
        """Take all but the text. Returns whether that held generated tokens. `raw` is the delta as it came, or {}."""
        if delta.role == "":
            self.findings.add(rules.SHAPE_DETAIL, "choices[].delta.role", '"assistant" or nothing', '""')
        elif delta.role:
            if delta.role != "assistant":
                self.findings.add(rules.CHAT_ROLE, "role", '"assistant"', quote(delta.role), "wrong")
            elif draft.role:
                self.findings.add(rules.CHAT_ROLE_REPEATED, "choices[].delta.role", "it in one delta", "it again")
            draft.role = delta.role
        if reasoning := delta.reasoning_content or delta.reasoning:
            draft.reasoning.append(reasoning)
            draft.reasoning_field = "reasoning_content" if delta.reasoning_content else "reasoning"
        draft.refusal += delta.refusal or ""
        carried = bool(reasoning or delta.refusal)
        if delta.tool_calls and len(delta.tool_calls) > 1 and not draft.calls:
            self._check_opening(delta.tool_calls)
        for position, fragment in enumerate(delta.tool_calls or ()):
            function = fragment.function or fragment.custom or _Function()
            call = self._call_for(draft.calls, fragment, function)
            if fragment.id or function.name:
                self._take_head(call, fragment.id, function.name)
            call.has_id |= fragment.id is not None
            call.type = fragment.type or call.type
            if raw:
                call.extra = merged(call.extra, _extras(as_object(raw["tool_calls"][position])))
            if function.arguments:
                call.arguments.append(function.arguments)
                carried = True
        return carried

    def _check_opening(self, fragments: list[_Call]) -> None:
        """The SDK keeps a choice's first list of fragments as it is, and only merges later ones by their index."""
        for before, fragment in pairwise(fragments):
            if fragment.index is not None and fragment.index == before.index and not fragment.id:
                self.findings.add(rules.TOOLS_FRAGMENT_REPEATED, "tool_calls", "each index once", "one twice")

    def _call_for(self, calls: list[_CallDraft], fragment: _Call, function: _Function | _Custom) -> _CallDraft:
        index = fragment.index
        if index is not None and 0 <= index < len(calls):
            call = calls[index]
            begins_anew = function.name and call.name and (fragment.id or call.id) != call.id
            if not (begins_anew and parse_object("".join(call.arguments)) is not None):
                return call
        if index != len(calls):
            missing = "missing in a call's head" if function.name else "missing in its arguments"
            way = missing if index is None else "reused" if index < len(calls) else "skipped"
            self.findings.add(rules.TOOLS_INDEX, "tool_calls[].index", str(len(calls)), quote(index), way)
            if calls and not function.name:
                return calls[-1]
        calls.append(_CallDraft())
        return calls[-1]

    def _take_head(self, call: _CallDraft, id: str | None, name: str | None) -> None:
        for place, old, new in (("id", call.id, id), ("function.name", call.name, name)):
            if old and new:
                self.findings.once(
                    rules.TOOLS_HEAD_REPEATED,
                    f"tool_calls[].{place}",
                    f"only {quote(old)}",
                    quote(new),
                    "changed" * (old != new),
                )
        call.id, call.name = call.id or id or "", call.name or name or ""

    def complete(self, draft: _ChatDraft, text: str) -> None:
        choice, readable = draft.choice, not self.findings.has(rules.SHAPE_FIELD)
        if not draft.role and readable:
            self.findings.add(rules.CHAT_ROLE, "role", '"assistant"', "none")
        if reasoning := self.joined(draft.reasoning, "reasoning"):
            choice.parts.append(Reasoning(reasoning, extra={draft.reasoning_field: reasoning}))
        if text:
            choice.parts.append(Text(text))
        if draft.refusal:
            choice.parts.append(Text(draft.refusal, refusal=True))
        for call in draft.calls:
            kind: CallKind = "custom" if call.type == "custom" else "function"
            for place, value in (("id", call.id), (f"{kind}.name", call.name)):
                if not value and readable:
                    self.findings.once(
                        rules.TOOLS_HEAD,
                        f"tool_calls[].{place}",
                        "a value",
                        "none",
                        "empty" * (place == "id" and call.has_id),
                    )
            if call.type != kind and readable:
                self.findings.once(
                    rules.TOOLS_HEAD,
                    "tool_calls[].type",
                    '"function"',
                    quote(call.type or None),
                    "wrong" * bool(call.type),
                )
            choice.parts.append(Call(call.id, call.name, "".join(call.arguments), kind=kind, extra=call.extra))
        if draft.calls and choice.finish == "stop" and self.prompt.tool_choice in (None, "auto"):
            self.findings.add(rules.FINISH_CALLS_UNREPORTED, "choices[].finish_reason", '"tool_calls"', '"stop"')


def _keep_signatures(extra: Json, delta: _Delta) -> None:
    if isinstance(delta.extra_content, dict):
        extra["extra_content"] = extra.get("extra_content", {}) | delta.extra_content
    for piece in map(as_object, as_list(delta.reasoning_details)):
        details = extra.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        same = all(piece.get(name) == last.get(name) for name in ("type", "index"))
        if same and (name := next((n for n in ("text", "summary") if isinstance(last.get(n), str)), None)):
            last |= given(**piece) | {name: last[name] + pop_field(piece, name, "")}
        else:
            details.append(piece)


def _may_have_extras(fragment: _Call) -> bool:
    """The many fragments that only add to the arguments are not parsed again."""
    function = fragment.function or fragment.custom
    return bool(fragment.id or fragment.extra_content or not (function and function.arguments))


def _extras(call: Json) -> Json:
    inner = {kind: without(as_object(call.get(kind)), "name", text) for kind, text in INPUT_FIELDS.items()}
    return without(call, "index", "id", "type", *inner) | {kind: fields for kind, fields in inner.items() if fields}
