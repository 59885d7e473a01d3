"""The mock behind a gateway, as a run sees it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec
import requests

from llmaccept.errors import CannotRun
from llmaccept.mock.process import MockProcess
from llmaccept.mock.settings import DEFAULT_MODEL, MODELS_VARIABLE, UPSTREAM_VARIABLE, UpstreamSettings
from llmaccept.targets.file import Target, listening_address, variable
from llmaccept.targets.upstream_keys import UpstreamKeys
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import Exchange
from llmaccept.wire.shape import json_text, parse_object

_PATIENCE_SECONDS = 30


@dataclass
class Upstream:
    """Scripts go to it by tracer, and so do questions about what arrived."""

    port: int
    control_url: str
    routes: dict[str, str] = field(default_factory=dict)  # by a client's API: the one that the gateway turns it into
    keys: UpstreamKeys = field(default_factory=UpstreamKeys)
    stays_down: bool = False  # the gateway did not come back from its last cooldown

    def script(self, tracer: str, answer: str) -> None:
        self._call(f"script/{tracer}", answer.encode())

    def settle(self, context_size: int | None) -> None:
        """From now on it refuses any model name that it has not seen, and has the context that the gateway names."""
        self._call(f"settle/{context_size or 0}")

    def arrivals(self, tracer: str) -> list[Analysis]:
        exchanges = msgspec.msgpack.decode(self._call(f"arrivals/{tracer}"), type=list[Exchange])
        for request in (exchange.request for exchange in exchanges):
            request.body = parse_object(request.body) or request.body
        return list(map(analyze, exchanges))

    def _call(self, path: str, body: bytes = b"") -> bytes:
        try:
            with requests.Session() as session:
                session.trust_env = False  # a proxy cannot reach it
                response = session.post(f"{self.control_url}/{path}", body, timeout=_PATIENCE_SECONDS)
                response.raise_for_status()
                return response.content
        except requests.RequestException:
            raise CannotRun("The mock behind the gateway has stopped answering.") from None


@contextmanager
def serving_upstream(target: Target) -> Iterator[Upstream]:
    host, port = listening_address(target.upstream or "")
    key = variable(target.upstream_key_env) if target.upstream_key_env else None
    own = UpstreamSettings(secrets.token_hex(16), key, learns_models=not target.upstream_models)
    models = target.upstream_models or dict.fromkeys(
        filter(None, [DEFAULT_MODEL, target.model, target.embedding_model])
    )
    variables = {MODELS_VARIABLE: ",".join(models), UPSTREAM_VARIABLE: json_text(own)}
    mock = MockProcess(["--host", host, "--port", str(port)], variables)
    try:
        url = mock.url().replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        yield Upstream(port, f"{url}/{own.token}")
    finally:
        mock.stop()
