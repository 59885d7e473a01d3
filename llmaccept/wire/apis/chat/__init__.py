"""OpenAI Chat Completions."""

import re

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.api_parts import Adaptation
from llmaccept.wire.apis.chat.decode_reply import ChatDecoder
from llmaccept.wire.apis.chat.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.chat.request import decode_prompt, encode_prompt
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.fields import renamed
from llmaccept.wire.shape import json_text
from llmaccept.wire.vendors import openai

_OWN_FIELDS = re.compile(r'"role":"(?:system|developer|tool)"|"(?:function|stream_options|response_format|image_url)":')
# vLLM names both fields when a limit is too large, which demands neither.
_NEWER_LIMIT = r"(?is)^(?=.*(?:instead|unsupported|not supported|deprecated|\buse\b)).*max_completion_tokens"

API = Api(
    name="chat",
    base="/v1",
    routes={"generate": "/chat/completions", "embed": "/embeddings"},
    capabilities=opt_in(
        "system_prompt history temperature seed stop choices logprobs reasoning steady_reasoning tools forced_tools",
        "strict_tools single_call images json_mode json_schema embeddings model_list health cors key",
    ),
    places=frozenset(("documents", "refusals", "reasoning tokens")),
    prompt_field="messages",
    fields=PLAIN_FIELDS,
    sampling_fields=openai.PENALTIES,
    newer_fields={"max_tokens": "max_completion_tokens"},
    adaptations=(
        Adaptation(
            "max_completion_tokens", _NEWER_LIMIT, lambda body: renamed(body, "max_tokens", "max_completion_tokens")
        ),
        Adaptation(
            "no reasoning beside tools",
            "tools.*reasoning_effort",
            lambda body: body | {"reasoning_effort": "none"} if "tools" in body else body,
        ),
    ),
    stream_fields=("stream_options",),
    owns_body=lambda body: "max_tokens" not in body or _OWN_FIELDS.search(json_text(body)) is not None,
    token_id_fields={
        "vllm": {"return_token_ids": True},
        "llama.cpp": {"logprobs": True},
        "sglang": {"return_output_ids_in_sglext": True},
    },
    encode_prompt=encode_prompt,
    decoder=ChatDecoder,
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    framings=openai.FRAMINGS,
    errors=openai.ERRORS,
    models=openai.MODELS,
    embeddings=openai.EMBEDDINGS,
)
