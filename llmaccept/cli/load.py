"""`llmaccept load`."""

import asyncio
import math
import secrets
import signal
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from llmaccept.client import loop
from llmaccept.errors import CannotRun, suggestion
from llmaccept.load.budget import Budget
from llmaccept.load.capacity import DEFAULT_BOUND, CapacitySearch, Trial, load_in_words, trial_spec
from llmaccept.load.figures import load_error
from llmaccept.load.measure import LoadSpec, measure
from llmaccept.load.profile import MOST_IN_FLIGHT, LoadProfile
from llmaccept.load.result import LoadResult
from llmaccept.load.worker import Brief
from llmaccept.load.workload import Workload, made_prompt, read_prompts
from llmaccept.quantities import Seconds
from llmaccept.report.capacity import CapacityReport, trial_in_words
from llmaccept.report.folder import Folder
from llmaccept.report.load import TEXT_COLUMNS, LoadReport
from llmaccept.report.progress import progress
from llmaccept.report.summary import render
from llmaccept.report.terminal import say
from llmaccept.targets.bundled import MOCK_NAME, connected
from llmaccept.targets.file import Target, TargetArgs
from llmaccept.targets.mask import Mask
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import encode_exchange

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
    shared_prefix: int | None
    turns: int
    find_capacity: bool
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

    def check(self) -> None:
        figures = [budget.figure for budget in map(_budget, self.budgets)]
        faults = {
            "--poisson needs --rate.": self.poisson and not self.rate,
            "Give --prompts or --prompt-tokens, not both.": self.prompts and self.prompt_tokens,
            "--budget names the same figure twice.": len(set(figures)) < len(figures),
            "With --no-stream, only the total time can have a budget.": self.no_stream and set(figures) - {"total_ms"},
            "--find-capacity needs a --budget, such as ttft=1s.": self.find_capacity and not figures,
            "--find-capacity chooses the number of requests. --duration sets the length of each trial.": (
                self.find_capacity and self.requests
            ),
        }
        for message in (message for message, holds in faults.items() if holds):
            raise CannotRun(message)

    def spec(self, server: Server, workload: Workload) -> LoadSpec:
        budgets = tuple(map(_budget, self.budgets))
        save = _Saver(Folder(self.save_exchanges), server.mask) if self.save_exchanges else None
        users = self.concurrency or (MOST_IN_FLIGHT if self.rate else 1)
        return LoadSpec(
            Brief(server.endpoint, budgets, self.reuse_connections, server.tokenizer, save),
            workload,
            LoadProfile(users, self.rate, self.poisson, self.duration),
            self.requests
            or (None if self.duration else max(_DEFAULT_REQUESTS, 0 if self.rate else users) * self.turns),
            self.warm_up,
        )


@dataclass
class _Saver:
    folder: Folder
    mask: Mask

    def __call__(self, analysis: Analysis) -> str:
        masked = self.mask.exchange(analysis.exchange, analysis.reply, is_error=load_error(analysis) is not None)
        started = masked.timing.started_unix_ns if masked.timing else 0
        self.folder.write(self.folder.root / f"{started}-{secrets.token_hex(3)}.json", encode_exchange(masked))
        return self.folder.write_error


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
    options.check()
    made = [made_prompt(options.prompt_tokens or 0, options.max_tokens)]
    texts, target = read_prompts(options.prompts) if options.prompts else made, options.load_target()
    if options.save_exchanges:
        options.save_exchanges.mkdir(parents=True, exist_ok=True)
    with connected(target, first_api_only=True) as server:
        apis = server.apis if options.apis else server.apis[:1]
        shape = (options.max_tokens, not options.no_stream, options.shared_prefix or 0, options.turns)
        spec, name = options.spec(server, Workload(server, apis, texts, *shape)), target.name or MOCK_NAME
        report: LoadReport | CapacityReport
        if options.find_capacity:
            search = _find_capacity(spec, server, options.concurrency)
            report = CapacityReport(name, apis, server.mask, search, spec.brief.budgets)
        else:
            report = LoadReport(name, apis, server.mask, _run(spec, server, "requests"))
    facts = msgspec.json.encode(report.as_json())
    page = folder.root / "load.html"
    folder.replace({folder.root / "load.json": facts})
    folder.replace({page: render("load.html.jinja", report=report)})
    if options.as_json:
        print(facts.decode())
    else:
        _show(report, page)
    if error := folder.write_error or report.write_error:
        raise CannotRun(error)
    return 0 if report.clean else 1


def _find_capacity(spec: LoadSpec, server: Server, bound: int | None) -> CapacitySearch:
    bound, rate = bound or DEFAULT_BOUND, spec.profile.rate
    search = CapacitySearch(rate, math.inf, whole=False) if rate else CapacitySearch(1, bound)

    def trial(load: float, confirming: bool) -> LoadResult:
        own = replace(trial_spec(spec, load, confirming, bound), warm_up=0 if search.trials else spec.warm_up)
        result = _run(own, server, f"requests at {load_in_words(load, not rate)}")
        if not result.interrupted:
            say(trial_in_words(Trial(load, result, confirming), not rate), "dim", stderr=True)
        return result

    with suppress(KeyboardInterrupt):
        search.run(trial)
    return search


def _budget(text: str) -> Budget:
    name, _, amount = text.lower().partition("=")
    if (name := name.strip().removesuffix("_ms")) not in _BUDGETS:
        raise CannotRun(f'--budget knows no figure "{name}".{suggestion(name, _BUDGETS)}')
    try:
        return Budget.parse(_BUDGETS[name], amount, _BUDGETED)
    except ValueError as error:
        raise CannotRun(f"--budget {name}: {error}.") from None


def _run(spec: LoadSpec, server: Server, noun: str) -> LoadResult:
    def observe(analysis: Analysis) -> None:
        if server.adapt_to(analysis):
            raise _Reworded

    async def measured() -> LoadResult:
        task, running = asyncio.current_task(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: task and running.call_soon_threadsafe(task.cancel))
        with progress(spec.count, noun, spec.profile.duration) as advance:
            return await measure(spec, observe, lambda sent: advance("answered" if sent.answered else "failed"))

    while True:
        try:
            return loop.run(measured())
        except _Reworded:
            spec = replace(spec, workload=replace(spec.workload))
        finally:
            signal.signal(signal.SIGTERM, signal.default_int_handler)


def _show(report: LoadReport | CapacityReport, page: Path) -> None:
    if report.opening:
        say(f"{report.opening}\n", "bold green" if report.clean else "bold red")
    if rows := report.rows():
        table = Table(box=None, pad_edge=False)
        for place, heading in enumerate(report.headings):
            table.add_column(heading, justify="right" if place > 0 and heading not in TEXT_COLUMNS else "left")
        for row in rows:
            table.add_row(*map(Text, row))
        console = Console()
        console.width = console.width if console.is_terminal else 200
        console.print(table, "")
    for line in report.lines():
        say(line)
    if page.exists():
        say(f"Report: {page.resolve()}")
