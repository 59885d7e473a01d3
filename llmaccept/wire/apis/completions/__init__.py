"""OpenAI's legacy Completions: raw text in, raw text out."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.completions.decode_reply import CompletionsDecoder
from llmaccept.wire.apis.completions.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.completions.request import decode_request, encode_request
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.vendors.openai import OPENAI

COMPLETIONS = Api(
    name="completions",
    vendor=OPENAI,
    base="/v1",
    routes={"generate": "/completions"},
    capabilities=opt_in(
        "temperature seed stop choices logprobs echo health cors key",
    ),
    prompt_field="prompt",
    default_tokens=16,
    fields=PLAIN_FIELDS,
    encode_request=encode_request,
    decoder=CompletionsDecoder,
    decode_request=decode_request,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
)
