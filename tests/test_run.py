"""`llmaccept run` and plain `behave`, from the outside."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import pytest

from tests.tools import (
    ASK,
    KEY,
    LLMACCEPT,
    ROOT,
    allure_results,
    command,
    environment,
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


def behave(out, *arguments):
    done = command("-D", f"out={out}", *arguments, program=[sys.executable, "-m", "behave"])
    return with_summary(done, out)


def allure_view(out):
    return sorted(
        (r["fullName"], r["historyId"], r["status"], [p["value"] for p in r["parameters"] if not p.get("excluded")])
        for r in allure_results(out)
    )


def test_the_catalogue_passes_on_a_mock_that_is_known_only_by_its_url(tmp_path, keyed_mock):
    done = run(tmp_path, "--url", keyed_mock, "--strict", "--jobs", 2, env={"LLMACCEPT_API_KEY": KEY})
    assert done.returncode == 0, done.output
    assert done.summary["apis"] == ["chat", "completions", "responses", "messages", "gemini"]
    assert not any(each["rules"] for each in done.scenarios)
    assert all("API does not have" in each["reason"] for each in done.scenarios if each["outcome"] == "skipped")
    # Only a machine so busy that the client lags may leave a timed scenario open.
    assert all(
        "lagged" in e["reason"] or "quickly" in e["reason"] for e in done.scenarios if e["outcome"] == "inconclusive"
    )
    assert len({r["historyId"] for r in allure_results(tmp_path / "reports")}) == len(done.scenarios) > 600


@pytest.mark.parametrize(
    ("selection", "for_behave"),
    [(["--tags", "@smoke and @chat"], ["-t", "@smoke and @chat"]), (["features/tools.feature:31"],) * 2],
)
def test_behave_and_run_agree(tmp_path, selection, for_behave):
    ours = run(tmp_path, *selection, "--fault", "tool-choice-ignored")
    plain = behave(tmp_path / "plain", *for_behave, "-D", "fault=tool-choice-ignored")
    assert (ours.returncode, bool(plain.returncode)) == (1, True)
    assert ours.outcomes == plain.outcomes and "failed" in ours.outcomes.values()
    assert allure_view(tmp_path / "reports") == allure_view(tmp_path / "plain")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-D", "url="], "empty"), (["-D", "ulr=x"], '"url"'), (["-t", "@nothing"], "No scenario matches")],
)
def test_behave_refuses_bad_input(tmp_path, arguments, message):
    done = behave(tmp_path, *arguments)
    assert done.returncode and message in done.output and not done.summary["accepted"]


def test_behave_with_the_stock_formatter_gets_each_result_once(tmp_path):
    stock = ["-f", "allure_behave.formatter:AllureFormatter", "-o", tmp_path / "theirs" / "allure-results"]
    done = behave(tmp_path / "ours", "features/sampling.feature", "-D", "api=chat", *stock)
    assert done.returncode == 0
    assert len(allure_results(tmp_path / "theirs")) == len(done.scenarios) == 8


def test_a_failure_shows_once_with_its_evidence_everywhere(tmp_path):
    # At the usual pace, a busy client may get a whole stream in one read, which has no tokens per second.
    own = feature(tmp_path, f"Given the mock waits 1 ms, then sends 25 tokens a second\n{ASK}")
    done = run(tmp_path, own, "--fault", "no-output-index")
    out = tmp_path / "reports"
    assert done.output.count("output_index: expected a value, got nothing [breaks ") == 1
    evidence = tmp_path / done.output.split("evidence: ")[1].split()[0]
    assert "shape.field" in command("check", evidence).stdout
    (failed,) = [result for result in allure_results(out) if result["status"] == "failed"]
    parameters = {each["name"]: each["value"] for each in failed["parameters"]}
    assert (parameters["api"], parameters["mode"]) == ("responses", "streamed")
    assert parameters.keys() >= {"time to first token", "total time", "tokens per second"}
    assert [each["name"].split()[0] for each in failed["attachments"]] == ["Exchange", "Its", "curl", "Tokens"]
    assert all((out / "allure-results" / each["source"]).is_file() for each in failed["attachments"])
    junit = ElementTree.parse(out / "junit.xml").getroot()
    assert (junit.get("tests"), junit.get("failures")) == ("12", "1")


def test_the_curl_command_repeats_the_request(tmp_path, keyed_mock):
    own = feature(tmp_path, 'When I ask "it\'s $(touch owned) `id` é"', "@chat @unstreamed")
    run(tmp_path, own, "--url", keyed_mock, env={"LLMACCEPT_API_KEY": KEY})
    (script,) = (tmp_path / "reports" / "allure-results").glob("*.txt")
    variables = {"LLMACCEPT_URL": f"{keyed_mock}/v1", "LLMACCEPT_API_KEY": KEY}
    answer = json.loads(command(script, program=["sh"], cwd=tmp_path, env=variables).stdout)
    assert answer["choices"][0]["message"]["content"].startswith("it's $(touch owned) `id` é")


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("", ["--url", ""], "URL is empty"),
        ("", ["--url", "ftp://example"], "must look like"),
        ("", ["--url", "127.0.0.1:9", "--api-key-env", "NOT_SET"], "NOT_SET is not set"),
        ("", ["--tags", "@nothing"], "No scenario matches"),
        ("", ["--tags", "@a and"], "Cannot read the tags"),
        ("", ["--api", "chats"], 'Did you mean "chat"'),
        ("", ["features/keys.feature:999"], "has no line 999"),
        ("", ["nowhere"], "no file or folder"),
        ("url: 127.0.0.1:9\nmodle: x", [], 't.yaml:2: unknown field "modle". Did you mean "model"?'),
        ("model: x", [], 'has no "url"'),
        ("url: 127.0.0.1:9\nready_timeout: 0", [], "cannot be reached"),
        ("url: 127.0.0.1:9\nbudgets: {first tokn: 1 s}", [], 'Did you mean "first token"?'),
        ("url: 127.0.0.1:9\nbudgets: {first token: 500}", [], "not a duration"),
        ("url: 127.0.0.1:9\nknown: [{reason: old}]", [], "must name a rule or a scenario"),
        ("url: 127.0.0.1:9\nknown: [{rule: tool.choice, reason: old}]", [], 'Did you mean "tools.choice"?'),
        ("url: 127.0.0.1:9\nknown: [{scenario: A question is asked, reason: old}]", [], '"A question is answered"?'),
    ],
)
def test_bad_input_gives_one_message_and_a_red_report(tmp_path, target, arguments, message):
    closed = f"127.0.0.1:{free_port()}"
    arguments = [argument.replace("127.0.0.1:9", closed) for argument in arguments]
    if target:
        arguments += ["--target", write(tmp_path / "t.yaml", target.replace("127.0.0.1:9", closed)).name]
    done = run(tmp_path, *arguments)
    assert (done.returncode, done.output.count(message)) == (2, 1), done.output
    assert not done.summary["accepted"]
    assert [result["status"] for result in allure_results(tmp_path / "reports")] == ["broken"]


def test_a_run_removes_its_own_old_files_and_no_others(tmp_path):
    own, out = feature(tmp_path, ASK), tmp_path / "reports"
    theirs = [write(out / name, "keep") for name in ("notes.txt", "allure-results/a.txt", "allure-report/logo.png")]
    run(tmp_path, own)
    run(tmp_path, own, "--api", "chat")
    assert len(allure_results(out)) == 2
    assert [path.read_text() for path in theirs] == ["keep"] * 3


def test_a_file_of_the_users_under_one_of_our_names_is_not_replaced(tmp_path):
    theirs = write(tmp_path / "reports" / "summary.md", "# Mine")
    assert run(tmp_path).returncode == 2 and theirs.read_text() == "# Mine"


def test_a_target_as_people_save_it(tmp_path, open_mock):
    saved = f'\ufeffName:\u00a0Café\n\nURL: {open_mock}/v1/\nAPIs: Chat\nIdle-Timeout: "30"\nhas:\n\u00a0 Seed: No\n'
    (tmp_path / "t.yaml").write_bytes(saved.replace("\n", "\r\n").encode())
    done = run(tmp_path, feature(tmp_path, f"Given the seed is 1\n{ASK}"), "--target", "t.yaml")
    assert (done.summary["target"], done.summary["apis"], done.summary["counts"]) == ("Café", ["chat"], {"skipped": 2})


def test_without_node_only_the_allure_page_is_missing(tmp_path):
    done = with_summary(command("run", feature(tmp_path, ASK), cwd=tmp_path, env={"PATH": ""}), tmp_path / "reports")
    assert done.returncode == 0 and "Node.js" in done.stdout and len(done.scenarios) == 12
    assert done.stdout.splitlines()[-1].endswith("summary.html")


def test_it_waits_for_a_server_that_starts_late(tmp_path):
    port, outcome = free_port(), []
    runner = threading.Thread(
        target=lambda: outcome.append(run(tmp_path, feature(tmp_path, ASK), "--url", f"localhost:{port}"))
    )
    runner.start()
    time.sleep(2)
    with mock(port=port):
        runner.join()
    assert outcome[0].returncode == 0


def test_several_models_need_a_choice(tmp_path):
    with mock(env={"MOCK_MODELS": "small, large"}) as url:
        assert "small, large" in run(tmp_path, "--url", url).output
        assert "does not exist" in run(tmp_path, "--url", url, "--model", "medium").output
        assert run(tmp_path, feature(tmp_path, ASK), "--url", url, "--model", "large").returncode == 0


def test_a_missing_or_wrong_key_is_named(tmp_path, keyed_mock):
    assert "wants a key in LLMACCEPT_API_KEY" in run(tmp_path, "--url", keyed_mock, env={"OPENAI_API_KEY": KEY}).output
    done = run(tmp_path, "--url", keyed_mock, "--model", "mock-inference", env={"LLMACCEPT_API_KEY": "wrong"})
    assert done.returncode == 2 and "refuses the key" in done.output


def test_probes_tell_absent_from_broken_and_declared_from_not(tmp_path, open_mock):
    refusal = {"error": {"message": "No.", "type": "invalid_request_error"}}
    statuses = {"/v1/completions": 405, "/v1/responses": 500, "/v1/messages": 501, "/v1beta/": 401}

    def gateway(connection, head, body):
        status = next((status for path, status in statuses.items() if path in head), 400 * (b'"seed"' in body))
        return connection.sendall(http(refusal, status)) if status else forward(open_mock, connection, head, body)

    own = feature(tmp_path, f"Given the seed is 1\n{ASK}", "@unstreamed @if-offered")
    with raw_server(gateway) as url:
        probed = run(tmp_path, own, "--url", url)
        declared = run(tmp_path, own, "--target", write(tmp_path / "t.yaml", f"url: {url}\nhas: {{seed: true}}"))
    assert probed.summary["apis"] == ["chat", "responses"]
    assert (probed.returncode, set(probed.outcomes.values())) == (1, {"skipped"})
    assert probed.summary["reasons"][0].startswith("No scenario was judged: the server lacks")
    assert declared.outcomes["Mine", "chat", False] == "failed"


def test_a_target_changes_the_requests_and_nothing_else_does(tmp_path, open_mock):
    seen = []

    def gateway(connection, head, body):
        seen.append((head.lower(), json.loads(body or "{}")))
        forward(open_mock, connection, head, body)

    own = feature(tmp_path, f"Given the temperature is 0.5\n{ASK}", "@chat @unstreamed")
    with raw_server(gateway) as url:
        run(tmp_path, own, "--url", url, "--api", "chat")
        assert seen[-1][1].keys() == {"model", "messages", "temperature", "max_tokens"}
        assert "gzip" not in seen[-1][0] and "authorization" not in seen[-1][0]
        changes = (
            "headers: {X-Team: qa}\nbody: {user: me}\ndrop: [temperature]\nrename: {max_tokens: max_completion_tokens}"
        )
        run(tmp_path, own, "--target", write(tmp_path / "t.yaml", f"url: {url}\napis: chat\n{changes}"))
    assert seen[-1][1].keys() == {"model", "messages", "user", "max_completion_tokens"}
    assert "x-team: qa" in seen[-1][0]


@pytest.mark.parametrize(("sent", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGTERM, 2)])
def test_an_interrupt_leaves_an_incomplete_report(tmp_path, sent, jobs):
    arguments = [*LLMACCEPT, "run", "--no-allure", "--fault", "slow", "--jobs", str(jobs)]
    with subprocess.Popen(
        arguments, cwd=tmp_path, env=environment(), preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)
    ) as process:
        while len(list(tmp_path.glob("reports/allure-results/*-result.json"))) < 4 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(sent)
    summary = json.loads((tmp_path / "reports" / "summary.json").read_text())
    assert (process.returncode, summary["accepted"], summary["incomplete"]) == (1, False, True)
    assert summary["counts"].keys() <= {"passed", "skipped"} and summary["judged"]
    assert not (tmp_path / "reports" / "history").exists()


def test_the_wheel_works_from_an_empty_folder(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "reports", "tests"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site", source]
    subprocess.run(pip, check=True)
    shutil.rmtree(source)
    (tmp_path / "empty").mkdir()
    done = run(tmp_path / "empty", "--tags", "@smoke", env={"PYTHONPATH": os.fspath(tmp_path / "site")})
    assert done.returncode == 0 and len(done.scenarios) > 50
    assert "features/replies.feature" in (tmp_path / "empty" / "reports" / "results.json").read_text()
