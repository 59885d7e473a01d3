"""Anthropic Messages."""

from llmaccept.wire.api import PLAIN_FIELDS, Api, Counting
from llmaccept.wire.apis.messages.decode_reply import MessagesDecoder
from llmaccept.wire.apis.messages.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.messages.request import decode_request, encode_count, encode_request
from llmaccept.wire.capabilities import CAPABILITIES, opt_in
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
    encode_request=encode_request,
    decoder=MessagesDecoder,
    counting=Counting(encode_count, "input_tokens"),
    decode_request=decode_request,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
)
