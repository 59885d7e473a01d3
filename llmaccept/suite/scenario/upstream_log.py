"""A scenario's view of the upstream: it traces each request, and finds what arrived there for it."""

import secrets
from bisect import bisect_right
from time import time_ns

from msgspec.structs import replace

from llmaccept.mock.script import HEADER
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, SoftMismatch
from llmaccept.targets.mask import Mask
from llmaccept.targets.upstream import Upstream
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.fields import without
from llmaccept.wire.gateway.tracers import traced, tracer_in
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.shape import parse_object


class UpstreamLog:
    """Requests that go at once have tracers of their own. One that is asked again later shares its tracer."""

    def __init__(self, upstream: Upstream, mask: Mask) -> None:
        self.upstream = upstream
        self._mask = mask
        self._salt = secrets.token_hex(8)
        self._scripts: dict[str, str] = {}  # by tracer
        self._starts: dict[str, list[int]] = {}  # by tracer: when each step that used it began to send
        self._sent: dict[Analysis, tuple[str, int]] = {}  # its tracer, and which of those steps sent it

    def trace(self, requests: list[Request]) -> list[Request]:
        """A script goes straight to the upstream, since its header would not get through."""
        return [self._trace(request, place) for place, request in enumerate(requests)]

    def _trace(self, request: Request, place: int) -> Request:
        script = request.headers.get(HEADER) or self._scripts.get(tracer_in(request.encoded_body()), "")
        plain = replace(request, headers=without(request.headers, HEADER))
        request, tracer = traced(plain, f"{self._salt} {place} {script}")
        if script and not tracer:
            raise Inconclusive("behind a gateway, the mock can only be scripted for a question with some text")
        if script and tracer not in self._scripts:
            self.upstream.script(tracer, script)
            self._scripts[tracer] = script
        self._starts.setdefault(tracer, []).append(time_ns())
        return request

    def note(self, analyses: list[Analysis]) -> None:
        for analysis in analyses:
            if (tracer := tracer_in(analysis.exchange.request.encoded_body())) and tracer in self._starts:
                self._sent[analysis] = tracer, len(self._starts[tracer])

    def is_traced(self, analysis: Analysis) -> bool:
        return analysis in self._sent

    def missed_script(self, analysis: Analysis) -> bool:
        tracer, _ = self._sent.get(analysis, ("", 0))
        return tracer in self._scripts and not self.upstream.arrivals(tracer)

    def script_of(self, analysis: Analysis) -> Json:
        tracer, _ = self._sent.get(analysis, ("", 0))
        return parse_object(self._scripts.get(tracer, "")) or {}

    def shown_key(self, analysis: Analysis) -> Mismatch | None:
        if self.upstream.keys.show_in(analysis.exchange):
            return SoftMismatch("a response without the upstream's key", "one with it", rules.GATEWAY_KEY_SHOWN)
        return None

    def arrivals(self, analysis: Analysis) -> list[Analysis]:
        """Each try that the gateway made for it, as it stands now."""
        tracer, number = self._sent.get(analysis, ("", 0))
        found = self.upstream.arrivals(tracer) if tracer else []
        for arrival in found:
            self._mask.add_credentials(arrival.exchange.request)
            self.upstream.keys.learn(analysis.exchange.request, arrival.exchange.request)
        return [each for each in found if bisect_right(self._starts[tracer], started_ns(each)) == number]


def started_ns(analysis: Analysis) -> int:
    """On the wall clock, which the client and the upstream share."""
    return analysis.exchange.timing.started_unix_ns if analysis.exchange.timing else 0
