"""One real client doing its tool job on an altered mock, and what came of it."""

import asyncio
import tempfile
from pathlib import Path

from msgspec import Struct

from llmaccept.mock.serving import listening
from llmaccept.mock.settings import DEFAULT_MODEL
from llmaccept.wire.model.exchange import Exchange
from tests.clients.stage import ANSWER, NOTES, Stage
from tests.real.process import free_port

ASK = "Read note.txt and say what it holds."
_MOST_SECONDS, _WAITS_TO_START, _BENCHES = 15, 8, 3


class Trial(Struct):
    verdict: str  # works, degraded or broken
    why: str
    exchanges: list[Exchange]


class Bench:
    """Runs one trial at a time."""

    async def __aenter__(self):
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._work, self._port, self._drivers = Path(self._folder.name) / "work", free_port(), {}
        self._work.mkdir()
        for name, word in NOTES.items():
            (self._work / name).write_text(f"{word}\n")
        return self

    async def __aexit__(self, *_):
        for driver in self._drivers.values():
            await driver.close()
        self._folder.cleanup()

    async def trial(self, client, api, stream, alteration):
        stage = Stage(alteration, client.call)
        if client.driver not in self._drivers:
            self._drivers[client.driver] = client.driver(Path(tempfile.mkdtemp(dir=self._folder.name)))
        # An agent may be set up for one port. On that, a library could try a connection of the last trial.
        async with listening(stage.handle, "127.0.0.1", self._port if client.is_agent else 0) as url:
            job = {"client": client.id, "api": api, "stream": stream, "url": url, "model": DEFAULT_MODEL}
            report = await _bounded(self._drivers[client.driver], job | {"ask": ASK, "folder": str(self._work)}, stage)
        return Trial(*_judge(report, stage), stage.exchanges)


async def run_trials(wanted):
    """Each of `wanted` is a client, an API, whether to stream, and an alteration. Gives each with its trial."""
    waiting, done = iter(wanted), []

    async def work():
        async with Bench() as bench:
            for each in waiting:
                done.append((each, await bench.trial(*each)))

    await asyncio.gather(*(work() for _ in range(_BENCHES)))
    return done


async def _bounded(driver, job, stage):
    done, overrun = tasks = [asyncio.create_task(each) for each in (driver.do(job), stage.overrun.wait())]
    for _ in range(_WAITS_TO_START):  # on a busy machine, loading a client takes long
        has_begun = bool(stage.exchanges)
        ended, _ = await asyncio.wait(tasks, timeout=_MOST_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if ended or has_begun:
            break
    finished, endless = done.done(), overrun.done()
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    if finished:
        return done.result()
    await driver.close()
    return {"error": "it asks again without end" if endless else "it hangs"}


def _judge(report, stage):
    error, usages = report.get("error"), [reply.usage for reply in stage.replies]
    if moved := [each.response.status == 307 for each in stage.exchanges].count(True):
        usages = usages[1::2]  # each request came twice
    if message := stage.alteration.failure:
        if error is None:
            return "broken", "it takes the failure for an answer"
        return ("works", "") if message in error else ("degraded", f"it loses the message: {error[:200]}")
    if error is not None:
        return "broken", error[:300]
    if report["answer"].strip() != ANSWER:
        return "broken", f"it answers {report['answer'][:100]!r}"
    if len(stage.exchanges) > 2 + moved:
        return "degraded", "it has to ask again"
    given, produced = sum(usage.input for usage in usages), sum(usage.output for usage in usages)
    # Some count reasoning apart.
    if report["counts"] not in ([given, produced], [given, produced - sum(usage.reasoning for usage in usages)]):
        return "degraded", f"it counts {report['counts']} tokens for {[given, produced]}"
    return "works", ""
