"""Reading a model list, page by page."""

from collections.abc import Callable
from urllib.parse import urlencode

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.fields import as_list, get_field
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.shape import parse_object

_MAX_PAGES = 50
_CONTEXT_FIELDS = (
    "max_model_len",
    "meta.n_ctx",
    "context_length",
    "context_window",
    "max_input_tokens",
    "inputTokenLimit",
)


def list_pages(api: Api, send: Callable[[Request], Analysis]) -> list[Analysis]:
    path = f"{api.base}/models"
    pages = [send(Request("GET", path))]
    while api.models and pages[-1].reply.models and len(pages) < _MAX_PAGES:
        query = api.models.next_page(parse_object(pages[-1].exchange.response.body) or {})
        if not query or pages[-1].exchange.request.path.endswith(urlencode(query)):
            break
        pages.append(send(Request("GET", f"{path}?{urlencode(query)}")))
    return pages


def listed_models(pages: list[Analysis]) -> list[str]:
    return list(dict.fromkeys(model for page in pages for model in page.reply.models))


def listed_context_size(pages: list[Analysis], model: str) -> int | None:
    bodies = (parse_object(page.exchange.response.body) or {} for page in pages)
    sizes = (
        get_field(entry, field)
        for body in bodies
        for entry in as_list(body.get("data") or body.get("models"))
        if model in (get_field(entry, "id"), str(get_field(entry, "name")).removeprefix("models/"))
        for field in _CONTEXT_FIELDS
    )
    return next((size for size in sizes if type(size) is int and 0 < size < 2e7), None)
