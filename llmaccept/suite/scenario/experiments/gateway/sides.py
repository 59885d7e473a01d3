"""Getting the upstream's side of a scenario's requests."""

from collections.abc import Iterator

from llmaccept.errors import CannotRun
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Skip
from llmaccept.suite.scenario.upstream_log import UpstreamLog
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis


def upstream_of(talk: Conversation) -> UpstreamLog:
    if talk.upstream is None:
        raise Skip("this needs the mock behind the server, with --upstream")
    return talk.upstream


def both_sides(talk: Conversation) -> Iterator[tuple[Analysis, list[Analysis]]]:
    """Each of the latest requests, answered or not, with the gateway's tries for it."""
    upstream = upstream_of(talk)
    if not talk.latest:
        raise CannotRun("This step needs a request before it.")
    for analysis in talk.latest:
        talk.focus = analysis
        if not upstream.is_traced(analysis):
            raise Inconclusive("only a question with some text can be followed to the upstream")
        yield analysis, upstream.arrivals(analysis)


def last_tries(talk: Conversation) -> Iterator[tuple[Analysis, Analysis]]:
    """Ends the step unless each request reached the upstream."""
    for analysis, arrivals in both_sides(talk):
        if not arrivals:
            talk.usable(analysis)
            raise Mismatch("a request at the upstream", "an answer without one", rules.GATEWAY_UNREACHED)
        yield analysis, arrivals[-1]
