"""What a run found. It is stored as results.json, from which `llmaccept report` can make everything else."""

from typing import Literal, get_args

from msgspec import Struct, field

from llmaccept.targets.file import Known
from llmaccept.targets.gaps import Gap, Probe
from llmaccept.wire.rules import Level

FORMAT = 1
Outcome = Literal["passed", "warning", "failed", "known", "inconclusive", "skipped", "error"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
JUDGED = ("passed", "warning", "failed", "known")
Weight = Literal["error", "failure", "warning", "known"]


class ScenarioFinding(Struct, omit_defaults=True):
    """One thing that did not hold. The rule and the field identify it, or else its scenario does."""

    level: Level
    message: str
    rule: str = ""
    field: str = ""
    step: str = ""  # the step that failed on it, if any did
    evidence: str = ""  # a file among the Allure results
    known: list[int] = []  # the target's entries that excuse it
    breaks: list[str] = []  # clients, by their ids
    degrades: list[str] = []

    def weight(self, strict: bool) -> Weight:
        return "known" if self.known else "failure" if self.level == "must" or strict else "warning"


class Stat(Struct, omit_defaults=True):
    """One latency figure of one case."""

    p50: float
    p95: float
    size: int
    budget: str = ""
    within_budget: bool | None = None
    uncertain: bool = field(default=False, name="spoiled")  # through the client's own lag
    p50_between: tuple[float, float] | None = None  # unless it is exact

    @property
    def interval(self) -> tuple[float, float]:
        return self.p50_between or (self.p50, self.p50)


class Result(Struct, kw_only=True, omit_defaults=True):
    """How one case ended, and why."""

    feature: str
    name: str
    api: str
    stream: bool
    outcome: Outcome
    reason: str = ""
    outline: str = ""  # the name without its row of examples
    purpose: str = ""
    location: str = ""
    position: int = 0
    findings: list[ScenarioFinding] = field(default_factory=list, name="problems")
    consequences: list[ScenarioFinding] = []  # findings that only follow from one of those
    required: bool = False  # it is the user's own, and must be judged somewhere
    stopped_early: bool = False  # a failure kept later steps from running
    exercised: dict[str, bool] = {}  # the exercises that it tried, and whether each worked
    capabilities: list[str] = []  # those that it used
    traits: list[str] = []  # those that it set out to send
    tool_turn_of: str = ""  # the client, if it tries one
    doubted: str = ""  # why that tool turn proved nothing, whatever else was found in it
    gap: Gap | None = None  # what it needed and the server lacks
    open_budgets: list[str] = []  # the steps whose budget is set, and was not judged
    latency: dict[str, Stat] = {}
    quiet: bool = False  # it ran alone, so its figures can be compared from night to night
    requests: int = 0
    tokens: int = 0
    waits: int = 0  # refusals that were waited out
    adaptations: list[str] = []  # the other wordings that the server had demanded on its API
    clock: str = ""
    seconds: float = 0.0

    @property
    def mode(self) -> str:
        return mode_name(self.stream)

    @property
    def key(self) -> str:
        return case_key(self.feature, self.name, self.api, self.stream)

    @property
    def judged(self) -> bool:
        return self.outcome in JUDGED

    def failures(self, strict: bool) -> list[ScenarioFinding]:
        return [finding for finding in self.findings if finding.weight(strict) == "failure"]

    def blocks(self, strict: bool) -> bool:
        return self.outcome in ("failed", "error") or (strict and self.outcome == "warning")


def mode_name(stream: bool) -> str:
    return "streamed" if stream else "unstreamed"


def case_key(feature: str, name: str, api: str, stream: bool) -> str:
    return f"{feature}: {name} [{api}, {mode_name(stream)}]"


class ClientEntry(Struct, omit_defaults=True, kw_only=True):
    """What a verdict needs of one client's profile for one API."""

    id: str
    name: str
    version: str
    api: str
    streams: list[bool]
    traits: list[str] = []
    traits_apart: list[str] = []  # those of them that its tool turn does not have
    does_without: list[str] = []
    opening_tokens: int = 0
    named: bool = False


class Run(Struct, kw_only=True):
    """The stored file: what was run, and each result."""

    format: int = FORMAT
    id: str
    started: float
    seconds: float = 0.0
    target: str = ""
    model: str = ""
    suite: str = ""  # the paths that were named; empty for the full catalogue
    selection: str = ""  # what narrowed it: tags, lines, APIs
    apis: list[str] = []
    apis_declared: bool = False
    capabilities: list[str] = []  # those that the target declares
    known: list[Known] = []
    clients: list[ClientEntry] = []
    by_client: bool = False  # they were named for this run alone
    context_size: int | None = None
    has_ceiling: bool = False
    strict: bool = False
    block_on_slowdown: bool = False
    address_digest: str = ""  # this and the next tell whether shards belong together
    scenarios_digest: str = ""
    shards: list[int] = []
    shard_count: int = 1
    merged: bool = False
    planned: int = 0
    interrupted: bool = False
    finished: bool = True  # false in what a run writes as it starts
    write_error: str = ""
    error: str = ""  # why it could not run, or not to its end
    probes: list[Probe] = []
    probe_requests: int = 0
    probe_tokens: int = 0
    results: list[Result] = []

    def __post_init__(self) -> None:
        if self.format > FORMAT:
            raise ValueError(f"format {self.format} needs a later llmaccept")

    @property
    def missing_shards(self) -> list[int]:
        return [shard for shard in range(1, self.shard_count + 1) if shard not in self.shards] if self.shards else []

    @property
    def cut_short(self) -> bool:
        return self.interrupted or not self.finished

    @property
    def meant_full(self) -> bool:
        """Whether it set out to run all of its suite."""
        return not (self.selection or self.missing_shards or self.cut_short)

    @property
    def full(self) -> bool:
        return self.meant_full and not self.error
