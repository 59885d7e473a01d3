"""Which headers, query parameters and fields hold a credential, going by their names."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from llmaccept.wire.model.exchange import Request

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
# In a body, "prompt_cache_key", "eos_token" and "signature" are no credentials, so a name must leave no doubt.
_IN_BODY = (
    r"(?:api|access|secret|private|subscription|licen[cs]e|master|virtual|auth|app|account|client|provider)_?key"
    r"|(?:access|auth|authorization|api|bearer|refresh|id|session|security|oauth|hf|sas|ad)_?token"
    r"|secret|password|passwd|passphrase|credentials?|authorization|access_key_id"
)
_OUTSIDE_BODY = (
    rf"{_IN_BODY}|key|token|auth|authentication|pass|cookie|sig|signature|subscription|jwt|jwt_assertion|bearer|vk"
)
_FIELD_NAME = re.compile(rf"(?:\w+_)?(?:{_IN_BODY})")
_PARAMETER_NAME = re.compile(rf"(?:\w+_)?(?:{_OUTSIDE_BODY})|code")
_TOP_LEVEL_NAMES = ("key", "token", "auth", "subscription")
_PUBLIC_NAME = re.compile(r"access_control_\w+|\w*idempotency_key")
# What ends the name of a credential in JSON, in JSON within a string, or as Python prints a dictionary.
_LAST_WORDS = "key key_id token secret password passwd passphrase credential credentials authorization"
FIELD_ENDINGS = {f"{word}{quote}".encode() for word in _LAST_WORDS.split() for quote in ('"', "'", "\\")}
_NAME_BEFORE = re.compile(rb"""["']([\w-]+)\Z""")
_VALUE_AFTER = re.compile(rb"""(\\*["'])\s*:\s*\1((?:(?!\1)(?:[^\\\n]|\\.))+)\1""")
_LOOKS_LIKE_KEY = re.compile(r"(?:[Bb]earer +|sk-|AIza|hf_)[\w.-]{12}|eyJ[\w-]+\.eyJ")
_LONGEST_NAME = 64
_PROMPT_FIELDS = {"messages", "input", "contents", "prompt", "system", "properties"}


@lru_cache(maxsize=1024)
def _snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()


def names_credential(name: str) -> bool:
    """For a header or a query parameter."""
    name = _snake_case(name)
    return bool(_PARAMETER_NAME.fullmatch(name)) and not _PUBLIC_NAME.fullmatch(name)


def holds_credential(name: str, value: str) -> bool:
    """Gateways have headers of their own, so the value's look counts too."""
    return names_credential(name) or _LOOKS_LIKE_KEY.match(value) is not None


def field_value(data: bytes, name_end: int) -> tuple[int, int] | None:
    """Where the value lies, if a credential's name ends here and text follows as its value."""
    if not (value := _VALUE_AFTER.match(data, name_end)):
        return None
    name = _NAME_BEFORE.search(data, max(0, name_end - _LONGEST_NAME), name_end)
    return value.span(2) if name and _FIELD_NAME.fullmatch(_snake_case(name[1].decode())) else None


def credentials_in(request: Request) -> Iterator[str]:
    for value in (value for name, value in request.headers.items() if holds_credential(name, value)):
        yield value
        if value.lower().startswith("basic "):
            with suppress(ValueError):
                user, _, password = base64.b64decode(value[6:]).decode().partition(":")
                yield password if len(password) > 1 else user  # some put a key in place of the name
    yield from (value for name, value in parse_qsl(request.path.partition("?")[2]) if holds_credential(name, value))
    yield from credentials_in_body(request.body)


def credentials_in_body(body: Any) -> Iterator[str]:
    """What the model reads is passed over: a "password" there is a sample, and may be any common word."""
    waiting = [body]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        for name, item in value.items() if isinstance(value, dict) else ():
            if not isinstance(item, str):
                waiting += [] if name in _PROMPT_FIELDS else [item]
            elif _FIELD_NAME.fullmatch(_snake_case(name)) or (value is body and name.lower() in _TOP_LEVEL_NAMES):
                yield item
