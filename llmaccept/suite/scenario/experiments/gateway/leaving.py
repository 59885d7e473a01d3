"""Whether a client that leaves a gateway ends the upstream's request."""

import time

from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.gateway.sides import both_sides, upstream_of
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch
from llmaccept.suite.scenario.upstream_log import started_ns
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis

_PAUSE_SECONDS = 0.05


def check_upstream_ends(talk: Conversation, within_ms: float) -> None:
    for analysis, arrivals in both_sides(talk):
        if analysis.exchange.ending != "left":
            talk.usable(analysis)
            raise Inconclusive("the answer was over before its client could leave")
        end = started_ns(analysis) + 1e6 * ((analysis.timing.total_ms or 0) + within_ms)
        while not (arrivals and all(_ended(each) for each in arrivals)) and time.time_ns() < end:
            time.sleep(_PAUSE_SECONDS)
            arrivals = upstream_of(talk).arrivals(analysis)
        if not arrivals:
            raise Inconclusive("the client left before its request reached the upstream")
        if not all(0 < _ended(each) <= end for each in arrivals):
            got = f"one that was still open {within_ms:,.0f} ms after the client had left"
            raise Mismatch("the end of the upstream's request", got, rules.GATEWAY_RUNS_ON)
        if any(each.exchange.ending != "left" for each in arrivals):
            raise Inconclusive("the upstream's answer was over too soon to tell")


def _ended(arrival: Analysis) -> int:
    """When, or 0 if it is still open."""
    stamps = arrival.exchange.timing
    return stamps.started_unix_ns + stamps.ended if stamps and stamps.ended is not None else 0
