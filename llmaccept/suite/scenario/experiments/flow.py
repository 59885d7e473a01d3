"""Whether a stream flows as it is generated."""

from itertools import chain, count

from llmaccept.load.figures import Interval
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.lumps import held_back_ms
from llmaccept.suite.scenario.experiments.trials import confirm
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, NotApplicable
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.arrivals import Arrivals
from llmaccept.wire.timing import MS

SHORT, LONG = 16, 512  # token limits
_SEVERAL_LUMPS = 160
_MEASURABLE_MS, _NOTICEABLE_MS, _LINGER_MS, _SILENCE_MS = 20, 200, 500, 2000


def duration(analysis: Analysis) -> Interval:
    """From the connection to the end, so without any wait that Retry-After asked for."""
    timing = analysis.timing
    most = (timing.total_ms or 0) - (timing.connect_ms or 0)
    return most - timing.start_uncertainty_ms - timing.end_uncertainty_ms, most


def _spread(analysis: Analysis) -> Interval:
    """The time over which the tokens came, judged by their middle half, so that one early token hides nothing."""
    times = analysis.timing.token_times_ns
    if not times:
        return 0.0, 0.0
    earliest, size = analysis.timing.earliest_ns or times, len(times)
    first, last, scale = (0, -1, 1) if size < 8 else (size // 4, 3 * size // 4, 2)
    return scale * (earliest[last] - times[first]) / MS, scale * (times[last] - earliest[first]) / MS


def _streamed_share(analysis: Analysis) -> float:
    usage = analysis.reply.usage
    return 1 - usage.reasoning / usage.output if usage and usage.output > 0 else 1.0


def check_flows(talk: Conversation) -> None:
    """A slow start passes. Tokens fail if they come in lumps, or all at once though more of them take longer."""
    if not talk.prompt.stream:
        raise NotApplicable("an unstreamed reply comes all at once")
    next(talk.answers())
    first = talk.latest[0]
    held = held_back_ms(first.timing)
    lumpy = held is None or held > _NOTICEABLE_MS / 2
    if not lumpy and first.timing.tokens >= 2 * SHORT and _spread(first)[0] > max(1.0, duration(first)[1] / 3):
        return
    talk.next.limit_includes_reasoning = True
    shortest = min(duration(talk.control(max_tokens=SHORT))[1] for _ in range(2))

    def flows() -> bool:
        analysis = talk.control(max_tokens=(_SEVERAL_LUMPS if held else LONG) + talk.server.allowance)
        timing, (least, most) = analysis.timing, _spread(analysis)
        low, high = ((time - shortest) * _streamed_share(analysis) for time in duration(analysis))
        if timing.tokens < 2 * SHORT:
            raise Inconclusive("the answer is too short to tell")
        if (hold := held_back_ms(timing)) and hold >= _NOTICEABLE_MS:
            raise Mismatch("each token when it is generated", f"lumps that hold tokens back for {hold:,.0f} ms")
        if high < (measurable := max(_MEASURABLE_MS, shortest / 4)):
            raise Inconclusive("the answer was generated too quickly to tell")
        if low >= measurable and most <= low / 5:
            got = f"{timing.tokens} tokens within {most:,.1f} ms, after {timing.total_ms:,.0f} ms"
            raise Mismatch(f"tokens spread over the {low:,.0f} ms of their generation", got)
        return hold is not None and least > high / 5

    confirm(flows, "the client lagged at every try, so it cannot tell when the tokens came")


def _longest_silence(analysis: Analysis) -> Interval:
    if (stamps := analysis.exchange.timing) is None or not stamps.reads:
        return 0.0, 0.0
    arrivals = Arrivals(stamps)
    silences = list(
        zip([(stamps.connected or 0) + stamps.start_uncertainty, *arrivals.times], arrivals.times, strict=False)
    )
    least = max(end - arrivals.uncertainty(end, start) - start for start, end in silences)
    return least / MS, max(end - start for start, end in silences) / MS


def check_never_silent(talk: Conversation) -> None:
    """Any bytes count, pings too. A short answer without tools shows how long the first token may take."""
    first = talk.usable(next(talk.responses()))
    if _longest_silence(first)[1] < _SILENCE_MS:
        return
    short = talk.control(tools=[], tool_choice=None, tool_names=[], max_tokens=SHORT).timing
    earliest = short.earliest_ns[0] / MS if short.earliest_ns else short.ttft_ms or 0
    start = max(0.0, earliest - (short.connect_ms or 0) - short.start_uncertainty_ms)
    analyses = chain([first], (talk.control() for _ in count()))

    def keeps_talking() -> bool:
        analysis = next(analyses)
        generating = (duration(analysis)[1] - start) * _streamed_share(analysis)
        allowed = max(_SILENCE_MS, generating / 2)
        least, most = _longest_silence(analysis)
        if min(least - start, generating) > allowed:
            raise Mismatch("bytes while the reply is generated", f"{least / 1000:.1f} s of silence")
        return min(most - start, generating) <= allowed

    confirm(keeps_talking)


def check_ends_promptly(talk: Conversation) -> None:
    for analysis in talk.responses():
        _check_ends_promptly(talk, analysis)


def _check_ends_promptly(talk: Conversation, first: Analysis) -> None:
    if not first.prompt.stream:
        raise NotApplicable("an unstreamed reply has no last event")
    analyses = chain([first], (talk.send_aside([talk.history.latest.request_again(first)])[0] for _ in count()))

    def ends_promptly() -> bool:
        talk.focus = analysis = next(analyses)
        least, most = analysis.timing.linger_ms
        if least > _LINGER_MS:
            raise Mismatch("the end of the body", f"an open connection for {least:,.0f} ms more", rules.STREAM_LINGERS)
        talk.usable(analysis)
        return most <= _LINGER_MS

    confirm(ends_promptly)
