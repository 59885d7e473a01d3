"""From a finished scenario to its result. Its own steps count first, then the findings of every exchange."""

import traceback
from collections.abc import Iterator
from pathlib import Path

from llmaccept.errors import CannotRun
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.budget_names import sets_budget
from llmaccept.suite.runner.harms import name_harmed
from llmaccept.suite.runner.matrix import SHOULD, Case
from llmaccept.suite.runner.needs import is_built_in
from llmaccept.suite.scenario.conversation import Conversation, refusal
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Missing, OverBudget, Skip, Unreadable
from llmaccept.targets.prober import refused
from llmaccept.verdict.exercises import exercises
from llmaccept.verdict.known import excuses
from llmaccept.verdict.results import Outcome, Result, ScenarioFinding
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.capabilities import capabilities_used
from llmaccept.wire.gateway.explain import what_changed
from llmaccept.wire.rules import Level

Shown = tuple[ScenarioFinding, Analysis | None]  # a finding, and the exchange that shows it
_UNANSWERED = (rules.HTTP_BROKEN.id, rules.HTTP_TIMEOUT.id, rules.HTTP_UNREACHABLE.id)


def blank_result(case: Case, outcome: Outcome, reason: str) -> Result:
    purpose = " ".join(case.scenario.description or case.scenario.feature.description)
    return Result(
        feature=case.feature,
        name=case.name,
        api=case.api,
        stream=case.stream,
        outcome=outcome,
        reason=reason,
        outline=case.outline,
        purpose=purpose,
        location=case.location,
        position=case.position,
        required=case.required,
        quiet=case.alone,
    )


def scenario_result(
    case: Case, steps: list[behave_types.Step], talk: Conversation, strict: bool
) -> tuple[Result, list[Shown]]:
    mask, result = talk.server.mask, blank_result(case, "passed", "")
    _count(result, talk)
    failures = [step for step in steps if step.status.has_failed()]
    failed = failures[-1] if failures else None
    stop = failed.exception if failed else talk.log.stopped
    step_level: Level = "should" if SHOULD in case.tags else "must"
    shown = _findings(talk, step_level)
    for step in failures:
        focus = step.exception.analysis if isinstance(step.exception, Mismatch) else None
        _add_failed_step(shown, step, step_level, focus or talk.focus)
    ordered = sorted(shown.values(), key=lambda pair: (not pair[0].step, pair[0].level))
    result.findings = [finding for finding, _ in ordered]
    consequences = {(f.rule, f.field): f for analysis in talk.log.analyses for f in analysis.consequences}
    result.consequences = [
        ScenarioFinding(f.level, mask.text(f.message), f.rule, f.field) for f in consequences.values()
    ]
    for finding, analysis in ordered:
        if finding.rule == rules.REQUEST_REFUSED.id and case.required and analysis:
            finding.message += _how_to_accept(analysis, talk)
        if finding.step or finding.level == "must":
            finding.message += _through_gateway(finding, analysis, talk)
        finding.message, finding.step = mask.text(finding.message), mask.text(finding.step)
        finding.known = [n for n, entry in enumerate(talk.server.target.known) if excuses(entry, result, finding)]
    name_harmed(result.findings, case, talk)
    result.traits = talk.log.traits
    if talk.log.tool_turn and talk.next.client:
        doubts = [why for _, why in talk.log.doubts] + [str(stop)] * isinstance(stop, Inconclusive | Skip | Unreadable)
        result.tool_turn_of, result.doubted = talk.next.client.id, mask.text(next(iter(doubts), ""))
    unfinished = any(step.status.name != "passed" for step in steps)
    result.outcome, reason = _outcome(result, talk, failed, stop, unfinished, strict)
    if result.outcome == "passed" and talk.log.unused_setting and all(map(is_built_in, steps)):
        # "Then the model must not call a tool" reads like a check, and would always pass.
        result.outcome = "error"
        reason = f'"{talk.log.unused_setting}" sets up a request, but none follows. It checks nothing about a reply.'
    result.reason = mask.text(reason)
    result.stopped_early = failed is not None and failed is not steps[-1] and steps[-1].status.name != "passed"
    result.gap = stop.gap if isinstance(stop, Missing) else None
    skipped = isinstance(talk.log.stopped, Skip) and not (result.gap and result.gap.unproved)
    if not skipped and result.outcome != "skipped" and (step_level == "must" or strict):
        result.open_budgets = [mask.text(step.name) for step in steps if _leaves_budget_open(step, talk)]
    return result, ordered


def _how_to_accept(analysis: Analysis, talk: Conversation) -> str:
    """For a refusal that a probe might have taken for an absence."""
    used = [name for name in capabilities_used(analysis.prompt) if talk.server.declared(talk.api, name) is None]
    if not used or not refused(analysis):
        return ""
    settings = " or ".join(f'"per_api: {{{talk.api.name}: {{has: {{{name}: false}}}}}}"' for name in used)
    return (
        '. To accept that, tag the scenario @if-offered, or run "llmaccept known". If another API serves it, you can'
        f" set {settings} in the target."
    )


def _through_gateway(finding: ScenarioFinding, analysis: Analysis | None, talk: Conversation) -> str:
    """Of the gateway's own rules, each finding says that already."""
    if not (talk.upstream and analysis and talk.upstream.is_traced(analysis)):
        return ""
    line = what_changed(analysis, talk.upstream.arrivals(analysis))
    return f". {line}" if line and not finding.rule.startswith("gateway.") else ""


def _leaves_budget_open(step: behave_types.Step, talk: Conversation) -> bool:
    passed = step.status.name == "passed" and all(step.name != doubted for doubted, _ in talk.log.doubts)
    return not passed and not isinstance(step.exception, OverBudget) and sets_budget(step.name, talk.server.target)


def _count(result: Result, talk: Conversation) -> None:
    usages = [analysis.reply.usage for analysis in talk.log.analyses if analysis.reply.usage and analysis.reply.choices]
    result.waits = len(talk.log.waited_out)
    result.requests = len(talk.log.analyses) + result.waits + talk.log.reworded
    result.adaptations = sorted(name for api, name in talk.server.adapted if api == talk.api.name)
    result.tokens = sum(usage.total for usage in usages)
    result.capabilities, result.latency = sorted(talk.log.capabilities), talk.log.latency
    result.exercised = dict(sorted(_exercised(talk)))  # True sorts last, and so stays
    result.clock = talk.log.analyses[0].timing.clock if talk.log.analyses else ""


def _exercised(talk: Conversation) -> Iterator[tuple[str, bool]]:
    excused = talk.log.expected_errors | talk.log.expected_cuts | talk.log.lenient  # not meant to work
    for analysis in talk.log.analyses:
        if analysis.prompt.stream == talk.prompt.stream and analysis.action == "generate":
            yield from ((name, worked) for name, worked in exercises(analysis) if worked or analysis not in excused)


def _findings(talk: Conversation, step_level: Level) -> dict[tuple[str, str], Shown]:
    shown: dict[tuple[str, str], Shown] = {}
    waited_out = set(talk.log.waited_out)
    for analysis in (*talk.log.analyses, *talk.log.waited_out):
        if key := talk.upstream and talk.upstream.shown_key(analysis):
            shown.setdefault((key.rule, key.field), (ScenarioFinding("must", str(key), key.rule), analysis))
        if analysis in talk.log.set_aside:
            continue
        waited = analysis in waited_out
        for finding in _findings_of(analysis, waited, waited or analysis in talk.log.expected_errors, step_level):
            if analysis in talk.log.lenient and step_level == "should" and finding.level == "must":
                finding.level, finding.step = "should", "the request"
            shown.setdefault((finding.rule, finding.field), (finding, analysis))
    for step, each in talk.log.warnings:
        shown[each.rule, each.field] = ScenarioFinding("should", str(each), each.rule, each.field, step), each.analysis
    return shown


def _findings_of(analysis: Analysis, waited: bool, expected: bool, step_level: Level) -> Iterator[ScenarioFinding]:
    for each in analysis.findings:
        if not (expected and each.rule in _UNANSWERED) and not (waited and each.level == "must"):
            yield ScenarioFinding(each.level, each.message, each.rule, each.field)
    # A refusal that no step looked at must not pass unseen.
    if analysis.refusal and not analysis.unreadable and not expected:
        mismatch = refusal(analysis)
        yield ScenarioFinding(step_level, str(mismatch), mismatch.rule, mismatch.field, step="the request")


def _add_failed_step(
    shown: dict[tuple[str, str], Shown], step: behave_types.Step, level: Level, focus: Analysis | None
) -> None:
    failure, text = step.exception, f"{step.keyword} {step.name}"
    if isinstance(failure, Unreadable):
        for finding, analysis in shown.values():
            if analysis is focus and analysis and analysis.unreadable and finding.rule == analysis.unreadable.rule:
                finding.step = text
    elif isinstance(failure, AssertionError) and not isinstance(failure, Skip | Inconclusive):
        rule, field = (failure.rule, failure.field) if isinstance(failure, Mismatch) else ("", "")
        found = shown.get((rule, field))
        if found and found[0].level == "must" and rule != rules.REQUEST_REFUSED.id:
            found[0].step = text
        else:
            finding = ScenarioFinding(level, str(failure) or "the step's assertion failed", rule, field, text)
            shown[rule, field if rule else text] = (finding, focus)


def _outcome(
    result: Result,
    talk: Conversation,
    failed: behave_types.Step | None,
    stop: BaseException | None,
    unfinished: bool,
    strict: bool,
) -> tuple[Outcome, str]:
    if failed and not isinstance(stop, AssertionError):
        return "error", _describe_crash(failed)
    if down := next((finding for finding in result.findings if finding.rule == rules.HTTP_UNREACHABLE.id), None):
        result.findings.remove(down)
        return "error", f"The server cannot be reached: {down.message.rpartition(', got ')[2]}."
    # A should that a rule found is only noted, unless the run is strict. One that ended a step is a warning.
    telling = [finding for finding in result.findings if finding.step or finding.level == "must" or strict]
    new = [finding for finding in telling if not finding.known]
    failing = [finding for finding in new if finding.level == "must" or not finding.step]
    if named := failing or new:
        more = f" (and {len(named) - 1} more)" if len(named) > 1 else ""
        return "failed" if failing else "warning", f"{named[0].rule and named[0].rule + ': '}{named[0].message}{more}"
    if telling:
        entries = {index for finding in telling for index in finding.known}
        return "known", " ".join(dict.fromkeys(talk.server.target.known[index].reason for index in sorted(entries)))
    if exhausted := next((r.exchange.error for r in talk.log.analyses if r.exchange.ending == "exhausted"), None):
        return "inconclusive", exhausted
    if isinstance(stop, Inconclusive | Unreadable) or (isinstance(stop, Missing) and stop.gap.unproved):
        return "inconclusive", str(stop)
    if talk.log.doubts:
        return "inconclusive", talk.log.doubts[0][1]
    if stop or unfinished:
        return "skipped", str(stop or "a step or a test plan skipped it")
    return "passed", ""


def _describe_crash(step: behave_types.Step) -> str:
    error = step.exception
    if isinstance(error, CannotRun):
        return f"{error} In: {step.keyword} {step.name}"
    frames = traceback.extract_tb(error.__traceback__) if error else []
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f'The step "{step.name}" raised {type(error).__name__}{place}: {error}'
