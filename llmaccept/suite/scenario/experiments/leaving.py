"""Whether a client that leaves frees the server."""

from llmaccept.client.transport import SendOptions, leave_at_first_read
from llmaccept.load.profile import LoadProfile
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.flow import LONG, duration
from llmaccept.suite.scenario.experiments.trials import confirm
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.timing import MS

_LONG_QUESTION = "Write a story of at least 600 words."
_BRIEF = 6  # tokens
_PROMPTLY_MS = 50
_BACKLOG_MS = 100


def check_served_after_leaving(talk: Conversation, clients: int) -> None:
    """Abort `clients` requests to fill every slot, then time a short one.

    Beside it goes a request that needs no model. If that waits too, the server is short of CPU, and not of slots.
    """
    talk.next.limit_includes_reasoning = True
    short = talk.next.generation([Turn("user", "Say OK.")], max_tokens=max(_BRIEF, talk.api.min_tokens), stream=False)
    no_route = talk.next.addressed(Request("GET", "/v1/no-such-route"))
    backlogs = 0

    def time_both() -> tuple[Analysis, Analysis]:
        answer, refusal = talk.send_aside([short, no_route], LoadProfile(2))
        talk.expect_error(refusal)
        return talk.usable(answer), refusal

    when_idle = [time_both(), time_both()]
    idle, idle_without_model = (min(duration(pair[at])[1] for pair in when_idle) for at in (0, 1))
    # A server may look only once a second whether the client of an unstreamed request is still there.
    allowed = 3 * idle + (750 if talk.prompt.stream else 1500)

    def served_at_once() -> bool:
        nonlocal backlogs
        left_in_time = _leave(talk, clients, idle)
        answer, refusal = time_both()
        least, most = duration(answer)
        if least <= allowed:
            return left_in_time and most <= allowed
        if duration(refusal)[0] > 3 * idle_without_model + _BACKLOG_MS:
            backlogs += 1
            if backlogs > 2:
                raise Inconclusive("the server was slow on every route, so it is short of CPU")
            return False
        talk.focus = answer
        raise Mismatch(
            f"the next answer about as quickly as when idle, in {idle:,.0f} ms", f"a wait of {least:,.0f} ms"
        )

    confirm(served_at_once)


def _leave(talk: Conversation, clients: int, idle: float) -> bool:
    """Returns whether any client left when it meant to. One that lagged may have left an answer that was over."""
    requests = [talk.next.generation([Turn("user", f"{n}. {_LONG_QUESTION}")], max_tokens=LONG) for n in range(clients)]
    if talk.prompt.stream:
        leaving = SendOptions(listener=leave_at_first_read)
    else:
        leaving = SendOptions(leave_after=max(0.03, 2 * idle / 1000))
    analyses = talk.send_aside(requests, LoadProfile(clients), leaving)
    punctual = [analysis for analysis in analyses if _stalled_ms(analysis) < _PROMPTLY_MS]
    left = [analysis for analysis in punctual if analysis.exchange.ending == "left"]
    if not left and len(punctual) == len(analyses):
        talk.usable(analyses[0])
        raise Inconclusive("every answer was over before its client could leave")
    return bool(left)


def _stalled_ms(analysis: Analysis) -> float:
    stamps = analysis.exchange.timing
    return max((end - max(start, 0) for start, end in stamps.stalls), default=0) / MS if stamps else 0.0
