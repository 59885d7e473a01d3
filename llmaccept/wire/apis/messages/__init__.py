"""Anthropic Messages."""

import re

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.api_parts import Counting, KeyStyle
from llmaccept.wire.apis.messages.decode_reply import MessagesDecoder
from llmaccept.wire.apis.messages.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.messages.request import decode_prompt, encode_count, encode_prompt
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.shape import json_text
from llmaccept.wire.sse import EventStream
from llmaccept.wire.vendors import anthropic

_OWN_FIELDS = re.compile(r'"(?:input_schema|stop_sequences|tool_use_id|thinking|system|cache_control)":')

API = Api(
    name="messages",
    base="/v1",
    routes={"generate": "/messages", "count": "/messages/count_tokens"},
    capabilities=opt_in(
        "system_prompt history temperature stop reasoning steady_reasoning",
        "tools strict_tools single_call images json_schema token_counting model_list health cors key",
    ),
    lookalikes=r"/(?:threads|conversations|completions)/(?!v1/)[^/]+/messages",  # OpenAI's stored messages
    claims=lambda request: request.header("anthropic-version") is not None,
    headers={"anthropic-version": anthropic.OLD_VERSION},
    keys=KeyStyle("x-api-key", also_bearer=True),
    owns_body=lambda body: _OWN_FIELDS.search(json_text(body)) is not None,
    prompt_field="messages",
    reports_stop_sequence=True,
    fields=PLAIN_FIELDS,
    encode_prompt=encode_prompt,
    decoder=MessagesDecoder,
    counting=Counting(encode_count, "input_tokens"),
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    framings=(EventStream(),),
    errors=anthropic.ERRORS,
    models=anthropic.MODELS,
)
