"""Sending a step's requests, and waiting as Retry-After asks."""

from copy import copy
from dataclasses import replace

from llmaccept.client.background import BackgroundClient
from llmaccept.client.retry_after import RetryAfter
from llmaccept.client.transport import SendOptions, Transport
from llmaccept.load.delivery import Delivery
from llmaccept.load.driver import drive
from llmaccept.load.profile import LoadProfile
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import Exchange, Request, Response

COSTLY_ENDINGS = ("timeout", "too-large", "unreachable")


class Sender:
    """Sends the requests of all scenarios in one process."""

    def __init__(self, server: Server, client: BackgroundClient) -> None:
        self._server = server
        self._client = client
        self._retry_after = RetryAfter()
        self.delivery = Delivery()  # of the latest step

    def send(
        self, requests: list[Request], profile: LoadProfile, waited_out: list[Analysis] | None, options: SendOptions
    ) -> list[Analysis]:
        """Analyses in the order of their requests. Without `waited_out` to put refusals in, it does not wait."""
        analyses: dict[int, Analysis] = {}
        given_up: list[Exchange] = []
        requests = list(map(copy, requests))  # told apart by identity, and a step may give the same one twice

        async def work(transport: Transport) -> None:
            async def send(request: Request, timing: SendOptions) -> Exchange:
                if given_up:  # or each of a step's requests would wait for its own timeout
                    return _unsent(given_up[0], request)
                own = replace(options, queued=timing.queued, gate=timing.gate, flight=timing.flight)
                exchange = await self._send(transport, request, own, waited_out)
                if exchange.ending in COSTLY_ENDINGS and not analyses:
                    given_up.append(exchange)
                return exchange

            def take(analysis: Analysis) -> None:
                analyses[id(analysis.exchange.request)] = analysis

            self.delivery = await drive(send, requests, profile, take, self._server.tokenizer)

        (self._client.run_on_one_connection if options.keep_alive else self._client.run)(work)
        return [analyses[id(request)] for request in requests]

    async def _send(
        self, transport: Transport, request: Request, options: SendOptions, waited_out: list[Analysis] | None
    ) -> Exchange:
        if waited_out is None:
            return await transport.send(request, options)
        return await self._retry_after.send(transport, request, options, lambda each: waited_out.append(analyze(each)))


def _unsent(exchange: Exchange, request: Request) -> Exchange:
    return Exchange(
        request, Response(), None, exchange.ending, f"{exchange.error} (for an earlier request of this step)"
    )
