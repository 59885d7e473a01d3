"""Which clients each finding of a scenario breaks or degrades."""

from collections.abc import Iterator

from llmaccept.profiles.client import Client, harmed
from llmaccept.profiles.profile import Harm, worst
from llmaccept.suite.runner.matrix import APPS, Case
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.tool_turn import may_be_chance
from llmaccept.verdict.results import ScenarioFinding
from llmaccept.wire import rules
from llmaccept.wire.rules import RULES

_OF_STEPS: dict[str, Harm] = {
    rules.TRAIT_REFUSED.id: "breaks",
    rules.TRAIT_DROPPED.id: "degrades",  # a tool turn tells whether what it needs most is dropped
    rules.STREAM_DIFFERS.id: "degrades",  # it is not known which of the two replies is wrong
}


def name_harmed(findings: list[ScenarioFinding], case: Case, talk: Conversation) -> None:
    clients = _concerned(case, talk) if findings else []
    for finding in findings:
        ids = harmed((client, worst(*_harms(client, finding, talk))) for client in clients)
        finding.breaks, finding.degrades = ids["breaks"], ids["degrades"]


def _concerned(case: Case, talk: Conversation) -> list[Client]:
    """Those that could have sent the scenario's requests in a tool job."""
    if talk.next.client:
        return [talk.next.client]
    clients = [] if APPS in case.tags else talk.clients.on(case.api)
    clients = [each for each in clients if case.stream or each.has_mode(False) or not talk.log.traits]
    return [each for each in clients if set(talk.log.traits) <= set(each.manner.traits)]


def _harms(client: Client, finding: ScenarioFinding, talk: Conversation) -> Iterator[Harm]:
    log, place, rule = talk.log, (finding.rule, finding.field), RULES.get(finding.rule)
    yield _OF_STEPS.get(finding.rule, "spares")
    if finding.step.partition(" ")[2] in log.client_steps:
        yield "breaks"
    if log.tool_turn and any((each.rule, each.field) == place for _, each in log.warnings):
        yield "degrades"
    if rule is None or rule.may_blame_model or (log.tool_turn and may_be_chance(rule.id)):
        return
    for analysis in (each for each in log.analyses if each not in log.set_aside):
        for each in (each for each in analysis.findings if (each.rule, each.field) == place):
            harm = client.harm(analysis, each)
            # A request that was meant to fail would not have done the client's job anyway.
            yield "degrades" if harm == "breaks" and analysis in log.expected_errors else harm
