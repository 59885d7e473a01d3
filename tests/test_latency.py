"""The figures, the clock behind them, budgets, and `llmaccept load`. Nothing here depends on a fast machine."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import time
from itertools import accumulate

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from llmaccept.client import sockets
from llmaccept.client.endpoint import Endpoint
from llmaccept.client.timed import TimedTransport
from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import intervals, load_error
from llmaccept.suite.scenario.experiments.lumps import held_back_ms
from llmaccept.wire import rules
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Request, Stamps
from llmaccept.wire.model.reply import Usage
from llmaccept.wire.timing import Timing
from tests.exchanges import THOUGHT, calling, sample
from tests.tools import LLMACCEPT, command, environment, feature, forward, mock, raw_server, run, write

MS = 10**6
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="kernel receive times")


def timed(case, **stamps):
    """One frame every 10 ms."""
    frames = case.exchange.response.body.split(b"\n\n")[:-1]
    reads = [(10 * MS * n, len(b"\n\n".join(frames[:n])) + 2) for n in range(1, len(frames) + 1)]
    return case.having(timing=Stamps(0, reads, **stamps)).exchange


def test_the_definitions():
    timing = analyze(timed(sample(says={"thoughts": [THOUGHT]}, usage=Usage(9, 10, reasoning=4)))).timing
    assert (timing.ttft_ms, timing.first_text_ms, timing.last_token_ms, timing.total_ms) == (20, 60, 110, 140)
    assert (timing.tpot_ms, timing.tokens_per_second, timing.gaps_ns) == (10, 100, [10 * MS] * 9)


@pytest.mark.parametrize("api", APIS)
def test_every_api_times_its_tokens_and_no_other_event(api):
    assert analyze(timed(sample(api))).timing.tpot_ms == 10
    if api != "completions":
        assert analyze(timed(calling(api))).timing.ttft_ms


def test_hidden_reasoning_is_no_part_of_the_time_per_token():
    assert analyze(timed(sample(usage=Usage(9, 96, reasoning=90)))).timing.tpot_ms == 10


SGLANG = (
    'event: sglext_ids\ndata: {"id":"chatcmpl-r1","object":"chat.completion.chunk","created":1,"model":"big",'
    '"choices":[],"sglext":{"output_ids":[[1,2,3,4,5]]}}'
)
WITH_TOKENS = r'"logprobs":null(?=,"finish_reason":null)(?<!""\},"logprobs":null)'
UNCOUNTED = sample(usage=None).drop('"usage"')


@pytest.mark.parametrize(
    ("case", "counted"),
    [
        (sample(), (6, "usage", False)),
        (sample().sub(WITH_TOKENS, '"token_ids":[7]'), (6, "token ids", False)),
        (sample().sub(WITH_TOKENS, '"token_ids":[7,7]'), (6, "usage", True)),
        (
            UNCOUNTED.sub(WITH_TOKENS, '"logprobs":{"content":[{"token":"a","logprob":0,"id":7}]}'),
            (6, "token ids", False),
        ),
        (
            UNCOUNTED.sub(WITH_TOKENS, '"logprobs":{"content":[{"token":"token_id:7","logprob":0}]}'),
            (6, "token ids", False),
        ),
        (sample().insert(-1, SGLANG), (5, "token ids", True)),
        (UNCOUNTED, (6, "events", False)),
    ],
)
def test_tokens_are_counted_in_order_of_preference(case, counted):
    timing = analyze(timed(case)).timing
    assert (timing.tokens, timing.token_method, timing.token_mismatch) == counted


def test_a_timed_request_with_no_token_is_an_error():
    assert load_error(analyze(timed(sample(says={"text": ""}, usage=Usage(9, 1))))) == "the reply holds no token"


def test_only_a_stall_that_merged_reads_casts_doubt_on_kernel_stamps():
    exchange = timed(sample(), clock="kernel", stalls=[(15 * MS, 45 * MS)])
    assert intervals(analyze(exchange).timing) == {}
    del exchange.timing.reads[1:3]
    assert intervals(analyze(exchange).timing) == {
        **dict.fromkeys(("ttft_ms", "first_text_ms"), (15, 40)),
        **dict.fromkeys(("gap_ms", "longest_gap_ms"), (10, 25)),
        "tpot_ms": (6, 11),
        "tokens_per_second": (1000 / 11, 1000 / 6),
    }


def test_a_close_that_was_noticed_late_is_no_lingering():
    stalled = {"clock": "kernel", "ended": 3000 * MS, "stalls": [(150 * MS, 3000 * MS)]}
    assert analyze(timed(sample(), **stalled)).breaks(rules.STREAM_LINGERS)
    assert not analyze(timed(sample(), **stalled, ended_by_close=True)).breaks(rules.STREAM_LINGERS)


def test_a_summary_of_reasoning_is_no_part_of_the_time_per_token():
    assert (
        analyze(timed(sample(says={"thoughts": [THOUGHT]}, usage=Usage(9, 1006, reasoning=1000)))).timing.tpot_ms == 10
    )
    uncounted = sample("messages", says={"thoughts": [THOUGHT]}, usage=Usage(9, 1006))
    assert analyze(timed(uncounted)).timing.tokens_per_second is None


def test_percentiles_and_their_bounds():
    values = Distribution()
    for value in range(1, 101):
        values.add(value, (10, 130) if value >= 99 else None)
    assert [values.percentile(p) for p in (1, 50, 95, 99, 100)] == pytest.approx([1, 50, 95, 99, 100], rel=0.0006)
    assert [*values.bounds(50), *values.bounds(99)] == pytest.approx([48, 50, 97, 130], rel=0.0006)
    assert (values.uncertain(95), values.uncertain(99)) == (False, True)


@linux_only
def test_the_clients_own_delay_before_it_writes_is_taken_out(open_mock):
    async def send():
        async with TimedTransport(Endpoint(open_mock)) as client:
            asyncio.get_running_loop().call_soon(time.sleep, 2)
            return await client.send(Request("POST", "/v1/completions", body={"prompt": "Hi"}))

    assert analyze(asyncio.run(send())).timing.total_ms < 1900


def arriving(*lumps, gap=1):
    """Lumps as (the silence before it in ms, its events)."""
    gaps = [each for silence, events in lumps for each in (silence, *[gap] * (events - 1))]
    times = [time * MS for time in accumulate(gaps)]
    return Timing(token_times_ns=times, gaps_ns=[each * MS for each in gaps[1:]])


@pytest.mark.parametrize(
    ("timing", "held"),
    [
        (arriving(*[(400, 20)] * 4), 380),
        (arriving((5000, 40), (400, 20)), 20.95 * 39),
        (arriving(*[(400, 1)] * 20), 0),  # several tokens in each event
        (arriving((5000, 30), (400, 30), gap=15), 0),  # one pause in a steady stream
        (arriving(*[(60, 4)] * 20), 45),
    ],
)
def test_how_long_lumps_hold_tokens_back(timing, held):
    assert held_back_ms(timing) == pytest.approx(held)


@linux_only
@pytest.mark.parametrize("step", [0, 3600 * 10**9, -3600 * 10**9])
def test_a_read_has_its_time_of_arrival_however_late_it_is_and_however_the_wall_clock_stepped(step):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        sockets.StampedSocket(socket.AF_INET, socket.SOCK_STREAM, 0) as ours,
    ):
        ours.connect(server.getsockname())
        time.sleep(0.2)  # the kernel takes a moment to switch stamping on
        ours.offset += step  # as if the clock had stepped since the last read
        with server.accept()[0] as theirs:
            before = time.monotonic_ns()
            theirs.sendall(b"x")
            after = time.monotonic_ns()
            time.sleep(0.3)
            ours.recv(10)
    assert before - MS < ours.arrived < after + 100 * MS


def test_without_kernel_stamps_it_stamps_on_arrival(open_mock, monkeypatch):
    monkeypatch.setattr(sockets, "KERNEL_STAMPS", False)

    async def send():
        async with TimedTransport(Endpoint(f"{open_mock}/20/4")) as client:
            return await client.send(Request("POST", "/v1/completions", body={"prompt": "Hi", "stream": True}))

    timing = analyze(asyncio.run(send())).timing
    assert timing.clock == "arrival" and timing.tokens == 4 and timing.last_token_ms > 140


def load(folder, *arguments, **more):
    done = command("load", "--json", *arguments, cwd=folder, **more)
    done.report = json.loads(done.stdout)
    return done


def test_the_defaults_are_gentle_and_each_prompt_is_its_own(tmp_path, open_mock):
    done = load(tmp_path, "--url", open_mock, "--save-exchanges", "saved")
    assert (done.returncode, done.report["requests"], done.report["errors"], done.report["output_tokens"]) == (
        0,
        20,
        0,
        1280,
    )
    assert all(
        done.report[name].keys() >= {"p50", "p95", "p99"} for name in ("ttft_ms", "tpot_ms", "gap_ms", "total_ms")
    )
    saved = [json.loads(path.read_text()) for path in (tmp_path / "saved").iterdir()]
    assert len({each["request"]["body"]["messages"][0]["content"][:10] for each in saved}) == 20
    assert command("check", "saved", cwd=tmp_path).returncode == 0
    assert (tmp_path / "reports" / "load.html").read_text().count("<svg") == 4


def test_a_fast_wrong_answer_is_an_error(tmp_path):
    with mock("--fault", "no-role") as url:
        done = load(tmp_path, "--url", url, "--requests", 3)
    assert (done.returncode, done.report["errors"], done.report["goodput_per_second"]) == (1, 3, 0)
    assert done.report["ttft_ms"]["p50"] is None


def test_at_a_fixed_rate_a_request_that_had_to_wait_is_timed_from_when_it_was_due(tmp_path):
    with mock("--fault", "slow") as url:
        done = load(
            tmp_path, "--url", url, "--rate", 1000, "--concurrency", 1, "--requests", 5, "--budget", "ttft=50ms"
        )
    assert done.report["ttft_ms"]["p99"] > 490 and done.report["goodput_per_second"] == 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--budget", "ttft=50ms"], 1, "Beyond the budget of 50 ms"),
        (["--budget", "ttft=60s"], 0, "Within the budget"),
        (["--budget", "tpot=1s", "--max-tokens", 1], 1, "Not judged against the budget"),
    ],
)
def test_a_budget_of_load_is_judged_at_p95(tmp_path, arguments, status, words):
    with mock("--script", write(tmp_path / "s.yaml", "first_token: 600 ms")) as url:
        done = command("load", "--url", url, "--requests", 3, "--concurrency", 3, *arguments, cwd=tmp_path)
    page = (tmp_path / "reports" / "load.html").read_text()
    assert done.returncode == status and words in done.stdout and ('<header class="bad"' in page) == bool(status)


def test_warm_up_prompts_files_and_a_tokenizer(tmp_path, open_mock):
    bodies = []

    def without_usage(connection, head, body):
        bodies.append(body)
        forward(open_mock, connection, head, body)

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "p.JSONL").write_bytes('\ufeff{"Prompt": "één"}\r\n\r\n{"text": "twee"}\r\n'.encode())
    with raw_server(without_usage) as url:
        target = write(tmp_path / "t.yaml", f"url: {url}\napis: chat\ndrop: stream_options\ntokenizer: tokenizer.json")
        done = load(tmp_path, "--target", target, "--prompts", "p.JSONL", "--warm-up", 1, "--requests", 2)
    assert [json.loads(body)["messages"][0]["content"].split()[1] for body in bodies[1:]] == ["één", "twee", "één"]
    assert (done.report["requests"], done.report["token_methods"]) == (2, {"tokenizer": 2})


def test_an_interrupt_keeps_what_was_measured(tmp_path, open_mock):
    arguments = [*LLMACCEPT, "load", "--url", open_mock, "--json", "--duration", "60", "--save-exchanges", "saved"]
    with subprocess.Popen(arguments, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) as process:
        while len(list(tmp_path.glob("saved/*"))) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        report = json.loads(process.stdout.read())
    assert report["interrupted"] and report["requests"] == report["total_ms"]["n"] >= 3


@linux_only
def test_a_lack_of_descriptors_is_not_blamed_on_the_server(tmp_path, open_mock):
    def limited(option):
        program = ["sh", "-c", f'ulimit {option} 40; exec "$@"', "sh", *LLMACCEPT]
        return load(
            tmp_path, "--url", f"{open_mock}/10/10", "--concurrency", 80, "--requests", 80, program=program
        ).report

    assert (limited("-Sn")["client_errors"], limited("-n")["errors"]) == (0, 0)
    assert limited("-n")["client_errors"] > 0


BUDGETS = """
@chat @streamed
Feature: Budgets
  Background:
    Given the mock waits 300 ms, then sends 50 tokens a second
    And the token limit is 64
  Scenario: passed
    When 3 users ask "Hi" at once
    Then the 95th percentile time to first token is under 20 s
    And the median time per token is over 1 ms
    And the longest gap is within the budget "not set"
    And the share of errors is under 1%
  Scenario: failed as written
    When I ask "Hi"
    Then the time to first token is under 20 ms
  Scenario: failed as named
    When I ask "Hi" 2 times
    Then the median tokens per second are within the budget "Speed"
  Scenario: failed by errors
    Given the mock fails with status 500
    When 2 users ask "Hi" at once
    Then the share of errors is at most 50%
  Scenario: passed when measured again
    Given the client is kept busy
    When I ask "Hi"
    Then the time to first token is under 1200 ms
  Scenario: failed when measured again
    Given the client is kept busy
    When I ask "Hi"
    Then the time to first token is under 250 ms
"""
BUSY = """
import sys, threading, time
from llmaccept.api import step

@step("the client is kept busy")
def busy(talk):
    def hog():
        time.sleep(0.1)
        sys.setswitchinterval(5)
        end = time.monotonic() + 1.5
        while time.monotonic() < end:
            pass
    threading.Thread(target=hog).start()
"""


def test_budgets(tmp_path, open_mock):
    write(tmp_path / "own" / "a.feature", BUDGETS)
    write(tmp_path / "own" / "steps" / "busy.py", BUSY)
    feature(tmp_path / "own", 'When I ask "Hi"', "@once", "z.feature")
    done = run(tmp_path, "own", "--target", write(tmp_path / "t.yaml", f"url: {open_mock}\nbudgets: {{speed: 5000}}"))
    timed_ones = [each for each in done.scenarios if each["feature"] == "Budgets"]
    assert [each["name"].split()[0] for each in timed_ones] == [each["outcome"] for each in timed_ones]
    assert timed_ones[0]["latency"].keys() == {"ttft_ms", "tpot_ms", "longest_gap_ms"}
