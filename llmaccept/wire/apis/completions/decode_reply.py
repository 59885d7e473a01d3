"""Decoding Completions replies and streams, which share one shape. The chunks come as `ChunkDecoder` expects."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Struct, UnsetType

from llmaccept.wire import rules
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.shape import DETAIL, Count, Shape
from llmaccept.wire.vendors.choices.decode_reply import ChunkDecoder, Draft, Envelope, TokenLogprob


class _Logprobs(Struct):
    tokens: list[str] | None = None
    token_logprobs: list[float | None] | None = None
    top_logprobs: list[Any] | None = None
    content: list[TokenLogprob] | None = None  # llama.cpp uses Chat's layout


class _Choice(Struct, gc=False):
    index: Count
    text: str
    finish_reason: str | UnsetType | None = UNSET
    logprobs: _Logprobs | None = None
    token_ids: list[int] | None = None


class _Completion(Envelope):
    object: Annotated[Literal["text_completion"], DETAIL]
    choices: list[_Choice]


_COMPLETION = Shape[_Completion](_Completion)


class CompletionsDecoder(ChunkDecoder):
    """Each choice is one text."""

    def new_draft(self) -> Draft:
        return Draft()

    def complete(self, draft: Draft, text: str) -> None:
        draft.choice.text = text

    def unstreamed(self, body: Json) -> None:
        reply = _COMPLETION.fit(body, self.findings)
        self.take_unstreamed(reply, [choice.index for choice in reply.choices])
        for item in sorted(reply.choices, key=lambda choice: choice.index):
            draft = Draft()
            draft.choice.text = item.text
            self._take_tokens(draft, item)
            if item.finish_reason:
                self.take_finish(draft.choice, item.finish_reason)
            else:
                self.findings.add(rules.FINISH_MISSING, "choices[].finish_reason", "a reason", "none")
            self.reply.choices.append(draft.choice)

    def event(self, name: bytes, data: bytes) -> None:
        chunk = self.chunk(_COMPLETION, name, data)
        if chunk is None:
            return
        for item in chunk.choices:
            draft = self.drafts.get(item.index) or self.draft(item.index)
            if item.logprobs or item.token_ids:
                self._take_tokens(draft, item)
            # A server that was told not to detokenize streams ids alone.
            if item.text or (item.token_ids and not item.finish_reason):
                draft.text.append(item.text)
                self.token_events.append(self.findings.event)
                self.first_text_event = self.first_text_event or self.findings.event
                if draft.choice.finish:
                    self.findings.once(rules.FINISH_EARLY, "choices[].text", "nothing after the finish reason", "more")
            if item.finish_reason is not None:
                self.take_finish(draft.choice, item.finish_reason)

    def _take_tokens(self, draft: Draft, item: _Choice) -> None:
        self.take_token_ids(item.token_ids or ())
        if not (logprobs := item.logprobs):
            return
        entries = logprobs.content or []
        if logprobs.tokens:
            values, tops = logprobs.token_logprobs or [], logprobs.top_logprobs or [None] * len(logprobs.tokens)
            if not len(logprobs.tokens) == len(values) == len(tops):
                lengths = f"{len(logprobs.tokens)}, {len(values)} and {len(tops)}"
                self.findings.add(rules.LOGPROBS_VALUES, "choices[].logprobs", "lists of one length", lengths)
            entries = [
                TokenLogprob(token, value or 0.0, list(top) if isinstance(top, dict) else None)
                for token, value, top in zip(logprobs.tokens, values, tops, strict=False)
            ]
        elif entries:
            self.findings.add(rules.SHAPE_DETAIL, "choices[].logprobs.tokens", "a list", "Chat's layout")
        self.take_logprobs(draft.choice, entries, has_ids=bool(item.token_ids))
