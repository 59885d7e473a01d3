"""Google's Cloud Code Assist: Gemini's requests and replies, each in an envelope."""

from collections.abc import Iterator

from llmaccept.wire.api import Api, Counting, Split
from llmaccept.wire.apis.gemini import GEMINI
from llmaccept.wire.apis.gemini.decode_reply import GeminiDecoder
from llmaccept.wire.apis.gemini.request import parse_body, spell_body, spell_method
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.sse import Event
from llmaccept.wire.vendors.google import GOOGLE, camel_case


class CodeAssistDecoder(GeminiDecoder):
    WRAPPED = True


def _spell(prompt: Prompt) -> Request:
    body = {"model": prompt.model, "request": spell_body(prompt)}
    return Request("POST", f"/v1internal:{spell_method(prompt)}", body=body)


def _spell_count(prompt: Prompt) -> Request:
    inner = {"model": f"models/{prompt.model}", "contents": spell_body(prompt)["contents"]}
    return Request("POST", "/v1internal:countTokens", body={"request": inner})


def _parse(request: Request, flaws: Findings) -> Prompt:
    inner = camel_case(request.body.get("request"))
    model = request.body.get("model") or (inner.get("model") if isinstance(inner, dict) else None)
    return parse_body(request, inner or {}, str(model or "").removeprefix("models/"), flaws)


def _render(prompt: Prompt, reply: Reply) -> Json:
    return {"response": GEMINI.render(prompt, reply), "traceId": reply.id}


def _render_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    for event in GEMINI.render_stream(prompt, reply, split):
        yield Event({"response": event.data, "traceId": reply.id}, tokens=event.tokens)


CODE_ASSIST = Api(
    name="code-assist",
    vendor=GOOGLE,
    base="/v1internal",
    routes={
        "generate": "/v1internal:(?:generateContent|streamGenerateContent)|/antigravity",
        "count": "/v1internal:countTokens",
    },
    capabilities=GEMINI.capabilities - {"embeddings", "model_list"},
    prompt_field="request",
    probed=False,
    fields={"model": "model", **{name: f"request.{path}" for name, path in GEMINI.fields.items()}},
    spell=_spell,
    decoder=CodeAssistDecoder,
    counting=Counting(_spell_count, "totalTokens"),
    parse=_parse,
    render=_render,
    render_stream=_render_stream,
    streams_array=GEMINI.streams_array,
)
