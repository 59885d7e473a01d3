"""OpenAI Responses."""

from llmaccept.wire.api import PLAIN_FIELDS, Api, Counting
from llmaccept.wire.apis.responses.decode_reply import ResponsesDecoder
from llmaccept.wire.apis.responses.encode_reply import render, render_stream
from llmaccept.wire.apis.responses.request import MIN_TOKENS, parse, spell, spell_count
from llmaccept.wire.model.prompt import CAPABILITIES
from llmaccept.wire.vendors.openai import OPENAI

RESPONSES = Api(
    name="responses",
    vendor=OPENAI,
    base="/v1",
    routes={
        "generate": "/responses",
        "count": "/responses/input_tokens",
        "input_items": "/responses/(?P<subject>[^/]+)/input_items",
        "retrieve": "/responses/(?P<subject>[^/]+)",
    },
    capabilities=frozenset(CAPABILITIES) - {"stop", "seed", "choices", "echo", "embeddings", "model_list"},
    prompt_field="input",
    min_tokens=MIN_TOKENS,
    fields=PLAIN_FIELDS | {"max_tokens": "max_output_tokens"},
    spell=spell,
    decoder=ResponsesDecoder,
    counting=Counting(spell_count, "input_tokens"),
    parse=parse,
    render=render,
    render_stream=render_stream,
)
