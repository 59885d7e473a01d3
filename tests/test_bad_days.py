"""A full disk, a kill, a slip on the command line: the folder never shows a green that is not this run's."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from tests.tools import ASK, LLMACCEPT, command, environment, feature, http, mock, raw_server, run, with_summary, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and limits")
WAITS = 'Given the mock waits 4 s, then sends 50 tokens a second\nWhen I ask "Hello" 20 times'


def summary(folder):
    return json.loads((folder / "reports" / "summary.json").read_text())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def started(folder, *arguments, **env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*LLMACCEPT, *map(str, arguments)], cwd=folder, env=environment(**env), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def with_files_up_to(blocks):
    return ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh", *LLMACCEPT]


def test_a_run_holds_its_folder_and_leaves_it_red_if_killed(tmp_path):
    own = feature(tmp_path, ASK, "@once")
    run(tmp_path, own)
    with started(tmp_path, "run", feature(tmp_path, WAITS, name="slow.feature")) as first:
        assert first.stderr.readline().startswith("Running")
        second = run(tmp_path, own)
    assert second.returncode == 2 and "Another llmaccept is writing" in second.stderr
    assert (summary(tmp_path)["accepted"], summary(tmp_path)["incomplete"]) == (False, True)
    assert "Not accepted: incomplete" in (tmp_path / "reports" / "summary.html").read_text()
    assert command("report", "reports", "--no-allure", cwd=tmp_path).returncode == 1
    assert run(tmp_path, own).returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--shard", "3/2"],
        ["run", "--shrad=1/2"],
        ["run", "--fault", "no-such"],
        ["run", "--model", "a", "--model", "b"],
        ["report", "lost"],
        ["report"],
    ],
)
def test_a_usage_error_leaves_no_green_behind(tmp_path, arguments):
    run(tmp_path, feature(tmp_path, ASK, "@once"))
    assert command(*arguments, cwd=tmp_path).returncode == 2
    assert not summary(tmp_path)["accepted"]


@pytest.mark.parametrize("rate", ["nan", "inf", "1e-320"])
def test_a_rate_that_is_no_usable_number_is_a_usage_error(tmp_path, rate):
    assert command("load", "--rate", rate, cwd=tmp_path).returncode == 2


@pytest.mark.parametrize("arguments", [["report", "reports", "--no-alure"], ["run", "--dry-run", "--jobs", "0"]])
def test_a_usage_error_loses_no_results_that_the_command_would_have_kept(tmp_path, arguments):
    run(tmp_path, feature(tmp_path, ASK, "@once"))
    assert command(*arguments, cwd=tmp_path).returncode == 2 and summary(tmp_path)["accepted"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--model", "a", "--model=b", "--dry-run"],
        ["mock", "--fault", "slow", "--fault", "reset", "--faults"],
        ["load", "--budget", "ttft=1s", "--budget", "ttft=2s"],
        ["replay", "--payload", "p", "--url", "u", "--stream", "--no-stream"],
    ],
)
def test_an_option_given_twice_is_an_error(tmp_path, arguments):
    done = command(*arguments, cwd=tmp_path)
    assert done.returncode == 2 and "twice" in done.stderr


@pytest.mark.parametrize(("blocks", "jobs"), [(0, 1), (40, 1), (40, 2)])
def test_a_full_disk_gives_one_line_the_verdict_and_status_2(tmp_path, blocks, jobs):
    own = feature(tmp_path, 'Given the token limit is 900\nWhen I ask "Write 800 words"', "@chat")
    run(tmp_path, own)
    done = with_summary(
        command("run", own, "--jobs", jobs, cwd=tmp_path, program=with_files_up_to(blocks)), tmp_path / "reports"
    )
    assert (done.returncode, done.output.count("Cannot write to reports: File too large.")) == (2, 1)
    assert "Not accepted" in done.stdout and "2 passed" in done.stdout
    assert done.summary is None if not blocks else not done.summary["accepted"]


def test_load_keeps_its_figures_when_it_cannot_save_an_exchange(tmp_path, open_mock):
    arguments = ["--url", open_mock, "--requests", 3, "--max-tokens", 900, "--save-exchanges", "saved"]
    done = command("load", *arguments, cwd=tmp_path, program=with_files_up_to(100))
    assert (done.returncode, done.stderr.count("Cannot write to saved")) == (2, 1)
    assert json.loads((tmp_path / "reports" / "load.json").read_text())["requests"] == 3


def test_the_verdict_does_not_wait_for_allure_and_nothing_outlives_the_run(tmp_path):
    npx = write(tmp_path / "bin" / "npx", f"#!/bin/sh\n/bin/sleep 100 &\necho $! > {tmp_path}/child\nwait\n")
    npx.chmod(0o755)
    with started(tmp_path, "run", feature(tmp_path, ASK, "@once"), PATH=str(npx.parent)) as process:
        wait_until(lambda: (tmp_path / "child").exists() and (tmp_path / "child").read_text())
        os.set_blocking(process.stdout.fileno(), False)
        assert b"Accepted" in (process.stdout.buffer.read() or b"")
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    command_line = tmp_path / f"/proc/{(tmp_path / 'child').read_text().strip()}/cmdline"
    wait_until(lambda: not command_line.exists() or not command_line.read_bytes())


@pytest.mark.parametrize(("pattern", "outcome"), [(r"^(\w+\s?)+$", "failed"), (r"^(\w|\w\w|\s)+(?<!\.)\1$", "error")])
def test_a_pattern_cannot_hang_a_run(tmp_path, pattern, outcome):
    own = feature(tmp_path, f'When I ask "Hello"\nThen the answer matches "{pattern}"', "@once")
    done = with_summary(command("run", own, "--no-allure", cwd=tmp_path, timeout=60), tmp_path / "reports")
    assert done.scenarios[0]["outcome"] == outcome


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ('def own(talk): raise Mismatch("a", "b", rule="own.rule")', "own.rule: expected a, got b"),
        ("def own(talk): sys.exit(0)", "must not end the program"),
        ("async def own(talk): assert False", "must not be async"),
    ],
)
def test_a_step_of_your_own_cannot_end_the_run_or_pass_unrun(tmp_path, definition, words):
    module = f'import sys\nfrom llmaccept.api import Mismatch, step\n@step("it happens")\n{definition}'
    write(tmp_path / "own" / "steps" / "own.py", module)
    done = run(tmp_path, feature(tmp_path / "own", f"{ASK}\nAnd it happens", "@once"))
    assert done.returncode and words in done.output and not done.summary["accepted"]


@pytest.mark.parametrize("difference", ["scenarios", "server's address"])
def test_shards_of_different_runs_are_not_merged(tmp_path, open_mock, difference):
    write(tmp_path / "t.yaml", "name: staging")
    with mock() as other:
        for shard, url in ((1, open_mock), (2, other if "address" in difference else open_mock)):
            feature(tmp_path / "own", ASK + "\nAnd the request succeeds" * (shard * (difference == "scenarios")))
            run(tmp_path, "own", "--target", "t.yaml", "--url", url, "--shard", f"{shard}/2", out=f"s{shard}")
    done = command("report", "s1", "s2", "--no-allure", cwd=tmp_path)
    assert done.returncode == 2 and f"differ in their {difference}" in done.stderr


def test_an_ascii_locale_loses_no_verdict(tmp_path, open_mock):
    target = write(tmp_path / "t.yaml", f"name: Zoë\nurl: {open_mock}")
    done = run(tmp_path, feature(tmp_path, ASK, "@once"), "--target", target, env={"PYTHONIOENCODING": "ascii"})
    assert "Accepted: Zoë" in done.stdout


def test_a_run_whose_probes_hang_can_be_stopped(tmp_path):
    probing = threading.Event()

    def answer(connection, head, _body):
        if head.startswith("GET"):
            return connection.sendall(http({"data": [{"id": "m"}]}))
        probing.set()
        return "stay open"

    with raw_server(answer) as url:
        started = [*LLMACCEPT, "run", "--no-allure", "--url", url]
        with subprocess.Popen(started, cwd=tmp_path, env=environment(), stdout=subprocess.DEVNULL) as process:
            assert probing.wait(50)
            process.terminate()
            assert process.wait(40) == 1
