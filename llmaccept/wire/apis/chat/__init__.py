"""OpenAI Chat Completions."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.chat.decode_reply import ChatDecoder
from llmaccept.wire.apis.chat.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.chat.request import decode_request, encode_request
from llmaccept.wire.capabilities import CAPABILITIES, opt_in
from llmaccept.wire.vendors.openai import OPENAI

CHAT = Api(
    name="chat",
    vendor=OPENAI,
    base="/v1",
    routes={"generate": "/chat/completions", "embed": "/embeddings"},
    capabilities=opt_in(
        "system_prompt history temperature seed stop choices logprobs reasoning steady_reasoning",
        "tools strict_tools single_call images json_mode json_schema embeddings model_list health cors key",
    ),
    prompt_field="messages",
    fields=PLAIN_FIELDS,
    encode_request=encode_request,
    decoder=ChatDecoder,
    decode_request=decode_request,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
)
