"""HAR files, the output of curl, and `replay --shrink`."""

import base64
import json
import os
import random
import subprocess
from types import SimpleNamespace

import pytest
from aiohttp import web

from llmaccept import filler
from llmaccept.incidents.captures import read_captures
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Exchange, Response, encode_exchange
from llmaccept.wire.model.parts import Call, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import Tool
from tests.exchanges import calling, sample
from tests.gateway import gateway
from tests.tools import KEY, command, everything_written, feature, free_port, mock, proxy, refusal, run


def entry(exchange, content=None, url="https://llm.example.com", **response):
    sent, got = exchange.request, exchange.response
    headers = {
        ":authority": "llm.example.com",
        "Authorization": f"Bearer {KEY}",
        "Cookie": "id=c00k1e-7731",
        **sent.headers,
    }
    request = {"method": sent.method, "url": url + sent.path, "postData": {"text": json.dumps(sent.body)}}
    request["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
    answer = {"status": got.status, "headers": [{"name": name, "value": value} for name, value in got.headers]}
    content = {"text": got.body.decode()} if content is None else content
    return {"request": request, "response": answer | {"content": content} | response}


def page(path, method="GET", text="<html>"):
    request = {"method": method, "url": f"https://app.example.com{path}", "postData": {"text": '{"chat": 7}'}}
    return {"request": request, "response": {"status": 200, "content": {"text": text}}}


def har(path, *entries):
    path.write_text("\ufeff" + json.dumps({"log": {"version": "1.2", "entries": entries}}, indent=1))
    return path


def test_check_gives_a_line_for_each_request_of_a_har_to_an_api(tmp_path):
    broken = sample("messages").drop("message_start").exchange
    coded = {"encoding": "base64", "text": base64.b64encode(broken.response.body).decode()}
    others = [page("/"), page("/assets/models/logo.png"), page("/api/chats/7/messages", "POST", "{}")]
    stopped = entry(sample().frames(lambda frames: frames[:3]).exchange, _error="net::ERR_ABORTED")
    file = har(tmp_path / "Network.HAR", *others, entry(sample().exchange), entry(broken, coded), stopped)
    done = command("check", tmp_path, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    found = [(line["entry"], line["api"], [each["rule"] for each in line["findings"]]) for line in lines]
    assert done.returncode == 1 and found == [(4, "chat", []), (5, "messages", ["messages.order"]), (6, "chat", [])]
    assert f"{file}, entry 4: chat, no finding" in command("check", file).stdout


@pytest.mark.parametrize(
    ("entries", "words"),
    [([page("/")], "none of its 1 entries"), ([entry(sample().exchange, {"size": 900})], "entry 1: the file lacks")],
)
def test_a_har_with_nothing_to_judge_is_no_pass(tmp_path, entries, words):
    done = command("check", har(tmp_path / "a.json", *entries))
    assert done.returncode == 2 and words in done.output


def test_replay_takes_the_entry_that_failed_with_its_headers_and_without_its_keys(tmp_path, open_mock):
    heads, good = [], sample(question="Good", model="mock-inference")
    bad = sample(question="Bad", model="mock-inference").asked(headers={"x-team": "blue"}).answered(500, b"Oops")
    file = har(tmp_path / "a.har", page("/"), entry(bad.exchange), entry(good.exchange))
    with proxy(open_mock, lambda head, body: heads.append(head + json.dumps(body))) as url:
        replay = ["replay", "--payload", file, "--url", f"{url}/v1/chat/completions"]
        first, second, third = (command(*replay, *more, cwd=tmp_path) for more in ([], ["--entry", 3], ["--entry", 1]))
    assert [json.loads(done.stdout.splitlines()[0])["entry"] for done in (first, second)] == [2, 3]
    assert "Bad" in heads[0] and "x-team: blue" in heads[0] and "Good" in heads[1]
    assert KEY not in heads[0] and "c00k1e" not in heads[0] and "These are: 2, 3" in third.output
    assert run(tmp_path, feature(tmp_path, 'When I replay "a.har"\nThen the answer contains "Bad"')).returncode == 0


def rules_in(tmp_path, data):
    (tmp_path / "out.txt").write_bytes(data)
    ((analysis, _, _),) = read_captures(tmp_path / "out.txt")
    return analysis.api.name, [finding.rule for finding in analysis.findings]


def head_of(response):
    lines = "".join(f"{name}: {value}\r\n" for name, value in response.headers)
    return f"HTTP/2 {response.status} \r\n{lines}\r\n".encode()


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("api", APIS)
def test_the_output_of_curl_is_judged_without_its_request(tmp_path, api, stream):
    makers = [sample] if api == "completions" else [sample, calling]
    for response in (make(api, stream=stream).exchange.response for make in makers):
        head, body = head_of(response), response.body
        typed = b"$ curl -iN localhost/v1/x \\\n  -d '{\n\"a\": 1}'\n"
        ways = [body, head + body, b"HTTP/1.1 100 Continue\r\n\r\n" + head + body, typed + head + body.strip()]
        ways += [(head + body).replace(b"\r", b"").replace(b"\n", b"\r\n").decode().encode("utf-16")]
        ways += [b"".join(line + b"  \r" for line in (head + body).splitlines())]
        assert [rules_in(tmp_path, way) for way in ways] == [(api, [])] * len(ways)


@pytest.mark.parametrize(
    ("case", "rule"),
    [
        (sample().frames(lambda frames: frames[:4]), "stream.cut"),
        (sample("messages").drop("content_block_start"), "messages.block"),
        (sample("responses").sub('"output_index":0,', ""), "shape.field"),
        (sample("gemini", stream=False, says={"text": "Hi <|im_end|>"}), "text.markup"),
        (calling().sub(r'"arguments":"}"', '"arguments":""'), "tools.arguments"),
    ],
)
def test_a_fault_shows_in_the_output_of_curl(tmp_path, case, rule):
    response = case.exchange.response
    assert [rule in rules_in(tmp_path, data)[1] for data in (response.body, head_of(response) + response.body)] == [
        True
    ] * 2


def test_errors_in_the_output_of_curl(tmp_path):
    error = sample().answered(429, {"error": {"message": "Slow.", "type": "rate_limit_error"}}).exchange.response
    cut = sample().exchange.response.body[:500] + b"curl: (18) transfer closed with outstanding read data remaining\n"
    assert rules_in(tmp_path, head_of(error) + error.body) == ("chat", []) and rules_in(tmp_path, error.body)[1] == []
    assert "http.broken" in rules_in(tmp_path, cut)[1]
    assert rules_in(tmp_path, b"HTTP/1.1 502 Bad Gateway\n\n<html>")[1] == ["error.shape"]
    for text, words in (
        ("Some notes", "no reply of any API"),
        ("", "no reply"),
        ("*   Trying ::1\n> POST", "without -v"),
    ):
        (tmp_path / "other.txt").write_text(text)
        done = command("check", tmp_path / "other.txt")
        assert done.returncode == 2 and words in done.output


def agent_request(api):
    """About 90 KB, with one tool that has "exclusiveMinimum", and one result that says "zebra crossing"."""
    chance, turns = random.Random(1), [Turn("user", filler.words(200))]
    tools = []
    for number in range(24):
        fields = {f"p{at}": {"type": "string", "description": filler.words(30, chance.random())} for at in range(6)}
        fields |= {"limit": {"type": "integer", "exclusiveMinimum": 0}} if number == 17 else {}
        tools.append(Tool(f"tool{number}", filler.words(150, number), {"type": "object", "properties": fields}))
    for number in range(20):
        call = Call(f"call_{number}", f"tool{number}", json.dumps({"p1": filler.words(9, number)}))
        result = f"{filler.words(150, number)} {'zebra crossing' * (number == 11)} {filler.words(100)}"
        turns += [Turn("assistant", [Text(filler.words(20, number)), call]), Turn("tool", [call.result(result)])]
    system = Turn("system", filler.words(1500))
    prompt = Prompt(model="mock-inference", instructions=system, turns=turns, tools=tools, tool_choice="auto")
    prompt.stream, prompt.max_tokens, prompt.temperature = True, 32, 1.0
    request = APIS[api].encode_request(prompt)
    request.headers = APIS[api].headers | {f"x-detail-{number}": "yes" for number in range(12)}
    return request


def shrunk(tmp_path, upstream, api, refuse, *options):
    request, seen = agent_request(api), []
    (tmp_path / "incident.json").write_bytes(encode_exchange(Exchange(request, Response())))

    def change(head, body):
        seen.append(text := head + json.dumps(body))
        return refuse(text)

    with proxy(upstream, change) as url:
        replay = ["replay", "--payload", "incident.json", "--url", url + request.path, "--api-key", KEY]
        done = command(*replay, "--shrink", *options, cwd=tmp_path)
        done.requests, done.folder = len(seen), tmp_path / "reports" / "replay"
        if (done.folder / "smallest.json").exists():
            done.last = json.loads(done.stdout.splitlines()[-1])
            done.request = json.dumps(json.loads((done.folder / "smallest.json").read_text())["request"])
            variables = {"LLMACCEPT_URL": url, "LLMACCEPT_API_KEY": KEY}
            done.curl = subprocess.check_output(["sh", "smallest.sh"], cwd=done.folder, env=os.environ | variables)
            done.nightly = run(tmp_path, done.folder / "smallest.feature", "--url", url, "--api", api, env=variables)
    return done


@pytest.mark.parametrize("api", ["chat", "responses", "messages", "gemini"])
@pytest.mark.parametrize("causes", [["exclusiveMinimum"], ["zebra crossing"], ["x-detail-7", "temperature"]])
def test_an_agents_request_shrinks_to_its_cause(tmp_path, keyed_mock, api, causes):
    done = shrunk(tmp_path, keyed_mock, api, lambda text: all(each in text for each in causes) and refusal())
    assert done.returncode == 1 and done.last["smallest"], done.output
    assert (
        done.last["bytes_before"] > 90_000 and done.last["bytes"] < 500 and done.last["requests"] == done.requests <= 60
    )
    assert [each in done.request for each in (*causes, "x-detail-3", "tool3")] == [True] * len(causes) + [False] * 2
    assert b'"No."' in done.curl and done.nightly.returncode == 1 and "request.refused" in done.nightly.output
    assert KEY not in everything_written(tmp_path) and '"No."' in (done.folder / "smallest.md").read_text()
    healed = run(
        tmp_path, done.folder / "smallest.feature", "--url", keyed_mock, "--api", api, env={"LLMACCEPT_API_KEY": KEY}
    )
    assert healed.returncode == 0, healed.output


def test_shrinking_does_not_slip_to_another_cause(tmp_path, open_mock):
    def refuse(text):
        field = next((each for each in ("exclusiveMinimum", "temperature") if each in text), None)
        return field and refusal(message=f"Request {random.getrandbits(64)}x: unsupported field {field}")

    done = shrunk(tmp_path, open_mock, "chat", refuse)
    assert "exclusiveMinimum" in done.request and "temperature" not in done.request and done.requests < 15


def test_shrinking_keeps_a_finding_of_the_reply(tmp_path):
    with mock("--fault", "no-role") as url:
        done = shrunk(tmp_path, url, "chat", lambda _: None)
    assert '"stream": true' in done.request and done.last["bytes"] < 200 and "chat.role" in done.nightly.output


def test_shrinking_stops_at_its_bound_and_says_so(tmp_path, open_mock):
    done = shrunk(tmp_path, open_mock, "chat", lambda text: len(text) > 40_000 and refusal(413), "--max-requests", 8)
    assert done.requests == 8 and not done.last["smallest"] and "There may be a smaller one" in done.output
    assert 38_000 < done.last["bytes"] < 50_000


def test_a_request_that_works_is_not_shrunk_and_nor_is_one_that_gets_no_look(tmp_path, open_mock):
    done = shrunk(tmp_path, open_mock, "chat", lambda _: None, "--repeat", 3)
    assert (done.returncode, done.requests) == (0, 3) and not (done.folder / "smallest.json").exists()
    assert shrunk(tmp_path, open_mock, "chat", lambda _: refusal(429)).returncode == 2
    url = f"127.0.0.1:{free_port()}/v1/chat/completions"
    assert command("replay", "--payload", "incident.json", "--url", url, "--shrink", cwd=tmp_path).returncode == 2


def test_half_an_emoji_reaches_a_replay_and_survives_shrinking(tmp_path):
    async def handle(incoming):
        if rb"\ud83d" in await incoming.read():
            return web.json_response({"error": {"message": "No low surrogate.", "type": "invalid"}}, status=400)
        return web.Response(body=sample(stream=False).exchange.response.body, content_type="application/json")

    cut = sample(stream=False).exchange
    cut.request.body["messages"] = [{"role": "user", "content": f"{filler.words(40)} \ud83d {filler.words(40)}"}]
    (tmp_path / "body.json").write_text(json.dumps(cut.request.body))
    with gateway(lambda _: SimpleNamespace(handle=handle), 0) as url:
        for file in ("body.json", har(tmp_path / "a.har", entry(cut))):
            done = command("replay", "--payload", file, "--url", url + cut.request.path, "--shrink", cwd=tmp_path)
            assert done.returncode == 1 and json.loads(done.stdout.splitlines()[-1])["bytes"] < 120, done.output
        nightly = run(tmp_path, "reports/replay/smallest.feature", "--url", url, "--api", "chat", "--model", "m")
    assert nightly.returncode == 1 and "No low surrogate" in nightly.output, nightly.output


def test_a_short_text_is_shrunk_and_the_last_result_outlives_a_replay_that_has_none(tmp_path, open_mock):
    body = sample(question="a BOOM b", model="mock-inference").exchange.request.body
    (tmp_path / "body.json").write_text(json.dumps(body))
    replay, smallest = (
        ["replay", "--payload", "body.json", "--shrink", "--url"],
        tmp_path / "reports/replay/smallest.sh",
    )
    with proxy(open_mock, lambda _, body: "BOOM" in json.dumps(body) and refusal()) as url:
        assert "Nothing more can go" in command(*replay, f"{url}/v1/chat/completions", cwd=tmp_path).output
    assert command(*replay, f"{open_mock}/v1/chat/completions", cwd=tmp_path).returncode == 0
    assert "BOOM" in smallest.read_text() and "a BOOM" not in smallest.read_text()


def test_the_feature_of_a_shrunk_request_asks_its_model(tmp_path, open_mock):
    (tmp_path / "body.json").write_text(json.dumps(sample(model="retired").exchange.request.body))
    command("replay", "--payload", "body.json", "--shrink", "--url", f"{open_mock}/v1/chat/completions", cwd=tmp_path)
    assert run(tmp_path, "reports/replay/smallest.feature", "--url", open_mock).returncode == 1


def test_odd_entries_of_a_har(tmp_path, open_mock):
    cut, bare = entry(sample().frames(lambda frames: frames[:3]).exchange), entry(sample().exchange)
    cut["request"]["url"] += "/"
    del bare["request"]["postData"]
    cached = page("/v1/models") | {"response": {"status": 304}}
    moved = entry(sample().answered(307, b"").exchange)
    checked = command("check", har(tmp_path / "a.har", cut, cached))
    assert "stream.cut" in checked.output and "entry 2" not in checked.output
    replay = ["replay", "--url", f"{open_mock}/v1/chat/completions", "--payload"]
    assert '"entry": 1' in command(*replay, har(tmp_path / "b.har", cut, moved), cwd=tmp_path).stdout
    assert "no request to generate, with its body" in command(*replay, har(tmp_path / "c.har", bare)).output


def test_what_a_terminal_adds_to_the_output_of_curl(tmp_path):
    for case in (sample(), sample(stream=False), sample(choices=2)):
        response = case.exchange.response
        whole = head_of(response) + response.body
        assert [rules_in(tmp_path, way) for way in (whole + b"me@box:~$ ", whole.replace(b"\n", b"\r\n"))] == [
            ("chat", [])
        ] * 2


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"curl: (7) Failed to connect", "only an error of curl"),
        (b"HTTP/1.1 200 OK\ncontent-encoding: gzip\n\n\x1f\x8b\x08\x00", "--compressed"),
        (b'HTTP/1.1 200 OK\n\n{"object": "list", "data": []}', "holds a list"),
        (b'{"error": {"message": "Oops.", "type": "server_error"}}', "a failed request, no finding"),
        (b'$ curl x -H "x-own: sk-4fj29dk1xq77"\nHTTP/1.1 200 OK\n\n{"error": "Bad sk-4fj29dk1xq77"}', "Bad <secret>"),
    ],
)
def test_check_says_what_the_output_of_curl_holds(tmp_path, data, words):
    (tmp_path / "out.txt").write_bytes(data)
    assert words in command("check", tmp_path / "out.txt").output
