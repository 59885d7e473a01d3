"""Running cases in this process, through Behave's own runner."""

import copy
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import Any

from behave.model import Scenario, Step
from behave.model_type import Status

from llmaccept.client.background import BackgroundClient
from llmaccept.report.folder import Folder
from llmaccept.suite.language import behave_types
from llmaccept.suite.runner.allure_results import Formatter, Writer
from llmaccept.suite.runner.company import is_throttled
from llmaccept.suite.runner.evidence import write_evidence
from llmaccept.suite.runner.internals import row_of, set_parameters
from llmaccept.suite.runner.liveness import Liveness
from llmaccept.suite.runner.matrix import Case
from llmaccept.suite.runner.needs import is_built_in
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.scenario_result import Shown, scenario_result
from llmaccept.suite.runner.transcript import show_transcript
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Mismatch, NotApplicable, SoftMismatch
from llmaccept.suite.scenario.sender import Sender
from llmaccept.targets.server import Server
from llmaccept.verdict.results import Result
from llmaccept.wire.apis import APIS

_STATUSES = {"passed": Status.passed, "warning": Status.passed, "failed": Status.failed, "error": Status.error}


class CaseScenario(Scenario):  # type: ignore[misc]
    """A scenario's copy for one API and mode. It has been selected already."""

    def __init__(self, case: Case, feature: behave_types.Feature, session: "Session") -> None:
        source = case.scenario
        steps = [Step(s.filename, s.line, s.keyword, s.step_type, s.name, s.text, s.table) for s in source.all_steps]
        tags = sorted(case.tags - {tag.lower() for tag in case.tags if not tag.islower()})
        super().__init__(source.filename, source.line, source.keyword, case.name, tags, steps, source.description)
        self.feature = feature
        self.case = case
        self.session = session
        set_parameters(self, {**row_of(source), "api": case.api, "mode": case.mode})

    @property
    def continue_after_failed_step(self) -> bool:
        """So that one failure, which may be a known one, hides no other."""
        at = max((at for at, step in enumerate(self.steps) if step.status.has_failed()), default=0)
        failure = self.steps[at].exception
        only_checks = all(step.step_type == "then" and is_built_in(step) for step in self.steps[at + 1 :])
        own_check = self.case.required and isinstance(failure, Mismatch) and not failure.rule
        return isinstance(failure, SoftMismatch) or (own_check and only_checks)

    def should_run_with_tags(self, _expression: object) -> bool:
        return True

    def should_run_with_name_select(self, _config: Any) -> bool:
        return True

    def run(self, runner: behave_types.Runner) -> bool:
        return self.session.run(self, runner)


class Session:
    """Runs cases one after another, on one shared client."""

    def __init__(
        self,
        runner: behave_types.Runner,
        server: Server,
        options: Options,
        folder: Folder,
        report: Callable[[Result], None],
        discards: Callable[[Result, list[Shown]], bool] = lambda _result, _shown: False,
    ) -> None:
        """`discards` says whether a result is not to count, since its case will run again."""
        self.discards = discards
        self.discarded: Result | None = None  # this and the next are of the latest case
        self.was_throttled = False
        self.runner = runner
        self.server = server
        self.options = options
        self.clients = options.roster(server.target)
        self.report = report
        self.folder = folder
        self.client = BackgroundClient(server.endpoint)
        self.sender = Sender(server, self.client)
        self.liveness = Liveness(server, self.client)
        self.writer = Writer(self.folder, server.mask, options.strict)
        runner.config.show_skipped = True  # or allure-behave drops skipped scenarios
        runner.formatters.append(Formatter(runner.config, self.writer))

    def close(self) -> None:
        self.client.close()

    def play(self, cases: Iterable[Case]) -> None:
        """What Behave's command does for its features, without its hooks and its own reports."""
        for feature in self.features(cases):
            for formatter in self.runner.formatters:
                formatter.uri(feature.filename)
            feature.run(self.runner)
            if self.runner.aborted:
                raise KeyboardInterrupt

    def features(self, cases: Iterable[Case], one_by_one: bool = True) -> Iterator[behave_types.Feature]:
        """Features that hold just these cases. One by one, they can be taken as they come, and freed when done."""
        groups = ([case] for case in cases) if one_by_one else (list(g) for _, g in groupby(cases, _feature_id))
        for group in groups:
            feature = copy.copy(group[0].scenario.feature)
            feature.background, feature.rules, feature.tags, feature.should_skip = None, [], [], False
            feature.scenarios = feature.run_items = [CaseScenario(case, feature, self) for case in group]
            yield feature

    def run(self, scenario: CaseScenario, runner: behave_types.Runner) -> bool:
        """Returns whether it blocks acceptance."""
        case, api, started = scenario.case, APIS[scenario.case.api], monotonic()
        talk = Conversation(
            self.server, self.sender, self.clients, api, case.stream, Path(scenario.filename).parent, case.required
        )
        if case.client:
            talk.next.act_as([case.client])
        runner.context.llm = talk
        dead = self.liveness.why_dead(api, case.stream)
        if dead or not case.offered:
            talk.log.stopped = NotApplicable(f"the {case.api} API is not offered, or not part of this run")
            scenario.skip()
        Scenario.run(scenario, runner)
        if runner.aborted:
            return True
        result, shown = scenario_result(case, scenario.steps, talk, self.options.strict)
        if dead and case.offered:
            result.outcome, result.reason = "error", dead
        result.seconds = round(monotonic() - started, 4)
        self.was_throttled = any(map(is_throttled, (*talk.log.analyses, *talk.log.waited_out)))
        self.discarded = result if not self.server.at_ceiling and self.discards(result, shown) else None
        if not self.discarded:
            self.writer.finished = (result, write_evidence(self.folder, talk, shown, result.gap), scenario)
        self.liveness.check(api, case.stream, talk.log.analyses)
        if self.options.show:
            show_transcript(case, talk)
        if not self.discarded:
            self.report(result)
        blocks = result.blocks(self.options.strict)
        status = (
            Status.failed if blocks and result.outcome == "warning" else _STATUSES.get(result.outcome, Status.skipped)
        )
        scenario.set_status(status)
        _agree_with(scenario, result, blocks)
        return blocks


def _feature_id(case: Case) -> int:
    return id(case.scenario.feature)


def _agree_with(scenario: CaseScenario, result: Result, blocks: bool) -> None:
    """Behave's own summary and JUnit go by the steps, so a finding must fail one, and a known failure none."""
    failed = [step for step in scenario.steps if step.status.has_failed()]
    if blocks and not failed:
        last = scenario.steps[-1]
        last.status, last.error_message, last.exception = Status.failed, result.reason, AssertionError(result.reason)
    for step in failed:
        step.error_message = result.reason if step is failed[0] else step.error_message
        if not blocks:
            step.status = Status.skipped
