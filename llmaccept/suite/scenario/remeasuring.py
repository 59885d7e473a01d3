"""Measuring again where the client's own lag has left a figure open."""

from collections.abc import Callable

from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import GATEWAY_FIGURES, intervals, untimed_reason
from llmaccept.load.tally import Tally
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.gateway.delay import gateway_delays
from llmaccept.wire.analyze import Analysis

_MOST_ROUNDS = 12
_MOST_REQUESTS = 200  # or twice the step's own


def measure_until(
    is_clear: Callable[[Distribution], bool], talk: Conversation, analyses: list[Analysis], figure: str
) -> Distribution:
    """Of a request and its repeats, the one with the least uncertainty counts, whatever its value."""

    def uncertainty(analysis: Analysis) -> float:
        low, high = intervals(analysis.timing).get(GATEWAY_FIGURES.get(figure, figure), (0.0, 0.0))
        return high - low

    allowed, rounds = max(_MOST_REQUESTS, 2 * len(talk.latest)), _MOST_ROUNDS
    batch = talk.history.latest
    while True:
        clearest = [min(each, *batch.repeats.get(each, [each]), key=uncertainty) for each in analyses]
        values = _measured(talk, figure, clearest)
        if not values.size or is_clear(values) or not all(each.action == "generate" for each in analyses):
            return values
        # Under load, a request is only comparable among all the others.
        alone = batch.profile.concurrency == 1
        again = (
            [each for each, best in zip(analyses, clearest, strict=True) if uncertainty(best)] if alone else talk.latest
        )
        allowed, rounds = allowed - len(again), rounds - 1
        if allowed < 0 or rounds < 0:
            return values
        repeats = talk.send_aside(list(map(batch.request_again, again)), batch.profile)
        for analysis, repeat in zip(again, repeats, strict=True):
            if untimed_reason(repeat):
                talk.expect_error(repeat)  # errors are judged on the requests that the scenario asked for
            else:
                batch.repeats.setdefault(analysis, []).append(repeat)


def _measured(talk: Conversation, figure: str, analyses: list[Analysis]) -> Distribution:
    if figure in GATEWAY_FIGURES:
        return gateway_delays(talk, figure, analyses)
    tally = Tally()
    for analysis in analyses:
        tally.add(analysis, None)
    return tally.figures[figure]
