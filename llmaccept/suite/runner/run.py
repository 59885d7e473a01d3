"""One run from start to verdict, which `llmaccept run` and plain `behave` share."""

import signal
import time
from contextlib import ExitStack

from msgspec.structs import replace

from llmaccept.report.folder import Folder
from llmaccept.report.publish import NOT_STARTED, blank_run, conclude, publish_start
from llmaccept.suite.language import behave_types
from llmaccept.suite.runner.matrix import Case
from llmaccept.suite.runner.named_clients import client_entries
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.plan import Plan
from llmaccept.targets.bundled import MOCK_NAME, connected
from llmaccept.targets.ceiling import Ceiling
from llmaccept.targets.file import Target, bare_address, expanded, short_digest
from llmaccept.targets.mask import Mask
from llmaccept.targets.server import Server


class SuiteRun:
    """Making one raises CannotRun if the folder is not this run's to write to."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.folder = Folder(options.out)
        self.record = replace(blank_run(), strict=options.strict)
        self.resources = ExitStack()
        self.server: Server | None = None
        self._planned = False
        if options.shard:
            self.record.shards, self.record.shard_count = [options.shard[0]], options.shard[1]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with ExitStack() as stack:
            stack.enter_context(self.folder.locked())
            publish_start(self.folder, self.record)
            self._lock = stack.pop_all()

    def load_target(self) -> Target:
        target, record = self.options.target_args.load(), self.record
        record.target = target.name or MOCK_NAME
        record.known, record.block_on_slowdown = target.known, target.block_on_slowdown
        record.apis_declared = bool(target.apis)
        record.address_digest = short_digest(bare_address(expanded(target.url)) if target.url else self.options.fault)
        return target

    def prepare(self, runner: behave_types.Runner, target: Target) -> tuple[Server, list[Case]]:
        plan, record = Plan(runner, target, self.options), self.record
        record.suite, record.selection, self._planned = plan.suite, plan.selection, True
        record.scenarios_digest = plan.digest()
        tokens = self.options.token_ceiling or target.token_ceiling
        connection = connected(target, self.options.fault, ceiling=Ceiling(tokens) if tokens else None)
        server = self.server = self.resources.enter_context(connection)
        for client in plan.roster.clients:
            server.hide_headers(client.added.headers)
        record.model, record.apis = server.mask.text(server.model), server.apis
        record.clients, record.context_size = client_entries(plan.roster), server.context_size
        record.by_client, record.has_ceiling = bool(self.options.clients), bool(tokens)
        record.capabilities = server.declared_capabilities()
        cases = plan.cases(server.apis)
        record.planned = len(cases)
        return server, cases

    def finish(self) -> int:
        """Write every output and show the verdict. Returns the exit status."""
        record = self.record
        self.resources.close()
        record.seconds = time.time() - record.started
        if self.server and self.server.ceiling and self.server.ceiling.reached:
            record.error = record.error or self.server.ceiling.reason
        record.error = (self.server.mask if self.server else Mask()).text(record.error)
        if not self._planned:
            record.selection = NOT_STARTED
        elif len(record.results) < record.planned and not record.error:
            record.interrupted = True
        if self.server:
            record.probe_requests, record.probe_tokens = self.server.probe_requests, self.server.probe_tokens
            record.probes = list(self.server.probes.values())
            for name, exchange in self.server.probe_exchanges.items():
                self.folder.write(self.folder.probe_file(name), exchange)
        with self._lock:
            return conclude(record, self.folder, self.options.allure_page)
