"""What a gateway changed, in a line that goes with a failure."""

from itertools import chain, islice

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.gateway.aspects import changes
from llmaccept.wire.gateway.replies import REPLY_ASPECTS
from llmaccept.wire.gateway.requests import REQUEST_ASPECTS

_MOST_CHANGES = 3


def what_changed(client: Analysis, arrivals: list[Analysis]) -> str:
    """Empty if no aspect differs."""
    if not arrivals:
        return "The request did not reach the upstream."
    arrival = arrivals[-1]
    both_answered = not (arrival.unanswered or client.unanswered) and client.exchange.ending == "complete"
    down = changes(REPLY_ASPECTS, arrival, client) if both_answered else ()
    up = list(changes(REQUEST_ASPECTS, client, arrival))
    if any(change.startswith("system prompt:") for change in up):
        up = [change for change in up if not change.startswith("system role:")]
    found = list(islice(chain(up, down), _MOST_CHANGES))
    sentences = [f"The gateway changed this: {'; '.join(found)}."] if found else []
    return " ".join(sentences + [f"The upstream gave {arrival.refusal}."] * bool(arrival.refusal))
