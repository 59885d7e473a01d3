"""The client beside its peers: CPU for each event, and the error in a token's time.

    python benchmarks/clients.py [STREAMS]

Each client reads STREAMS streams (default 500) of 50 events a second from the mock, which notes when it sent each.
CPU is the difference between a run of 200 tokens and one of 50, so that start-up cancels out. aiperf's HTTP layer is
included if it is installed.
"""

import asyncio
import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Awaitable, Callable

import requests
from harness import measured, mock

RATE, SHORT, LONG, ROUNDS = 50, 50, 200, 3
BODY = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True}
Times = list[list[int]]  # for each stream, when each token came, on the wall clock


async def gathered(urls: list[str], one: Callable[[str], Awaitable[list[int]]]) -> Times:
    tasks = []
    for url in urls:
        tasks.append(asyncio.ensure_future(one(url)))
        await asyncio.sleep(0)
    return await asyncio.gather(*tasks)


async def with_llmaccept(urls: list[str]) -> Times:
    from llmaccept.client.endpoint import Endpoint
    from llmaccept.client.timed import TimedTransport
    from llmaccept.load.driver import drive
    from llmaccept.load.profile import LoadProfile
    from llmaccept.wire.analyze import Analysis
    from llmaccept.wire.model.exchange import Request

    times: dict[str, list[int]] = {}

    def take(analysis: Analysis) -> None:
        started = analysis.exchange.timing.started_unix_ns if analysis.exchange.timing else 0
        times[analysis.exchange.request.path] = [started + at for at in analysis.timing.token_times_ns]

    asked = [Request("POST", f"{url}/chat/completions", body=BODY) for url in urls]
    async with TimedTransport(Endpoint("")) as client:
        await drive(client.send, asked, LoadProfile(len(urls)), take)
    return [times[request.path] for request in asked]


def _has_text(data: str | bytes) -> bool:
    return data[:1] in ("{", b"{") and any(choice["delta"].get("content") for choice in json.loads(data)["choices"])


async def with_aiohttp(urls: list[str]) -> Times:
    import aiohttp

    async def one(url: str) -> list[int]:
        async with session.post(f"{url}/chat/completions", json=BODY) as response:
            return [time.time_ns() async for line in response.content if _has_text(line[6:])]

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        return await gathered(urls, one)


async def with_openai(urls: list[str]) -> Times:
    import openai

    async def one(url: str) -> list[int]:
        stream = await client.with_options(base_url=url).chat.completions.create(**BODY)
        return [time.time_ns() async for chunk in stream if chunk.choices and chunk.choices[0].delta.content]

    async with openai.AsyncOpenAI(api_key="none", base_url=urls[0]) as client:
        return await gathered(urls, one)


async def with_aiperf(urls: list[str]) -> Times:
    from aiperf.transports.aiohttp_client import AioHttpClient

    client, offset = AioHttpClient(timeout=120), time.time_ns() - time.perf_counter_ns()

    async def one(url: str) -> list[int]:
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        record = await client.post_request(f"{url}/chat/completions", json.dumps(BODY).encode(), headers)
        return [offset + message.perf_ns for message in record.responses if _has_text(message.extract_data_content())]

    try:
        return await gathered(urls, one)
    finally:
        await client.close()


CLIENTS = {"llmaccept": with_llmaccept, "aiohttp": with_aiohttp, "openai": with_openai, "aiperf": with_aiperf}


def read_streams(name: str, url: str, streams: int, tokens: int) -> None:
    """Prints its CPU time and its 99th percentile error."""
    from llmaccept.client import loop
    from llmaccept.descriptors import raise_descriptor_limit

    raise_descriptor_limit()
    run = loop.run if name == "llmaccept" else asyncio.run
    seen = run(CLIENTS[name]([f"{url}/{RATE}/{tokens}/s{number}/v1" for number in range(streams)]))
    cpu, errors = time.process_time(), []
    for number in range(0, streams, 5):
        sent = requests.get(f"{url}/timings/{number}", timeout=30).json()
        errors += [abs(came - left) / 1e6 for came, left in zip(seen[number], sent, strict=True)]
    print(cpu, statistics.quantiles(errors, n=100)[98])


def compare(streams: int) -> None:
    rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in CLIENTS if importlib.util.find_spec(name)}
    with mock() as (url, _):
        for name in list(rounds) * ROUNDS:
            runs = [measured(sys.executable, __file__, name, url, streams, tokens).output for tokens in (SHORT, LONG)]
            (short_cpu, _error), (long_cpu, error) = (map(float, output.split()) for output in runs)
            rounds[name].append(((long_cpu - short_cpu) * 1e6 / streams / (LONG - SHORT), error))
    print(f"{streams} streams, medians of {ROUNDS}\n{'client':12}{'µs an event':>12}{'p99 error, ms':>16}  as ratios")
    own_cpu, own_error = map(statistics.median, zip(*rounds["llmaccept"], strict=True))
    for name, figures in rounds.items():
        cpu, error = map(statistics.median, zip(*figures, strict=True))
        print(f"{name:12}{cpu:12.1f}{error:16.3f}{cpu / own_cpu:6.1f}{error / own_error:8,.0f}")


if __name__ == "__main__":
    if len(sys.argv) == 5:
        read_streams(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    else:
        compare(int(sys.argv[1]) if sys.argv[1:] else 500)
