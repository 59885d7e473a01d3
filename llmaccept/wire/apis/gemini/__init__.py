"""Google Gemini, on its own paths and on those of Vertex."""

from llmaccept.wire.api import Api, Counting
from llmaccept.wire.apis.gemini.decode_reply import GeminiDecoder
from llmaccept.wire.apis.gemini.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.gemini.request import decode_prompt, encode_count, encode_prompt, streams_array
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.vendors.google import GOOGLE

_MODEL = r"(?:/projects/[^/]+/locations/[^/]+)?(?:/publishers/[^/]+)?/models/.+"

GEMINI = Api(
    name="gemini",
    vendor=GOOGLE,
    base="/v1beta",
    routes={
        "generate": f"{_MODEL}:(?:generateContent|streamGenerateContent)|/vertex",
        "count": f"{_MODEL}:countTokens",
        "embed": f"{_MODEL}:(?:embedContent|batchEmbedContents)",
    },
    capabilities=opt_in(
        "system_prompt history temperature seed stop choices logprobs reasoning steady_reasoning",
        "tools images json_mode json_schema token_counting embeddings model_list health cors key",
    ),
    key_header="x-goog-api-key",
    prompt_field="contents",
    fields={
        "max_tokens": "generationConfig.maxOutputTokens",
        "temperature": "generationConfig.temperature",
        "top_p": "generationConfig.topP",
    },
    encode_prompt=encode_prompt,
    decoder=GeminiDecoder,
    counting=Counting(encode_count, "totalTokens"),
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    streams_array=streams_array,
)
