"""Putting a reply on the wire: framed, paced, and with back-pressure."""

import asyncio
import random
from collections.abc import Iterable, Iterator
from time import monotonic

import msgspec
from aiohttp import HttpVersion11, web

from llmaccept.mock.pacer import Pacer, Stream, Write
from llmaccept.mock.request import Job, Pace
from llmaccept.wire.model.exchange import Exchange
from llmaccept.wire.sse import Event

Frame = tuple[bytes, bool]  # and whether it carries tokens


def whole_body(job: Job) -> Iterator[Write]:
    tokens = job.reply.usage.output if job.reply.usage else 0
    duration = max(0, tokens - 1) / job.pace.rate if job.pace.rate else 0.0
    yield msgspec.json.encode(job.body), job.pace.first_token + duration, False


def framed(events: Iterable[Event], as_array: bool) -> Iterator[Frame]:
    opening = b"["
    for event in events:
        yield opening + event.payload() if as_array else event.as_sse(), event.tokens
        opening = b",\r\n"
    if as_array:
        yield b"]", False


def timed(frames: Iterable[Frame], pace: Pace) -> Iterator[Write]:
    """A frame without tokens goes as soon as the one before it has."""
    due, step, jitter = pace.first_token, pace.tokens_per_event / pace.rate if pace.rate else 0.0, pace.jitter
    for data, has_tokens in frames:
        if has_tokens:
            yield data, due + random.uniform(0, jitter) if jitter else due, True
            due += step
        else:
            yield data, 0.0, False


async def deliver(
    request: web.BaseRequest, job: Job, writes: Iterator[Write], pacer: Pacer, headers: dict[str, str]
) -> web.StreamResponse:
    headers = {**headers, "content-type": job.content_type}
    if not job.prompt.stream:
        body, due, _ = next(writes)
        if (wait := job.arrived + due - monotonic()) > 0.001:
            await asyncio.sleep(wait)
        if not job.rewrite:
            return web.Response(body=body, headers=headers)
        writes = iter([(body, 0.0, False)])
    response = web.StreamResponse(headers={**headers, "cache-control": "no-cache"})
    writer = await response.prepare(request)
    if writer is None or request.transport is None:
        return response
    if job.rewrite:
        writes = job.rewrite(writes)
    if request.version >= HttpVersion11:
        writes = ((b"%x\r\n%s\r\n" % (len(data), data), due, stamped) for data, due, stamped in writes)
    stream = Stream(request.transport, writes, job.arrived, job.sent)
    while not stream.over:
        pacer.play(stream)
        await stream.paused.wait()
        await writer.drain()
        await asyncio.sleep(0)
    if job.linger:
        await asyncio.sleep(job.linger)
    if job.hang_up:
        job.hang_up(stream.transport)
    return response


async def play_back(request: web.BaseRequest, exchange: Exchange, headers: dict[str, str]) -> web.StreamResponse:
    """Send a saved response again, read by read if it has its timing."""
    saved, started = exchange.response, monotonic()
    kept = {name: value for name in ("content-type", "retry-after") if (value := saved.header(name))}
    response = web.StreamResponse(status=saved.status or 502, headers=headers | kept)
    await response.prepare(request)
    done = 0
    for at, size in [*(exchange.timing.reads if exchange.timing else ()), (0, len(saved.body))]:
        await asyncio.sleep(started + at / 1e9 - monotonic())
        await response.write(saved.body[done:size])
        done = size
    return response
