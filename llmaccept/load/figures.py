"""The latency figures, how far each may be off in one exchange, and which exchanges count."""

from itertools import compress, count
from operator import ne
from typing import NamedTuple

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.timing import MS, Timing


class Figure(NamedTuple):
    """Something that is measured for each request."""

    title: str
    unit: str = "ms"


GATEWAY_FIRST, GATEWAY_EACH = "gateway_first_token_ms", "gateway_per_token_ms"
FIGURES = {
    "ttft_ms": Figure("time to first token"),
    "tpot_ms": Figure("time per token"),
    "gap_ms": Figure("gap between tokens"),
    "longest_gap_ms": Figure("longest gap"),
    "total_ms": Figure("total time"),
    "tokens_per_second": Figure("tokens per second", "tokens/s"),
    "connect_ms": Figure("time to connect"),
    "headers_ms": Figure("time to headers"),
    "first_text_ms": Figure("time to first visible text"),
    "last_token_ms": Figure("time to last token"),
    GATEWAY_FIRST: Figure("gateway delay to first token"),
    GATEWAY_EACH: Figure("gateway delay per token"),
}
CAPACITY = "capacity"  # of a whole search, and not of a request
ALL_FIGURES = FIGURES | {CAPACITY: Figure("capacity", "users")}
# Those that need the upstream's side too, each with a figure that the client's lag moves alike.
GATEWAY_FIGURES = {GATEWAY_FIRST: "ttft_ms", GATEWAY_EACH: "gap_ms"}
_ENDLESS_SPEED = 1e9  # tokens a second, for those that may all have come at once
Interval = tuple[float, float]


def intervals(timing: Timing) -> dict[str, Interval]:
    """The interval of each figure of one exchange that the client's lag may have moved."""
    times, earliest = timing.token_times_ns, timing.earliest_ns
    first, last = ((times[at] - earliest[at]) / MS for at in (0, -1)) if earliest else (0.0, 0.0)
    late = {
        "connect_ms": 0.0,
        "headers_ms": timing.headers_uncertainty_ms,
        "ttft_ms": first,
        "first_text_ms": timing.first_text_uncertainty_ms,
        "last_token_ms": last,
        "total_ms": timing.end_uncertainty_ms,
    }
    found = {
        name: (value - uncertainty - timing.start_uncertainty_ms, value)
        for name, uncertainty in late.items()
        if (uncertainty or timing.start_uncertainty_ms) and (value := getattr(timing, name)) is not None
    }
    if unsure := gap_intervals(timing):
        sure = max((gap for place, gap in enumerate(timing.gaps_ns) if place not in unsure), default=0) / MS
        least, most = zip(*unsure.values(), (sure, sure), strict=True)
        found["longest_gap_ms"] = found["gap_ms"] = (max(least), max(most))
    first = (times[timing.first_paced] - earliest[timing.first_paced]) / MS if earliest else 0.0
    if timing.tpot_ms is not None and (first or last):
        low, high = max(0.0, timing.tpot_ms - last / timing.token_steps), timing.tpot_ms + first / timing.token_steps
        found["tpot_ms"] = (low, high)
        found["tokens_per_second"] = (1000 / high if high else _ENDLESS_SPEED, 1000 / low if low else _ENDLESS_SPEED)
    elif not times and timing.tokens_per_second and "total_ms" in found:
        shortest = found["total_ms"][0]
        fastest = 1000 * timing.tokens / shortest if shortest > 0 else _ENDLESS_SPEED
        found["tokens_per_second"] = (timing.tokens_per_second, fastest)
    return found


def gap_intervals(timing: Timing) -> dict[int, Interval]:
    """Of the gaps that are not exact, by their places in order."""
    earliest, times = timing.earliest_ns, timing.token_times_ns
    moved = list(compress(count(), map(ne, earliest, times)))
    places = sorted({*moved, *(at - 1 for at in moved)} - {-1, len(times) - 1})
    return {at: (max(0, earliest[at + 1] - times[at]) / MS, (times[at + 1] - earliest[at]) / MS) for at in places}


def _has_no_token(analysis: Analysis) -> bool:
    if analysis.prompt.stream:
        return analysis.timing.ttft_ms is None
    if analysis.action != "generate":
        return not analysis.timing.tokens
    return not any(each.text or each.reasoning or each.calls or each.refusal for each in analysis.reply.choices)


def untimed_reason(analysis: Analysis) -> str | None:
    """Why an exchange has no answer to time. A guardrail that cannot keep up may turn requests away with 200."""
    if analysis.unanswered:
        return analysis.error
    if analysis.reply.first.finish == "filter":
        return "a filter ended the reply"
    return "the reply holds no token" if _has_no_token(analysis) else None


def load_error(analysis: Analysis) -> str | None:
    """Why a request is an error under load. A fast wrong answer is one, and so is none."""
    return analysis.error or untimed_reason(analysis)
