"""OpenAI Chat Completions."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.chat.decode_reply import ChatDecoder
from llmaccept.wire.apis.chat.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.chat.request import decode_request, encode_request
from llmaccept.wire.model.prompt import CAPABILITIES
from llmaccept.wire.vendors.openai import OPENAI

CHAT = Api(
    name="chat",
    vendor=OPENAI,
    base="/v1",
    routes={"generate": "/chat/completions", "embed": "/embeddings"},
    capabilities=frozenset(CAPABILITIES) - {"echo", "stored_responses", "chained_responses", "token_counting"},
    prompt_field="messages",
    fields=PLAIN_FIELDS,
    encode_request=encode_request,
    decoder=ChatDecoder,
    decode_request=decode_request,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
)
