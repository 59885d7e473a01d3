"""OpenAI's legacy Completions: raw text in, raw text out."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.completions.decode_reply import CompletionsDecoder
from llmaccept.wire.apis.completions.encode_reply import render, render_stream
from llmaccept.wire.apis.completions.request import parse, spell
from llmaccept.wire.vendors.openai import OPENAI

COMPLETIONS = Api(
    name="completions",
    vendor=OPENAI,
    base="/v1",
    routes={"generate": "/completions"},
    capabilities=frozenset({"temperature", "seed", "stop", "choices", "logprobs", "echo", "health", "cors", "key"}),
    prompt_field="prompt",
    default_tokens=16,
    fields=PLAIN_FIELDS,
    spell=spell,
    decoder=CompletionsDecoder,
    parse=parse,
    render=render,
    render_stream=render_stream,
)
