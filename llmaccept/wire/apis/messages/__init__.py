"""Anthropic Messages."""

from llmaccept.wire.api import PLAIN_FIELDS, Api, Counting
from llmaccept.wire.apis.messages.decode_reply import MessagesDecoder
from llmaccept.wire.apis.messages.encode_reply import render, render_stream
from llmaccept.wire.apis.messages.request import parse, spell, spell_count
from llmaccept.wire.model.prompt import CAPABILITIES
from llmaccept.wire.vendors.anthropic import ANTHROPIC

_LACKS = {"seed", "choices", "logprobs", "echo", "json_mode", "stored_responses", "chained_responses", "embeddings"}

MESSAGES = Api(
    name="messages",
    vendor=ANTHROPIC,
    base="/v1",
    routes={"generate": "/messages", "count": "/messages/count_tokens"},
    capabilities=frozenset(CAPABILITIES) - _LACKS,
    key_header="x-api-key",
    prompt_field="messages",
    reports_stop_sequence=True,
    fields=PLAIN_FIELDS,
    spell=spell,
    decoder=MessagesDecoder,
    counting=Counting(spell_count, "input_tokens"),
    parse=parse,
    render=render,
    render_stream=render_stream,
)
