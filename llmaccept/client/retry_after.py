"""The retry policy: a refusal that says how long to wait is waited out, and no other failure is hidden by a retry."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from llmaccept.client.transport import SendOptions, Transport
from llmaccept.wire.checks.http import retry_after
from llmaccept.wire.model.exchange import Exchange, Request, Response

_MAX_WAITS = 3
_LONGEST_WAIT = 60.0


class RetryAfter:
    """Once waiting has not helped, it is not tried again until a request gets through."""

    def __init__(self) -> None:
        self._waiting_helps = True

    async def send(
        self, transport: Transport, request: Request, options: SendOptions, on_wait: Callable[[Exchange], None]
    ) -> Exchange:
        """`on_wait` gets each refusal that is waited out."""
        exchange = await transport.send(request, options)
        for _ in range(_MAX_WAITS):
            if (seconds := _asked_wait(exchange.response)) is None or not self._waiting_helps:
                break
            on_wait(exchange)
            await asyncio.sleep(seconds)
            # A user waits as well, so the times run from the first try.
            so_far = (exchange.timing and exchange.timing.ended) or 0
            exchange = await transport.send(request, replace(options, queued=so_far + int(1e9 * seconds)))
        if exchange.response.status == 200 or _asked_wait(exchange.response) is not None:
            self._waiting_helps = exchange.response.status == 200
        return exchange


def _asked_wait(response: Response) -> float | None:
    seconds = retry_after(response) if response.status in (429, 503) else None
    return seconds if seconds is not None and seconds <= _LONGEST_WAIT else None
