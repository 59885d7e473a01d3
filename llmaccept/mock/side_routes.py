"""The mock's routes that generate nothing."""

import math
import random
from dataclasses import replace

from llmaccept.mock import checks
from llmaccept.mock.generation import Generation
from llmaccept.mock.model import input_tokens, new_id, sign
from llmaccept.mock.tokens import count_tokens
from llmaccept.wire.api import Api
from llmaccept.wire.api_parts import Embeddings, Storage
from llmaccept.wire.apis import Route
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.parts import Text
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Reply, Usage

_DIMENSIONS = 32
_MAX_NUMBERS = 1 << 20


def answer_side_route(route: Route, request: Request, generation: Generation) -> Json:
    api, settings, size = route.api, generation.settings, generation.settings.context_size
    match route.action, request.method:
        case "models", "GET" if api.models:
            return api.models.encode_list([api.models.encode_model(name, size) for name in settings.models])
        case "model", "GET" if api.models:
            return api.models.encode_model(checks.check_model(route.subject, settings), size)
        case "count", "POST" if api.counting:
            errors = Findings()
            prompt = api.decode_request(request, errors)
            checks.check_prompt(prompt, errors)
            checks.check_model(prompt.model, settings)
            return {**api.counting.other_fields, api.counting.count_field: input_tokens(prompt)}
        case "compact", "POST" if api.storage:
            return api.storage.encode_compacted(*_compact(api, request, generation))
        case "embed", "POST" if api.embeddings:
            return _embed(api.embeddings, request, generation)
        case ("retrieve", "GET" | "DELETE") | ("input_items", "GET") if api.storage:
            return _stored_response(api.storage, route, request, generation)
    raise ApiError(405, f"This route does not take {request.method}.", "method_not_allowed")


def _compact(api: Api, request: Request, generation: Generation) -> tuple[Prompt, Reply]:
    errors = Findings()
    prompt = api.decode_request(request, errors)
    checks.refuse_errors(errors)
    if not prompt.model:
        raise ApiError(400, "A model must be named.", "missing_required_parameter", "model")
    checks.check_model(prompt.model, generation.settings)
    size = checks.check_size(api, prompt, generation.settings)
    return prompt, Reply(new_id(), prompt.model, [Choice([Text(sign(prompt.all_text()))])], Usage(size, 1))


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


def _stored_response(storage: Storage, route: Route, request: Request, generation: Generation) -> Json:
    if (stored := generation.recall(route.subject)) is None:
        raise ApiError(404, "That response was not found.", "not_found")
    if request.method == "DELETE":
        generation.forget(route.subject)
        return storage.encode_deleted(route.subject)
    if route.action == "retrieve":
        return route.api.encode_reply(stored.prompt, stored.reply)
    return storage.encode_input(stored.prompt)
