"""`llmaccept watch`: the delay that it adds to each token, and its memory over many requests.

python benchmarks/watch.py [delay] [memory]
"""

import asyncio
import gc
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from harness import LLMACCEPT, measured, mock

from llmaccept.client import loop
from llmaccept.client.endpoint import Endpoint
from llmaccept.client.timed import TimedTransport
from llmaccept.wire.analyze import analyze
from llmaccept.wire.model.exchange import Exchange, Request

STREAMS, RATE, TOKENS, TURNS, ROUNDS = 100, 50, 300, 2, 3
BODY = {"model": "mock-inference", "messages": [{"role": "user", "content": "Go."}], "stream": True}


@contextmanager
def watching(url: str, folder: Path) -> Iterator[tuple[str, int]]:
    """Gives its URL and its process id."""
    command = [*LLMACCEPT, "watch", "--url", url, "--port", "0", "--out", str(folder / "seen")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        own = process.stdout.readline().strip()
        with subprocess.Popen(["cat"], stdin=process.stdout, stdout=subprocess.DEVNULL):
            try:
                yield own, process.pid
            finally:
                process.terminate()


async def streams(url: str) -> dict[str, Exchange]:
    """Users begin at even intervals and ask several times, so that some exchanges are judged while others stream."""
    exchanges = {}
    async with TimedTransport(Endpoint(url)) as client:

        async def user(number: int) -> None:
            await asyncio.sleep(number / STREAMS * TOKENS / RATE)
            for id in (f"{number}-{turn}" for turn in range(TURNS)):
                exchanges[id] = await client.send(
                    Request("POST", f"/{RATE}/{TOKENS}/s{id}/v1/chat/completions", {}, BODY)
                )

        await asyncio.gather(*map(user, range(STREAMS)))
    return exchanges


def delays_ms(url: str, mock_url: str) -> list[float]:
    """From the mock's write to the kernel's stamp at the client."""
    delays = []
    for id, exchange in loop.run(streams(url)).items():
        sent, started = requests.get(f"{mock_url}/timings/{id}").json(), exchange.timing.started_unix_ns
        came = analyze(exchange).timing.token_times_ns
        delays += [(started + time - left) / 1e6 for time, left in zip(came, sent, strict=True)]
    return delays


def delay(folder: Path) -> None:
    """The mock and this client first share all cores with it, and then have another, as a server elsewhere would."""
    gc.disable()  # a pause here would merge reads
    cores = sorted(os.sched_getaffinity(0))
    with mock() as (direct, mock_pid), watching(direct, folder) as (through, pid):
        for title, own, others in (("sharing its cores", cores, cores), ("on a core of its own", cores[:1], cores[1:])):
            for each in (0, mock_pid, *processes(pid)):
                os.sched_setaffinity(each, others if each in (0, mock_pid) else own)
            for _ in range(ROUNDS):
                alone, watched = (statistics.quantiles(delays_ms(url, direct), n=100) for url in (direct, through))
                print(f"{title}, it adds {watched[49] - alone[49]:.2f} ms at p50, {watched[98] - alone[98]:.2f} at p99")
    os.sched_setaffinity(0, cores)
    gc.enable()


def processes(pid: int) -> list[int]:
    """The proxy, and its judge."""
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def megabytes(pid: int) -> list[int]:
    return [int(Path(f"/proc/{each}/statm").read_text().split()[1]) * 4096 >> 20 for each in processes(pid)]


def memory(folder: Path) -> None:
    with mock() as (direct, _), watching(direct, folder) as (through, pid):
        total = 0
        for count in (2000, 18_000, 20_000):
            load = ("load", "--url", f"{through}/0/16", "--model", "m", "--api", "chat", "--concurrency", 4)
            measured(*LLMACCEPT, *load, "--requests", count, "--reuse-connections", cwd=folder)
            print(f"after {(total := total + count):,} requests: {megabytes(pid)} MB in the proxy and the judge")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (delay, memory):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
