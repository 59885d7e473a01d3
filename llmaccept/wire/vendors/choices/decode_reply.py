"""Decoding the envelope of replies and chunks, usage, log probabilities and [DONE].

A legal stream, in which every chunk has the same id:

    chunks with deltas, for each choice up to one with its finish reason
    one chunk with usage and no choices, if that was asked for
    [DONE]
"""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, TypeVar

from msgspec import UNSET, Struct, UnsetType

from llmaccept.wire import rules
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Finish, Logprob, Usage
from llmaccept.wire.shape import ABSENT, DETAIL, Count, Name, Shape
from llmaccept.wire.sse import DONE
from llmaccept.wire.vendors.openai import ERRORS, ServiceTier, UnixSeconds

E = TypeVar("E", bound="Envelope")


class _Details(Struct):
    cached_tokens: Annotated[Count | None, DETAIL] = None
    reasoning_tokens: Annotated[Count | None, DETAIL] = None


class _Usage(Struct):
    prompt_tokens: Count
    completion_tokens: Count
    total_tokens: Count
    prompt_tokens_details: Annotated[_Details | None, DETAIL] = None
    completion_tokens_details: Annotated[_Details | None, DETAIL] = None


class TokenLogprob(Struct):
    """One token's log probability, as OpenAI gives it."""

    token: str
    logprob: float
    top_logprobs: Annotated[list[Any] | None, DETAIL] = None
    id: Any = None  # llama.cpp's

    def plain(self) -> Logprob:
        return Logprob(self.token, self.logprob, len(self.top_logprobs or ()))


class _SGLang(Struct):
    output_ids: list[list[int]] | None = None


class Envelope(Struct, kw_only=True, gc=False):
    """What a reply and a chunk have around their choices."""

    id: Name
    created: UnixSeconds
    model: Annotated[Name, DETAIL]
    service_tier: Any = None  # checked once, so that a server with its own tiers stays on the fast path
    usage: _Usage | None = None
    error: Any = None
    sglext: _SGLang | None = None


_TIER = Shape[ServiceTier | None](Annotated[ServiceTier | None, DETAIL])


class Draft:
    """A choice as it streams in."""

    __slots__ = ("choice", "text")

    def __init__(self) -> None:
        self.choice = Choice()
        self.text: list[str] = []


class ChunkDecoder(Decoder):
    """Follows the envelope, the usage and the end. A subclass takes the choices."""

    FINISH: ClassVar[dict[str, Finish]] = {"stop": "stop", "length": "length", "content_filter": "filter"}

    def __init__(self, prompt: Prompt, findings: Findings) -> None:
        super().__init__(prompt, findings)
        self.drafts: dict[int, Any] = {}
        self.head: tuple[str, int, str] | None = None
        self.usage: _Usage | None = None
        self.usage_alone = False
        self.usage_chunks = 0
        self.usage_erased_at = 0
        self.settled = False  # set by whatever makes a later chunk worth a second look

    @abstractmethod
    def new_draft(self) -> Draft: ...

    @abstractmethod
    def complete(self, draft: Any, text: str) -> None:
        """Fill in the draft's choice, now that the stream is over."""

    def chunk(self, shape: Shape[E], name: bytes, data: bytes) -> E | None:
        try:
            chunk: E | None = shape.decode(data)
        except (ValueError, RecursionError):
            chunk = None
        if chunk is None or chunk.error:
            chunk = self._unusual_chunk(shape, name, data)
            if chunk is None:
                return None
        if (chunk.id, chunk.created, chunk.model) != self.head:
            self._check_head(chunk)
        if self.settled or chunk.usage or chunk.sglext:
            self._take_extras(chunk)
        return chunk

    def _unusual_chunk(self, shape: Shape[E], name: bytes, data: bytes) -> E | None:
        if data.strip() == DONE:
            if self.last_event:
                self.findings.add(rules.STREAM_DONE_MARKER, "", "one [DONE]", "a second")
            self.last_event, self.settled = self.findings.event, True
            return None
        payload = self.payload(name, data)
        # Azure sends the verdicts of its content filter in chunks with blank fields.
        if payload is None or (payload.get("id") == "" and payload.get("object") == ""):
            return None
        only_usage = payload.get("usage") is not None and not payload.get("choices")
        return shape.fit(payload, self.findings, owner="the usage chunk" if only_usage else "")

    def _check_head(self, chunk: Envelope) -> None:
        head = (chunk.id, chunk.created, chunk.model)
        for field, old, new in zip(("id", "created", "model"), self.head or head, head, strict=True):
            if old != new and not {old, new} & {"", ABSENT}:
                self.findings.add(rules.STREAM_METADATA, field, quote(old), quote(new))
                break
        self.head = head
        _TIER.fit(chunk.service_tier, self.findings, "service_tier")
        self.reply.id, self.reply.model = self.reply.id or chunk.id, self.reply.model or chunk.model

    def _take_extras(self, chunk: Any) -> None:
        if self.last_event:
            self.findings.add(rules.STREAM_AFTER_END, "", "nothing after [DONE]", "another chunk")
        if chunk.sglext and chunk.sglext.output_ids:
            self.reply.token_ids = [token for ids in chunk.sglext.output_ids for token in ids]
        if chunk.usage:
            self.usage_chunks += 1
            if self.usage and chunk.usage.completion_tokens < self.usage.completion_tokens and self.prompt.choices == 1:
                counts = f"at least {self.usage.completion_tokens}", str(chunk.usage.completion_tokens)
                self.findings.add(rules.USAGE_FALLS, "usage.completion_tokens", *counts)
            self.usage, self.usage_alone, self.usage_erased_at, self.settled = chunk.usage, not chunk.choices, 0, True
        elif self.usage and not chunk.sglext:
            self.usage_erased_at = self.findings.event

    def draft(self, index: int) -> Any:
        """The draft of a choice that has none under this index yet."""
        if not 0 <= index < self.prompt.choices:
            if index != ABSENT:
                self.findings.add(rules.CHOICE_INDEX, "choices[].index", f"0 to {self.prompt.choices - 1}", str(index))
            index = 0
        return self.drafts.get(index) or self.drafts.setdefault(index, self.new_draft())

    def take_finish(self, choice: Choice, word: str | UnsetType | None) -> None:
        if word is UNSET:
            self.findings.add(rules.SHAPE_DETAIL, "choices[].finish_reason", "a string or null", "nothing")
        elif word == "":
            self.findings.add(rules.SHAPE_DETAIL, "choices[].finish_reason", "a reason or null", '""')
        elif word is not None:
            finish = self.finish(word, "choices[].finish_reason")
            if choice.finish is not None:
                self.findings.once(
                    rules.FINISH_EARLY, "choices[].finish_reason", "one reason", f"a second: {quote(word)}"
                )
            choice.finish = finish

    def take_token_ids(self, ids: Iterable[int]) -> None:
        if ids := list(ids):
            if self.reply.token_ids is None:
                self.reply.token_ids = []
            self.reply.token_ids += ids

    def take_logprobs(self, choice: Choice, entries: list[TokenLogprob], has_ids: bool) -> None:
        choice.logprobs += [entry.plain() for entry in entries]
        if not has_ids:
            written = (
                entry.token.removeprefix("token_id:") for entry in entries if entry.token.startswith("token_id:")
            )
            ids = [entry.id for entry in entries if type(entry.id) is int]
            self.take_token_ids(ids or [int(digits) for digits in written if digits.isdecimal() and len(digits) < 12])

    def take_unstreamed(self, body: Envelope, indexes: list[int]) -> None:
        self.reply.id, self.reply.model = body.id, body.model
        _TIER.fit(body.service_tier, self.findings, "service_tier")
        if ABSENT not in indexes and sorted(indexes) != list(range(len(indexes))):
            self.findings.add(rules.CHOICE_INDEX, "choices[].index", "each index from 0, once", quote(indexes))
        if body.usage is None:
            self.findings.add(rules.USAGE_MISSING, "usage", "the token counts", "nothing")
        else:
            self._take_usage(body.usage)

    def _take_usage(self, usage: _Usage) -> None:
        self.check_total("usage.total_tokens", usage.total_tokens, usage.prompt_tokens, usage.completion_tokens)
        cached = (usage.prompt_tokens_details or _Details()).cached_tokens or 0
        reasoning = (usage.completion_tokens_details or _Details()).reasoning_tokens or 0
        self.reply.usage = Usage(usage.prompt_tokens, usage.completion_tokens, cached, reasoning)

    def stream_error(self, name: bytes, payload: Json) -> None:
        if isinstance(payload.get("error"), dict) and isinstance(payload["error"].get("message"), str):
            ERRORS.check_fields(0, payload, self.findings)
        else:
            self.findings.add(rules.ERROR_IN_STREAM, "error", "an object with a message", quote(payload))

    def end(self) -> None:
        for _, draft in sorted(self.drafts.items()):
            self.complete(draft, self.joined(draft.text, "text"))
            self.reply.choices.append(draft.choice)
        if self.reply.error is not None:
            return
        finished = bool(self.drafts) and all(choice.finish for choice in self.reply.choices)
        if not finished and not self.last_event:
            self.findings.add(rules.STREAM_CUT, "", "a finish reason and [DONE]", "the end of the body")
        elif not finished and self.drafts:
            self.findings.add(rules.FINISH_MISSING, "choices[].finish_reason", "a reason before [DONE]", "none")
        elif not self.last_event:
            self.findings.add(rules.STREAM_DONE_MARKER, "", "[DONE]", "the end of the body")
        self._check_stream_usage()

    def _check_stream_usage(self) -> None:
        findings, usage = self.findings, self.usage
        if not self.prompt.usage:
            if usage:
                findings.add(rules.USAGE_PLACEMENT, "usage", "none, as none was asked for", "usage")
            if usage and usage.total_tokens > 0 and not self.usage_erased_at:
                self._take_usage(usage)
        elif usage is None:
            findings.add(rules.USAGE_MISSING, "usage", "the token counts that were asked for", "none")
        else:
            self._take_usage(usage)
            if self.usage_erased_at:
                findings.add(
                    rules.USAGE_ERASED, "usage", "it in the last chunk", f"none in event {self.usage_erased_at}"
                )
            elif not self.usage_alone:
                findings.add(rules.USAGE_PLACEMENT, "choices", "[] beside the usage", "a choice")
            elif self.usage_chunks > 1 and not self.prompt.running_usage and not findings.has(rules.USAGE_FALLS):
                findings.add(rules.USAGE_PLACEMENT, "usage", "it in one chunk", f"it in {self.usage_chunks}")
