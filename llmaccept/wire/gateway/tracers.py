"""Tracers pair a request with what a gateway makes of it.

Headers do not get through most gateways, and pairing by time fails under load. So a tracer ends the user's last text.
The upstream takes it out again before the model sees it.
"""

import hashlib
import re
from typing import Any

from msgspec.structs import replace

from llmaccept.wire.apis import find_route
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.parts import Text
from llmaccept.wire.shape import parse_json

TRACER = re.compile(rb"\[llmaccept:([0-9a-f]{12})\]")


def tracer_in(body: bytes | None) -> str:
    """A gateway that keeps the conversation sends earlier ones too."""
    return next((found.decode() for found in reversed(TRACER.findall(body or b""))), "")


def without_tracers(text: str) -> str:
    return TRACER.sub(b"", text.encode(errors="replace")).decode()


def traced(request: Request, salt: str) -> tuple[Request, str]:
    """With its tracer, or with none if it has no place for one.

    The same words and salt give the same tracer, so that a gateway's cache acts as it would without.
    """
    route, body = find_route(request), request.encoded_body() or b""
    if route is None or route.action != "generate" or not isinstance(request.body, dict):
        return request, ""
    plain = replace(request, body=parse_json(TRACER.sub(b"", body)))
    prompt = route.api.decode_request(plain, Findings())
    asked = [part for turn in prompt.turns if turn.role == "user" for part in turn.parts]
    texts = [part.text for part in asked if isinstance(part, Text) and part.text.strip()]
    tracer = hashlib.sha256(f"{salt} {prompt.all_text()}".encode(errors="replace")).hexdigest()[:12]
    field = route.api.prompt_field
    if prompt.echo or not texts or not _append(plain.body, [field], texts[-1], f"[llmaccept:{tracer}]"):
        return request, ""
    return plain, tracer


def _append(holder: Any, keys: list[Any], text: str, ending: str) -> bool:
    """To the last string under these keys that is the text. Returns whether there is one."""
    for key in reversed(keys):
        value = holder.get(key) if isinstance(holder, dict) else holder[key]
        if value == text:
            holder[key] += ending
            return True
        inner = list(value) if isinstance(value, dict) else list(range(len(value))) if isinstance(value, list) else []
        if _append(value, inner, text, ending):
            return True
    return False
