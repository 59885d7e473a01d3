"""One real client doing its tool job on an altered mock, and what came of it."""

import asyncio
import json
import os
import signal
import tempfile
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from llmaccept.mock.server import listening
from llmaccept.mock.settings import DEFAULT_MODEL
from llmaccept.wire.model.exchange import Exchange
from llmaccept.wire.shape import parse_object
from tests.clients.install import NPM, PACKAGES, PATH, PIP, TOOLS
from tests.clients.stage import ANSWER, NOTES, Stage
from tests.real import SetupError

ASK = "Read note.txt and say what it holds."
LIBRARY_SECONDS, AGENT_SECONDS = 10, 60
_QUIET = {"DO_NOT_TRACK": "1", "OPENAI_AGENTS_DISABLE_TRACING": "1", "PYDANTIC_AI_NO_BANNER": "1"}
_QUIET |= {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "OTEL_SDK_DISABLED": "true"}
_LIBRARY_RUNNERS = {
    "pip": [str(PIP / "bin" / "python"), str(PACKAGES / "jobs.py")],
    "npm": [str(TOOLS / "bin" / "node"), str(NPM / "jobs.mjs")],
}


class Trial(Struct):
    verdict: str  # works, degraded or broken
    why: str
    exchanges: list[Exchange]


class Bench:
    """Runs one trial at a time. The libraries stay loaded in between."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._runners = {}

    async def close(self):
        for process in self._runners.values():
            await _end(process)

    async def trial(self, client, api, stream, alteration):
        stage = Stage(alteration, client.call)
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as folder:
            work = _rooms(Path(folder))
            for name, word in NOTES.items():
                (work / name).write_text(f"{word}\n")
            async with listening(stage, "127.0.0.1", 0) as url:
                job = {"client": client.id, "api": api, "stream": stream, "url": url, "model": DEFAULT_MODEL}
                job |= {"ask": ASK, "folder": str(work), "seconds": LIBRARY_SECONDS}
                report = await (_agent(client, job, stage) if client.agent else self._library(client, job))
        return Trial(*_judge(report, stage), stage.exchanges)

    async def _library(self, client, job):
        registry = client.package.partition(":")[0]
        if registry not in self._runners:
            work = _rooms(Path(tempfile.mkdtemp(dir=self.folder)))
            self._runners[registry] = await _start(_LIBRARY_RUNNERS[registry], work, {}, PIPE)
        process = self._runners[registry]
        process.stdin.write(json.dumps(job).encode() + b"\n")
        if not (line := await asyncio.wait_for(process.stdout.readline(), AGENT_SECONDS)):
            raise SetupError(f"{_LIBRARY_RUNNERS[registry][1]} ended during a job of {client.id}.")
        return json.loads(line)


def _rooms(folder):
    for name in ("home", "tmp", "work"):
        (folder / name).mkdir()
    return folder / "work"


async def _start(command, work, variables, stdin):
    own = {"HOME": str(work.parent / "home"), "TMPDIR": str(work.parent / "tmp"), "PATH": PATH, "LANG": "C.UTF-8"}
    pipes = {"stdin": stdin, "stdout": PIPE, "stderr": DEVNULL, "limit": 1 << 24}
    environment = own | _QUIET | variables
    return await asyncio.create_subprocess_exec(*command, cwd=work, env=environment, start_new_session=True, **pipes)


async def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.wait()


async def _agent(client, job, stage):
    work = Path(job["folder"])
    command, variables, report = client.agent(job, work.parent / "home")
    process = await _start(command, work, variables, DEVNULL)
    output, overrun = asyncio.create_task(process.stdout.read()), asyncio.create_task(stage.overrun.wait())
    try:
        await asyncio.wait([output, overrun], timeout=AGENT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if not output.done():
            return {"error": "it asks again without end" if overrun.done() else "it hangs"}
    finally:
        overrun.cancel()
        await _end(process)
    lines = list(filter(None, map(parse_object, output.result().splitlines())))
    return report(lines) if lines else {"error": "it wrote nothing"}


def _judge(report, stage):
    error, usages = report.get("error"), stage.usages
    if message := stage.alteration.failure:
        if error is None:
            return "broken", "it takes the failure for an answer"
        return ("works", "") if message in error else ("degraded", f"it loses the message: {error[:200]}")
    if error is not None:
        return "broken", error[:300]
    if report["answer"].strip() != ANSWER:
        return "broken", f"it answers {report['answer'][:100]!r}"
    if len(stage.exchanges) > 2:
        return "degraded", "it has to ask again"
    given, produced = sum(usage.input for usage in usages), sum(usage.output for usage in usages)
    # Some count reasoning apart.
    if report["counts"] not in ([given, produced], [given, produced - sum(usage.reasoning for usage in usages)]):
        return "degraded", f"it counts {report['counts']} tokens for {[given, produced]}"
    return "works", ""
