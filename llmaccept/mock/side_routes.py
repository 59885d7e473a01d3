"""The mock's routes that generate nothing."""

import math
import random
from dataclasses import replace

from llmaccept.mock import checks
from llmaccept.mock.generation import Generation
from llmaccept.mock.model import input_tokens
from llmaccept.mock.tokens import count_tokens
from llmaccept.wire.api import ApiError, Embeddings
from llmaccept.wire.apis import Route
from llmaccept.wire.apis.responses.conversation import encode_items
from llmaccept.wire.fields import as_object
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request

_DIMENSIONS = 32
_MAX_NUMBERS = 1 << 20


def answer_side_route(route: Route, request: Request, generation: Generation) -> Json:
    api, settings, vendor = route.api, generation.settings, route.api.vendor
    match route.action, request.method:
        case "models", "GET":
            return vendor.encode_models([vendor.encode_model(name, settings.context_size) for name in settings.models])
        case "model", "GET":
            return vendor.encode_model(checks.check_model(route.subject, settings), settings.context_size)
        case "count", "POST" if api.counting:
            errors = Findings()
            prompt = api.decode_request(request, errors)
            checks.check_prompt(prompt, errors)
            checks.check_model(prompt.model, settings)
            kind = {"object": "response.input_tokens"} if vendor.dialect == "openai" else {}
            return {**kind, api.counting.field: input_tokens(prompt)}
        case "embed", "POST" if vendor.embeddings:
            return _embed(vendor.embeddings, request, generation)
        case ("retrieve", "GET" | "DELETE") | ("input_items", "GET"):
            return _stored_response(route, request, generation)
    raise ApiError(405, f"This route does not take {request.method}.", "method_not_allowed")


def _embed(embeddings: Embeddings, request: Request, generation: Generation) -> Json:
    errors = Findings()
    asked = embeddings.decode_request(request, errors)
    checks.refuse_errors(errors)
    asked = replace(asked, model=checks.check_model(asked.model, generation.settings))
    size = asked.dimensions or _DIMENSIONS
    if size * len(asked.texts) > _MAX_NUMBERS:
        raise ApiError(400, f"The mock sends at most {_MAX_NUMBERS} numbers in one reply.", "invalid_value")
    tokens = max(1, sum(map(count_tokens, asked.texts)))
    return embeddings.encode_reply(asked, [_vector(text, size) for text in asked.texts], tokens)


def _vector(text: str, size: int) -> list[float]:
    chance = random.Random(text)
    numbers = [chance.gauss() for _ in range(size)]
    length = math.hypot(*numbers)
    return [number / length for number in numbers]


def _stored_response(route: Route, request: Request, generation: Generation) -> Json:
    if (stored := generation.recall(route.subject)) is None:
        raise ApiError(404, "That response was not found.", "not_found")
    if request.method == "DELETE":
        generation.forget(route.subject)
        return {"id": route.subject, "object": "response", "deleted": True}
    if route.action == "retrieve":
        return route.api.encode_reply(stored.prompt, stored.reply)
    spelled = [item for turn in stored.prompt.turns for item in encode_items(turn)]
    items = [{"type": "message", "id": f"item_{number}", **as_object(item)} for number, item in enumerate(spelled)]
    for item in items:
        if isinstance(item.get("content"), str):
            item["content"] = [{"type": "input_text", "text": item["content"]}]
    return {
        "object": "list",
        "data": items,
        "first_id": items[0]["id"] if items else None,
        "last_id": items[-1]["id"] if items else None,
        "has_more": False,
    }
