"""Whether a gateway carries what is in a request up, and what is in a reply down."""

from collections.abc import Iterator
from typing import Any

from llmaccept.errors import CannotRun
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.gateway.sides import last_tries, upstream_of
from llmaccept.suite.scenario.outcomes import Inconclusive, NotApplicable, SoftMismatch
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.gateway.aspects import Aspect, Change, shown, with_place
from llmaccept.wire.gateway.replies import COUNTS, REPLY_ASPECTS
from llmaccept.wire.gateway.requests import REQUEST_ASPECTS
from llmaccept.wire.model.parts import Call, Part, Reasoning
from llmaccept.wire.rules import Rule


class Changed(SoftMismatch):
    """Something differs between the two sides."""

    def __init__(self, rule: Rule, name: str, change: Change) -> None:
        super().__init__(*change, rule, name)
        self.args = ("{}: sent {}, arrived {}".format(name, *change),)


def check_goes_up(talk: Conversation, name: str) -> None:
    for analysis, arrival in last_tries(talk):
        _compare(REQUEST_ASPECTS[name], name, rules.GATEWAY_REQUEST, analysis, arrival)


def check_comes_down(talk: Conversation, name: str) -> None:
    for analysis, arrival in last_tries(talk):
        talk.usable(analysis)
        if name in COUNTS and not analysis.prompt.usage:
            raise Inconclusive("the request did not ask for token counts")
        if name in COUNTS and not arrival.prompt.usage:
            raise SoftMismatch(
                "the upstream's own counts", "a request that asks for none", rules.GATEWAY_REPLY, "usage"
            )
        _compare(REPLY_ASPECTS[name], name, rules.GATEWAY_REPLY, arrival, analysis)


def _compare(aspect: Aspect, name: str, rule: Rule, sent: Analysis, got: Analysis) -> None:
    for side in (sent, got):
        if side.api and not aspect.fits(side):
            raise NotApplicable(f"the {side.api.name} API has no place for the {name}")
    if not aspect.is_in(sent):
        raise Inconclusive(f"there was nothing of the {name} to pass on")
    if change := aspect.change(sent, got):
        raise Changed(rule, name, change)


def check_field_goes_up(talk: Conversation, name: str) -> None:
    """At any depth, since a gateway may reword what lies around it."""
    for analysis, arrival in _within_one_api(talk):
        own, arrived = (list(_values(side.prompt.source, name)) for side in (analysis, arrival))
        if not own:
            raise Inconclusive(f"the request had no field {shown(name)}")
        if lost := [value for value in own if value not in arrived]:
            raise Changed(rules.GATEWAY_REQUEST, name, (shown(lost[0]), shown(arrived)))


def _within_one_api(talk: Conversation) -> Iterator[tuple[Analysis, Analysis]]:
    for analysis, arrival in last_tries(talk):
        if arrival.api is not analysis.api:
            raise NotApplicable(f"the upstream is not asked on the {talk.api.name} API")
        yield analysis, arrival


def _values(value: Any, name: str) -> Iterator[Any]:
    if isinstance(value, dict) and name in value:
        yield value[name]
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _values(inner, name)


def check_signatures_return(talk: Conversation) -> None:
    """The client may see them in any form, so they are compared only at the upstream."""
    if not talk.history.previous.analyses:
        raise CannotRun("This step needs a reply that has been sent back.")
    earlier = upstream_of(talk).arrivals(talk.history.previous.analyses[0])
    for analysis, arrival in last_tries(talk):
        for api in filter(None, (analysis.api, arrival.api)):
            if not with_place("signatures")(api):
                raise NotApplicable(f"the {api.name} API has no signatures")
        if not earlier or not (given := _signatures(earlier[-1].reply.first.parts)):
            raise Inconclusive("the upstream gave no signature")
        back = [part.signature for part in arrival.prompt.all_parts() if isinstance(part, Reasoning | Call)]
        back = [each.replace("-", "+").replace("_", "/") for each in back if each]
        if given[0] not in back and not arrival.prompt.previous_id:
            raise Changed(rules.GATEWAY_REQUEST, "signature", (shown(given[0]), shown(back)))


def _signatures(parts: list[Part]) -> list[str]:
    """Where calls have one, the vendor needs only theirs."""
    of_calls = [part.signature for part in parts if isinstance(part, Call) and part.signature]
    return of_calls or [part.signature for part in parts if isinstance(part, Reasoning) and part.signature]
