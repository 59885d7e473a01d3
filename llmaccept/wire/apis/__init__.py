"""The APIs, and which of them a request is for."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import unquote

from llmaccept.wire.api import Action, Api
from llmaccept.wire.apis.chat import CHAT
from llmaccept.wire.apis.code_assist import CODE_ASSIST
from llmaccept.wire.apis.completions import COMPLETIONS
from llmaccept.wire.apis.gemini import GEMINI
from llmaccept.wire.apis.messages import MESSAGES
from llmaccept.wire.apis.responses import RESPONSES
from llmaccept.wire.model.exchange import Request

APIS = {api.name: api for api in (CHAT, COMPLETIONS, RESPONSES, MESSAGES, GEMINI, CODE_ASSIST)}

if TYPE_CHECKING:
    ApiName = str
else:
    ApiName = Literal[tuple(APIS)]


class Route(NamedTuple):
    api: Api
    action: Action
    subject: str = ""  # the model or stored response that the path names
    prefix: str = ""  # what comes before the route's own part


def find_route(request: Request) -> Route | None:
    path = request.path.partition("?")[0]
    route = _match(path)
    if route is None and (models := re.search(r"/models(?:/(.+))?$", unquote(path))):
        action: Action = "model" if models[1] else "models"
        return Route(dialect_of(request), action, models[1] or "", path[: models.start()])
    return route


def dialect_of(request: Request) -> Api:
    """The API in whose words to answer on a path that several share, or none has."""
    if request.header("anthropic-version") is not None:
        return MESSAGES
    google = request.header("x-goog-api-key") is not None or re.search(r"/v1beta1?/(?!openai)|[?&]key=", request.path)
    return GEMINI if google else CHAT


@lru_cache(maxsize=256)
def _match(path: str) -> Route | None:
    path = unquote(path)
    for api in APIS.values():
        for action, pattern in api.routes.items():
            if match := re.search(f"(?:{pattern})$", path):
                return Route(api, action, match.groupdict().get("subject") or "", path[: match.start()])
    return None
