"""`llmaccept load`."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console
from rich.table import Table

from llmaccept.errors import CannotRun, suggestion
from llmaccept.load.budget import Budget
from llmaccept.load.measure import LoadResult, LoadSpec, measure
from llmaccept.load.profile import DEFAULT_IN_FLIGHT, LoadProfile
from llmaccept.load.workload import endless_requests, made_prompt, read_prompts
from llmaccept.quantities import Seconds
from llmaccept.report.folder import Folder
from llmaccept.report.load import LoadReport
from llmaccept.report.summary import render
from llmaccept.report.terminal import progress, say
from llmaccept.targets.bundled import MOCK_NAME, connected
from llmaccept.targets.file import Target, TargetArgs
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Request, encode_exchange

_DEFAULT_REQUESTS = 20
_BUDGETED = 95  # the percentile that a budget holds for
_BUDGETS = {"ttft": "ttft_ms", "tpot": "tpot_ms", "gap": "longest_gap_ms", "total": "total_ms"}


class _Reworded(Exception):
    """The server demands another wording, so the measurement starts again."""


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

    def spec(self, server: Server, requests: Iterator[Request], budgets: tuple[Budget, ...]) -> LoadSpec:
        in_flight = self.concurrency or (DEFAULT_IN_FLIGHT if self.rate else 1)
        return LoadSpec(
            server.endpoint,
            requests,
            LoadProfile(in_flight, self.rate, self.poisson, self.duration),
            count=self.requests or (None if self.duration else _DEFAULT_REQUESTS),
            warm_up=self.warm_up,
            max_tokens=self.max_tokens,
            budgets=budgets,
            reuse_connections=self.reuse_connections,
            tokenizer=server.tokenizer,
        )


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
    budgets, target = tuple(map(_budget, options.budgets)), options.load_target()
    if len(figures := {budget.figure for budget in budgets}) < len(budgets):
        raise CannotRun("--budget names the same figure twice.")
    if options.no_stream and figures - {"total_ms"}:
        raise CannotRun("With --no-stream, only the total time can have a budget.")
    saved = Folder(options.save_exchanges) if options.save_exchanges else None
    if saved:
        saved.root.mkdir(parents=True, exist_ok=True)
    with connected(target, first_api_only=True) as server:
        apis = server.apis if options.apis else server.apis[:1]
        result = None
        while result is None:
            requests = endless_requests(server, apis, texts, options.max_tokens, stream=not options.no_stream)
            with suppress(_Reworded):
                result = asyncio.run(_run(options.spec(server, requests, budgets), server, saved))
    report = LoadReport(target.name or MOCK_NAME, apis, server.mask, result)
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
    return 0 if result.clean else 1


def _budget(text: str) -> Budget:
    name, _, amount = text.lower().partition("=")
    if (name := name.strip().removesuffix("_ms")) not in _BUDGETS:
        raise CannotRun(f'--budget knows no figure "{name}".{suggestion(name, _BUDGETS)}')
    try:
        return Budget.parse(_BUDGETS[name], amount, _BUDGETED)
    except ValueError as error:
        raise CannotRun(f"--budget {name}: {error}.") from None


async def _run(spec: LoadSpec, server: Server, saved: Folder | None) -> LoadResult:
    task, loop, numbers = asyncio.current_task(), asyncio.get_running_loop(), count(1)
    signal.signal(signal.SIGTERM, lambda *_: task and loop.call_soon_threadsafe(task.cancel))

    def observe(analysis: Analysis, error: str | None) -> None:
        if server.adapt_to(analysis):
            raise _Reworded
        if saved and not saved.write_error:
            masked = server.mask.exchange(analysis.exchange, analysis.reply, is_error=error is not None)
            started = masked.timing.started_unix_ns if masked.timing else 0
            saved.write(saved.root / f"{started}-{next(numbers)}.json", encode_exchange(masked))
        advance("errors" if error else "answered")

    with progress(spec.count, "requests") as advance:
        return await measure(spec, observe)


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
