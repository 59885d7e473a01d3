"""A client that is paused at random, as on a busy runner, comes to the verdict of one that is not.

`tox -e paused` plays every fault. The usual run takes those that rest on timing.
"""

import random
import signal
import subprocess
import sys
import time

import pytest

from tests.test_faults import EFFECTS, location
from tests.tools import ASK, LLMACCEPT, environment, feature, forward, mock, raw_server, run, with_summary, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="kernel receive times")
SAMPLE = ("buffered-stream", "lingering-connection", "cross-talk", "slow")
BUDGETS = "budgets: {first token: 5 s, time per token: 100 ms, longest gap: 2 s, errors under load: 0%}"


def run_paused(folder, *arguments):
    """Pauses of up to 400 ms take about two thirds of the time, once the scenarios have begun."""
    command = [*LLMACCEPT, "run", "--no-allure", *map(str, arguments)]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=environment(), **pipes) as process:
        process.stderr.readline()
        deadline = time.monotonic() + 900
        try:
            while process.poll() is None and time.monotonic() < deadline:
                time.sleep(random.uniform(0, 0.2))
                process.send_signal(signal.SIGSTOP)
                time.sleep(random.uniform(0.01, 0.4))
                process.send_signal(signal.SIGCONT)
        finally:
            process.kill()
    return with_summary(process, folder / "reports")


def failing(done):
    return {(name, api) for (name, api, _), outcome in done.outcomes.items() if outcome in ("failed", "error")}


@pytest.mark.parametrize(
    "fault", [pytest.param(each, marks=() if each in SAMPLE else pytest.mark.every_fault) for each in EFFECTS]
)
def test_a_fault_gets_the_same_verdict(tmp_path, fault):
    api, scenario, _, _ = EFFECTS[fault]
    arguments = [location(scenario), "--api", api, "--fault", fault]
    steady, paused = run(tmp_path, *arguments, out="steady"), run_paused(tmp_path, *arguments)
    assert (paused.returncode, failing(paused)) == (steady.returncode, failing(steady)), paused.summary


@pytest.mark.parametrize(
    "selection", [["--tags", "@latency and @chat"], pytest.param([], marks=pytest.mark.every_fault)]
)
def test_the_sound_mock_is_accepted_within_its_budgets(tmp_path, open_mock, selection):
    done = run_paused(tmp_path, "--target", write(tmp_path / "t.yaml", f"url: {open_mock}\n{BUDGETS}"), *selection)
    assert done.returncode == 0, (
        done.summary["reasons"],
        [each for each in done.scenarios if each["outcome"] == "failed"],
    )


@pytest.mark.parametrize(("delay", "budget", "outcome"), [(600, 200, "failed"), (50, 400, "passed")])
def test_a_budget_is_judged(tmp_path, delay, budget, outcome):
    steps = f"""
        Given the mock waits {delay} ms, then sends 50 tokens a second
        And the token limit is 16
        When I ask "Hi" 5 times
        Then the 95th percentile time to first token is under {budget} ms
    """
    assert run_paused(tmp_path, feature(tmp_path, steps, "@chat @streamed")).scenarios[0]["outcome"] == outcome


def test_a_budget_is_measured_again_if_the_client_slept_through_the_answer(tmp_path):
    steps = 'When I ask "Sleep"\nThen the median time to first token is under 200 ms'
    clients = []

    def gateway(connection, head, body):
        if b"Sleep" not in body or not clients:
            return forward(upstream, connection, head, body)
        client = clients.pop()
        client.send_signal(signal.SIGSTOP)
        try:
            forward(upstream, connection, head, body)
        finally:
            client.send_signal(signal.SIGCONT)

    script = write(tmp_path / "s.yaml", "rules: [{match: {text: Sleep}, first_token: 600 ms, rate: 50}]")
    with mock("--script", script) as upstream, raw_server(gateway) as url:
        own = [feature(tmp_path, steps, "@chat @streamed"), feature(tmp_path, ASK, "@once", name="b.feature")]
        command = [*LLMACCEPT, "run", "--no-allure", "--url", url, *own]
        with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.DEVNULL) as process:
            clients.append(process)
    assert (process.returncode, failing(with_summary(process, tmp_path / "reports"))) == (1, {("Mine", "chat")})


def test_a_slowdown_shows(tmp_path):
    steps = 'Given the token limit is 8\nWhen I ask "Hi" 5 times\nThen the time to first token is within the budget "b"'
    own = [
        feature(tmp_path, steps, "@chat @streamed"),
        "--target",
        write(tmp_path / "t.yaml", "block_on_slowdown: true"),
    ]
    for delay in (50, 50, 400):
        with mock("--script", write(tmp_path / "s.yaml", f"first_token: {delay} ms\nrate: 50")) as url:
            done = run_paused(tmp_path, *own, "--url", url)
    assert done.returncode == 1 and len(done.summary["changes"]["slower"]) == 1
