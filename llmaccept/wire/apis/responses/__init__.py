"""OpenAI Responses."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.api_parts import Counting
from llmaccept.wire.apis.responses.decode_reply import ResponsesDecoder
from llmaccept.wire.apis.responses.encode_reply import encode_failure, encode_reply, encode_stream
from llmaccept.wire.apis.responses.request import MIN_TOKENS, decode_prompt, encode_count, encode_prompt
from llmaccept.wire.apis.responses.storage import STORAGE
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.vendors import openai

API = Api(
    name="responses",
    base="/v1",
    routes={
        "generate": "/responses",
        "count": "/responses/input_tokens",
        "compact": "/responses/compact",
        "input_items": "/responses/(?P<subject>[^/]+)/input_items",
        "retrieve": "/responses/(?P<subject>[^/]+)",
    },
    lookalikes=r"/responses/[^/]+\?(?:.*&)?stream=true",  # a stored stream, which may begin at any event
    stream_fields=("stream_options",),
    capabilities=opt_in(
        "system_prompt history temperature logprobs reasoning steady_reasoning tools strict_tools single_call",
        "forced_tools images json_mode json_schema stored_responses chained_responses token_counting health cors key",
    ),
    places=frozenset(
        ("documents", "images in results", "shown reasoning", "signatures", "refusals", "reasoning tokens")
    ),
    prompt_field="input",
    min_tokens=MIN_TOKENS,
    fields=PLAIN_FIELDS | {"max_tokens": "max_output_tokens"},
    encode_prompt=encode_prompt,
    decoder=ResponsesDecoder,
    counting=Counting(encode_count, "input_tokens", {"object": "response.input_tokens"}),
    storage=STORAGE,
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    encode_failure=encode_failure,
    framings=openai.FRAMINGS,
    errors=openai.ERRORS,
)
