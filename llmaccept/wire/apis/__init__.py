"""The APIs, and which of them a request is for.

Each has a folder, whose `API` is all that the rest of the program knows of it.
"""

import re
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import unquote

from llmaccept.wire.api import Action, Api
from llmaccept.wire.model.exchange import Request

_FOLDERS = ("chat", "completions", "responses", "messages", "gemini", "code_assist")
APIS: dict[str, Api] = {api.name: api for api in (import_module(f"{__name__}.{folder}").API for folder in _FOLDERS)}
DEFAULT_API = next(iter(APIS.values()))
_MODELS = re.compile(r"/models(?:/(.+)(?<!/models))?$")  # a prefix may hold "/models" too

if TYPE_CHECKING:
    ApiName = str
else:
    ApiName = Literal[tuple(APIS)]


class Route(NamedTuple):
    """What a request asks of which API."""

    api: Api
    action: Action
    subject: str = ""  # the model or stored response that the path names
    prefix: str = ""  # what comes before the route's own part


def find_route(request: Request) -> Route | None:
    route = _match(request.path)
    if route is None and (models := _MODELS.search(unquote(request.path.partition("?")[0]))):
        action: Action = "model" if models[1] else "models"
        route = Route(likeliest_api(request), action, models[1] or "", models.string[: models.start()])
    # A POST to a name asks for an action, such as /models/load, and not for a thing of that name.
    return None if route and route.subject and request.method in ("POST", "PUT", "PATCH") else route


def likeliest_api(request: Request) -> Api:
    """The API in whose words to answer on a path that several share, or none has."""
    return next((api for api in APIS.values() if api.claims(request)), DEFAULT_API)


@lru_cache(maxsize=256)
def _match(path_and_query: str) -> Route | None:
    path = unquote(path_and_query.partition("?")[0])
    for api in APIS.values():
        if api.lookalikes and re.search(api.lookalikes, path_and_query):
            continue
        for action, pattern in api.routes.items():
            if match := re.search(f"(?:{pattern})$", path):
                return Route(api, action, match.groupdict().get("subject") or "", path[: match.start()])
    return None


def is_other_route(path: str) -> bool:
    """Whether a POST here is known not to generate, unlike one to a gateway's own path, which may."""
    lookalike = any(re.search(api.lookalikes, path) for api in APIS.values() if api.lookalikes)
    return lookalike or ((route := _match(path)) is not None and bool(route.subject or route.action == "compact"))
