"""Anthropic Messages."""

from llmaccept.wire.api import PLAIN_FIELDS, Api, Counting
from llmaccept.wire.apis.messages.decode_reply import MessagesDecoder
from llmaccept.wire.apis.messages.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.messages.request import decode_prompt, encode_count, encode_prompt
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.vendors.anthropic import ANTHROPIC

MESSAGES = Api(
    name="messages",
    vendor=ANTHROPIC,
    base="/v1",
    routes={"generate": "/messages", "count": "/messages/count_tokens"},
    capabilities=opt_in(
        "system_prompt history temperature stop reasoning steady_reasoning",
        "tools strict_tools single_call images json_schema token_counting model_list health cors key",
    ),
    key_header="x-api-key",
    prompt_field="messages",
    reports_stop_sequence=True,
    fields=PLAIN_FIELDS,
    encode_prompt=encode_prompt,
    decoder=MessagesDecoder,
    counting=Counting(encode_count, "input_tokens"),
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
)
