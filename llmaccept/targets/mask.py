"""Keeping keys and the server's address out of all that is written or shown."""

import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import msgspec

from llmaccept.targets.credentials import credentials_in, names_credential
from llmaccept.targets.secret_search import RUN, SecretSearch, Span, is_plain_word
from llmaccept.wire.model.exchange import Exchange, Request, Response
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.shape import parse_object

_IP = re.compile(
    r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)(?::\d{1,5})?|(?<![\w:])[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:]*"
)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_JSON_STRING = re.compile(rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"')
_TOKEN_BYTES = re.compile(rb'"bytes":\s*\[[\d,\s]*\]')
_SHORTEST_SECRET = 4
_PLACEHOLDERS = ("null", "none", "true", "false")  # no secrets, and requests and replies are full of them
_NOTHING = "(?!)"


def printable(text: str) -> str:
    """Text that cannot steer a terminal or break XML."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


class Mask:
    """The secrets and addresses of one run, and ways to hide them."""

    def __init__(self) -> None:
        self._secrets = SecretSearch()
        self._added: set[tuple[str, bool]] = set()
        self._hosts: set[bytes] = set()
        self._places: set[str] = set()

    def add_secret(self, secret: str, surely: bool = True) -> None:
        """A short value is hidden only as a whole word. One that is not `surely` a secret may be a common word."""
        if (secret, surely) in self._added or secret.lower() in _PLACEHOLDERS:
            return
        self._added.add((secret, surely))
        secret = re.sub(r"^(?:Bearer|Basic|Token) +", "", secret, flags=re.IGNORECASE)
        if len(secret) >= _SHORTEST_SECRET and (surely or (len(secret) >= RUN and not is_plain_word(secret))):
            self._secrets.add(secret, surely)

    def add_credentials(self, request: Request) -> None:
        for secret in credentials_in(request):
            self.add_secret(secret)

    def add_address(self, host: str, path: str = "") -> None:
        name = re.escape(host)
        # A host without dots may be a common word, so it is hidden only where it stands as a host.
        alone = rf"(?<![\w-]){name}(?![\w-])" if re.search(r"[.:\d-]", host) or host == "localhost" else _NOTHING
        as_host = rf"(?:(?<=//)|(?<=host[= ])|(?<=host=')|(?<=\(')){name}\b|\b{name}(?=:\d)"
        self._places.add(rf"(?:{alone}|{as_host})(?:\]?:\d{{1,5}})?(?:{re.escape(path)})?")
        self._hosts.add(host.lower().encode())
        for segment in path.split("/"):
            if len(segment) >= 16:
                self.add_secret(segment, surely=False)

    def _addresses(self, data: bytes) -> list[Span]:
        lowered = data.lower()
        if not any(host in lowered for host in self._hosts):
            return []
        return [match.span() for match in re.finditer("|".join(self._places).encode(), data, re.IGNORECASE)]

    def text(self, text: str) -> str:
        """For a message: no secret, no address of any machine, and nothing unprintable."""
        data = printable(text).encode()
        data = _replaced(data, self._secrets.spans(data), lambda _: b"<secret>")
        text = _replaced(data, self._addresses(data), lambda _: b"<server>").decode(errors="replace")
        return _IP.sub(lambda match: "<address>" if _is_ip(match[0]) else match[0], text)

    def secrets(self, text: str) -> str:
        """For what the user gave, and may see again: the address stays."""
        data = text.encode(errors="replace")
        return _replaced(data, self._secrets.spans(data), lambda _: b"<secret>").decode(errors="replace")

    def data(self, data: bytes, is_error: bool = False) -> bytes:
        """Stars keep the length, so that the recorded reads still fit the body."""
        data = _replaced(data, self._secrets.spans(data), _stars)
        data = _replaced(data, self._addresses(data), _stars)
        if is_error:
            text = _IP.sub(lambda m: "*" * len(m[0]) if _is_ip(m[0]) else m[0], data.decode("latin-1"))
            return text.encode("latin-1")
        return data

    def exchange(self, exchange: Exchange, reply: Reply, is_error: bool) -> Exchange:
        request, response = exchange.request, exchange.response
        body, sent = request.body, request.encoded_body() or b""
        if (masked := self.data(sent)) != sent:
            text = masked.decode(errors="replace")
            body = masked if isinstance(body, bytes) else text if isinstance(body, str) else parse_object(text) or text
        headers = {name: self._header(name, value) for name, value in request.headers.items()}
        answered = [(self.text(name), self._header(name, value)) for name, value in response.headers]
        return Exchange(
            Request(request.method, self.data(request.path.encode()).decode(), headers, body),
            Response(response.status, answered, self._pieces(self.data(response.body, is_error), reply)),
            exchange.timing,
            exchange.ending,
            exchange.error and self.text(exchange.error),
        )

    def _pieces(self, body: bytes, reply: Reply) -> bytes:
        """Deltas and log probabilities spell a secret in pieces, which only the reply shows to be one."""
        written = "\n".join(
            text
            for choice in reply.choices
            for text in (choice.text, choice.reasoning, choice.refusal, *(call.arguments for call in choice.calls))
        )
        data = written.encode(errors="replace")
        spans = self._secrets.spans(data) + self._addresses(data)
        if not (secrets := {data[start:end].decode(errors="replace") for start, end in spans}):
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

    def _header(self, name: str, value: str) -> str:
        if names_credential(name):
            return "Bearer <secret>" if value.startswith("Bearer ") else "<secret>"
        return self.text(value)


def _replaced(data: bytes, spans: list[Span], replacement: Callable[[bytes], bytes]) -> bytes:
    parts, done = [], 0
    for start, end in spans:
        parts += [data[done:start], replacement(data[start:end])]
        done = end
    return b"".join([*parts, data[done:]]) if spans else data


def _stars(hidden: bytes) -> bytes:
    """Digits may be part of a number, which must stay one."""
    return (b"1" if hidden.isdigit() else b"*") * len(hidden)


def _overlaps(piece: str, secret: str) -> bool:
    ends = range(1, min(len(piece), len(secret)) + 1)
    return piece in secret or any(piece.endswith(secret[:n]) or piece.startswith(secret[-n:]) for n in ends)


def _is_ip(text: str) -> bool:
    try:
        ipaddress.ip_address(text.partition(":")[0] if "." in text else text)
    except ValueError:
        return False
    return text != "::"
