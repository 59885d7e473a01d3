"""`llmaccept load`: its cost on each API and over TLS, how true its medians and capacities are, and its memory.

python benchmarks/load.py [cost] [truth] [capacity] [memory]
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

import trustme
from harness import LLMACCEPT, Cost, measured, mock

from llmaccept.wire.apis import APIS

STREAMS, SHORT, LONG, ROUNDS = 500, 50, 200, 3


def load(folder: Path, url: str, *arguments: object) -> Cost:
    return measured(*LLMACCEPT, "load", "--url", url, "--json", *arguments, cwd=folder)


def cost(folder: Path) -> None:
    authority, certificate = trustme.CA(), folder / "server.pem"
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    os.environ["SSL_CERT_FILE"] = str(folder / "ca.pem")
    with mock() as (plain, _), mock("--cert", certificate, "--key", certificate) as (secure, _):
        ways = {api: (plain, api) for api in APIS} | {"chat over TLS": (secure, "chat")}
        rounds: dict[str, list[float]] = {name: [] for name in ways}
        for name, (url, api) in list(ways.items()) * ROUNDS:
            crowd = ("--api", api, "--concurrency", STREAMS, "--requests", STREAMS)
            short, long = (load(folder, f"{url}/50/{LONG}", *crowd, "--max-tokens", n).cpu for n in (SHORT, LONG))
            rounds[name].append((long - short) * 1e6 / STREAMS / (LONG - SHORT))
    for name, values in rounds.items():
        median = statistics.median(values)
        print(f"{name:16}{median:6.1f} µs an event, {median / statistics.median(rounds['chat']):.2f} of chat")


def truth(folder: Path) -> None:
    for delay, rate, grouped in ((200, 50, 1), (50, 200, 1), (200, 100, 3)):
        (folder / "script.yaml").write_text(f"first_token: {delay} ms\nrate: {rate}\ntokens_per_event: {grouped}")
        with mock("--script", folder / "script.yaml") as (url, _):
            report = json.loads(load(folder, url, "--requests", 10).output)
        truths = {
            "ttft_ms": delay,
            "tpot_ms": 1000 / rate,
            "gap_ms": 1000 * grouped / rate,
            "total_ms": delay + 63_000 / rate,
        }
        print(
            f"{grouped} in each event:",
            ", ".join(f"{name} {report[name]['p50']} for {true:g}" for name, true in truths.items()),
        )


def capacity(folder: Path) -> None:
    """A reply takes a second, so as many requests a second as there are slots is the most that can be served."""
    for slots in (12, 200):
        (folder / "script.yaml").write_text(f"slots: {slots}\nfirst_token: 50 ms\nrate: 20")
        with mock("--script", folder / "script.yaml") as (url, _):
            for way in ((), ("--rate", slots // 3)):
                spent = load(folder, url, "--find-capacity", "--budget", "ttft=500ms", "--max-tokens", 20, *way)
                report = json.loads(spent.output)
                found = f"{report['capacity']:g} {report['capacity_unit']}"
                print(
                    f"{slots} slots: {found}, in {len(report['trials'])} trials and {spent.seconds:.0f} s", flush=True
                )


def memory(folder: Path) -> None:
    (folder / "script.yaml").write_text("rate: 0")
    with mock("--script", folder / "script.yaml") as (url, _):
        for count in (2000, 15_000):
            spent = load(folder, url, "--requests", count, "--concurrency", 16, "--max-tokens", 16)
            print(f"{count:,} requests in {spent.seconds:.0f} s: {spent.megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (cost, truth, capacity, memory):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
