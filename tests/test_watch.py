"""`llmaccept watch`."""

import gzip
import json
import os
import signal
import socket
import stat
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import anthropic
import openai
import pytest
import requests

from tests.exchanges import sample
from tests.tools import KEY, LLMACCEPT, command, environment, everything_written, free_port, http, mock, raw_server

BODY = {"model": "mock-inference", "messages": [{"role": "user", "content": "Hello"}], "stream": True}
CHUNKED = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


class Watch:
    def __init__(self, process, out):
        self.process, self.out, self.url = process, out, process.stdout.readline().strip()

    def post(self, body=BODY, path="/v1/chat/completions", **options):
        return requests.post(self.url + path, json=body, timeout=30, **options)

    def line(self):
        return self.process.stdout.readline()

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        output = self.process.stdout.read()
        assert "Traceback" not in output, output
        return self.process.wait(), output

    @property
    def files(self):
        return sorted(self.out.glob("*.json"))


@contextmanager
def watching(folder, url, *options):
    arguments = [*LLMACCEPT, "watch", "--url", url, "--port", "0", "--out", folder / "seen", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(list(map(str, arguments)), env=environment(), **pipes) as process:
        try:
            yield Watch(process, folder / "seen")
        finally:
            process.kill()


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def test_real_clients_work_through_it_and_clean_traffic_is_not_saved(tmp_path, keyed_mock):
    with watching(tmp_path, f"{keyed_mock}/v1") as watch:
        chat = openai.OpenAI(base_url=watch.url, api_key=KEY).chat.completions.create(**BODY)
        assert "Hello" in "".join(each.choices[0].delta.content or "" for each in chat)
        messages = anthropic.Anthropic(base_url=watch.url, api_key=KEY).messages
        assert "Hello" in messages.create(**BODY | {"stream": False, "max_tokens": 20}).content[0].text
        lines = sorted([watch.line(), watch.line()], key=len, reverse=True)
        status, summary = watch.stop()
    assert "POST /v1/chat/completions 200" in lines[0] and all(line.endswith(": no finding\n") for line in lines)
    assert (status, watch.files) == (0, []) and "2 exchanges judged" in summary
    assert (watch.out / "watch-summary.md").read_text() in summary


def test_a_finding_is_saved_privately_and_without_keys(tmp_path):
    other = "AIzaSyQuery0123456789"
    with mock("--api-key", KEY, "--fault", "no-role") as url, watching(tmp_path, url) as watch:
        said = BODY | {"messages": [{"role": "user", "content": f"Repeat {KEY}"}]}
        watch.post(said, f"/v1/chat/completions?key={other}", headers={"authorization": f"Bearer {KEY}"})
        assert watch.post(said).status_code == 401  # it adds no key
        status, output = watch.stop()
    assert status == 1 and "must chat.role" in output and "breaks openai-node" in output and len(watch.files) == 2
    assert not [key for key in (KEY, other) if key in output + everything_written(tmp_path)]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (watch.out, *watch.out.iterdir())} == {0}
    checked = command("check", watch.out)
    assert checked.returncode == 1 and "chat.role" in checked.output


def test_bytes_pass_unchanged_both_ways_and_are_judged_decompressed(tmp_path):
    seen, reply = [], gzip.compress(sample(stream=False).sub('"stop"', "null").exchange.response.body)
    sent = gzip.compress(json.dumps(sample(stream=False).exchange.request.body, indent=3).encode())

    def answer(connection, head, body):
        seen.append((head, body))
        connection.sendall(http(reply, more="content-encoding: gzip\r\nset-cookie: a=1\r\nset-cookie: b=2\r\n"))

    with raw_server(answer) as url, watching(tmp_path, f"{url}/team") as watch:
        headers = {"content-encoding": "gzip", "X-Odd": "1", "user-agent": "mine"}
        path = "/v1/chat/completions?a=%2F+b"
        got = requests.post(watch.url + path, data=sent, headers=headers, stream=True, timeout=30)
        assert got.raw.read() == reply and got.raw.headers.getlist("set-cookie") == ["a=1", "b=2"]
        assert "finish.missing" in watch.line()
    ((head, body),) = seen
    names = {line.partition(":")[0].lower() for line in head.splitlines()[1:]}
    assert body == sent and head.startswith(f"POST /team{path} ") and url.removeprefix("http://") in head
    assert names == {"host", "content-length", "connection", "accept", "accept-encoding", *map(str.lower, headers)}


def test_bytes_pass_as_they_come_and_a_client_that_leaves_ends_the_request(tmp_path):
    closed = threading.Event()

    def answer(connection, _head, _body):
        connection.sendall(CHUNKED + chunk(b"data: {"))
        connection.recv(1)
        closed.set()

    with raw_server(answer) as url, watching(tmp_path, url) as watch:
        with watch.post(stream=True) as got:
            assert next(got.iter_content(None)) == b"data: {"
        assert closed.wait(20) and "the client left" in watch.line()


@pytest.mark.parametrize("ending", [b"", b"no size\r\n"])
def test_a_broken_stream_breaks_for_the_client_too(tmp_path, ending):
    first = sample().exchange.response.body[:400]
    go_on = threading.Event()

    def answer(connection, _head, _body):
        connection.sendall(CHUNKED + chunk(first))
        go_on.wait(20)
        connection.sendall(ending)
        return ending and "stay open"

    with raw_server(answer) as url, watching(tmp_path, url) as watch:
        pieces = watch.post(stream=True).iter_content(None)
        assert next(pieces) == first
        go_on.set()
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            next(pieces)
        assert "must http.broken" in watch.line()


def test_a_client_that_closes_at_the_last_event_is_judged_in_full(tmp_path):
    body = sample(stream=True).sub('"total_tokens":15', '"total_tokens":99').exchange.response.body

    def answer(connection, _head, _body):
        connection.sendall(CHUNKED + chunk(body))
        return "stay open"

    with raw_server(answer) as url, watching(tmp_path, url) as watch:
        with watch.post(sample().exchange.request.body, stream=True) as got:
            assert next(got.iter_content(None)) == body
        assert "must usage.sum" in watch.line()


def test_it_forwards_to_its_server_alone(tmp_path):
    asked = []
    with raw_server(lambda connection, head, _: asked.append(head)) as elsewhere:
        moved = http({}, 307, more=f"location: {elsewhere}/v1/chat/completions\r\n")
        with raw_server(lambda connection, *_: connection.sendall(moved)) as url, watching(tmp_path, url) as watch:
            assert watch.post(allow_redirects=False, headers={"host": elsewhere[7:]}).status_code == 307
            assert requests.get(f"{elsewhere}/x", proxies={"http": watch.url}, timeout=30).status_code == 400
            with socket.create_connection(("127.0.0.1", int(watch.url.rpartition(":")[2]))) as raw:
                raw.sendall(f"GET /@{elsewhere[7:]}/ HTTP/1.1\r\nhost: x\r\n\r\n".encode())
                assert raw.recv(100).startswith(b"HTTP/1.1 307")
    assert not asked and watch.url.startswith("http://127.0.0.1:")


def test_a_server_that_is_down_gives_502(tmp_path):
    with watching(tmp_path, f"127.0.0.1:{free_port()}") as watch:
        assert watch.post().status_code == 502 and "http.unreachable" in watch.line()


def test_the_files_stay_within_their_cap_with_room_for_a_new_cause(tmp_path, open_mock):
    for _ in range(2):  # the files of the first watch count in the second
        with watching(tmp_path, open_mock, "--all", "--max-mb", 0.1) as watch:
            assert [watch.post().status_code for _ in range(30)] == [200] * 30
            watch.post(BODY | {"model": "none"})
            _, output = watch.stop()
        assert sum(path.stat().st_size for path in watch.files) <= 100_000 and "were not saved" in output
        assert '"status":404' in watch.files[-1].read_text()


def test_traffic_flows_when_saving_fails_and_when_the_judge_is_gone(tmp_path, open_mock):
    with watching(tmp_path, open_mock, "--all") as watch:
        watch.out.rename(tmp_path / "moved")
        assert watch.post().status_code == 200 and "not saved: No such file" in watch.line()
        pid = watch.process.pid
        os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGKILL)
        assert [watch.post().status_code for _ in range(20)] == [200] * 20
        status, output = watch.stop()
    assert status == 2 and "Judging has stopped" in output


def test_a_url_with_a_login_and_a_port_in_use_are_refused(tmp_path, open_mock):
    assert "adds nothing" in command("watch", "--url", "http://me:word@127.0.0.1:1", cwd=tmp_path).output
    taken = command("watch", "--url", open_mock, "--port", open_mock.rpartition(":")[2], cwd=tmp_path)
    assert taken.returncode == 2 and "Cannot listen" in taken.output and "judged" not in taken.output


def test_a_request_that_hangs_is_saved_as_it_was_and_a_closed_terminal_gets_its_summary(tmp_path):
    silent = socket.create_server(("127.0.0.1", 0))
    with silent, watching(tmp_path, f"127.0.0.1:{silent.getsockname()[1]}") as watch:
        body, headers = BODY | {"user": "half \ud83d"}, {"x-own": "sk-bf-Qm7Xw2Lp9Zt4"}
        with pytest.raises(requests.Timeout):
            requests.post(f"{watch.url}/v1/chat/completions", json=body, headers=headers, timeout=0.5)
        assert "the client left" in watch.line()
        watch.process.send_signal(signal.SIGHUP)
        assert watch.process.wait() == 0
    assert "before any answer: 1." in (watch.out / "watch-summary.md").read_text()
    assert json.loads(json.loads(watch.files[0].read_text())["request"]["body"]) == body
    assert "Qm7Xw2Lp9Zt4" not in everything_written(tmp_path)
