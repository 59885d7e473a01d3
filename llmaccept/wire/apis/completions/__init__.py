"""OpenAI's legacy Completions: raw text in, raw text out."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.completions.decode_reply import CompletionsDecoder
from llmaccept.wire.apis.completions.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.completions.request import decode_prompt, encode_prompt
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.vendors import openai

API = Api(
    name="completions",
    base="/v1",
    routes={"generate": "/completions"},
    lookalikes=r"/v1/(?:fim|agents)/completions",  # Mistral's, which answer as Chat does
    templated=False,
    capabilities=opt_in(
        "temperature seed stop choices logprobs echo health cors key",
    ),
    prompt_field="prompt",
    default_tokens=16,
    fields=PLAIN_FIELDS,
    sampling_fields=openai.PENALTIES,
    stream_fields=("stream_options",),
    token_id_fields={
        "vllm": {"return_token_ids": True},
        "llama.cpp": {"logprobs": 1},
        "sglang": {"return_token_ids": True},
    },
    encode_prompt=encode_prompt,
    decoder=CompletionsDecoder,
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    framings=openai.FRAMINGS,
    errors=openai.ERRORS,
)
