"""A curl command that repeats a request, with variables in place of the address and the secrets."""

import re
import shlex
from urllib.parse import quote

from llmaccept.targets.file import URL_VARIABLE
from llmaccept.targets.mask import printable
from llmaccept.targets.server import Server
from llmaccept.wire.model.exchange import Request, with_query

_LONGEST_BODY = 20_000


def curl(server: Server, request: Request, masked: Request, exchange_file: str) -> str:
    query = "&".join(f"{quote(name)}={value}" for name, value in server.endpoint.query.items())
    path = with_query(request.path, query)
    parts = [f'curl -sSgN -X {shlex.quote(request.method)} "${{{URL_VARIABLE}%/v1}}"{_word(server, path)}']
    for name, value in request.headers.items():
        if value != server.login:  # that comes with the URL
            parts.append(f"-H {_word(server, f'{name}: {value}')}")
    if request.header("accept-encoding"):
        parts.append("--compressed")
    if (body := masked.encoded_body()) is None:
        return " \\\n  ".join(parts)
    text = shlex.quote(printable(body.decode(errors="replace")))
    if len(body) <= _LONGEST_BODY and not request.compression:
        return " \\\n  ".join([*parts, f"--data-raw {text}"])
    source = f"jq -rc .request.body {exchange_file}" if len(body) > _LONGEST_BODY else f"printf %s {text}"
    return " | ".join(filter(None, [source, request.compression, " \\\n  ".join([*parts, "--data-binary @-"])]))


def _word(server: Server, text: str) -> str:
    """One shell word."""
    secrets = "|".join(map(re.escape, sorted(filter(None, server.variables), key=len, reverse=True)))
    pieces = re.split(rf"(?<![\w-])({secrets})(?![\w-])", text) if secrets else [text]
    return "".join(
        f'"${server.variables[piece]}"' if index % 2 else shlex.quote(server.mask.data(piece.encode()).decode())
        for index, piece in enumerate(pieces)
        if piece
    )
