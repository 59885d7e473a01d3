"""Where requests go, and how they get there."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

from llmaccept.client.limits import Limits
from llmaccept.errors import CannotRun
from llmaccept.wire.model.exchange import with_query

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True)
class Endpoint:
    """A server's address, and the way to it."""

    url: str  # without credentials, a query or a closing slash
    query: dict[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    ca_file: str | None = None
    proxy: str | None = None

    def address(self, path: str) -> str:
        return self.url + with_query(path, urlencode(self.query))


def check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        if ":" in name:  # what follows may be a secret
            raise CannotRun(f'The header "{name.partition(":")[0]}" needs a space after its colon, then its value.')
        shown = re.sub(r"(?<=[\s=]).+", "…", name, flags=re.DOTALL)
        raise CannotRun(f'"{shown}" is not the name of a header.')
    if not (value.isascii() and value.isprintable()):
        raise CannotRun(f'The value for the header "{name}" holds a line break or a character outside ASCII.')
