"""What a scenario has asked so far, for the steps that check it or go on from it."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from llmaccept import filler
from llmaccept.errors import CannotRun
from llmaccept.load.profile import LoadProfile
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.shape import json_text, parse_json


@dataclass
class Batch:
    """The requests of one step."""

    analyses: list[Analysis] = field(default_factory=list)
    profile: LoadProfile = field(default_factory=LoadProfile)
    turns: list[Turn] | None = None  # those of its first request, if that was a question
    marks: dict[Analysis, str] = field(default_factory=dict)
    repeats: dict[Analysis, list[Analysis]] = field(default_factory=dict)  # of those that were measured again
    delivered: bool = True  # whether the server got its whole load, on time

    def request_again(self, analysis: Analysis) -> Request:
        """With a new mark, so that no cache answers it."""
        request = analysis.exchange.request
        if (mark := self.marks.get(analysis)) and isinstance(request.body, dict):
            return replace(request, body=parse_json(json_text(request.body).replace(mark, filler.new_mark())))
        return request


@dataclass
class RequestHistory:
    """The last two batches. Controls are no part of it."""

    latest: Batch = field(default_factory=Batch)
    previous: Batch = field(default_factory=Batch)

    def add(self, batch: Batch) -> None:
        self.previous, self.latest = self.latest, batch

    @property
    def turns(self) -> list[Turn]:
        if self.latest.turns is None:
            raise CannotRun("This step goes on from a question, but the request before it was none that it can repeat.")
        return self.latest.turns
