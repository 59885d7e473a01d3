"""Giving up on a server that no longer answers, so that each scenario does not wait for its own timeout."""

from dataclasses import replace

from llmaccept.client.background import BackgroundClient
from llmaccept.client.transport import SendOptions
from llmaccept.suite.scenario.sender import COSTLY_ENDINGS
from llmaccept.targets.ceiling import CeilingReached, within
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.api import Api
from llmaccept.wire.model.exchange import Exchange

_CONTROL_SECONDS = 20.0
_AT_ONCE_SECONDS = 1.0


class Liveness:
    """Which APIs and modes have stopped answering."""

    def __init__(self, server: Server, client: BackgroundClient) -> None:
        self._server = server
        self._client = client
        self._dead: dict[tuple[str, bool], str] = {}  # by API and mode: what the control got

    def why_dead(self, api: Api, stream: bool) -> str:
        """Two dead APIs in one mode are taken for all of them."""
        in_mode = [error for (_, mode), error in self._dead.items() if mode == stream]
        error = self._dead.get((api.name, stream)) or (in_mode[0] if len(in_mode) > 1 else "")
        return error and f"The server no longer answers even the simplest request: {error}."

    def check(self, api: Api, stream: bool, analyses: list[Analysis]) -> None:
        """After a scenario that hung, see whether the simplest request hangs too."""
        if not any(analysis.exchange.ending in COSTLY_ENDINGS for analysis in analyses):
            return
        server, limits = self._server, self._server.endpoint.limits
        request = server.generation(api, simplest_prompt(server, stream=stream))
        hasty = replace(limits, timeout=min(limits.timeout, max(_CONTROL_SECONDS, limits.idle_timeout / 3)))

        def send() -> list[Analysis]:
            return [analyze(self._client.run(lambda transport: transport.send(request, SendOptions(limits=hasty))))]

        try:
            control = within(server.ceiling, [request], send)[0].exchange
        except CeilingReached:
            return
        server.probe_requests += 1
        if control.ending in COSTLY_ENDINGS and not self._turned_away_at_once(control):
            self._dead[api.name, stream] = control.error

    def _turned_away_at_once(self, control: Exchange) -> bool:
        """Trying again then costs no time, and a server that restarts may come back."""
        limits = self._server.endpoint.limits
        at_once = min(_AT_ONCE_SECONDS, limits.timeout, limits.idle_timeout)
        nanoseconds = control.timing.ended if control.timing else None
        return control.ending == "unreachable" and (nanoseconds or 0) / 1e9 < at_once
