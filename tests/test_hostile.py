"""Servers that misbehave, company networks, and what must never leak."""

import gzip
import json
import re
import socket
import struct
import time
from contextlib import closing
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
import trustme

from llmaccept.client.background import BackgroundClient
from llmaccept.suite.runner.liveness import Liveness
from llmaccept.targets.file import Target
from llmaccept.targets.mask import Mask
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.parts import Call, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply, Usage
from tests.exchanges import exchange_of, sample
from tests.tools import (
    ASK,
    KEY,
    allure_results,
    command,
    everything_written,
    feature,
    forward,
    free_port,
    http,
    mock,
    raw_server,
    run,
    write,
)

STREAM = sample().exchange.response.body
FIRST = STREAM[: STREAM.index(b"there")].rpartition(b"\n\n")[0] + b"\n\n"
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def stream(body):
    return lambda connection: connection.sendall(HEAD + chunk(body) + chunk(b""))


def endless(connection):
    connection.sendall(HEAD + chunk(FIRST))
    for _ in range(1000):
        connection.sendall(chunk(FIRST.split(b"\n\n")[1].replace(b"Hello", b"la " * 100_000) + b"\n\n"))


def trickle(connection):
    connection.sendall(HEAD + chunk(FIRST))
    for _ in range(300):
        connection.sendall(chunk(b": still here\n\n"))
        time.sleep(0.1)


def stall(connection):
    connection.sendall(HEAD + chunk(FIRST))
    return "stay open"


def reset(connection):
    connection.sendall(HEAD + chunk(FIRST))
    time.sleep(0.2)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(connection.detach())


def bad_chunk(connection):
    connection.sendall(HEAD + chunk(FIRST))
    time.sleep(0.2)
    connection.sendall(b"zz\r\n")
    return "stay open"


def bomb(connection):
    connection.sendall(
        http(gzip.compress(b" " * (150 << 20), 1), 200, "text/event-stream", "content-encoding: gzip\r\n")
    )


# What the server does, the rule that names it, and whether the first event must have been kept.
MISDEEDS = {
    "endless stream": (endless, "http.too-large", False),
    "trickle": (trickle, "http.timeout", True),
    "stall": (stall, "http.timeout", True),
    "reset": (reset, "http.broken", True),
    "bad chunk size": (bad_chunk, "http.broken", True),
    "no last chunk": (lambda connection: connection.sendall(HEAD + chunk(STREAM)), "http.broken", True),
    "not http": (lambda connection: connection.sendall(b"SSH-2.0-OpenSSH\r\n\r\n"), "http.broken", False),
    "5 MB event": (stream(FIRST + b"data: " + b"x" * (5 << 20) + b"\n\n"), "stream.payload", True),
    "deep nesting": (
        stream(FIRST + b"data: " + b'{"a":' * 100_000 + b"1" + b"}" * 100_000 + b"\n\n"),
        "stream.payload",
        True,
    ),
    "compression bomb": (bomb, "http.too-large", False),
    "invalid utf-8": (stream(STREAM.replace(b"there", b"th\xff\xfe")), "http.utf8", True),
    "lone surrogate": (stream(STREAM.replace(b"there", rb"\udc00 \u001b[2J\u0000")), "text.broken-character", True),
    "html": (
        lambda connection: connection.sendall(http(b"<html>\x1b[2J</html>", 200, "text/html")),
        "http.not-json",
        False,
    ),
    "redirect": (
        lambda connection: connection.sendall(http(b"", 307, more="location: /elsewhere\r\n")),
        "http.redirect",
        False,
    ),
}


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_misdeed_is_named_by_run_load_and_replay(tmp_path, name):
    misdeed, rule, keeps_first_event = MISDEEDS[name]
    heads = []

    def server(connection, head, body):
        heads.append(head)
        simplest = b"Say OK" in body or head.startswith("GET")
        return (
            connection.sendall(http(sample(stream=False).exchange.response.body)) if simplest else misdeed(connection)
        )

    patience = 60 if rule == "http.too-large" or "MB" in name else 1.5
    with raw_server(server) as url:
        target = write(tmp_path / "t.yaml", f"url: {url}\nmodel: big\napis: chat\ntimeout: {patience}")
        ran = run(tmp_path, feature(tmp_path, ASK, "@streamed"), "--target", target)
        loaded = command("load", "--target", target, "--requests", 1, "--json", cwd=tmp_path)
        payload = write(
            tmp_path / "p.json", '{"model": "big", "messages": [{"role": "user", "content": "Hi"}], "stream": true}'
        )
        replay = ["--payload", payload, "--url", f"{url}/v1/chat/completions", "--timeout-s", patience]
        replayed = command("replay", *replay, cwd=tmp_path)
    assert [done.returncode for done in (ran, loaded, replayed)] == [1, 1, 1]
    assert ran.scenarios[0]["rules"] == [rule]
    assert json.loads(loaded.stdout)["error_causes"][0]["example"].startswith(rule)
    assert [f["rule"] for f in json.loads(replayed.stdout.splitlines()[1])["findings"] if f["level"] == "must"] == [
        rule
    ]
    assert not keeps_first_event or (tmp_path / "reports/replay/run_000.raw.txt").read_bytes().startswith(FIRST)
    assert ElementTree.parse(tmp_path / "reports" / "junit.xml").getroot().get("failures") == "1"
    assert "\x1b" not in ran.output + loaded.output + replayed.output
    assert not any("/elsewhere" in head for head in heads)


def test_a_dropped_get_is_not_sent_again(tmp_path, open_mock):
    drops = [True]

    def gateway(connection, head, body):
        if not ("/health" in head and drops and drops.pop()):
            forward(open_mock, connection, head, body)

    own = feature(tmp_path, 'When I send a GET request to "/health"\nThen the status is 200', "@once")
    with raw_server(gateway) as url:
        assert run(tmp_path, own, "--url", url).scenarios[0]["rules"] == ["http.broken"]


def test_a_compressed_stream_is_read(tmp_path):
    answer = http(gzip.compress(STREAM), 200, "text/event-stream", "content-encoding: gzip\r\n")
    with raw_server(lambda connection, *_: connection.sendall(answer)) as url:
        done = command("load", "--url", url, "--model", "big", "--api", "chat", "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["output_tokens"]) == (0, 20 * 6)


@pytest.mark.parametrize("death", ["stay open", "close"])
def test_a_server_that_dies_does_not_cost_a_timeout_for_each_scenario(tmp_path, open_mock, death):
    heads = []

    def gateway(connection, head, body):
        heads.append(head)
        return death if len(heads) > 30 else forward(open_mock, connection, head, body)

    with raw_server(gateway) as url:
        target = write(tmp_path / "t.yaml", f"url: {url}\nidle_timeout: 700 ms")
        done = run(tmp_path, "features/replies.feature", "--target", target)
    assert done.returncode == 1 and done.summary["counts"]["passed"] and len(done.scenarios) > 100
    if death == "stay open":
        assert len(heads) < 45 and done.output.count("no longer answers") == 1


def test_a_server_that_refuses_connections_is_not_given_up_since_it_may_be_restarting():
    server = Server(Target(url=f"127.0.0.1:{free_port()}", model="big"))
    with closing(BackgroundClient(server.endpoint)) as client:
        liveness = Liveness(server, client)
        liveness.check(APIS["chat"], True, [analyze(sample().having(ending="unreachable").exchange)])
    assert (server.probe_requests, liveness.why_dead(APIS["chat"], True)) == (1, "")


@pytest.fixture
def certificate(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    return tmp_path / "server.pem"


def test_a_private_ca_works_and_an_unknown_one_is_named(tmp_path, certificate):
    with mock("--cert", certificate, "--key", certificate) as url:
        own, payload = feature(tmp_path, ASK), write(tmp_path / "p.json", '{"prompt": "Hi"}')
        untrusted = [
            run(tmp_path, own, "--url", url),
            command("load", "--url", url, cwd=tmp_path),
            command("replay", "--url", f"{url}/v1/completions", "--payload", payload, cwd=tmp_path),
        ]
        trusted = run(tmp_path, own, "--target", write(tmp_path / "t.yaml", f"url: {url}\nca_file: ca.pem"))
        by_variable = run(tmp_path, own, "--url", url, env={"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
    assert all(done.returncode and "certificate that cannot be trusted" in done.output for done in untrusted)
    assert (trusted.returncode, by_variable.returncode) == (0, 0)


def test_a_proxy_a_prefix_and_azures_key_header_and_query(tmp_path, keyed_mock):
    lines = []

    def proxy(connection, head, body):
        lines.append(head.splitlines()[0])
        assert "authorization" not in head.lower().replace("proxy-authorization", "")
        forward(keyed_mock, connection, head.replace(f"{keyed_mock}/openai/deployments/gpt", "", 1), body)

    with raw_server(proxy) as proxy_url:
        settings = f"url: {keyed_mock}/openai/deployments/gpt?api-version=2026-01-01\nproxy: {proxy_url}\n"
        target = write(tmp_path / "t.yaml", f"{settings}key_header: api-key\napis: chat")
        done = run(tmp_path, feature(tmp_path, ASK), "--target", target, env={"LLMACCEPT_API_KEY": KEY})
    assert done.returncode == 0, done.output
    assert lines[-1] == f"POST {keyed_mock}/openai/deployments/gpt/chat/completions?api-version=2026-01-01 HTTP/1.1"
    assert len(lines) == 4


SECRETS = {"key": KEY, "header": "tenant/pass+9913", "query": "sig-77f0c2aa91", "password": "hunter2hunter2"}
HOSTILE = "<script>alert(1)</script> ]]> [x](http://evil.example) \x1b[31m @everyone"


@pytest.mark.parametrize("status", [200, 500])
def test_nothing_leaks_even_when_the_server_echoes_it(tmp_path, status):
    def echo(connection, head, body):
        said = f"{HOSTILE} {head} {quote(SECRETS['header'], safe='')}"
        failure = {"error": {"message": f"upstream 10.1.2.3:8000 and [fd00::7] failed: {said}", "type": "server_error"}}
        answer = sample(stream=b'"stream"' in body, says={"text": said}).exchange.response
        more = f"x-echo: {KEY}\r\nset-cookie: session=abcdefgh12345\r\n"
        sound = http(answer.body, 200, answer.header("content-type"), more)
        connection.sendall(sound if status == 200 else http(failure, 500, more=more))

    variables = {"LLMACCEPT_API_KEY": KEY, "PASS": SECRETS["header"]}
    with raw_server(echo) as plain:
        url = plain.replace("//", f"//me:{SECRETS['password']}@") + f"/v1?sig={SECRETS['query']}"
        target = write(tmp_path / "t.yaml", f"url: {url}\nmodel: big\napis: chat\nheaders: {{X-Tenant: '${{PASS}}'}}")
        own = feature(tmp_path, 'When I ask "Hello"\nThen the answer is "No"')
        payload = write(tmp_path / "p.json", '{"model": "big", "messages": [{"role": "user", "content": "Hi"}]}')
        shown = [
            run(tmp_path, own, "--target", target, "--show", env=variables),
            command(
                "load",
                "--target",
                target,
                "--requests",
                2,
                "--save-exchanges",
                "reports/saved",
                cwd=tmp_path,
                env=variables,
            ),
        ]
        endpoint = url.replace("/v1?", "/v1/chat/completions?")
        replayed = command(
            "replay", "--payload", payload, "--url", endpoint, "--api-key", KEY, "--output-dir", "r", cwd=tmp_path
        )
    written, printed = everything_written(tmp_path / "reports"), "".join(done.output for done in shown)
    for secret in (
        *SECRETS.values(),
        quote(SECRETS["header"], safe=""),
        "abcdefgh12345",
        "127.0.0.1",
        "10.1.2.3",
        "fd00::7",
    ):
        assert secret not in written + printed
    for name in ("key", "query", "password"):
        assert SECRETS[name] not in replayed.output + everything_written(tmp_path / "r")
    assert "alert(1)" in written and "\x1b" not in printed
    assert "<script>" not in (tmp_path / "reports" / "summary.html").read_text()
    assert "alert(1)" in ElementTree.parse(tmp_path / "reports" / "junit.xml").find(".//failure").text


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("size", [1, 5, 30])
def test_a_key_that_a_stream_spells_in_pieces_cannot_be_put_together_again(api, size):
    mask, said = Mask(), f"Your key is {KEY}, I think."
    mask.add_secret(KEY)
    choice = Choice([Reasoning(said, "c2ln"), Text(said), Call("c1", "note", json.dumps({"text": said}))], "tool_calls")
    prompt = Prompt(model="big", turns=[Turn("user", "Hi")], stream=True)
    exchange = exchange_of(
        api, prompt, Reply("r1", "big", [choice], Usage(9, 60)), split=lambda text: re.findall(f".{{1,{size}}}", text)
    )
    assert KEY in analyze(exchange).reply.text
    masked = mask.exchange(exchange, analyze(exchange).reply, is_error=False)
    again = analyze(masked)
    assert len(masked.response.body) == len(exchange.response.body) and not again.unreadable
    assert not any(KEY[at : at + 3] in repr(again.reply.choices) for at in range(len(KEY) - 2))


def test_log_probabilities_do_not_spell_a_key(tmp_path, keyed_mock):
    own = feature(
        tmp_path, 'Given I want log probabilities\nWhen I ask "' + KEY + '"\nThen the request succeeds', "@chat"
    )
    assert run(tmp_path, own, "--url", keyed_mock, env={"LLMACCEPT_API_KEY": KEY}).returncode == 0
    results = [each for result in allure_results(tmp_path / "reports") for each in result["attachments"]]
    files = [tmp_path / "reports/allure-results" / each["source"] for each in results if "Exchange" in each["name"]]
    assert len(files) == 2
    for body in (json.loads(path.read_text())["response"]["body"] for path in files):
        numbers = re.findall(r"\d+", " ".join(re.findall(r'"bytes":\[(.*?)\]', body)))
        assert '"token":"*' in body and '"token":"test"' not in body and set("".join(numbers)) <= {"1"}


def test_a_name_stays_text_in_markdown(tmp_path, open_mock):
    target = write(tmp_path / "t.yaml", f"url: {open_mock}\nname: '<b>[x](http://evil.example) @all | *y*'")
    run(tmp_path, feature(tmp_path, ASK, "@once"), "--target", target)
    heading = (tmp_path / "reports" / "summary.md").read_text().splitlines()[0]
    assert "&lt;b&gt;\\[x\\](http:\u200b//evil.example) @\u200ball \\| \\*y\\*" in heading


def test_a_schemas_reference_fetches_nothing(tmp_path):
    fetched = []
    with raw_server(lambda connection, head, body: fetched.append(head)) as url:
        schema = json.dumps({"$ref": f"{url}/schema.json"})
        done = run(tmp_path, feature(tmp_path, f"Given the answer must follow the schema {schema}\n{ASK}", "@once"))
    assert not fetched and "not a JSON schema" in done.scenarios[0]["reason"]
