"""What a run is asked to do, by `llmaccept run` or by plain `behave`."""

from dataclasses import dataclass, field
from pathlib import Path

from llmaccept.profiles.roster import Roster
from llmaccept.targets.file import Target, TargetArgs


@dataclass(frozen=True)
class Options:
    """The selection, the server and the outputs of a run."""

    target_args: TargetArgs = field(default_factory=TargetArgs)
    paths: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # expressions, all of which must hold
    names: tuple[str, ...] = ()  # patterns, one of which must match
    clients: tuple[str, ...] = ()  # in place of the target's
    shard: tuple[int, int] | None = None
    rerun_failed: bool = False
    strict: bool = False
    token_ceiling: int | None = None  # in place of the target's
    jobs: int | None = None  # without, as many as the server serves at once
    out: Path = Path("reports")
    allure_page: bool = True
    fault: str | None = None
    show: bool = False

    def roster(self, target: Target) -> Roster:
        return Roster(target.profiles, self.clients or target.clients)
