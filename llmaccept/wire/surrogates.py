"""Half a surrogate pair in a request, as when a JavaScript client cuts an emoji in two.

Vendors refuse it, so it must reach a replay. No JSON value can hold it, so such a body is kept as text. While that is
being edited, a private-use character stands in for each half.
"""

import re
from typing import Any

from msgspec.structs import replace

from llmaccept.wire.model.exchange import Request
from llmaccept.wire.shape import SURROGATES, json_text, parse_object

_PLANE = 0x100000
_STAND_IN = re.compile("[\U0010d800-\U0010dfff]")


def with_stand_ins(text: str) -> str:
    """For the text of some JSON."""
    return SURROGATES.sub(lambda match: chr(_PLANE + int(match[1][2:], 16)) if match[1] else match[0], text)


def without_stand_ins(request: Request) -> Request:
    text, found = _STAND_IN.subn(lambda match: f"\\u{ord(match[0]) - _PLANE:x}", json_text(request.body))
    return replace(request, body=text) if found else request


def captured_body(data: bytes) -> Any:
    """As an object, unless that would change it."""
    text = data.decode(errors="replace")
    if ("\\ud" in text or "\\uD" in text) and with_stand_ins(text) != text:
        return data
    return parse_object(text) or data or None
