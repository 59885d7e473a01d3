"""Allure results through allure-behave, corrected where it would hide or misreport an outcome."""

import hashlib
from pathlib import Path

import allure_commons
import attrs
import msgspec
from allure_behave.formatter import AllureFormatter
from allure_commons.model2 import Attachment, Label, Parameter, StatusDetails, TestResult, TestStepResult
from behave.formatter.base import StreamOpener

from llmaccept.profiles.client import harm_note
from llmaccept.report.folder import OWN, Folder
from llmaccept.suite.language import behave_types
from llmaccept.suite.runner.evidence import Evidence
from llmaccept.targets.mask import Mask
from llmaccept.verdict.causes import cause_name
from llmaccept.verdict.results import Result
from llmaccept.wire.rules import RULES

_STATUSES = {"passed": "passed", "warning": "passed", "failed": "failed", "error": "broken"}
_FINDING_STATUSES = {"failure": "failed", "warning": "passed", "known": "skipped"}


class Writer:
    """Takes the place of allure-behave's file logger, which sees every result and attachment on its way to disk."""

    def __init__(self, folder: Folder, mask: Mask, strict: bool) -> None:
        self.folder = folder
        self.mask = mask
        self.strict = strict
        self.finished: tuple[Result, Evidence, behave_types.Scenario] | None = (
            None  # the result that is about to be written
        )

    @allure_commons.hookimpl  # type: ignore[untyped-decorator]
    def report_result(self, result: TestResult) -> None:
        if self.finished is None:
            return
        ours, evidence, scenario = self.finished
        self.finished = None
        self._tidy(result)
        self._describe(result, ours, scenario)
        self._conclude(result, ours)
        result.parameters += [Parameter(name, value, excluded=True) for name, value in evidence.figures.items()]
        result.attachments += [Attachment(*attachment) for attachment in evidence.attachments]
        data = attrs.asdict(result, filter=lambda _, value: bool(value) or value is False)
        self.folder.write(self.folder.allure_results / f"{OWN}{result.uuid}-result.json", msgspec.json.encode(data))

    @allure_commons.hookimpl  # type: ignore[untyped-decorator]
    def report_attached_data(self, body: str | bytes, file_name: str) -> None:
        data = body.encode(errors="replace") if isinstance(body, str) else body
        self.folder.write(self.folder.allure_results / f"{OWN}{file_name}", self.mask.data(data))

    @allure_commons.hookimpl  # type: ignore[untyped-decorator]
    def report_attached_file(self, source: str, file_name: str) -> None:
        self.report_attached_data(Path(source).read_bytes(), file_name)

    def _tidy(self, item: TestResult | TestStepResult) -> None:
        item.name = self.mask.text(item.name or "")
        if details := item.statusDetails:
            message = (details.message or "").removeprefix("llmaccept.suite.scenario.outcomes.")
            trace = self.mask.text(details.trace or "") if item.status == "broken" else None
            item.statusDetails = StatusDetails(message=self.mask.text(message), trace=trace)
        for attachment in item.attachments:
            attachment.source = OWN + attachment.source
        for step in item.steps:
            self._tidy(step)

    def _describe(self, result: TestResult, ours: Result, scenario: behave_types.Scenario) -> None:
        labels = {label.name: label for label in result.labels}
        epic = labels["epic"].value.replace("_", " ") if "epic" in labels else "Your own scenarios"
        result.labels = [label for label in result.labels if label.name not in ("epic", "feature", "story")]
        names = {"epic": epic, "feature": ours.feature, "story": ours.outline, "outcome": ours.outcome}
        result.labels += [Label(name, value) for name, value in names.items()]
        result.name = f"{result.name} [{ours.api}, {ours.mode}]"  # the tree shows no parameters
        result.titlePath = [epic, ours.feature]
        result.fullName = f"{ours.feature}: {ours.name}"
        result.testCaseId = hashlib.sha256(result.fullName.encode()).hexdigest()[:32]
        paragraphs = [" ".join(scenario.description), " ".join(scenario.feature.description), f"`{ours.location}`"]
        result.description = "\n\n".join(filter(None, paragraphs)).replace("<", "&lt;")

    def _conclude(self, result: TestResult, ours: Result) -> None:
        blocks = ours.blocks(self.strict)
        result.status = "failed" if blocks and ours.outcome == "warning" else _STATUSES.get(ours.outcome, "skipped")
        opening = "" if ours.outcome in ("failed", "error") else f"{ours.outcome.capitalize()}: "
        result.statusDetails = StatusDetails(message=opening + ours.reason) if ours.reason else None
        if failures := ours.failures(self.strict):
            result.labels.append(Label("cause", cause_name(ours, failures[0])))
        by_rule: dict[tuple[str, str], TestStepResult] = {}
        for finding in (finding for finding in ours.findings if finding.rule):
            weight, rule = finding.weight(self.strict), RULES[finding.rule]
            step = TestStepResult(name=f"{weight.capitalize()}: {rule.promise} ({rule.id})")
            step.status, step.start, step.stop = _FINDING_STATUSES[weight], result.stop, result.stop
            step.parameters = [Parameter("harm", rule.harm)]
            found = by_rule.setdefault((weight, rule.id), step).parameters
            found.append(
                Parameter(f"found {len(found)}", finding.message + harm_note(finding.breaks, finding.degrades))
            )
        result.steps += by_rule.values()
        for finding in ours.consequences:
            name = f"Follows from that: {finding.message} ({finding.rule})"
            result.steps.append(TestStepResult(name=name, status="skipped", start=result.stop, stop=result.stop))


class Formatter(AllureFormatter):  # type: ignore[misc]
    """allure-behave's formatter, writing through a `Writer`."""

    def __init__(self, config: behave_types.Config, writer: Writer) -> None:
        super().__init__(StreamOpener(str(writer.folder.allure_results)), config)
        allure_commons.plugin_manager.unregister(self.file_logger)  # type: ignore[has-type]
        self.file_logger = writer
        allure_commons.plugin_manager.register(writer)
