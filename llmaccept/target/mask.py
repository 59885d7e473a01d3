"""Keeping keys and the server's address out of all that is written or shown."""

import ipaddress
import re
from contextlib import suppress
from functools import cache
from urllib.parse import quote, quote_plus

import msgspec

from llmaccept.wire.exchange import Exchange, Request, Response
from llmaccept.wire.reply import Reply

SECRET_NAME = re.compile(r"auth|key|token(?!s)|secret|cookie|passw|sig|credential|^code$", re.IGNORECASE)
_PLAIN_HEADERS = re.compile(r"content-|access-control-|date|retry-after|x-ratelimit|anthropic-ratelimit", re.IGNORECASE)
_IP = re.compile(
    r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)(?::\d{1,5})?|(?<![\w:])[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:]*"
)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_JSON_STRING = re.compile(rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"')
_TOKEN_BYTES = re.compile(rb'"bytes":\s*\[[\d,\s]*\]')
_SHORT_SECRET = 8
_NOTHING = "(?!)"


def printable(text: str) -> str:
    """Text that cannot steer a terminal or break XML."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


class Mask:
    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._places: set[str] = set()
        self._needles: set[bytes] = set()
        self._compile()

    def add_secret(self, secret: str, surely: bool = True) -> None:
        """A short value is hidden only as a whole word, and only if it is `surely` a secret: it may be a common one."""
        secret = re.sub(r"^(?:Bearer|Basic|Token) +", "", secret, flags=re.IGNORECASE)
        if len(secret) < (4 if surely else _SHORT_SECRET):
            return
        in_json = msgspec.json.encode(secret).decode()[1:-1]
        for form in (
            secret,
            quote(secret, safe=""),
            quote(secret),
            quote_plus(secret),
            in_json,
            in_json.replace("/", r"\/"),
        ):
            self._needles.add(form.lower().encode())
            self._secrets.add(
                re.escape(form) if len(secret) >= _SHORT_SECRET else rf'(?<![\w-]){re.escape(form)}(?![\w-]|":)'
            )
        self._compile()

    def add_address(self, host: str, path: str = "") -> None:
        name = re.escape(host)
        # A host without dots may be a common word, so it is hidden only where it stands as a host.
        alone = rf"(?<![\w-]){name}(?![\w-])" if re.search(r"[.:\d-]", host) or host == "localhost" else _NOTHING
        as_host = rf"(?:(?<=//)|(?<=host[= ])|(?<=host=')|(?<=\(')){name}\b|\b{name}(?=:\d)"
        self._places.add(rf"(?:{alone}|{as_host})(?:\]?:\d{{1,5}})?(?:{re.escape(path)})?")
        self._needles.add(host.lower().encode())
        for segment in path.split("/"):
            if len(segment) >= 16:
                self.add_secret(segment)
        self._compile()

    def _compile(self) -> None:
        secrets = "|".join(sorted(self._secrets, key=len, reverse=True)) or _NOTHING
        pattern = f"({secrets})|(?i:{'|'.join(self._places) or _NOTHING})"
        self._in_text, self._in_bytes = re.compile(pattern), re.compile(pattern.encode())

    def _may_hold(self, data: bytes) -> bool:
        lowered = data.lower()
        return any(needle in lowered for needle in self._needles)

    def text(self, text: str) -> str:
        """For a message: no secret, no address of any machine, and nothing unprintable."""
        text = printable(text)
        if self._may_hold(text.encode()):
            text = self._in_text.sub(lambda match: "<secret>" if match[1] else "<server>", text)
        return _IP.sub(lambda match: "<address>" if _is_ip(match[0]) else match[0], text)

    def secrets(self, text: str) -> str:
        """For what the user gave, and may see again: the address stays."""
        return self._in_text.sub(lambda match: "<secret>" if match[1] else match[0], text)

    def data(self, data: bytes, is_error: bool = False) -> bytes:
        """Stars keep the length, so that the recorded reads still fit the body."""
        if self._may_hold(data):
            data = self._in_bytes.sub(lambda match: b"*" * len(match[0]), data)
        if is_error:
            data = _IP.sub(lambda m: "*" * len(m[0]) if _is_ip(m[0]) else m[0], data.decode("latin-1")).encode(
                "latin-1"
            )
        return data

    def exchange(self, exchange: Exchange, reply: Reply, is_error: bool) -> Exchange:
        request, response = exchange.request, exchange.response
        body = request.body
        if body is not None and self._may_hold(encoded := msgspec.json.encode(body)):
            body = self._value(msgspec.json.decode(encoded))
        headers = {name: self._header(name, value) for name, value in request.headers.items()}
        answered = [(self.text(name), self._header(name, value)) for name, value in response.headers]
        return Exchange(
            Request(request.method, self.data(request.path.encode()).decode(), headers, body),
            Response(response.status, answered, self._pieces(self.data(response.body, is_error), reply)),
            exchange.timing,
            exchange.ending,
            exchange.trouble and self.text(exchange.trouble),
        )

    def _pieces(self, body: bytes, reply: Reply) -> bytes:
        """Deltas and log probabilities spell a secret in pieces, which only the reply shows to be one."""
        written = "\n".join(
            text
            for choice in reply.choices
            for text in (choice.text, choice.reasoning, choice.refusal, *(call.arguments for call in choice.calls))
        )
        if not self._may_hold(written.encode(errors="replace")):
            return body
        if not (secrets := {match[0] for match in self._in_text.finditer(written)}):
            return body

        @cache
        def starred(string: bytes) -> bytes:
            with suppress(ValueError):  # a broken stream's quotes may enclose anything
                piece = msgspec.json.decode(string)
                if any(_overlaps(piece, secret) for secret in secrets) and piece in written:
                    return b'"%s"' % (b"*" * (len(string) - 2))
            return string

        body = _JSON_STRING.sub(lambda string: starred(string[0]), body)
        return _TOKEN_BYTES.sub(lambda numbers: re.sub(rb"\d", b"1", numbers[0]), body)

    def _value(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item) for item in value]
        return self.data(value.encode()).decode() if isinstance(value, str) else value

    def _header(self, name: str, value: str) -> str:
        if SECRET_NAME.search(name) and not _PLAIN_HEADERS.match(name):
            return "Bearer <secret>" if value.startswith("Bearer ") else "<secret>"
        return self.text(value)


def _overlaps(piece: str, secret: str) -> bool:
    ends = range(1, min(len(piece), len(secret)) + 1)
    return piece in secret or any(piece.endswith(secret[:n]) or piece.startswith(secret[-n:]) for n in ends)


def _is_ip(text: str) -> bool:
    try:
        ipaddress.ip_address(text.partition(":")[0] if "." in text else text)
    except ValueError:
        return False
    return text != "::"
