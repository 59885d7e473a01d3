"""The token ceiling. The most that a request could cost is set aside before it is sent, and settled afterwards."""

import multiprocessing
from collections.abc import Callable

from llmaccept.errors import CannotRun
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import find_route
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.parts import Document, Image

_TEMPLATE_TOKENS = 500  # what a server may add to a prompt, until it is seen to add more
_FILE_TOKENS = 10_000  # a small image costs 8,500 on some models
_LONGEST_WAIT = 600.0  # seconds, in case a worker died with tokens set aside
_FREE_ACTIONS = ("count", "models", "model", "retrieve", "input_items")


class CeilingReached(CannotRun):
    """Nothing more may be sent."""


class Unlimited(CannotRun):
    """A request has no token limit, so it cannot be sent under a ceiling."""


class Ceiling:
    """Worker processes share its counts."""

    def __init__(self, tokens: int) -> None:
        self.tokens = tokens
        context = multiprocessing.get_context("spawn")  # its locks work in forked workers too
        self._changed = context.Condition()
        self._spent, self._reserved = context.RawValue("q", 0), context.RawValue("q", 0)
        self._reached = context.RawValue("b", 0)
        self._template_tokens = _TEMPLATE_TOKENS
        self._longest_conversation = 0

    @property
    def reached(self) -> bool:
        return bool(self._reached.value)

    @property
    def left(self) -> int:
        return int(self.tokens - self._spent.value)

    @property
    def reason(self) -> str:
        return (
            f"The run stopped before it could pass its ceiling of {self.tokens:,} tokens."
            f" It had spent up to {self._spent.value:,}."
        )

    def spend(self, requests: list[Request], send: Callable[[], list[Analysis]]) -> list[Analysis]:
        """Calls `send` only if all of the requests fit. It gives an analysis for each."""
        bounds = list(map(self._most_cost, requests))
        cost = reserved = sum(bounds)
        self._reserve(reserved)
        try:
            analyses = send()
            cost = sum(map(self._cost, analyses, bounds))
            return analyses
        finally:
            with self._changed:
                self._spent.value += cost
                self._reserved.value -= reserved
                self._changed.notify_all()

    def _reserve(self, tokens: int) -> None:
        """Other workers' requests usually cost less than was set aside, so it waits for them."""
        with self._changed:
            while not self.reached and tokens <= self.left < tokens + self._reserved.value:
                if not self._changed.wait(_LONGEST_WAIT):
                    break
            if self.reached or tokens + self._reserved.value > self.left:
                self._reached.value = 1
                raise CeilingReached(self.reason)
            self._reserved.value += tokens

    def _most_cost(self, request: Request) -> int:
        """No token is shorter than a byte."""
        route, size = find_route(request), len(request.encoded_body() or b"")
        if not size or (route and route.action in _FREE_ACTIONS):
            return 0
        if not route or route.action != "generate":
            return size + self._template_tokens
        prompt = route.api.decode_request(request, Findings())
        if not prompt.source:
            return size  # it is not even JSON
        if (prompt.max_tokens or 0) <= 0:
            raise Unlimited("A token ceiling needs a token limit on each request, but the target drops or renames it.")
        files = sum(isinstance(part, Image | Document) for part in prompt.all_parts())
        earlier = self._longest_conversation if prompt.previous_id or prompt.thread else 0
        output = prompt.choices * ((prompt.max_tokens or 0) + prompt.limit_slack)
        return size + self._template_tokens + _FILE_TOKENS * files + earlier + output

    def _cost(self, analysis: Analysis, bound: int) -> int:
        """Without a count from the server, it is the most that it could be."""
        usage = analysis.reply.usage
        if not bound or 400 <= analysis.status < 500 or analysis.exchange.ending in ("unreachable", "exhausted"):
            return 0
        if usage is None or min(usage.input, usage.output) <= 0 or analysis.exchange.ending != "complete":
            return bound
        if usage.total > bound:
            self._template_tokens += usage.total - bound
        self._longest_conversation = max(self._longest_conversation, usage.total)
        return usage.total


def within(ceiling: Ceiling | None, requests: list[Request], send: Callable[[], list[Analysis]]) -> list[Analysis]:
    return ceiling.spend(requests, send) if ceiling else send()
