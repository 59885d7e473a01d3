"""The mock as a product: its routes, paced URLs, scripts and limits."""

import json
import random
import socket
import time

import pytest
import requests

from llmaccept.mock.examples import example
from llmaccept.mock.memory import Memory
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Exchange, Request, Response, encode_exchange
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.schema import validation_error
from tests.exchanges import sample
from tests.tools import KEY, command, mock, write

HI = [{"role": "user", "content": "Hi"}]


def send(url, request, prefix=""):
    answer = requests.request(
        request.method, url + prefix + request.path, headers=request.headers, data=request.encoded_body(), timeout=60
    )
    return analyze(Exchange(request, Response(answer.status_code, list(answer.headers.items()), answer.content)))


def spelled(api, text="Hi", **settings):
    prompt = Prompt(**{"model": "mock-inference", "turns": [Turn("user", text)], "max_tokens": 64} | settings)
    request = APIS[api].encode_request(prompt)
    request.headers |= APIS[api].headers
    return request


@pytest.mark.parametrize("api", APIS)
def test_each_refusal_has_its_apis_shape(api, keyed_mock):
    def status(request, key=KEY):
        request.headers |= {"authorization": f"Bearer {key}"}
        analysis = send(keyed_mock, request)
        assert analysis.findings == []
        return analysis.status

    broken = spelled(api)
    broken.body = '{"model":'
    assert status(spelled(api)) == 200
    assert status(spelled(api), key="wrong") == 401
    assert status(spelled(api, model="other")) == 404
    assert status(spelled(api, temperature=9.0)) == 400
    assert status(spelled(api, max_tokens=10**9)) == 400
    assert status(spelled(api, "a " * 300_000)) == 400
    assert status(broken) == 400


def test_a_huge_reply_is_refused(open_mock):
    assert send(open_mock, spelled("chat", "Write 99999 words", max_tokens=99999, logprobs=20)).status == 400


def test_a_huge_body_is_refused_before_it_is_sent(open_mock):
    with socket.create_connection(("127.0.0.1", int(open_mock.rpartition(":")[2])), timeout=20) as connection:
        connection.sendall(b"POST /v1/messages HTTP/1.1\r\nhost: x\r\ncontent-length: 9000000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_routes_without_v1_a_model_or_a_key():
    with mock(env={"MOCK_MODELS": "a, b", "STREAM_DELAY_SECONDS": "0.05"}) as url:
        assert url.startswith("http://127.0.0.1:")
        assert requests.get(f"{url}/health").json()["status"] == "healthy"
        assert [model["id"] for model in requests.get(f"{url}/models").json()["data"]] == ["a", "b"]
        assert requests.post(f"{url}/chat/completions", json={"messages": HI}).json()["model"] == "a"
        started = time.monotonic()
        requests.post(f"{url}/chat/completions", json={"messages": HI, "stream": True, "max_tokens": 6})
        assert time.monotonic() - started > 0.24
        assert requests.post(f"{url}/v9/chat/completions", json={"messages": HI}).status_code == 404
        assert requests.get(f"{url}/v1beta/nothing").json()["error"]["status"] == "NOT_FOUND"


@pytest.mark.parametrize("route", ["responses", "chat/completions", "messages", "vertex", "antigravity"])
def test_a_paced_url_decides_the_reply(open_mock, route):
    def ask(prefix, **body):
        request = Request("POST", f"/v1/{route}", body=body)
        answer = requests.post(f"{open_mock}{prefix}{request.path}", json=body)
        request.body = {"stream": True, **body}
        return analyze(Exchange(request, Response(answer.status_code, list(answer.headers.items()), answer.content)))

    name = route.replace("/", "")
    replies = [ask(f"/500/20/t25/s{name}").reply for _ in range(2)]
    sent = requests.get(f"{open_mock}/timings/{name}").json()
    assert (len(replies[0].text.split()), replies[0].usage.output, replies[0].calls[0].name) == (15, 20, "python")
    assert json.loads(replies[0].calls[0].arguments)["code"] and replies[0].id != replies[1].id
    assert len(sent) == (16 if route in ("vertex", "antigravity") else 20) and sent[-1] - sent[0] > 20e6
    assert not ask("/0/3", stream=False).exchange.response.body.startswith((b"data:", b"event:"))


def test_a_paced_url_yields_to_a_smaller_limit_and_keeps_its_connection(open_mock):
    with requests.Session() as session:
        for _ in range(2):
            answer = session.post(f"{open_mock}/0/5000/v1/chat/completions", json={"messages": HI, "max_tokens": 7})
            assert len(session.get(f"{open_mock}/timings").json()) == 7 and '"length"' in answer.text
        assert session.get_adapter(open_mock).poolmanager.connection_from_url(open_mock).num_connections <= 1
        assert session.post(f"{open_mock}/0/999999999/v1/messages", json={}).status_code == 400


def test_a_slow_reader_holds_the_mock_back_and_one_that_leaves_stops_it(open_mock):
    def sent_once_settled():
        counts = [-1]
        while len(counts) < 3 or counts[-1] != counts[-2]:
            time.sleep(0.3)
            counts.append(len(requests.get(f"{open_mock}/timings/slow").json()))
        return counts[-1]

    with socket.create_connection(("127.0.0.1", int(open_mock.rpartition(":")[2]))) as connection:
        connection.sendall(b"POST /0/130000/sslow/v1/responses HTTP/1.1\r\nhost: x\r\ncontent-length: 2\r\n\r\n{}")
        connection.recv(1)
        held = sent_once_settled()
    assert 0 < held <= sent_once_settled() < 100_000


def test_memory_forgets_the_oldest():
    memory = Memory(5000)
    for number in range(100):
        memory.put(str(number), number, 600)
    assert [memory.get(str(number)) for number in (0, 95, 96, 99)] == [None, None, 96, 99]


SCRIPT = """
First Token: "1 ms"
rules:
  - match: {text: BUSY}
    times: 1
    error: {status: 429, retry_after: 2}
  - match: {api: Messages, turn: 2}
    reasoning: Hm.
    text: Second turn
  - match: {text: weather}
    tool calls: [{name: weather, arguments: {city: Oslo}}]
  - match: {text: incident}
    exchange: incident.json
  - match: {model: mock-inference, text: cut}
    fault: Cut-Stream
"""


def test_a_script(tmp_path):
    incident = sample().drop("DONE").exchange
    (tmp_path / "incident.json").write_bytes(encode_exchange(incident))
    (tmp_path / "s.yaml").write_bytes(b"\xef\xbb\xbf" + SCRIPT.replace("\n", "\r\n").encode())
    second_turn = [Turn("user", "Hi"), Turn("assistant", "Hello"), Turn("user", "More")]
    with mock("--script", tmp_path / "s.yaml") as url:
        refused = send(url, spelled("gemini", "Are you busy?"))
        assert (refused.status, refused.exchange.response.header("retry-after")) == (429, "2")
        assert send(url, spelled("gemini", "Are you busy?")).status == 200
        scripted = send(url, spelled("messages", turns=second_turn, stream=True)).reply.first
        assert (scripted.reasoning, scripted.text) == ("Hm.", "Second turn")
        assert send(url, spelled("chat", turns=second_turn)).reply.text.startswith("More")
        assert send(url, spelled("responses", "weather")).reply.calls[0].arguments == '{"city":"Oslo"}'
        assert send(url, spelled("chat", "incident")).exchange.response.body == incident.response.body
        assert send(url, spelled("chat", "cut", stream=True)).unreadable.rule == "stream.cut"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("rules:\n  - txt: Hi", 's.yaml:2: unknown field "txt". Did you mean "text"?'),
        ("rules: [{fault: stal}]", 'rule 1: There is no fault "stal". Did you mean "stall"?'),
        ("rate: fast", 's.yaml:1: "fast" is not a number'),
        ("rate: 1\nRate: 2", 's.yaml:2: "Rate" is given twice'),
        ("rules: [{exchange: none.json}]", "Cannot read"),
    ],
)
def test_a_bad_script_is_named(tmp_path, script, message):
    done = command("mock", "--port", 0, "--script", write(tmp_path / "s.yaml", script), timeout=60)
    assert done.returncode == 2 and message in done.stderr


NODE = {
    "type": "object",
    "properties": {"next": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]}},
    "required": ["next"],
}


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "pattern": r"^[A-Z]{3}-\d{4}(x|y)+$", "minLength": 10},
        {"type": "number", "exclusiveMinimum": 0.1, "exclusiveMaximum": 0.2},
        {"type": "integer", "minimum": 100, "multipleOf": 7},
        {"type": "array", "items": {"enum": [1, 2, 3]}, "minItems": 3, "uniqueItems": True},
        {"type": "array", "prefixItems": [{"const": 1}, {"type": "boolean"}], "items": False},
        {"allOf": [{"properties": {"a": {"type": "null"}}, "required": ["a"]}, {"required": ["b"]}]},
        {"$defs": {"n": NODE}, "$ref": "#/$defs/n"},
        {"oneOf": [{"type": "integer"}, {"type": "string"}], "not": {"const": 3}},
    ],
)
def test_an_example_fits_its_schema(schema):
    assert validation_error(example(schema, lambda: "word", random.Random(0)), schema) is None


def test_a_thread_keeps_its_tools_and_turns(open_mock):
    first = spelled("messages", "Call get_time.", tools=[Tool("get_time", "", {"type": "object"})])
    first.body["thread"] = {"type": "create"}
    reply = send(open_mock, first).reply
    second = spelled("messages", turns=[Turn("tool", [reply.calls[0].result("Noon.")])])
    second.body["thread"] = {"type": "continue", "previous_message_id": reply.id}
    assert send(open_mock, second).reply.usage.input > reply.usage.input
    second.body["thread"]["previous_message_id"] = "msg_0"
    assert send(open_mock, second).status == 404


@pytest.mark.parametrize("api", ["chat", "responses", "messages", "gemini"])
def test_a_long_prefix_is_reported_as_cached_the_second_time(api, open_mock):
    first, second = (send(open_mock, spelled(api, f"{api} word " * 700 + end)).reply.usage for end in "ab")
    assert first.cached == 0 and 1024 <= second.cached < second.input == first.input


def test_hidden_reasoning_is_counted_and_signed_but_not_shown(open_mock):
    omitted, level = spelled("messages", reasoning=True), spelled("gemini")
    omitted.body["thinking"]["display"] = "omitted"
    level.body["generationConfig"]["thinkingConfig"] = {"thinkingLevel": "HIGH"}
    (thought,) = send(open_mock, omitted).reply.first.thoughts
    reply = send(open_mock, level).reply
    assert thought.signature and not thought.text and reply.usage.reasoning and not reply.first.thoughts


def test_googles_own_schemas_keep_their_bounds_and_its_array_ends_on_a_new_line(open_mock):
    request = spelled("gemini", json=True, stream=True)
    request.path = request.path.removesuffix("?alt=sse")
    schema = {"type": "ARRAY", "items": {"type": "INTEGER"}, "minItems": "5"}
    request.body["generationConfig"]["responseSchema"] = schema
    analysis = send(open_mock, request)
    assert len(json.loads(analysis.reply.text)) == 5 and analysis.exchange.response.body.endswith(b"\n]")


def test_a_compacted_conversation_can_be_sent_again(open_mock):
    request = spelled("responses")
    compacted = requests.post(f"{open_mock}/v1/responses/compact", json=request.body, timeout=60).json()
    assert [item["type"] for item in compacted["output"]] == ["message", "compaction"]
    request.body["input"] = compacted["output"]
    assert send(open_mock, request).reply.text.startswith("Hi")
