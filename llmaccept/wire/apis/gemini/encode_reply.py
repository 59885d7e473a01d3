"""Gemini replies and streams, for the mock."""

from collections.abc import Iterator

from llmaccept.wire.api import Split
from llmaccept.wire.apis.gemini.conversation import encode_part
from llmaccept.wire.fields import without
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Reasoning, Text
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Logprob, Reply, Usage
from llmaccept.wire.shape import given

_REASONS = {"stop": "STOP", "tool_calls": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}


def encode_reply(_prompt: Prompt, reply: Reply) -> Json:
    candidates = [
        _candidate(index, list(map(encode_part, choice.parts)), choice.logprobs, _REASONS.get(choice.finish or ""))
        for index, choice in enumerate(reply.choices)
    ]
    return _payload(reply, candidates) | _usage(reply.usage)


def encode_stream(_prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    def event(index: int, part: Json, logprobs: list[Logprob] | None = None) -> Event:
        return Event(_payload(reply, [_candidate(index, [part], logprobs)]), tokens=True)

    for index, choice in enumerate(reply.choices):
        covering = choice.logprobs_by_delta()
        for part in choice.parts:
            encoded = encode_part(part)
            if not isinstance(part, Text | Reasoning):
                yield event(index, encoded)
                continue
            pieces, unsigned = split(part.text), without(encoded, "thoughtSignature")
            for position, piece in enumerate(pieces, 1):
                logprobs = covering(piece) if choice.logprobs and isinstance(part, Text) else None
                yield event(index, {**(encoded if position == len(pieces) else unsigned), "text": piece}, logprobs)
        last = _payload(reply, [_candidate(index, [{"text": ""}], None, _REASONS.get(choice.finish or ""))])
        yield Event(last | _usage(reply.usage) if choice is reply.choices[-1] else last)


def _payload(reply: Reply, candidates: list[Json]) -> Json:
    return {"candidates": candidates, "modelVersion": reply.model, "responseId": reply.id}


def _candidate(index: int, parts: list[Json], logprobs: list[Logprob] | None, finish: str | None = None) -> Json:
    candidate: Json = {"content": {"role": "model", "parts": parts}, "index": index}
    if finish:
        candidate["finishReason"] = finish
    if logprobs:
        candidate["logprobsResult"] = {
            "chosenCandidates": [_token(entry.token, entry.logprob) for entry in logprobs],
            "topCandidates": [{"candidates": [_token(*pair) for pair in entry.ranked()]} for entry in logprobs],
        }
    return candidate


def _token(token: str, logprob: float) -> Json:
    return {"token": token, "logProbability": logprob}


def _usage(usage: Usage | None) -> Json:
    if usage is None:
        return {}
    counts = given(
        promptTokenCount=usage.input,
        candidatesTokenCount=usage.output - usage.reasoning,
        thoughtsTokenCount=usage.reasoning or None,
        cachedContentTokenCount=usage.cached or None,
        totalTokenCount=usage.input + usage.output,
    )
    return {"usageMetadata": counts}
