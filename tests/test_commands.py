"""`check`, `rules` and `replay`."""

import json
import shutil

import pytest

from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import encode_exchange
from llmaccept.wire.rules import RULES
from tests.exchanges import WEATHER, sample, side_route
from tests.tools import KEY, ROOT, command, feature, http, mock, proxy, run, write


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_check_gives_a_line_a_file_and_goes_on_past_a_bad_one(tmp_path):
    pretty = json.dumps(json.loads(encode_exchange(sample("gemini").exchange)), indent=1)
    (tmp_path / "a.json").write_bytes(b"\xef\xbb\xbf" + pretty.replace("\n", "\r\n").encode())
    (tmp_path / "b.json").write_bytes(encode_exchange(sample().drop("DONE").exchange))
    (tmp_path / "c.json").write_bytes(encode_exchange(sample().sub("there", "\udcff").exchange))
    write(tmp_path / "d.json", '{"request": {}}')

    def check(*names):
        return command("check", "--json", *names, cwd=tmp_path)

    assert [check(*names).returncode for names in (["a.json", "b.json"], ["--strict", "b.json"], ["c.json"])] == [
        0,
        1,
        1,
    ]
    done = check("d.json", "a.json", "c.json")
    assert done.returncode == 2 and "d.json" in done.stderr and "method" in done.stderr
    assert [(line["file"], line["api"], [f["rule"] for f in line["findings"]]) for line in lines(done)] == [
        ("a.json", "gemini", []),
        ("c.json", "chat", ["http.utf8"]),
    ]


def test_rules_as_json():
    assert {rule["rule"]: rule["level"] for rule in json.loads(command("rules", "--json").stdout)} == {
        rule.id: rule.level for rule in RULES.values()
    }


def test_files_of_format_1_open_whole(tmp_path):
    """Never change these files: they stand for what users have stored."""
    stored = ROOT / "tests" / "format_1"
    (line,) = lines(command("check", "--json", stored / "exchange.json"))
    assert [finding["rule"] for finding in line["findings"]] == ["http.utf8"]
    shutil.copytree(stored / "reports", tmp_path / "reports")
    (history,) = (tmp_path / "reports" / "history").iterdir()
    nights = json.loads(history.read_text())
    command("report", "reports", "--no-allure", cwd=tmp_path)
    summary = json.loads((tmp_path / "reports" / "summary.json").read_text())
    assert json.loads((stored / "reports" / "summary.json").read_text()).items() <= summary.items()
    assert json.loads(history.read_text()) == nights


@pytest.mark.parametrize("api", APIS)
def test_replay_on_every_api(tmp_path, keyed_mock, api):
    request = sample(api, stream=False).exchange.request
    payload = write(tmp_path / "p.json", json.dumps(request.body))
    settings = ["--model", "mock-inference", "--max-tokens", 16, "--temperature", 0, "--stream", "--repeat", 3]
    done = command(
        "replay", "--payload", payload, "--url", keyed_mock + request.path, "--api-key", KEY, *settings, cwd=tmp_path
    )
    first, *runs = lines(done)
    assert done.returncode == 0, done.output
    assert first | {"url": "", "payload": ""} == {
        **{"url": "", "payload": "", "model": "mock-inference", "messages": 1, "tools": 0, "max_tokens": 16},
        **{"temperature": 0, "top_p": "<server-default>", "stream": True, "repeat": 3, "concurrency": 1},
    }
    assert [(each["name"], each["error"], each["findings"]) for each in runs] == [
        (f"run_00{n}", "", []) for n in range(3)
    ]
    text = (tmp_path / "reports" / "replay" / "run_002.text.txt").read_text()
    assert "Greet me" in text and len(text) == runs[2]["text_chars"] and runs[2]["latency"]["ttft_ms"]


def test_replay_finds_a_leak_and_keeps_a_failed_runs_output(tmp_path):
    body = sample("messages", question="Call weather", tools=[WEATHER], model="mock-inference").exchange.request.body
    payload = write(tmp_path / "incident.json", json.dumps(body))
    with mock("--fault", "leaked-markup") as url:
        replay = ["replay", "--payload", payload, "--url", f"{url}/v1/messages", "--output-dir", "out"]
        leaked = command(*replay, "--repeat", 2, "--concurrency", 2, "--stagger-s", 0.01, cwd=tmp_path)
        own_output = command("replay", "--payload", "out/run_001.exchange.json", *replay[3:], cwd=tmp_path)
        assert own_output.returncode == 2 and (tmp_path / "out" / "run_001.exchange.json").exists()
        refused = command(*replay, "--model", "other", cwd=tmp_path)
        nightly = run(tmp_path, feature(tmp_path, 'When I replay "incident.json" 2 times, 2 at once'), "--url", url)
    assert (leaked.returncode, lines(leaked)[1]["dsml_marker_count"]) == (1, 4)
    assert lines(leaked)[1]["first_marker_excerpt"].startswith("<｜DSML｜tool_calls>")
    assert (refused.returncode, lines(refused)[1]["error"]) == (1, "HTTP 404")
    assert "not_found_error" in (tmp_path / "out" / "run_000.raw.txt").read_text()
    assert not (tmp_path / "out" / "run_001.raw.txt").exists()
    assert {(each["api"], *each["rules"]) for each in nightly.scenarios if each["outcome"] != "skipped"} == {
        ("messages", "text.markup")
    }


def test_a_saved_exchange_on_an_unknown_route_is_replayed_as_its_body_and_not_judged_as_a_reply(tmp_path):
    body, sent = {"model": "m", "input": "Hi"}, []
    saved = side_route("POST", "/v1/responses/compact", body, {}, authorization=f"Bearer {KEY}")
    (tmp_path / "p.json").write_bytes(encode_exchange(saved.exchange))
    (tmp_path / "text.json").write_bytes(encode_exchange(saved.asked(body="{").exchange))
    with proxy("", lambda _, fields: sent.append(fields) or http({"object": "response.compaction"})) as url:
        done, refused = (
            command("replay", "--payload", name, "--url", f"{url}/v1/responses/compact", cwd=tmp_path)
            for name in ("p.json", "text.json")
        )
    assert (sent, done.returncode, refused.returncode) == ([body], 0, 2)
