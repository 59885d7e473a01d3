"""`llmaccept load`."""

import asyncio
import signal
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
from rich.console import Console
from rich.table import Table

from llmaccept.client.timed import TimedTransport
from llmaccept.client.transport import SendOptions
from llmaccept.errors import CannotRun, suggestion
from llmaccept.load.driver import LoadProfile, drive, short_collections
from llmaccept.load.figures import timing_error
from llmaccept.load.workload import endless_requests, made_prompt, read_prompts
from llmaccept.quantities import Seconds, milliseconds
from llmaccept.report.folder import Folder
from llmaccept.report.load import LoadReport
from llmaccept.report.summary import render
from llmaccept.report.terminal import progress, say
from llmaccept.targets.bundled import MOCK_NAME, connected
from llmaccept.targets.file import Target, TargetArgs
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Exchange, Request, encode_exchange

_DEFAULT_REQUESTS, _DEFAULT_IN_FLIGHT = 20, 256
_LEAST_BYTES, _BYTES_A_TOKEN = 8 << 20, 4096
_GIVE_UP_SECONDS = 60
_BUDGETS = {"ttft": "ttft_ms", "tpot": "tpot_ms", "gap": "longest_gap_ms", "total": "total_ms"}


@dataclass(frozen=True)
class _Options:
    target: Path | None
    url: str | None
    model: str | None
    apis: tuple[str, ...]
    api_key_env: str | None
    concurrency: int | None
    requests: int | None
    duration: float | None
    rate: float | None
    poisson: bool
    max_tokens: int
    prompts: Path | None
    prompt_tokens: int | None
    warm_up: int
    budgets: tuple[str, ...]
    no_stream: bool
    reuse_connections: bool
    token_ids: Any
    tokenizer: str | None
    timeout: float | None
    save_exchanges: Path | None
    out: Path
    as_json: bool

    def load_target(self) -> Target:
        target = TargetArgs(self.target, self.url, self.model, self.apis, self.api_key_env).load()
        target.token_ids, target.tokenizer = self.token_ids or target.token_ids, self.tokenizer or target.tokenizer
        if self.timeout:
            target.timeout = target.idle_timeout = Seconds(self.timeout)
        return target


def main(**values: Any) -> int:
    options = _Options(**values)
    with (folder := Folder(options.out)).locked("load"):
        _clear(folder)
        return _measure(options, folder)


def note_usage_error(out: Path, _message: str, _words: list[str]) -> None:
    if out.is_dir():
        with (folder := Folder(out)).locked("load"):
            _clear(folder)


def _clear(folder: Folder) -> None:
    for old in ("load.json", "load.html"):
        (folder.root / old).unlink(missing_ok=True)


def _measure(options: _Options, folder: Folder) -> int:
    if options.poisson and not options.rate:
        raise CannotRun("--poisson needs --rate.")
    if options.prompts and options.prompt_tokens:
        raise CannotRun("Give --prompts or --prompt-tokens, not both.")
    made = [made_prompt(options.prompt_tokens or 0, options.max_tokens)]
    texts = read_prompts(options.prompts) if options.prompts else made
    budgets, target = dict(map(_budget, options.budgets)), options.load_target()
    if len(budgets) < len(options.budgets):
        raise CannotRun("--budget names the same figure twice.")
    if options.no_stream and budgets.keys() - {"total_ms"}:
        raise CannotRun("With --no-stream, only the total time can have a budget.")
    saved = Folder(options.save_exchanges) if options.save_exchanges else None
    if saved:
        saved.root.mkdir(parents=True, exist_ok=True)
    with connected(target, first_api_only=True) as server, short_collections():
        apis = server.apis if options.apis else server.apis[:1]
        report = LoadReport(target.name or MOCK_NAME, apis, server.mask, budgets)
        requests = endless_requests(server, apis, texts, options.max_tokens, stream=not options.no_stream)
        asyncio.run(_Measurement(options, server, report, saved).run(requests))
    facts = msgspec.json.encode(report.as_json())
    page = folder.root / "load.html"
    folder.replace({folder.root / "load.json": facts})
    folder.replace({page: render("load.html.jinja", report=report)})
    if options.as_json:
        print(facts.decode())
    else:
        _show(report, page)
    if error := folder.write_error or (saved and saved.write_error):
        raise CannotRun(error)
    return 0 if report.clean else 1


def _budget(text: str) -> tuple[str, float]:
    name, _, amount = text.lower().partition("=")
    if (name := name.strip().removesuffix("_ms")) not in _BUDGETS:
        raise CannotRun(f'--budget knows no figure "{name}".{suggestion(name, _BUDGETS)}')
    try:
        return _BUDGETS[name], milliseconds(amount)
    except ValueError as error:
        raise CannotRun(f"--budget {name}: {error}.") from None


class _Measurement:
    def __init__(self, options: _Options, server: Server, report: LoadReport, saved: Folder | None) -> None:
        self.options = options
        self.saved = saved
        self.server = server
        self.report = report
        self.started = 0.0
        self.last_answer = monotonic()
        self.unanswered = 0  # in a row

    async def run(self, requests: Iterator[Request]) -> None:
        options, tokenizer = self.options, self.server.tokenizer
        count = options.requests or (None if options.duration else _DEFAULT_REQUESTS)
        in_flight = options.concurrency or (_DEFAULT_IN_FLIGHT if options.rate else 1)
        profile = LoadProfile(in_flight, options.rate, options.poisson, options.duration)
        requests = takewhile(lambda _: not self.report.gave_up, requests)
        # Many endless streams at once would fill the memory long before each reached the usual limit.
        most_bytes = min(self.server.endpoint.limits.max_bytes, max(_LEAST_BYTES, _BYTES_A_TOKEN * options.max_tokens))
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: task and loop.call_soon_threadsafe(task.cancel))
        async with TimedTransport(
            replace(self.server.endpoint, limits=replace(self.server.endpoint.limits, max_bytes=most_bytes)),
            options.reuse_connections,
        ) as client:
            send = partial(self._send, client)
            with progress(count, "requests") as advance:
                try:
                    await drive(send, islice(requests, options.warm_up), LoadProfile(in_flight), lambda _: None)
                    self.started = monotonic()
                    await drive(
                        send, islice(requests, count), profile, lambda each: advance(self._take(each)), tokenizer
                    )
                except asyncio.CancelledError:
                    self.report.interrupted = True

    async def _send(self, client: TimedTransport, request: Request, queued: int) -> Exchange:
        exchange, now = await client.send(request, SendOptions(queued=queued)), monotonic()
        self.report.seconds = now - self.started if self.started else 0.0
        if exchange.ending == "complete":
            self.last_answer, self.unanswered = now, 0
        else:
            self.unanswered += 1
            self.report.gave_up |= self.unanswered > 1 and now - self.last_answer > _GIVE_UP_SECONDS
        return exchange

    def _take(self, analysis: Analysis) -> str:
        error = timing_error(analysis)
        self.report.add(analysis, error)
        if (folder := self.saved) and not folder.write_error:
            masked = self.server.mask.exchange(analysis.exchange, analysis.reply, is_error=error is not None)
            started = masked.timing.started_unix_ns if masked.timing else 0
            folder.write(folder.root / f"{started}-{self.report.tally.requests}.json", encode_exchange(masked))
        return "errors" if error else "answered"


def _show(report: LoadReport, page: Path) -> None:
    if rows := report.rows():
        table = Table(box=None, pad_edge=False)
        for heading in report.HEADINGS:
            table.add_column(heading, justify="left" if heading == "Figure" else "right")
        for row in rows:
            table.add_row(*row)
        Console().print(table, "")
    for line in report.lines():
        say(line)
    if page.exists():
        say(f"Report: {page.resolve()}")
