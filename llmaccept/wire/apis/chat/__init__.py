"""OpenAI Chat Completions."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.chat.decode_reply import ChatDecoder
from llmaccept.wire.apis.chat.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.chat.request import decode_prompt, encode_prompt
from llmaccept.wire.capabilities import opt_in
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
    encode_prompt=encode_prompt,
    decoder=ChatDecoder,
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
)
