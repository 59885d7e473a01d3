"""Google's Cloud Code Assist: Gemini's requests and replies, each in an envelope."""

from collections.abc import Iterator

from llmaccept.wire.api import Api, Split
from llmaccept.wire.api_parts import Counting
from llmaccept.wire.apis.gemini import API as GEMINI
from llmaccept.wire.apis.gemini.decode_reply import GeminiDecoder
from llmaccept.wire.apis.gemini.request import decode_body, encode_body, encode_method
from llmaccept.wire.findings import Findings
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.vendors.google import camel_case


class CodeAssistDecoder(GeminiDecoder):
    """Gemini's decoder, expecting the envelope."""

    WRAPPED = True


def _encode_prompt(prompt: Prompt) -> Request:
    body = {"model": prompt.model, "request": encode_body(prompt)}
    return Request("POST", f"/v1internal:{encode_method(prompt)}", body=body)


def _encode_count(prompt: Prompt) -> Request:
    inner = {"model": f"models/{prompt.model}", "contents": encode_body(prompt)["contents"]}
    return Request("POST", "/v1internal:countTokens", body={"request": inner})


def _decode_prompt(request: Request, errors: Findings) -> Prompt:
    inner = camel_case(request.body.get("request"))
    model = request.body.get("model") or (inner.get("model") if isinstance(inner, dict) else None)
    prompt = decode_body(request, inner or {}, str(model or "").removeprefix("models/"), errors)
    prompt.source = request.body | {"request": prompt.source}
    return prompt


def _encode_reply(prompt: Prompt, reply: Reply) -> Json:
    return {"response": GEMINI.encode_reply(prompt, reply), "traceId": reply.id}


def _encode_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    for event in GEMINI.encode_stream(prompt, reply, split):
        yield Event({"response": event.data, "traceId": reply.id}, tokens=event.tokens)


API = Api(
    name="code-assist",
    keys=GEMINI.keys,
    set_in_path=GEMINI.set_in_path,
    base="/v1internal",
    routes={
        "generate": "/v1internal:(?:generateContent|streamGenerateContent)|/antigravity",
        "count": "/v1internal:countTokens",
    },
    capabilities=GEMINI.capabilities - {"embeddings", "model_list"},
    places=GEMINI.places,
    prompt_field="request",
    wraps=GEMINI.name,
    probed=False,
    fields={"model": "model", **{name: f"request.{path}" for name, path in GEMINI.fields.items()}},
    sampling_fields={name: f"request.{path}" for name, path in GEMINI.sampling_fields.items()},
    encode_prompt=_encode_prompt,
    decoder=CodeAssistDecoder,
    counting=Counting(_encode_count, "totalTokens"),
    decode_prompt=_decode_prompt,
    encode_reply=_encode_reply,
    encode_stream=_encode_stream,
    framings=GEMINI.framings,
    errors=GEMINI.errors,
)
