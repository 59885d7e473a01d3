"""Alterations of HTTP, errors, streams and finish reasons, and some oddities that are legal."""

import json

from msgspec.structs import replace

from llmaccept.wire.analyze import analyze
from llmaccept.wire.error_format import ApiError
from tests.clients.alterations.edits import (
    both,
    counting,
    drop,
    frames,
    insert,
    moved,
    streamed,
    sub,
    twice,
    unstreamed,
    within,
)
from tests.clients.alterations.table import wire
from tests.exchanges import Sample, Unchanged, response_of

FAILURE = "The engine is on fire"
_NESTED = {"error": {"message": FAILURE, "type": "invalid_request_error", "param": None, "code": None}}
_REASON = r'(?<="finish_reason":)"\w+"|(?<="stop_reason":)"\w+"|(?<="finishReason":)"\w+"'
_TOKEN = r'"(?:content|text|delta)":"[^"]|"arguments":"[^"]|partial_json'


def _half(old):
    return old[: len(old) // 2]


def _first_half(sample):
    return sample.with_text(sample.text[: len(sample.text) // 2])


def _other_mode(sample):
    seen = analyze(sample.exchange)
    request = seen.api.encode_request(prompt := replace(seen.prompt, stream=not seen.prompt.stream, usage=True))
    return Sample(replace(sample.exchange, response=response_of(seen.api, request, prompt, seen.reply)))


def _moved(sample):
    if "moved" in (path := sample.exchange.request.path):
        raise Unchanged
    return sample.answered(307, b"").headers(location=f"{path}{'&' if '?' in path else '?'}moved=1")


def _refused(body, status=400):
    return lambda sample: sample.answered(status, body)


def _own_error(sample):
    return analyze(sample.exchange).api.errors.encode(ApiError(400, FAILURE))


def _failing(frame):
    return frames(lambda old: [*_half(old), frame])


# HTTP and errors.
wire("a reset", "", both(_first_half, lambda sample: sample.having(ending="reset")))
wire("a reset after the last event", "", streamed(lambda sample: sample.having(ending="reset")))
wire("a redirect", "", lambda sample: sample.answered(302, b"").headers(location="/login"))
wire("a redirect that keeps the method", "", _moved)
wire("a web page", "", lambda sample: sample.answered(200, b"<html>Sign in</html>").headers(content_type="text/html"))
wire("half a body", "", unstreamed(_first_half))
wire("Latin-1", "", sub("à", "\udce0"))
wire("a byte order mark", "", sub("^", "\ufeff"))
wire("labelled as JSON", "", streamed(lambda sample: sample.headers(content_type="application/json")))
wire("labelled as plain text", "", lambda sample: sample.headers(content_type="text/plain"))
wire("labelled as a stream", "", unstreamed(lambda sample: sample.headers(content_type="text/event-stream")))
wire("the other mode", "", _other_mode)
wire("an error with status 200", "", lambda sample: sample.answered(200, _own_error(sample)), failure=FAILURE)
wire("an error as plain text", "", _refused(FAILURE.encode()), failure=FAILURE)
wire("an error as a detail", "", _refused({"detail": FAILURE}), failure=FAILURE)
wire("an error as a string", "", _refused({"error": FAILURE}), failure=FAILURE)
wire("an error with only a message", "", _refused({"error": {"message": FAILURE}}), failure=FAILURE)
wire("OpenAI's error", "messages gemini", _refused(_NESTED), failure=FAILURE)
wire(
    "a garbled error", "", lambda s: s.answered(400, _own_error(s)).sub(FAILURE, r"\u001f\ufffd\b" * 9), failure=FAILURE
)
wire("an error as a string in the stream", "", _failing(f'data: {{"error":"{FAILURE}"}}'), failure=FAILURE)
wire(
    "OpenAI's error in the stream",
    "responses messages gemini",
    _failing(f"data: {json.dumps(_NESTED)}"),
    failure=FAILURE,
)

# Streams.
wire("an event that is no JSON", "", within(_TOKEN, r"\}$", ""))
wire("no blank lines", "", streamed(sub("\n\n", "\n")))
wire("a cut stream", "", frames(_half))
wire("a stream cut within an event", "", streamed(_first_half))
wire("an empty stream", "", frames(lambda _: []))
wire("no blank line at the end", "", streamed(sub(r"\n\n$", "\n")))
wire("no line break at the end", "", streamed(sub(r"\n\n$", "")))
wire("no blank line at the end, nor [DONE]", "chat", both(drop("DONE"), sub(r"\n\n$", "\n")))
wire("a retry frame", "", insert(1, "retry: 100"))
wire("empty data", "", insert(1, "data:"))
wire("an event without data", "", insert(1, "event: ping"))
wire("a comment after an id", "", both(streamed(sub("data: ", "id: 7\ndata: ")), insert(1, ": ping")))
wire("a stray line", "", insert(1, "keep-alive"))
wire("a comment", "", insert(1, ": keep-alive"))
wire("CRLF", "", streamed(sub("\n", "\r\n")))
wire("no space after data", "", streamed(sub("data: ", "data:")))
wire("an id on each event", "", streamed(sub("data: ", "id: 7\ndata: ")))
wire("data on two lines", "", streamed(sub(r"(?m)^data: \{", "data: {\ndata: ")))
wire("[DONE] at the end", "responses messages gemini", insert(999, "data: [DONE]"))
wire("no [DONE]", "chat", drop("DONE"))
wire("[DONE] twice", "chat", twice("DONE"))
wire("usage after [DONE]", "chat", frames(lambda old: [*old[:-2], old[-1], old[-2]]))
wire("the last event twice", "responses messages", frames(lambda old: [*old, old[-1]]))
wire("a new id for each chunk", "chat", streamed(counting(r'(?<="id":"chatcmpl-)', "%d")))
wire("a new id for the response", "responses", within("response.completed", '"resp_', '"resp_1'))
wire("a new id for each event", "gemini", streamed(counting(r'(?<="responseId":")', "%d")))
wire("a new time for each chunk", "chat", streamed(counting(r'(?<="created":)\d+', "17000000%02d")))
wire("a new model in the last chunk", "chat", within('"usage"', '"mock-inference', '"mock-inference-1'))
wire("a time in milliseconds", "chat responses", sub(r'(?:(?<="created":)|(?<="created_at":))\d+', "1700000000000"))
wire("a time with a fraction", "chat", sub(r'(?<="created":)\d+', "1700000000.5"))
wire("another model", "", sub("mock-inference", "other"))
wire("a tier of its own", "chat", sub('"created"', '"service_tier":"standard","created"'))
wire("a tier of its own", "responses", sub('"service_tier":"default"', '"service_tier":"standard"'))
wire("an unknown event", "responses messages", insert(2, 'event: progress\ndata: {"type":"progress"}'))
wire("no event names", "responses messages", streamed(sub("event: .*\n", "")))
wire("one name for all events", "responses messages", streamed(sub("event: .*\n", "event: message\n")))
wire("named events", "chat gemini", streamed(sub("data: ", "event: message\ndata: ")))

# Endings.
wire("no finish reason", "chat messages gemini", sub(_REASON, "null"))
wire("a finish reason of its own", "chat messages gemini", sub(_REASON, '"FINISHED"'))
wire("OpenAI's finish reasons", "messages gemini", sub(_REASON, '"stop"'))
wire("Anthropic's finish reasons", "chat", sub(_REASON, '"end_turn"'))
wire("an empty finish reason until the end", "chat", streamed(sub('"finish_reason":null', '"finish_reason":""')))
wire("no finish reason until the end", "chat", streamed(sub(',"finish_reason":null', "")))
wire("a finish reason by number", "gemini", sub('"STOP"', "1"))
wire("the finish reason twice", "chat", twice(r'"finish_reason":"'))
wire("the finish reason too early", "chat gemini", moved('"finish_?[rR]eason":"', -1))
wire("a call that ends with a plain stop", "chat", sub('_reason":"tool_calls"', '_reason":"stop"'))
wire("a call that ends with a plain stop", "messages", sub('_reason":"tool_use"', '_reason":"end_turn"'))
wire("an answer that says it calls", "chat", sub('_reason":"stop"', '_reason":"tool_calls"'))
wire("an answer that says it calls", "messages", sub('_reason":"end_turn"', '_reason":"tool_use"'))
wire("a stop sequence that was not asked for", "messages", sub('_reason":"end_turn"', '_reason":"stop_sequence"'))
wire(
    "a failed call",
    "gemini",
    both(
        sub(r'\{"functionCall".*?"thoughtSignature":"[^"]*"\}', '{"text":""}'), sub("STOP", "MALFORMED_FUNCTION_CALL")
    ),
)
