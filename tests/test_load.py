"""Load that is true: what is delivered, in one process or several, and the search for capacity."""

import asyncio
import json
import pickle
import random
import socket
import threading
import time
from contextlib import suppress

import pytest
import trustme

from llmaccept.client import loop
from llmaccept.client.endpoint import Endpoint
from llmaccept.client.limits import Limits
from llmaccept.client.timed import TimedTransport
from llmaccept.client.transport import Flight
from llmaccept.load import pool
from llmaccept.load.budget import Budget
from llmaccept.load.capacity import CapacitySearch
from llmaccept.load.delivery import Delivery
from llmaccept.load.distribution import Distribution
from llmaccept.load.driver import drive
from llmaccept.load.figures import load_error
from llmaccept.load.measure import LoadSpec, measure
from llmaccept.load.profile import LoadProfile
from llmaccept.load.result import LoadResult
from llmaccept.load.worker import Brief
from llmaccept.load.workload import Workload
from llmaccept.targets.file import Target
from llmaccept.targets.server import Server
from llmaccept.userfiles import read_json
from llmaccept.wire.analyze import analyze
from llmaccept.wire.model.exchange import Request, SavedExchange
from tests.exchanges import sample
from tests.tools import command, feature, http, mock, proxy, raw_server, run, write

BUDGETS = (Budget.parse("total_ms", "1000 s", 95),)
MS = 10**6


def load(folder, url, *arguments):
    done = command("load", "--json", "--url", url, "--api", "chat", "--model", "mock-inference", *arguments, cwd=folder)
    done.report = json.loads(done.stdout or "{}")
    return done


def scripted(folder, script):
    return mock("--script", write(folder / "script.yaml", script))


def test_a_histogram_does_not_grow_with_its_values_and_merges_exactly():
    chance, whole, parts = random.Random(1), Distribution(), [Distribution(), Distribution()]
    values = [chance.uniform(1, 100_000) for _ in range(200_000)]
    whole.add_all(values)
    for place, part in enumerate(parts):
        part.add_all(values[place::2])
    parts[0].merge(pickle.loads(pickle.dumps(parts[1])))
    ranks = [1, 100_000, 190_000, 200_000]
    assert parts[0].at_ranks(ranks) == whole.at_ranks(ranks) and len(pickle.dumps(whole)) < 500_000
    assert whole.at_ranks(ranks) == pytest.approx([sorted(values)[rank - 1] for rank in ranks], rel=0.0006)


def test_a_budget_names_the_value_that_it_judges():
    budgets = [Budget("tokens_per_second", side, 1, 100) for side in ("at most", "at least")]
    assert [each.statistic for each in budgets] == ["worst", "p100"]


class Keeping:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, analysis):
        (self.folder / str(random.getrandbits(64))).write_bytes(pickle.dumps(analysis.exchange))
        return ""


@pytest.mark.parametrize("reason", ["users", "a busy process"])
def test_several_processes_give_the_result_of_one(tmp_path, open_mock, monkeypatch, reason):
    monkeypatch.setattr(pool, "cores", lambda: 3 if reason == "users" else 2)
    monkeypatch.setattr(pool, *(("USERS_A_PROCESS", 4) if reason == "users" else ("_BUSY", -1)))
    server = Server(Target(url=f"{open_mock}/50/8", model="m"))
    workload = Workload(server, ["chat"], ["Hi"], 8, turns=2)
    brief = Brief(server.endpoint, BUDGETS, save=Keeping(tmp_path))
    count = 48 if reason == "users" else 480
    result, at_once = loop.run(measure(LoadSpec(brief, workload, LoadProfile(12), count))), LoadResult(BUDGETS)
    for file in tmp_path.iterdir():
        at_once.record(analysis := analyze(pickle.loads(file.read_bytes())), load_error(analysis))
    assert (result.processes, result.good, result.delivery.sent) == (pool.cores(), count, count)
    assert {**vars(result.tally), "figures": 0} == {**vars(at_once.tally), "figures": 0}
    for name, values in result.tally.figures.items():
        other = at_once.tally.figures[name]
        assert (values.size, values.percentile(50), values.bounds(95)) == (
            other.size,
            other.percentile(50),
            other.bounds(95),
        )


def test_users_at_once_all_connect_before_any_writes():
    seen, finished = [], []

    def serve():
        connections = []
        for _ in range(40):
            for each in connections:
                with suppress(BlockingIOError):
                    seen.append(each.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) and len(connections))
            connections.append(server.accept()[0])
        for each in connections:
            with each:
                each.recv(9999)
                each.sendall(http(b"{}"))

    async def send():
        async with TimedTransport(Endpoint(url, limits=Limits(timeout=1.5))) as client:  # shorter than the wait

            async def slowly(request, options):
                options.gate.expect(request.path)
                await asyncio.sleep(0.05 * int(request.path[1:]))
                options.gate.give_up(request.path)
                return await client.send(request, options)

            return await drive(slowly, [Request("GET", f"/{n}") for n in range(40)], LoadProfile(40), finished.append)

    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        threading.Thread(target=serve, daemon=True).start()
        delivery = loop.run(send())
    assert min(seen, default=40) > 30 and [each.status for each in finished] == [200] * 40 and delivery.sent == 40


def test_a_server_that_takes_one_connection_at_a_time_is_not_waited_for_in_vain(tmp_path):
    def serve():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection:
                    connection.recv(99_999)
                    connection.sendall(http(sample().exchange.response.body, content_type="text/event-stream"))

    with socket.create_server(("127.0.0.1", 0), backlog=1) as server:
        threading.Thread(target=serve, daemon=True).start()
        done = load(tmp_path, f"127.0.0.1:{server.getsockname()[1]}", "--concurrency", 6, "--requests", 6)
    assert done.returncode == 1 and done.report["sent"] == 6 and "of 6 users" in done.report["not_delivered"]


@pytest.mark.parametrize("secure", [False, True])
def test_a_crowd_gets_each_token_with_its_own_time(tmp_path, secure, monkeypatch):
    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with mock(*["--cert", pem, "--key", pem] * secure) as url:
        crowd = ("--concurrency", 40, "--max-tokens", 60, "--save-exchanges", "saved")
        report = load(tmp_path, f"{url}/25/60", *crowd).report
    assert [report[name] for name in ("due", "sent", "peak_in_flight", "errors", "output_tokens")] == [
        40,
        40,
        40,
        0,
        2400,
    ]
    timings = [analyze(read_json(file, SavedExchange).opened()).timing for file in (tmp_path / "saved").iterdir()]
    assert all(len(each.token_times_ns) == 60 and len(set(each.token_times_ns)) > 20 for each in timings)


@pytest.mark.parametrize("ending", [b"0\r\n\r\n", b"0\r\nx-trailer: 0123456789012345\r\n\r\n", b"zz\r\n", b""])
def test_reads_that_wait_in_a_batch_are_kept_however_the_body_ends(ending):
    pieces = [b"%030d" % number for number in range(20)]

    def answer(connection, _head, _body):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
        for number, piece in enumerate(pieces):
            chunk = b"1e\r\n%b\r\n" % piece
            for part in (chunk[:33], chunk[33:]) if number == 9 else (chunk,):
                time.sleep(0.01)
                connection.sendall(part)
        time.sleep(0.01)
        connection.sendall(ending)
        return "stay open" if ending else None

    async def send(url):
        async with TimedTransport(Endpoint(url)) as client:
            return await asyncio.gather(*(client.send(Request("GET", "/")) for _ in range(20)))

    with raw_server(answer) as url:
        exchanges = loop.run(send(url))
    assert {each.ending for each in exchanges} == {"complete" if ending.startswith(b"0") else "reset"}
    assert {each.response.body for each in exchanges} == {b"".join(pieces)}
    assert all(each.timing.reads == sorted(each.timing.reads) for each in exchanges)


def test_a_rate_is_delivered_however_long_the_replies_take(tmp_path):
    with scripted(tmp_path, "first_token: 4 s") as url:
        done = load(tmp_path, url, "--rate", 100, "--duration", "3s", "--max-tokens", 4)
    assert [done.report[name] for name in ("due", "sent", "errors")] == [300, 300, 0]
    assert done.report["peak_in_flight"] > 256 and 80 < done.report["requests_per_second"] < 120


def test_a_load_that_a_cap_holds_back_says_so_first_and_fails(tmp_path):
    with scripted(tmp_path, "first_token: 2 s") as url:
        capped = ("--rate", 20, "--duration", "1s", "--concurrency", 5, "--budget", "ttft=1min")
        done = command("load", "--url", url, "--api", "chat", *capped, cwd=tmp_path)
    assert done.returncode == 1 and "60,000 ms: kept" in done.stdout
    assert done.stdout.startswith("The load was not delivered: the cap of 5 in flight held back 15 of 20 requests")


def test_the_peak_and_the_rate_come_from_the_times_of_the_flights():
    delivery = Delivery(due=30, sent=30)
    for number in range(30):
        delivery.add(Flight(0, 1 + number * 100 * MS, number * 100 * MS + 1450 * MS), answered=True, opening=False)
    delivery.settle()
    assert (delivery.peak, delivery.requests_per_second, delivery.shortfall) == (15, 10, "")
    delivery.late = 2
    assert "could not keep up" in delivery.shortfall


def test_conversations_go_on_and_share_their_prefix(tmp_path, open_mock):
    bodies = []
    with proxy(open_mock, lambda _, body: bodies.append(body.get("messages"))) as url:
        done = load(tmp_path, url, "--turns", 3, "--shared-prefix", 100, "--concurrency", 2, "--requests", 12)
    conversations = list(filter(None, bodies))
    assert done.report["errors"] == 0 and {len(each) for each in conversations} == {2, 4, 6}
    assert (
        len({each[0]["content"] for each in conversations}) == 1 and len(conversations[0][0]["content"].split()) > 100
    )
    assert all(
        each[:-2] in conversations and each[-2]["role"] == "assistant" for each in conversations if len(each) > 2
    )


def search_on(outcome, *bounds, **settings):
    def trial(load, confirming):
        result = LoadResult((Budget.parse("ttft_ms", "1 s", 95),))
        result.tally.figures["ttft_ms"].add(2000 if outcome(load, confirming) == "slow" else 100)
        result.delivery = Delivery(due=20, sent=10 if outcome(load, confirming) == "unsent" else 20)
        return result

    (search := CapacitySearch(*bounds, **settings)).run(trial)
    return search


@pytest.mark.parametrize("slots", [0, 1, 2, 12, 200, 511])
def test_the_search_finds_and_confirms_the_capacity(slots):
    search = search_on(lambda load, _: load > slots and "slow", 1, 512)
    assert 0.96 * slots <= search.capacity <= slots and search.limit == "server" and len(search.trials) < 19
    assert not slots or (search.trials[-1].confirming and search.trials[-1].load == search.capacity)


def test_the_search_says_what_limited_it():
    lucky = search_on(lambda load, confirming: load > (30 if confirming else 40) and "slow", 1, 512)
    assert 27 <= lucky.capacity <= 30 and lucky.best.confirming
    unlucky = search_on(lambda load, confirming: (load > 40 or (load == 4 and not confirming)) and "slow", 1, 512)
    assert 39 <= unlucky.capacity <= 40
    assert search_on(lambda load, _: load > 100 and "unsent", 1, 512).limit == "client"
    unbounded = search_on(lambda *_: None, 1, 300)
    assert (unbounded.capacity, unbounded.limit) == (300, "bound")
    assert 2.5 < search_on(lambda load, _: load > 2.7 and "slow", 10, 1e9, whole=False).capacity <= 2.7
    assert search_on(lambda *_: "slow", 10, 1e9, whole=False).capacity == 0


SLOTS = "slots: 12\nfirst_token: 1 ms\nrate: 4"  # so a request that waits for a slot waits for a second


def test_the_capacity_of_a_server_with_twelve_slots(tmp_path):
    with scripted(tmp_path, SLOTS) as url:
        done = load(
            tmp_path, url, "--find-capacity", "--budget", "ttft=700ms", "--max-tokens", 5, "--duration", "500ms"
        )
    assert done.returncode == 0 and (done.report["capacity"], done.report["limited_by"]) == (12, "server")
    assert (tmp_path / "reports/load.html").read_text().count("<svg") == 2
    assert "needs a --budget" in load(tmp_path, url, "--find-capacity").stderr


def test_a_step_keeps_the_capacity_as_a_nightly_figure(tmp_path):
    target = write(tmp_path / "t.yaml", "apis: [chat]\nbudgets: {first token under load: 700 ms}")
    steps = "Given the token limit is 5\nThen the server keeps its budgets for at least 12 users, trying up to 13"
    own, nights = feature(tmp_path, steps, "@streamed"), []
    for script in (SLOTS, SLOTS.replace("12", "8")):
        with mock("--script", write(tmp_path / "s.yaml", script), port=nights[0].port if nights else 0) as url:
            nights.append(run(tmp_path, own, "--target", target, "--url", url))
            nights[-1].port = url.rpartition(":")[2]
    assert nights[0].returncode == 0 and nights[0].scenarios[0]["latency"]["capacity"]["p50"] == 12
    assert nights[1].returncode == 1 and "a capacity of 8: at 9 users, the p95 time to first token" in nights[1].output
    assert "The capacity is 8 users, against the usual 12" in nights[1].output


def test_a_client_that_falls_behind_a_rate_blames_neither_the_cap_nor_the_server(open_mock):
    async def send():
        async with TimedTransport(Endpoint(open_mock)) as client:

            async def sluggishly(request, options):
                await asyncio.sleep(0.5)
                return await client.send(request, options)

            return await drive(sluggishly, [Request("GET", "/health")] * 12, LoadProfile(4, rate=10), seen.append)

    seen = []
    delivery = loop.run(send())
    assert "could not keep up" in delivery.shortfall and not delivery.held


def test_answers_too_short_for_a_figure_are_not_blamed_on_the_client(tmp_path, open_mock):
    done = load(tmp_path, open_mock, "--find-capacity", "--budget", "tpot=1s", "--max-tokens", 1)
    assert (done.returncode, done.report["limited_by"]) == (1, "answers")
