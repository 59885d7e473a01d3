"""The latency figures of one exchange. docs/latency.md defines them."""

from bisect import bisect_left
from collections.abc import Callable
from operator import sub

from msgspec import Struct

from llmaccept.wire.arrivals import Arrivals
from llmaccept.wire.checks.markup import generated_texts
from llmaccept.wire.model.exchange import Clock, Stamps
from llmaccept.wire.model.reply import Reply

Tokenizer = Callable[[str], int]
MS = 1e6
_CHARACTERS_A_TOKEN, _ROUGHLY, _MARKUP_TOKENS = 4, 1.2, 16


class Timing(Struct, kw_only=True):
    """Milliseconds from the start of the request. A figure that the exchange cannot give is None."""

    clock: Clock = "arrival"
    connect_ms: float | None = None
    headers_ms: float | None = None
    ttft_ms: float | None = None
    first_text_ms: float | None = None
    last_token_ms: float | None = None
    last_event_ms: float | None = None
    total_ms: float | None = None
    tpot_ms: float | None = None
    tokens_per_second: float | None = None
    tokens: int = 0
    first_paced: int = 0  # the token event from which the time per token is taken
    token_steps: float = 1.0  # from there to the last token
    token_method: str = "none"
    token_mismatch: bool = False
    token_times_ns: list[int] = []
    gaps_ns: list[int] = []
    # The client's own delays can only make a time too long. These say by how much at most.
    start_uncertainty_ms: float = 0.0  # for every time from the start
    headers_uncertainty_ms: float = 0.0
    first_text_uncertainty_ms: float = 0.0
    last_event_uncertainty_ms: float = 0.0
    end_uncertainty_ms: float = 0.0
    earliest_ns: list[int] = []  # the earliest that each token event can have come; empty if all are exact

    @property
    def longest_gap_ms(self) -> float | None:
        return max(self.gaps_ns) / MS if self.gaps_ns else None

    @property
    def linger_ms(self) -> tuple[float, float]:
        """For how long the body stayed open after the last event: at least, and at most."""
        if not self.last_event_ms or not self.total_ms:
            return 0.0, 0.0
        wait = self.total_ms - self.last_event_ms
        return wait - self.end_uncertainty_ms, wait + self.last_event_uncertainty_ms


class Marks(Struct):
    """Offsets in the body at which telling events end."""

    tokens: list[int] = []
    first_text: int | None = None
    last_event: int | None = None


def compute_timing(stamps: Stamps | None, marks: Marks, reply: Reply, tokenizer: Tokenizer | None) -> Timing:
    timing = Timing()
    _count_tokens(timing, reply, len(marks.tokens), tokenizer)
    if stamps is None:
        return timing
    timing.clock = stamps.clock
    timing.connect_ms, timing.headers_ms = _ms(stamps.connected), _ms(stamps.headers)
    timing.total_ms = _ms(stamps.ended if stamps.ended is not None or not stamps.reads else stamps.reads[-1][0])
    if stamps.reads:
        times, sizes = zip(*stamps.reads, strict=True)
        last = len(sizes) - 1
        timing.token_times_ns = [times[bisect_left(sizes, offset, 0, last)] for offset in marks.tokens]
        if marks.first_text is not None:
            timing.first_text_ms = times[bisect_left(sizes, marks.first_text, 0, last)] / MS
        if marks.last_event is not None:
            timing.last_event_ms = times[bisect_left(sizes, marks.last_event, 0, last)] / MS
    if timing.token_times_ns:
        timing.gaps_ns = list(map(sub, timing.token_times_ns[1:], timing.token_times_ns))
        timing.ttft_ms, timing.last_token_ms = timing.token_times_ns[0] / MS, timing.token_times_ns[-1] / MS
        first, seen = _streamed_tokens(reply, timing.tokens, marks)
        if seen > 1 and len(timing.token_times_ns) > first + 1:
            timing.token_steps, timing.first_paced = seen - 1, first
            timing.tpot_ms = (timing.last_token_ms - timing.token_times_ns[first] / MS) / timing.token_steps
            timing.tokens_per_second = 1000 / timing.tpot_ms if timing.tpot_ms else None
    elif timing.tokens and timing.total_ms:
        timing.tokens_per_second = 1000 * timing.tokens / timing.total_ms
    timing.start_uncertainty_ms = stamps.start_uncertainty / MS
    if stamps.stalls:
        _weigh_stalls(timing, stamps, marks)
    return timing


def _ms(nanoseconds: int | None) -> float | None:
    return None if nanoseconds is None else nanoseconds / MS


def _streamed_tokens(reply: Reply, tokens: int, marks: Marks) -> tuple[int, float]:
    """From which token event on the stream holds all that was generated, and how many tokens of a choice that is.

    Reasoning that was not streamed took its time before the first token. A summary says nothing of the pace either.
    """
    choices, reasoning = max(1, len(reply.choices)), reply.usage.reasoning if reply.usage else 0
    if not (shown := reply.first.reasoning):
        return 0, (tokens - reasoning) / choices
    if reasoning <= 0:  # it is not counted apart, but no token is shorter than a byte
        size = sum(len(text.encode(errors="replace")) for each in reply.choices for _, text in generated_texts(each))
        all_streamed = tokens <= size + _MARKUP_TOKENS
        return 0, tokens / choices if all_streamed else 0
    first = len(marks.tokens) if marks.first_text is None else bisect_left(marks.tokens, marks.first_text)
    if reasoning / choices <= max(first, len(shown) / _CHARACTERS_A_TOKEN) * _ROUGHLY + _ROUGHLY:
        return 0, tokens / choices
    return first, (tokens - reasoning) / choices


def _count_tokens(timing: Timing, reply: Reply, events: int, tokenizer: Tokenizer | None) -> None:
    by_usage = max(0, reply.usage.output) if reply.usage else 0
    if reply.token_ids:
        by_ids = len(reply.token_ids)
        timing.token_mismatch = 0 < by_usage != by_ids
        # The smaller count, so that padding cannot raise a server's speed.
        timing.tokens, timing.token_method = (by_usage, "usage") if 0 < by_usage < by_ids else (by_ids, "token ids")
    elif by_usage:
        timing.tokens, timing.token_method = by_usage, "usage"
    elif tokenizer and reply.choices:
        texts = [text for choice in reply.choices for _, text in generated_texts(choice)]
        timing.tokens, timing.token_method = sum(map(tokenizer, texts)), "tokenizer"
    elif events:
        timing.tokens, timing.token_method = events, "events"


def _weigh_stalls(timing: Timing, stamps: Stamps, marks: Marks) -> None:
    arrivals = Arrivals(stamps)
    timing.headers_uncertainty_ms = arrivals.uncertainty(stamps.headers or 0) / MS
    if stamps.ended_by_close or stamps.clock == "arrival":
        timing.end_uncertainty_ms = (
            arrivals.uncertainty(stamps.ended or 0, arrivals.times[-1] if stamps.reads else 0) / MS
        )
    if not stamps.reads:
        return
    timing.first_text_uncertainty_ms = arrivals.uncertainty_at(marks.first_text or 0) / MS
    timing.last_event_uncertainty_ms = arrivals.uncertainty_at(marks.last_event or 0) / MS
    times = timing.token_times_ns
    earliest = times.copy()
    for start, end in arrivals.stalls:
        for index in range(bisect_left(times, start), bisect_left(times, end)):
            earliest[index] -= arrivals.uncertainty_at(marks.tokens[index])
    timing.earliest_ns = earliest if earliest != times else []
