"""The retry policy: a refusal that says how long to wait is waited out, and no other failure is hidden by a retry."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace

from llmaccept.client.transport import SendOptions, Transport
from llmaccept.wire.checks.http import retry_after
from llmaccept.wire.model.exchange import Exchange, Request, Response

_MAX_WAITS = 3
_LONGEST_WAIT = 60.0
_OVERLOADED, _OVERLOADED_WAIT = 529, 2.0  # Anthropic's status means "try again", and names no time
_DELAY_IN_BODY = re.compile(rb'"retryDelay"\s*:\s*"([0-9]{1,12}(?:\.[0-9]+)?)s"')  # Google's way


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
            if (seconds := wait_for(exchange.response)) is None or not self._waiting_helps:
                break
            on_wait(exchange)
            await asyncio.sleep(seconds)
            # A user waits as well, so the times run from the first try.
            so_far = (exchange.timing and exchange.timing.ended) or 0
            exchange = await transport.send(request, replace(options, queued=so_far + int(1e9 * seconds)))
        if exchange.response.status == 200 or wait_for(exchange.response) is not None:
            self._waiting_helps = exchange.response.status == 200
        return exchange


def asked_wait(response: Response) -> float | None:
    """In seconds, in any way that the vendors' SDKs understand."""
    if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", milliseconds := response.header("retry-after-ms") or ""):
        return float(milliseconds) / 1000
    if (seconds := retry_after(response)) is None and (delay := _DELAY_IN_BODY.search(response.body)):
        return float(delay[1])
    return seconds


def wait_for(response: Response) -> float | None:
    if response.status not in (429, 503, _OVERLOADED):
        return None
    seconds = asked_wait(response)
    if seconds is None and response.status == _OVERLOADED:
        seconds = _OVERLOADED_WAIT
    return seconds if seconds is not None and seconds <= _LONGEST_WAIT else None
