"""One run from start to verdict, which `llmaccept run` and plain `behave` share."""

import secrets
import signal
import time
from contextlib import ExitStack
from typing import Any

from llmaccept.report.folder import Folder
from llmaccept.report.publish import publish
from llmaccept.report.terminal import show_verdict
from llmaccept.suite.matrix import Case
from llmaccept.suite.options import Options
from llmaccept.suite.plan import Plan
from llmaccept.target.bundled import MOCK_NAME, connected
from llmaccept.target.file import Target
from llmaccept.target.mask import Mask
from llmaccept.target.server import Server
from llmaccept.verdict.results import Run


class SuiteRun:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.folder = Folder(options.out)
        self.record = Run(id=secrets.token_hex(8), started=time.time(), target="the server", strict=options.strict)
        self.resources = ExitStack()
        self.server: Server | None = None
        self._planned = False
        if options.shard:
            self.record.shards, self.record.shard_count = [options.shard[0]], options.shard[1]
        self.folder.clear()
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def load_target(self) -> Target:
        target, record = self.options.naming.load(), self.record
        record.target = target.name or MOCK_NAME
        record.known, record.block_on_slowdown = target.known, target.block_on_slowdown
        record.apis_declared = bool(target.apis)
        return target

    def prepare(self, runner: Any, target: Target) -> tuple[Server, list[Case]]:
        plan, record = Plan(runner, target, self.options), self.record
        record.suite, record.selection, self._planned = plan.suite, plan.selection, True
        server = self.server = self.resources.enter_context(connected(target, self.options.fault))
        record.model, record.apis = server.mask.text(server.model), server.apis
        record.capabilities = server.declared_capabilities()
        cases = plan.cases(server.apis)
        record.planned = len(cases)
        return server, cases

    def finish(self) -> int:
        """Write every output and show the verdict. Returns the exit status."""
        record = self.record
        self.resources.close()
        record.seconds = time.time() - record.started
        record.error = (self.server.mask if self.server else Mask()).text(record.error)
        if not self._planned:
            record.selection = "it did not start"
        elif len(record.results) < record.planned and not record.error:
            record.interrupted = True
        if self.server:
            record.probe_requests, record.probe_tokens = self.server.probe_requests, self.server.probe_tokens
        published = publish(record, self.folder, self.options.allure_page)
        show_verdict(published)
        return published.verdict.exit_status
