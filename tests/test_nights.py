"""Night after night: history, known failures, waiting, workers and shards."""

import json
import re
import sys

import msgspec
import pytest

from llmaccept.report.summary import as_page
from llmaccept.targets.file import Known
from llmaccept.verdict import history
from llmaccept.verdict.changes import compare_latency
from llmaccept.verdict.history import Night
from llmaccept.verdict.results import Result, Run, ScenarioFinding, Stat
from llmaccept.verdict.verdict import run_verdict
from tests.tools import (
    ASK,
    KEY,
    allure_results,
    command,
    feature,
    forward,
    free_port,
    http,
    mock,
    raw_server,
    run,
    with_summary,
    write,
)

NIGHTLY = """
Feature: Nightly
  Scenario: Answer
    When I ask "Hello"
    Then the answer is not empty
  @chat @streamed
  Scenario: Speed
    Given the token limit is 2
    When I ask "Hello" 3 times
    Then the median time to first token is within the budget "first token"
"""


def nights_in(folder):
    (path,) = folder.glob("reports/history/*.json")
    return json.loads(path.read_text())["nights"]


def test_a_week(tmp_path):
    write(tmp_path / "own" / "a.feature", NIGHTLY)
    write(tmp_path / "t.yaml", "name: staging\nready_timeout: 0\nblock_on_slowdown: yes")

    def night(*arguments, delay=200, without=None):
        script = write(
            tmp_path / "script.yaml", f"rules: [{{match: {{text: Hello, api: chat}}, first_token: {delay} ms}}]"
        )
        with mock("--script", script, *arguments) as url:

            def gateway(connection, head, body):
                gone = without and without in head
                return connection.sendall(http({}, 404)) if gone else forward(url, connection, head, body)

            with raw_server(gateway) as front:
                done = run(tmp_path, "own", "--target", "t.yaml", "--url", front)
        return done.returncode, {name: keys for name, keys in done.summary["changes"].items() if keys}, done.summary

    streamed = ["Nightly: Answer [responses, streamed]"]
    assert night()[:2] == (0, {})
    assert night()[:2] == (0, {})
    assert night("--fault", "no-output-index")[:2] == (1, {"newly_failing": streamed})
    assert night()[:2] == (0, {"fixed": streamed})
    status, changes, _ = night(delay=320)
    assert (status, list(changes)) == (1, ["slower"])

    down = run(tmp_path, "own", "--target", "t.yaml", "--url", f"127.0.0.1:{free_port()}")
    assert (down.returncode, down.summary["accepted"], down.scenarios) == (2, False, [])

    status, changes, summary = night(without="/v1/messages")
    assert [reason.partition(". ")[0] for reason in summary["reasons"]] == [
        "The messages API was there before, and is missing now"
    ]
    assert (status, list(changes), len(changes["no_longer_tested"])) == (1, ["no_longer_tested"], 2)
    assert [each["accepted"] for each in nights_in(tmp_path)] == [True, True, False, True, False, False, False]

    rebuilt = with_summary(command("report", "reports", "--no-allure", cwd=tmp_path), tmp_path / "reports")
    assert (rebuilt.summary, len(nights_in(tmp_path))) == (summary, 7)


def test_a_partial_run_is_no_night(tmp_path):
    own = feature(tmp_path, ASK)
    run(tmp_path, own)
    for narrowing in (["--tags", "@chat"], ["--shard", "1/2"], ["--api", "chat"]):
        done = run(tmp_path, own, *narrowing)
        assert (done.returncode, done.summary["full"], done.summary["changes"]["no_longer_tested"]) == (0, False, [])
    assert len(nights_in(tmp_path)) == 1


def test_a_history_that_cannot_be_read_is_left_as_it_is(tmp_path):
    own = feature(tmp_path, ASK, "@once")
    run(tmp_path, own)
    (path,) = tmp_path.glob("reports/history/*.json")
    path.write_text('{"format": 2, "nights": []}')
    done = run(tmp_path, own)
    assert done.returncode and "needs a later llmaccept" in done.output
    assert path.read_text() == '{"format": 2, "nights": []}'


def result(outcome="passed", api="chat", **more):
    return Result(feature="F", name="S", api=api, stream=True, outcome=outcome, **more)


@pytest.mark.parametrize(
    ("outcomes", "change"),
    [
        ("passed error failed", "newly_failing"),
        ("error failed", "newly_failing"),
        ("known failed", "newly_failing"),
        ("passed error", "newly_failing"),
        ("failed error failed", None),
        ("failed inconclusive failed", None),
        ("passed error error", None),
        ("failed inconclusive passed", "fixed"),
        ("passed error passed", "fixed"),
        ("failed passed passed", None),
        ("passed error skipped", "no_longer_tested"),
        ("passed skipped skipped", None),
    ],
)
def test_a_night_that_could_not_judge_a_scenario_hides_no_change(outcomes, change):
    *earlier, tonight = outcomes.split()
    nights = [Night("", 0, True, outcomes={result().key: [outcome]}) for outcome in earlier]
    changes = run_verdict(Run(id="", started=1, results=[result(tonight)]), nights).changes
    found = [name for name in ("newly_failing", "fixed", "no_longer_tested") if getattr(changes, name)]
    assert found == ([change] if change else [])


def test_the_grid_tells_a_failure_from_a_scenario_that_could_not_run():
    down = Run(id="", started=0, apis=["chat", "gemini"], results=[result("failed"), result("error", "gemini")])
    cells = re.findall(r"<td[^>]*>(.*?)</td>", as_page(run_verdict(down, []), has_allure=False))
    assert cells == ["✗ 1 failed", "1 could not run"]


def test_history_is_bounded():
    old = [Night(str(n), n, True, outcomes={"a": ["passed"]}) for n in range(history.MAX_NIGHTS)]
    tonight = Run(id="new", started=10**6, results=[result()])
    nights = history.with_night(history.History(nights=old), tonight, True).nights
    assert (len(nights), nights[-1].id, sum(bool(night.outcomes) for night in nights)) == (history.MAX_NIGHTS, "new", 3)


@pytest.mark.parametrize(
    ("earlier", "tonight", "slower"),
    [
        ([100, 104, 97, 101, 99], 120, False),
        ([100, 104, 97, 101, 99], 150, True),
        ([100], 130, False),
        ([100], 150, True),
        ([100, 125, 80, 120, 85, 100], 135, False),
        ([100, 125, 80, 120, 85, 100], 150, True),
        ([100, 100, 400, 100, 100], 150, True),
        ([1.0, 1.1, 0.9], 3.0, False),
    ],
)
def test_noise_raises_no_alarm_and_a_slowdown_does(earlier, tonight, slower):
    measured = result(quiet=True, latency={"ttft_ms": Stat(tonight, tonight, 10)})
    nights = [Night("", 0, True, latency={history.series_name(measured, "ttft_ms"): (p50, p50)}) for p50 in earlier]
    (trend,) = compare_latency(Run(id="", started=1, results=[measured]), nights)
    assert trend.slower == slower


def test_the_catalogue_must_judge_each_api_and_declared_capability():
    whole = Run(id="", started=0, apis=["chat", "messages"], capabilities=["images", "tools"])
    whole.results = [result(capabilities=["tools"]), result("inconclusive", "messages", capabilities=["images"])]
    assert run_verdict(whole, []).reasons == [
        "No scenario was judged on the messages API.",
        "The target declares images, but no scenario could judge that.",
    ]
    assert run_verdict(msgspec.structs.replace(whole, selection="tags @smoke"), []).accepted


def test_a_known_failure_is_stale_only_if_its_scenarios_were_judged():
    entry = Known(rule="tools.choice", reason="Reported.")
    last = [Night("", 0, True, outcomes={"a": ["passed"]}, excused={entry.title: [result().key]})]

    def accepted(outcome):
        return run_verdict(
            Run(id="", started=1, known=[entry], results=[result(outcome), result(api="gemini")]), last
        ).accepted

    assert (accepted("passed"), accepted("inconclusive")) == (False, True)


def test_known_failures_from_adoption_to_removal(tmp_path):
    own = feature(tmp_path, ASK)
    target = write(tmp_path / "t.yaml", "# Ours.\nname: staging\nknown: []  # none yet\napis: [chat, responses]\n")

    def night(*fault):
        with mock(*fault) as url:
            return run(tmp_path, own, "--target", target, "--url", url)

    assert night("--fault", "no-output-index").returncode == 1
    assert "Added 1 known failure" in command("known", "--target", target, "--reason", "Bug 12.", cwd=tmp_path).stdout
    assert "# Ours." in target.read_text() and "# none yet" in target.read_text()
    excused = night("--fault", "no-output-index")
    assert excused.returncode == 0
    assert [(e["outcome"], e["reason"]) for e in excused.scenarios if e["outcome"] != "passed"] == [
        ("known", "Bug 12.")
    ]
    assert night("--fault", "no-opening-event").outcomes["Mine", "responses", True] == "failed"
    fixed = night()
    assert fixed.returncode == 1 and "remove this entry" in fixed.output


@pytest.mark.skipif(sys.platform == "win32", reason="no links or modes")
def test_adding_known_failures_keeps_a_target_private_and_linked(tmp_path):
    private = write(tmp_path / "private" / "t.yaml", "name: staging\n")
    private.chmod(0o600)
    (tmp_path / "t.yaml").symlink_to(private)
    with mock("--fault", "no-role") as url:
        run(tmp_path, feature(tmp_path, ASK, "@chat"), "--target", "t.yaml", "--url", url)
    command("known", "--target", "t.yaml", cwd=tmp_path)
    assert "chat.role" in private.read_text() and private.stat().st_mode & 0o777 == 0o600


def test_a_cause_gives_the_reason_of_each_entry_that_excuses_it():
    known = [Known(rule="shape.field", field=name, reason=f"No {name}.") for name in ("id", "type")]
    findings = [ScenarioFinding("must", "", "shape.field", entry.field, known=[n]) for n, entry in enumerate(known)]
    (cause,) = run_verdict(Run(id="", started=0, known=known, results=[result("known", findings=findings)]), []).causes
    assert cause.excuses == ["No id.", "No type."]


def test_a_known_scenario_excuses_its_step_and_no_finding(tmp_path):
    own = feature(tmp_path, 'When I ask "Hello"\nThen the answer is "Bye"', "@chat")
    target = write(tmp_path / "t.yaml", "known: [{scenario: mine, reason: Chatty.}]")
    with mock("--fault", "no-role") as url:
        done = run(tmp_path, own, "--target", target, "--url", url)
    assert done.outcomes == {("Mine", "chat", False): "known", ("Mine", "chat", True): "failed"}


@pytest.mark.parametrize(
    ("steps", "fault", "rule"),
    [
        ('When I ask "Hello"\nThen the answer is "Bye"', "cut-stream", "stream.cut"),
        (
            'Given I use a wrong key\nWhen I ask "Hello"\nThen the key is refused',
            "key-unchecked-on-streams",
            "key.ignored",
        ),
    ],
)
def test_a_known_scenario_hides_neither_a_broken_reply_nor_an_open_server(tmp_path, steps, fault, rule):
    own, key = feature(tmp_path, steps, "@chat @streamed"), {"LLMACCEPT_API_KEY": KEY}
    target = write(tmp_path / "t.yaml", "known: [{scenario: mine, reason: A lesser fault.}]")
    with mock("--fault", fault, "--api-key", KEY) as url:
        (scenario,) = run(tmp_path, own, "--target", target, "--url", url, env=key).scenarios
        assert (scenario["outcome"], scenario["rules"]) == ("failed", [rule])
        target.write_text("known: []")
        command("known", "--target", target, cwd=tmp_path)
        assert run(tmp_path, own, "--target", target, "--url", url, env=key).returncode == 0


@pytest.mark.parametrize(
    ("error", "outcome", "waits"),
    [("429, retry_after: 1", "passed", 2), ("429", "failed", 0), ("500, retry_after: 1", "failed", 0)],
)
def test_only_retry_after_is_waited_out(tmp_path, error, outcome, waits):
    script = write(tmp_path / "s.yaml", f"rules: [{{match: {{text: Hello}}, times: 2, error: {{status: {error}}}}}]")
    own = feature(tmp_path, ASK, "@once")
    with mock("--script", script) as url:
        done = run(tmp_path, own, "--url", url)
    assert (done.scenarios[0]["outcome"], done.summary["waits"]) == (outcome, waits)


def test_one_process_workers_and_shards_agree(tmp_path):
    write(tmp_path / "own" / "a.feature", NIGHTLY)
    same = ["own", "features/tools.feature", "--fault", "tool-choice-ignored"]
    one, four = run(tmp_path, *same, out="one"), run(tmp_path, *same, "--jobs", 4, out="four")
    shards = [run(tmp_path, *same, "--shard", f"{n}/3", out=f"s{n}") for n in (1, 2, 3)]

    def merged(*folders):
        return with_summary(command("report", *folders, "--no-allure", cwd=tmp_path), tmp_path / "reports")

    whole = merged("s3", "s1", "s2")
    assert list(one.outcomes.items()) == list(four.outcomes.items()) == list(whole.outcomes.items())
    assert "failed" in one.outcomes.values() and whole.summary["full"]
    assert [("Speed", "chat", True) in shard.outcomes for shard in shards] == [False, False, True]
    assert len(allure_results(tmp_path / "reports")) == len(allure_results(tmp_path / "four")) == len(one.scenarios)
    assert "Shard 2 of 3 is missing." in merged("s1", "s3", "lost").summary["reasons"]
    assert "not shards of one run" in merged("s1", "one").stderr
    assert len(nights_in(tmp_path)) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="no signals")
def test_a_crashed_worker_is_an_error(tmp_path):
    steps = """
        import os
        from llmaccept.api import step

        @step("it dies")
        def dies(talk):
            if talk.api.name == "gemini":
                os._exit(9)
    """
    write(tmp_path / "own" / "steps" / "die.py", steps)
    feature(tmp_path / "own", f"Given it dies\n{ASK}", "@unstreamed")
    done = run(tmp_path, "own", "--jobs", 2)
    assert (done.returncode, done.summary["counts"]) == (1, {"passed": 5, "error": 1})
    assert done.outcomes["Mine", "gemini", False] == "error"
