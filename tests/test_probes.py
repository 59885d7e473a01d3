"""Absence needs proof, and what a server once had is missed every night."""

import json
import shutil
from collections import Counter

import pytest

from tests.tools import ASK, KEY, ROOT, allure_results, command, feature, proxy, refusal, run, write

TOOL = 'Given the model must call the tool "get_time"\nWhen I ask "Hi"\nThen the reply calls "get_time"'
REASONS = 'Given I want reasoning\nWhen I ask "Hi"\nThen the reasoning is not empty'
CHAT = ("--api", "chat")


def without_tools(head, body):
    return refusal() if "tools" in body else None


def target(folder, more=""):
    return ["--target", write(folder / "t.yaml", f"name: staging\napis: [chat]\n{more}")]


def test_what_an_earlier_night_had_fails_every_night_until_it_is_declared_absent(tmp_path, open_mock):
    def night(url, more=""):
        return run(tmp_path, "--url", url, *target(tmp_path, more))

    assert night(open_mock).returncode == 0
    with proxy(open_mock, without_tools) as url:
        for _ in range(4):
            (reason,) = night(url).summary["reasons"]
            assert reason.startswith("An earlier run covered tools on chat") and '"has: {tools: false}"' in reason
        smoke = run(tmp_path, "--url", url, *target(tmp_path), "--tags", "@smoke")
        declared = night(url, "has: {tools: false}")
    assert (smoke.returncode, declared.returncode) == (1, 0)
    assert "Accepted, without keys (none set) or tools (declared absent): staging" in declared.stdout


def test_a_loss_shows_against_a_night_that_holds_only_outcomes(tmp_path, open_mock):
    own = [feature(tmp_path, TOOL, "@if-offered"), feature(tmp_path, ASK, name="b.feature"), *target(tmp_path)]
    run(tmp_path, *own, "--url", open_mock)
    (path,) = tmp_path.glob("reports/history/*.json")
    history = json.loads(path.read_text())
    history["nights"][0].pop("has", None)
    path.write_text(json.dumps(history))
    with proxy(open_mock, without_tools) as url:
        assert [run(tmp_path, *own, "--url", url).returncode for _ in range(2)] == [1, 1]
    assert command("report", "reports", "--out", "elsewhere", "--no-allure", cwd=tmp_path).returncode == 1


def test_an_api_or_a_key_that_has_gone_is_missed_every_night(tmp_path, open_mock, keyed_mock):
    own = feature(tmp_path, 'Given I use no key\nWhen I ask "Hi"\nThen the key is refused', "@once @if-offered")
    own = [own, feature(tmp_path, ASK, name="b.feature"), "--target", write(tmp_path / "t.yaml", "name: staging")]
    assert run(tmp_path, *own, "--url", keyed_mock, env={"LLMACCEPT_API_KEY": KEY}).returncode == 0
    with proxy(open_mock, lambda head, _: refusal(404) if "/v1/messages" in head else None) as url:
        for _ in range(2):
            api, key = run(tmp_path, *own, "--url", url).summary["reasons"]
            assert "The messages API was there before" in api and "no key is set" in key


@pytest.mark.parametrize(
    ("statuses", "outcome"),
    [([403], "passed"), ([400] * 9, "skipped"), ([401] * 9, "failed"), ([429] * 9, "inconclusive")],
)
def test_a_capability_is_absent_only_if_it_is_refused_twice(tmp_path, open_mock, statuses, outcome):
    left = list(statuses)
    with proxy(open_mock, lambda _, body: refusal(left.pop()) if "seed" in body and left else None) as url:
        done = run(tmp_path, feature(tmp_path, f"Given the seed is 1\n{ASK}", "@once @if-offered"), "--url", url, *CHAT)
    assert done.scenarios[0]["outcome"] == outcome


def test_a_refusal_proves_nothing_if_its_control_is_refused_too(tmp_path, open_mock):
    with proxy(open_mock, lambda _, body: refusal() if body.get("max_tokens", 0) > 1000 else None) as url:
        done = run(tmp_path, feature(tmp_path, REASONS, "@once @if-offered"), "--url", url, *CHAT)
    assert done.scenarios[0]["outcome"] == "inconclusive" and "its control got status 400" in done.output


@pytest.mark.parametrize(
    ("api", "steps", "field"), [("responses", REASONS, '"summary"'), ("gemini", TOOL, '"additionalProperties"')]
)
def test_a_server_that_refuses_one_field_does_not_lack_the_capability(tmp_path, open_mock, api, steps, field):
    with proxy(open_mock, lambda _, body: refusal() if field in json.dumps(body) else None) as url:
        done = run(tmp_path, feature(tmp_path, steps, "@once @if-offered"), "--url", url, "--api", api)
    assert done.scenarios[0]["outcome"] == "failed" and "request.refused" in done.scenarios[0]["rules"]


def test_a_server_that_takes_tools_only_in_a_stream_does_not_lack_them(tmp_path, open_mock):
    with proxy(open_mock, lambda _, body: refusal() if "tools" in body and not body.get("stream") else None) as url:
        done = run(tmp_path, feature(tmp_path, TOOL, "@if-offered"), "--url", url, *CHAT)
    assert done.outcomes == {("Mine", "chat", False): "failed", ("Mine", "chat", True): "passed"}


def test_a_probe_that_times_out_runs_once_for_all_workers_and_once_alone_and_proves_nothing(tmp_path, open_mock):
    probes = Counter()

    def hang(head, body):
        probes["reasoning"] += "reasoning_effort" in body
        return "stay open" if "reasoning_effort" in body else None

    own = [feature(tmp_path, REASONS, "@if-offered"), feature(tmp_path, ASK, name="b.feature")]
    settings = target(tmp_path, "idle_timeout: 3 s")
    with proxy(open_mock, hang) as url:
        first = run(tmp_path, *own, "--url", url, *settings, "--jobs", 2)
        assert (first.returncode, first.summary["counts"], probes) == (
            0,
            {"passed": 2, "inconclusive": 2},
            {"reasoning": 2},
        )
        assert "Accepted, without reasoning (no answer)" in first.stdout
        run(tmp_path, *own, "--url", open_mock, *settings)
        assert run(tmp_path, *own, "--url", url, *settings).returncode == 1


def test_a_skipped_scenario_has_its_probe_as_evidence(tmp_path, open_mock):
    with proxy(open_mock, without_tools) as url:
        run(tmp_path, feature(tmp_path, TOOL, "@if-offered"), "--url", url, *CHAT, "--jobs", 2)
    skipped = next(result for result in allure_results(tmp_path / "reports") if result["status"] == "skipped")
    files = [tmp_path / "reports" / "allure-results" / each["source"] for each in skipped["attachments"]]
    assert [json.loads(file.read_text())["response"]["status"] for file in files[:3]] == [400, 200, 400]


@pytest.mark.parametrize(
    ("answers", "offered"),
    [
        ([refusal(500, "This route is not supported.")] * 9, False),
        ([refusal(404)], True),
        ([refusal(403)] * 9, False),
        ([refusal(401)] * 9, True),
    ],
)
def test_an_api_is_absent_by_the_same_proof(tmp_path, open_mock, answers, offered):
    left = list(answers)
    with proxy(open_mock, lambda head, _: left.pop() if "/v1/responses" in head and left else None) as url:
        done = run(tmp_path, feature(tmp_path, ASK, "@once"), "--url", url)
    assert ("responses" in done.summary["apis"]) == offered
    assert ("without the responses API (not offered)" in done.stdout) != offered


def test_an_api_that_takes_only_a_bearer_key_is_run_with_that_and_reported(tmp_path, keyed_mock):
    def bearer_only(head, body):
        return None if "bearer" in head.lower() or "/v1beta" in head else refusal(401)

    smoke, key = ["--tags", "@smoke and @messages"], {"LLMACCEPT_API_KEY": KEY}
    with proxy(keyed_mock, bearer_only) as url:
        done = run(tmp_path, *smoke, "--url", url, env=key)
        accepting = write(tmp_path / "t.yaml", "per_api: {messages: {key_header: authorization}}")
        assert run(tmp_path, *smoke, "--url", url, "--target", accepting, env=key).returncode == 0
    (failed,) = [each for each in done.scenarios if each["outcome"] == "failed"]
    assert "key.header" in failed["rules"] and "per_api: {messages: {key_header: authorization}}" in failed["reason"]
    assert done.summary["counts"]["passed"] > 10


def test_a_night_with_what_the_server_had_opens_whole(tmp_path):
    """Never change these files: they stand for what users have stored."""
    stored = ROOT / "tests" / "format_1" / "with_evidence"
    shutil.copytree(stored, tmp_path / "reports")
    command("report", "reports", "--no-allure", cwd=tmp_path)
    for path in stored.rglob("*.json"):
        again = json.loads((tmp_path / "reports" / path.relative_to(stored)).read_text())
        assert all(again[name] == value for name, value in json.loads(path.read_text()).items() if name != "merged")
