"""The keys that a gateway sends to its upstream, which no client may see."""

from llmaccept.targets.credentials import credentials_in
from llmaccept.targets.secret_search import RUN, SecretSearch, is_plain_word
from llmaccept.wire.model.exchange import Exchange, Request
from llmaccept.wire.shape import json_text


class UpstreamKeys:
    """One that the client sent itself is no secret from it, and a placeholder would match ordinary words."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._search = SecretSearch(by_name=False)

    def learn(self, sent: Request, arrived: Request) -> None:
        for key in _bare_keys(arrived) - _bare_keys(sent) - self._keys:
            if len(key) >= RUN and not is_plain_word(key):
                self._keys.add(key)
                self._search.add(key, surely=False)

    def show_in(self, exchange: Exchange) -> bool:
        if not self._keys:
            return False
        seen = json_text(exchange.response.headers).encode() + exchange.response.body
        for key in _bare_keys(exchange.request):
            seen = seen.replace(key.encode(errors="replace"), b"")
        return bool(self._search.spans(seen))


def _bare_keys(request: Request) -> set[str]:
    return {credential.rpartition(" ")[2] for credential in credentials_in(request)} - {""}
