"""All that happened in a scenario, from which its result and its evidence are made."""

from dataclasses import dataclass, field

from llmaccept.suite.scenario.outcomes import Mismatch, Stop
from llmaccept.verdict.results import Stat
from llmaccept.wire.analyze import Analysis


@dataclass
class ScenarioLog:
    """Steps add to it, and only the runner draws conclusions from it."""

    analyses: list[Analysis] = field(default_factory=list)
    waited_out: list[Analysis] = field(default_factory=list)  # refusals with Retry-After
    reworded: int = 0  # requests that went again, in the wording that their refusal demanded
    capabilities: set[str] = field(default_factory=set)
    latency: dict[str, Stat] = field(default_factory=dict)
    pictures: dict[str, str] = field(default_factory=dict)
    traits: list[str] = field(default_factory=list)  # those that its requests have
    tool_turn: bool = False  # it tries that of its client
    client_steps: set[str] = field(default_factory=set)  # those whose failure breaks its client
    step: str = ""  # the one that is running
    unused_setting: str = ""  # the last one, if no request came after it
    doubts: list[tuple[str, str]] = field(default_factory=list)  # a step, and why it proved nothing
    stopped: Stop | None = None
    expected_errors: set[Analysis] = field(default_factory=set)
    lenient: set[Analysis] = field(default_factory=set)  # no finding in these weighs more than their scenario
    set_aside: set[Analysis] = field(default_factory=set)  # a step's one finding stands for all that is wrong in these
    warnings: list[tuple[str, Mismatch]] = field(default_factory=list)  # a step, and the should that it found unmet
    expected_cuts: set[Analysis] = field(default_factory=set)  # such as under a limit with no room for reasoning

    def first_tries(self, analyses: list[Analysis]) -> list[Analysis]:
        """For each, the refusal that was first waited out, or else itself."""
        refusals = {id(each.exchange.request): each for each in reversed(self.waited_out)}
        return [refusals.get(id(each.exchange.request), each) for each in analyses]
