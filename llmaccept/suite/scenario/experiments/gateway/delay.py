"""The time that a gateway adds to a stream. The client and the upstream share a clock."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec.structs import replace

from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import GATEWAY_FIRST, intervals
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.gateway.sides import upstream_of
from llmaccept.suite.scenario.upstream_log import started_ns
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.arrivals import Arrivals
from llmaccept.wire.timing import MS

_MOST_READS = 128  # each costs a pass over the reply so far
Delay = tuple[float, float]  # in milliseconds, and by how much the client's lag may have made it too long


def gateway_delays(talk: Conversation, figure: str, analyses: list[Analysis]) -> Distribution:
    values, upstream = Distribution(), upstream_of(talk)
    for analysis in analyses:
        if analysis.prompt.stream and (arrivals := upstream.arrivals(analysis)):
            delays = _of_first_token if figure == GATEWAY_FIRST else _of_each_token
            for delay, uncertainty in delays(analysis, arrivals[-1]):
                values.add(max(0.0, delay), (delay - uncertainty, delay))
    return values


def _of_first_token(client: Analysis, upstream: Analysis) -> Iterator[Delay]:
    """On the way up and on the way down, without the client's time to connect."""
    timing, own = client.timing, upstream.timing.ttft_ms or upstream.timing.total_ms
    if timing.ttft_ms is not None and own is not None:
        low, high = intervals(timing).get("ttft_ms", (0.0, 0.0))
        yield timing.ttft_ms - (timing.connect_ms or 0) - own, high - low


def _of_each_token(client: Analysis, upstream: Analysis) -> Iterator[Delay]:
    """A token has arrived when the client has as much text as the upstream had then sent, however that was split."""
    if client.exchange.timing is None:
        return
    received, arrivals = _progress(client), Arrivals(client.exchange.timing)
    lengths = [length for _, length in received]
    for sent_at, length in _progress(upstream):
        if (at := bisect_left(lengths, length)) < len(received):
            came = received[at][0]
            yield (started_ns(client) + came - started_ns(upstream) - sent_at) / MS, arrivals.uncertainty(came) / MS


def _progress(side: Analysis) -> list[tuple[int, int]]:
    """When the text and the reasoning grew, and to which length."""
    exchange, steps = side.exchange, [(0, 0)]
    for time, size in exchange.timing.reads[:_MOST_READS] if exchange.timing else ():
        body = exchange.response.body[:size]
        so_far = replace(exchange, response=replace(exchange.response, body=body), timing=None, ending="left")
        choice = analyze(so_far).reply.first
        if (length := len(choice.reasoning) + len(choice.text)) > steps[-1][1]:
            steps.append((time, length))
    return steps[1:]
