"""Anthropic Messages."""

import re

from llmaccept.wire.api import PLAIN_FIELDS, Api
from llmaccept.wire.api_parts import Adaptation, Counting, KeyStyle
from llmaccept.wire.apis.messages.decode_reply import MessagesDecoder
from llmaccept.wire.apis.messages.encode_reply import encode_reply, encode_stream
from llmaccept.wire.apis.messages.request import decode_prompt, encode_count, encode_prompt
from llmaccept.wire.capabilities import opt_in
from llmaccept.wire.fields import get_field
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.shape import json_text
from llmaccept.wire.sse import EventStream
from llmaccept.wire.vendors import anthropic

_OWN_FIELDS = re.compile(r'"(?:input_schema|stop_sequences|tool_use_id|thinking|system|cache_control)":')


def _think_adaptively(body: Json) -> Json:
    """The models that demand this show their reasoning only if asked to."""
    has_budget = get_field(body, "thinking.type") == "enabled"
    return body | {"thinking": {"type": "adaptive", "display": "summarized"}} if has_budget else body


API = Api(
    name="messages",
    base="/v1",
    routes={"generate": "/messages", "count": "/messages/count_tokens"},
    capabilities=opt_in(
        "system_prompt history temperature stop reasoning steady_reasoning",
        "tools forced_tools strict_tools single_call images json_schema token_counting model_list health cors key",
    ),
    places=frozenset(("documents", "images in results", "shown reasoning", "signatures", "cache writes")),
    lookalikes=r"/(?:threads|conversations|completions)/(?!v1/)[^/]+/messages",  # OpenAI's stored messages
    claims=lambda request: request.header("anthropic-version") is not None,
    headers={"anthropic-version": anthropic.OLD_VERSION},
    browser_headers={"anthropic-dangerous-direct-browser-access": "true"},
    keys=KeyStyle("x-api-key", also_bearer=True),
    owns_body=lambda body: _OWN_FIELDS.search(json_text(body)) is not None,
    prompt_field="messages",
    reports_stop_sequence=True,
    fields=PLAIN_FIELDS,
    sampling_fields={"top_k": "top_k"},
    adaptations=(Adaptation("adaptive thinking", "adaptive", _think_adaptively),),
    encode_prompt=encode_prompt,
    decoder=MessagesDecoder,
    counting=Counting(encode_count, "input_tokens"),
    decode_prompt=decode_prompt,
    encode_reply=encode_reply,
    encode_stream=encode_stream,
    encode_failure=lambda _events, error: [Event(error, "error")],
    framings=(EventStream(),),
    errors=anthropic.ERRORS,
    models=anthropic.MODELS,
)
