"""Google Gemini, on its own paths and on those of Vertex."""

import re

from llmaccept.wire.api import Api
from llmaccept.wire.api_parts import Counting
from llmaccept.wire.apis.gemini.decode_reply import GeminiDecoder
from llmaccept.wire.apis.gemini.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.gemini.framing import FRAMINGS
from llmaccept.wire.apis.gemini.request import decode_prompt, encode_count, encode_prompt, set_in_path
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.vendors import google

_MODEL = r"(?:/projects/[^/]+/locations/[^/]+)?(?:/publishers/[^/]+)?/models/.+"


def _claims(request: Request) -> bool:
    in_path = re.search(r"/v1beta1?/(?!openai)|[?&]key=", request.path)
    return in_path is not None or request.header(google.KEYS.header) is not None


API = Api(
    name="gemini",
    base="/v1beta",
    routes={
        "generate": f"{_MODEL}:(?:generateContent|streamGenerateContent)|/vertex",
        "count": f"{_MODEL}:countTokens",
        "embed": f"{_MODEL}:(?:embedContent|batchEmbedContents)",
    },
    capabilities=opt_in(
        "system_prompt history temperature seed stop choices logprobs reasoning steady_reasoning",
        "tools forced_tools images json_mode json_schema token_counting embeddings model_list health cors key",
    ),
    places=frozenset(("documents", "images in results", "shown reasoning", "signatures", "reasoning tokens")),
    claims=_claims,
    keys=google.KEYS,
    set_in_path=set_in_path,
    prompt_field="contents",
    fields={
        "max_tokens": "generationConfig.maxOutputTokens",
        "temperature": "generationConfig.temperature",
        "top_p": "generationConfig.topP",
    },
    sampling_fields={
        "top_k": "generationConfig.topK",
        "frequency_penalty": "generationConfig.frequencyPenalty",
        "presence_penalty": "generationConfig.presencePenalty",
    },
    encode_prompt=encode_prompt,
    decoder=GeminiDecoder,
    counting=Counting(encode_count, "totalTokens"),
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    framings=FRAMINGS,
    errors=google.ERRORS,
    models=google.MODELS,
    embeddings=google.EMBEDDINGS,
)
