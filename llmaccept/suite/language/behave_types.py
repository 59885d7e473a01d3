"""What is used of Behave's objects, each under Behave's name for it. Behave ships no types of its own."""

from collections.abc import Iterator
from typing import Any, Protocol


class Row(Protocol):
    headings: list[str]
    cells: list[str]


class StepTable(Protocol):
    headings: list[str]
    rows: list[Row]

    def __iter__(self) -> Iterator[Row]: ...


class StepStatus(Protocol):
    name: str

    def has_failed(self) -> bool: ...


class Step(Protocol):
    filename: str
    line: int
    keyword: str
    step_type: str
    name: str
    text: str | None  # its doc string
    table: StepTable | None
    status: StepStatus
    exception: BaseException | None


class Examples(Protocol):
    table: StepTable | None


class Section(Protocol):
    """A feature, a rule, a background, an outline or a scenario, as its `type` says. Each has only its own fields."""

    type: str
    filename: str
    line: int
    keyword: str
    name: str
    description: list[str]
    background: "Section | None"
    scenarios: list["Scenario"]
    examples: list[Examples]
    steps: list[Step]
    all_steps: Iterator[Step]


class Scenario(Section, Protocol):
    feature: "Feature"
    parent: Section
    effective_tags: set[str]
    should_skip: bool
    _row: Row | None

    def skip(self) -> None: ...


class Feature(Section, Protocol):
    lines: list[str]  # added when it is parsed
    rules: list[Section]
    tags: list[str]
    run_items: list[Scenario]
    should_skip: bool

    def walk_scenarios(self, with_outlines: bool = False, with_rules: bool = False) -> list[Scenario]: ...

    def run(self, runner: "Runner") -> bool: ...


class StepDefinition(Protocol):
    pattern: str


class StepRegistry(Protocol):
    steps: dict[str, list[StepDefinition]]

    def find_match(self, step: Step) -> object | None: ...


class Config(Protocol):
    paths: list[str]
    tags: str | list[str] | None
    name: list[str] | None
    userdata: "UserData"
    userdata_defines: list[tuple[str, str]] | None
    reporters: list[object]
    show_skipped: bool


class UserData(Protocol):
    def get(self, name: str) -> str | None: ...

    def getbool(self, name: str) -> bool: ...

    def items(self) -> Iterator[tuple[str, str]]: ...


class Context(Protocol):
    config: Config
    scenario: Scenario
    text: str | None
    table: StepTable | None
    llm: Any  # the conversation, which this layer does not know
    _runner: "Runner"


class Formatter(Protocol):
    def uri(self, filename: str) -> None: ...


class Runner(Protocol):
    config: Config
    context: Context
    features: list[Feature]
    formatters: list[Formatter]
    step_registry: StepRegistry
    aborted: bool
    hook_failures: int
