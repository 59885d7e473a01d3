"""Sending a step's requests, and waiting as Retry-After asks."""

import asyncio
from copy import copy
from typing import Any

from llmaccept.client.background import BackgroundClient
from llmaccept.client.client import Client
from llmaccept.client.retry_after import MAX_WAITS, asked_wait
from llmaccept.load.driver import LoadProfile, drive
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import Exchange, Request, Response

COSTLY_ENDINGS = ("timeout", "too-large", "unreachable")


class Sender:
    def __init__(self, server: Server, client: BackgroundClient) -> None:
        self._server = server
        self._client = client
        self._waiting_helps = True

    def send(
        self, requests: list[Request], profile: LoadProfile, waited_out: list[Analysis] | None, **leaving: Any
    ) -> list[Analysis]:
        """Readings in the order of their requests. Without `waited_out` to put refusals in, it does not wait."""
        analyses: dict[int, Analysis] = {}
        given_up: list[Exchange] = []
        requests = list(map(copy, requests))  # told apart by identity, and a step may give the same one twice

        async def work(client: Client) -> None:
            async def send(request: Request, queued: int) -> Exchange:
                if given_up:  # or each of a step's requests would wait for its own timeout
                    return _unsent(given_up[0], request)
                exchange = await self._send_patiently(client, request, queued, waited_out, leaving)
                if exchange.ending in COSTLY_ENDINGS and not analyses:
                    given_up.append(exchange)
                return exchange

            def take(analysis: Analysis) -> None:
                analyses[id(analysis.exchange.request)] = analysis

            await drive(send, requests, profile, take, self._server.tokenizer)

        self._client.run(work)
        return [analyses[id(request)] for request in requests]

    async def _send_patiently(
        self,
        client: Client,
        request: Request,
        queued: int,
        waited_out: list[Analysis] | None,
        leaving: dict[str, Any],
    ) -> Exchange:
        exchange = await client.send(request, queued=queued, **leaving)
        for _ in range(MAX_WAITS):
            if waited_out is None or not self._waiting_helps or (seconds := asked_wait(exchange.response)) is None:
                break
            waited_out.append(refused := analyze(exchange))
            await asyncio.sleep(seconds)
            # A user waits as well, so the figures run from the first try.
            queued = int(1e6 * (refused.timing.total_ms or 0) + 1e9 * seconds)
            exchange = await client.send(request, queued=queued, **leaving)
        # Once waiting has not helped, it is not tried again until a request gets through.
        if exchange.response.status == 200 or (waited_out and asked_wait(exchange.response) is not None):
            self._waiting_helps = exchange.response.status == 200
        return exchange


def _unsent(exchange: Exchange, request: Request) -> Exchange:
    return Exchange(
        request, Response(), None, exchange.ending, f"{exchange.error} (for an earlier request of this step)"
    )
