"""OpenAI Chat Completions."""

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.apis.chat.decode_reply import ChatDecoder
from llmaccept.wire.apis.chat.encode_reply import render, render_stream
from llmaccept.wire.apis.chat.request import parse, spell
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
    spell=spell,
    decoder=ChatDecoder,
    parse=parse,
    render=render,
    render_stream=render_stream,
)
