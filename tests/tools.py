"""Running the product as its users do, and the servers to point it at."""

import json
import os
import socket
import socketserver
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[1]
LLMACCEPT = [sys.executable, "-m", "llmaccept"]
KEY = "sk-test-4f9a1c7e2b8d6053"
ASK = 'When I ask "Hello"\nThen the answer is not empty'


def environment(**more):
    return {name: value for name, value in os.environ.items() if not name.startswith("LLMACCEPT_")} | more


def command(*arguments, cwd=ROOT, env=None, program=LLMACCEPT, timeout=200):
    done = subprocess.run(
        [*program, *map(str, arguments)],
        cwd=cwd,
        env=environment(**env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    done.output = done.stdout + done.stderr
    assert "Traceback" not in done.output, done.output
    return done


def run(folder, *arguments, env=None, out="reports"):
    """`llmaccept run` in a folder. The result has the summary too."""
    return with_summary(command("run", "--no-allure", "--out", out, *arguments, cwd=folder, env=env), folder / out)


def with_summary(done, out):
    done.summary = json.loads((out / "summary.json").read_text()) if (out / "summary.json").exists() else None
    done.scenarios = done.summary["scenarios"] if done.summary else []
    done.outcomes = {(s["name"], s["api"], s["stream"]): s["outcome"] for s in done.scenarios}
    return done


def allure_results(out):
    return [json.loads(path.read_text()) for path in (out / "allure-results").glob("*-result.json")]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def feature(folder, steps, tags="", name="own.feature"):
    """A feature of one scenario."""
    body = textwrap.indent(textwrap.dedent(steps).strip("\n"), "    ")
    return write(folder / name, f"Feature: Own\n  {tags}\n  Scenario: Mine\n{body}\n")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def mock(*arguments, env=None, port=0):
    """Gives its URL."""
    started = [*LLMACCEPT, "mock", "--port", str(port), *map(str, arguments)]
    with subprocess.Popen(started, stdout=subprocess.PIPE, text=True, env=environment(**env or {})) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@contextmanager
def raw_server(answer):
    """Calls `answer(connection, head, body)` for each request, in a thread of its own. Gives the URL."""
    closing = threading.Event()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n")).decode()
            length = next((line[15:] for line in head.lower().splitlines() if line.startswith("content-length:")), 0)
            self.connection.settimeout(30)
            with suppress(OSError):
                if answer(self.connection, head, self.rfile.read(int(length))) == "stay open":
                    closing.wait(60)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            closing.set()
            server.shutdown()


def http(body, status=200, content_type="application/json", more=""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"HTTP/1.1 {status} X\r\ncontent-type: {content_type}\r\ncontent-length: {len(body)}\r\n{more}"
    return f"{head}connection: close\r\n\r\n".encode() + body


def forward(url, connection, head, body):
    """Hand a request on to another server on loopback, and its response back."""
    lines = [line for line in head.splitlines() if not line.lower().startswith(("connection:", "content-length:"))]
    head = "\r\n".join([*lines, f"content-length: {len(body)}", "connection: close", "", ""])
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as upstream:
        upstream.sendall(head.encode() + body)
        while data := upstream.recv(65536):
            connection.sendall(data)


@contextmanager
def proxy(upstream, change):
    """`change(head, body)` gets each request, its body as JSON, and may edit that. Any bytes that it returns answer."""

    def gateway(connection, head, body):
        try:
            fields = json.loads(body or "{}")
        except ValueError:
            return forward(upstream, connection, head, body)
        answer = change(head, fields)
        if isinstance(answer, bytes):
            return connection.sendall(answer)
        return answer or forward(upstream, connection, head, body and json.dumps(fields).encode())

    with raw_server(gateway) as url:
        yield url


def refusal(status=400, message="No.", more=""):
    return http({"error": {"message": message, "type": "invalid_request_error"}}, status, more=more)


def everything_written(folder):
    return "\n".join(path.read_bytes().decode(errors="replace") for path in folder.rglob("*") if path.is_file())
