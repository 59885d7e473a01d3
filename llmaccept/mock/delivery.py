"""Putting a reply on the wire: framed, paced, and with back-pressure."""

import asyncio
import random
from collections.abc import Iterable, Iterator
from time import monotonic

import msgspec
from aiohttp import HttpVersion11, web

from llmaccept.mock.pacer import Pacer, Stream, Write
from llmaccept.mock.request import MockRequest, TokenSchedule
from llmaccept.wire.framing import Encoded
from llmaccept.wire.model.exchange import Exchange


def unstreamed_body(request: MockRequest) -> Iterator[Write]:
    tokens = request.reply.usage.output if request.reply.usage else 0
    duration = max(0, tokens - 1) / request.schedule.rate if request.schedule.rate else 0.0
    yield msgspec.json.encode(request.body), request.schedule.first_token + duration, False


def timed(frames: Iterable[Encoded], schedule: TokenSchedule) -> Iterator[Write]:
    """A frame without tokens goes as soon as the one before it has."""
    due, step, jitter = (
        schedule.first_token,
        schedule.tokens_per_event / schedule.rate if schedule.rate else 0.0,
        schedule.jitter,
    )
    for data, has_tokens in frames:
        if has_tokens:
            yield data, due + random.uniform(0, jitter) if jitter else due, True
            due += step
        else:
            yield data, 0.0, False


async def deliver(
    incoming: web.BaseRequest, request: MockRequest, writes: Iterator[Write], pacer: Pacer, headers: dict[str, str]
) -> web.StreamResponse:
    headers = {**headers, "content-type": request.content_type}
    if not request.prompt.stream:
        body, due, _ = next(writes)
        if (wait := request.arrived + due - monotonic()) > 0.001:
            await asyncio.sleep(wait)
        if not request.rewrite:
            return web.Response(body=body, headers=headers)
        writes = iter([(body, 0.0, False)])
    response = web.StreamResponse(headers={**headers, "cache-control": "no-cache"})
    writer = await response.prepare(incoming)
    if writer is None or incoming.transport is None:
        return response
    if request.rewrite:
        writes = request.rewrite(writes)
    if request.kept is not None:
        writes = _keeping(writes, request.kept)
    if incoming.version >= HttpVersion11:
        writes = ((b"%x\r\n%s\r\n" % (len(data), data), due, stamped) for data, due, stamped in writes)
    stream = Stream(incoming.transport, writes, request.arrived, request.sent)
    while not stream.over:
        pacer.play(stream)
        await stream.paused.wait()
        await writer.drain()
        await asyncio.sleep(0)
    if request.linger:
        await asyncio.sleep(request.linger)
    if request.hang_up:
        request.hang_up(stream.transport)
    return response


def _keeping(writes: Iterator[Write], kept: list[bytes]) -> Iterator[Write]:
    for data, due, _ in writes:
        kept.append(data)
        yield data, due, True


async def play_back(incoming: web.BaseRequest, exchange: Exchange, headers: dict[str, str]) -> web.StreamResponse:
    """Send a saved response again, read by read if it has its timing."""
    saved, started = exchange.response, monotonic()
    kept = {name: value for name in ("content-type", "retry-after") if (value := saved.header(name))}
    response = web.StreamResponse(status=saved.status or 502, headers=headers | kept)
    await response.prepare(incoming)
    done = 0
    for at, size in [*(exchange.timing.reads if exchange.timing else ()), (0, len(saved.body))]:
        await asyncio.sleep(started + at / 1e9 - monotonic())
        await response.write(saved.body[done:size])
        done = size
    return response
