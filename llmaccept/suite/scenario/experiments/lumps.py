"""Events that come together after a silence, as they do from a proxy's buffer."""

from itertools import pairwise

from llmaccept.wire.timing import MS, Timing

_APART_NS = 20 * MS  # between two lumps
_LEAST_EVENTS = 4
_MOST_UNCERTAINTY_NS = 100 * MS


def held_back_ms(timing: Timing) -> float | None:
    """For how long lumps hold tokens back, taken over the median event. None if the client missed most of them.

    Several tokens in one event are no lump, and nor are events that resume their usual pace after a pause.
    """
    times, earliest = timing.token_times_ns, timing.earliest_ns or timing.token_times_ns
    starts = [0, *(at for at, gap in enumerate(timing.gaps_ns, 1) if gap >= _APART_NS), len(times)]
    if len(starts) < 3:
        return 0.0
    holds: list[float] = []
    for start, end in pairwise(starts):
        size = end - start
        if times[start] - earliest[start] > _MOST_UNCERTAINTY_NS:
            continue
        if start:
            pace = (earliest[start] - times[start - 1]) / size
        else:  # the silence before the first lump includes the prompt, so the pace of the rest stands in
            pace = (earliest[-1] - times[end - 1]) / (len(times) - end)
        hold, width = pace * (size - 1), times[end - 1] - earliest[start]
        holds += [hold / MS if size >= _LEAST_EVENTS and width < hold / 4 else 0.0] * size
    return sorted(holds)[len(holds) // 2] if len(holds) >= len(times) / 4 else None
