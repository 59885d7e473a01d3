"""Alterations of Messages."""

from tests.clients.alterations.edits import (
    both,
    drop,
    insert,
    moved,
    streamed,
    sub,
    twice,
)
from tests.clients.alterations.table import call_in, wire

for _event in ("message_start", "content_block_start", "content_block_stop", "message_delta", "message_stop"):
    wire(f"no {_event}", "messages", drop(f"event: {_event}"))
wire("message_start twice", "messages", twice("event: message_start"))
wire("message_delta twice", "messages", twice("event: message_delta"))
wire("content_block_start twice", "messages", twice("event: content_block_start"))
wire("content_block_stop twice", "messages", twice("event: content_block_stop"))
wire("blocks under one index", "messages", streamed(sub('"index":1', '"index":0')))
wire("blocks numbered from 1", "messages", streamed(both(sub('"index":1', '"index":2'), sub('"index":0', '"index":1'))))
wire("a block that stops late", "messages", moved("content_block_stop", 1))
wire("a block that stops early", "messages", moved('content_block_stop","index":1', -1))
wire("the last block is left open", "messages", drop('content_block_stop","index":1'))
wire("the stop reason too early", "messages", moved("event: message_delta", -2))
wire("arguments as text deltas", "messages", sub('"input_json_delta","partial_json"', '"text_delta","text"'))
wire("text as thinking deltas", "messages", sub('"text_delta","text"', '"thinking_delta","thinking"'))
wire("thinking as text deltas", "messages", sub('"thinking_delta","thinking"', '"text_delta","text"'), unsigned=True)
wire("an unknown delta", "messages", sub("thinking_delta", "reasoning_delta"), unsigned=True)
wire("an unknown block", "messages", sub('"type":"thinking"', '"type":"musing"'), unsigned=True)
wire("the signature twice", "messages", twice("signature_delta"), unsigned=True)
wire("the signature too early", "messages", moved("signature_delta", -1), unsigned=True)
wire("no signature", "messages", both(streamed(sub(',"signature":""', "")), drop("signature_delta")), unsigned=True)
wire("a call's id with a colon", "messages", sub('"call_', '"functions.read:'))
wire(
    "text in its block's opening",
    "messages",
    streamed(both(sub('"type":"text","text":""', '"type":"text","text":"The"'), drop('"text_delta","text":"The"'))),
)
wire(
    "arguments in their block's opening",
    "messages",
    streamed(lambda s: s.sub(r'"input":\{\}', f'"input":{call_in(s).arguments}').drop("input_json_delta")),
)
_EARLY = '{"type":"message_delta","delta":{"stop_reason":null,"stop_sequence":null},"usage":{"output_tokens":999}}'
wire("usage that falls", "messages", insert(-2, f"event: message_delta\ndata: {_EARLY}"))
