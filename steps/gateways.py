"""Both sides of a gateway. Without --upstream, these skip their scenario."""

from typing import Annotated, Literal

from llmaccept.api import Conversation, Duration, Value, expect, quote, step
from llmaccept.errors import CannotRun
from llmaccept.quantities import Bound, counted, within
from llmaccept.suite.language.arguments import bare_name
from llmaccept.suite.scenario.experiments.gateway import failures, translation
from llmaccept.suite.scenario.experiments.gateway.leaving import check_upstream_ends
from llmaccept.suite.scenario.experiments.gateway.sides import both_sides, last_tries, upstream_of
from llmaccept.suite.scenario.values import check_field, folded
from llmaccept.wire.fields import MISSING, get_field
from llmaccept.wire.gateway.replies import REPLY_ASPECTS
from llmaccept.wire.gateway.requests import REQUEST_ASPECTS
from llmaccept.wire.gateway.tracers import without_tracers
from llmaccept.wire.shape import json_text

RequestAspect = Annotated[str, bare_name(REQUEST_ASPECTS)]
ReplyAspect = Annotated[str, bare_name(REPLY_ASPECTS)]


@step("the upstream receives the {aspect}")
def receives(talk: Conversation, aspect: RequestAspect) -> None:
    """Then the upstream receives the system prompt
    Then the upstream receives the seed
    # In any fair translation. The page on gateways lists what can stand here.
    """
    translation.check_goes_up(talk, aspect)


@step("the upstream receives the field {name}")
def receives_field(talk: Conversation, name: str) -> None:
    """Then the upstream receives the field "cache_control"
    # With its value, at any depth. It is skipped where the gateway translates to another API.
    """
    translation.check_field_goes_up(talk, name)


@step("the upstream receives its own signature")
def receives_signature(talk: Conversation) -> None:
    """Then the upstream receives its own signature
    # After a reply with reasoning has been sent back.
    """
    translation.check_signatures_return(talk)


@step("the client receives the upstream's {aspect}")
def client_receives(talk: Conversation, aspect: ReplyAspect) -> None:
    """Then the client receives the upstream's answer
    Then the client receives the upstream's cached tokens
    """
    translation.check_comes_down(talk, aspect)


@step("the upstream's prompt {verb} {text}")
def prompt_has(talk: Conversation, verb: Literal["contains", "lacks", "does not contain"], text: str) -> None:
    """Then the upstream's prompt contains "Be polite"
    Then the upstream's prompt lacks "ada@example.com"
    # What it lacks must be nowhere in the body, at any try for the latest step's requests.
    """
    if not text.strip():
        raise CannotRun("This step needs some text.")
    for analysis, arrival in last_tries(talk):
        said = without_tracers(arrival.prompt.all_text())
        if verb == "contains":
            expect(folded(text) in folded(said), f"a prompt with {quote(text)}", quote(said))
            continue
        for each in upstream_of(talk).arrivals(analysis):
            everything = folded(each.prompt.all_text() + json_text(each.prompt.source))
            expect(folded(text) not in everything, f"a request without {quote(text)}", quote(said))


@step("the upstream's request field {path} (exists|is {value})")
def request_field(talk: Conversation, path: str, value: Value = MISSING) -> None:
    """Then the upstream's request field "model" is "mock-inference"
    Then the upstream's request field "user" exists
    """
    for _, arrival in last_tries(talk):
        check_field(arrival.exchange.request.body, path, value)


@step("the upstream's request field {path} does not exist")
def request_field_absent(talk: Conversation, path: str) -> None:
    """Then the upstream's request field "metadata.team" does not exist"""
    for _, arrival in last_tries(talk):
        found = get_field(arrival.exchange.request.body, path)
        expect(found is MISSING, f"no field {quote(path)}", "" if found is MISSING else quote(found))


@step("the upstream's request header {name} (exists|contains {text})")
def request_header(talk: Conversation, name: str, text: str = "") -> None:
    """Then the upstream's request header "x-team" contains "search"
    Then the upstream's request header "x-request-id" exists
    """
    for _, arrival in last_tries(talk):
        value = arrival.exchange.request.header(name.lower())
        wanted = f"a header {name}{text and ' with ' + quote(text)}"
        expect(value is not None and text.casefold() in value.casefold(), wanted, quote(value))


@step("the upstream's request header {name} does not exist")
def request_header_absent(talk: Conversation, name: str) -> None:
    """Then the upstream's request header "cookie" does not exist"""
    for _, arrival in last_tries(talk):
        value = arrival.exchange.request.header(name.lower())
        expect(value is None, f"no header {name}", quote(value))


@step("the upstream gets [{bound} ]{count} request[s][ {each}]")
def gets_requests(
    talk: Conversation, count: int, bound: Bound = "exactly", each: Literal["for each"] | None = None
) -> None:
    """Then the upstream gets 0 requests
    Then the upstream gets at least 2 requests for each
    # "For each" is needed after a step that sent several.
    """
    for _, arrivals in both_sides(talk):
        if len(talk.latest) > 1 and not each:
            raise CannotRun(
                'The requests of one step are counted apart, so end this step with "for each". To test a cache, use'
                ' "I ask again".'
            )
        expect(within(len(arrivals), bound, count), f"{bound} {counted(count, 'request')}", str(len(arrivals)))


@step("the upstream's request ends within {time}")
def request_ends(talk: Conversation, time: Duration) -> None:
    """Then the upstream's request ends within 3 s
    # After "I ask … and leave after …".
    """
    check_upstream_ends(talk, time)


@step("the gateway is answering", sends=1)
def is_answering(talk: Conversation) -> None:
    """Given the gateway is answering
    # Waits for up to a minute, in case it is cooling down.
    """
    failures.wait_for_gateway(talk)


@step("the client sees the failure")
def sees_failure(talk: Conversation) -> None:
    """Then the client sees the failure
    # As an error status, an error event or a broken connection. A stream may just stop if the upstream's did.
    """
    failures.check_failure_shows(talk)


@step("what can be retried stays so")
def stays_retriable(talk: Conversation) -> None:
    """Then what can be retried stays so"""
    failures.check_stays_retriable(talk)


@step("the client is asked for the same wait")
def same_wait(talk: Conversation) -> None:
    """Then the client is asked for the same wait"""
    failures.check_wait_survives(talk)


@step("the gateway tries at most {count} time[s]")
def tries(talk: Conversation, count: int) -> None:
    """Then the gateway tries at most 4 times"""
    failures.check_tries(talk, count)


@step("the gateway waits as asked before it tries again")
def waits(talk: Conversation) -> None:
    """Then the gateway waits as asked before it tries again"""
    failures.check_no_early_retry(talk)


@step("a retry does not show in the answer")
def retry_unseen(talk: Conversation) -> None:
    """Then a retry does not show in the answer
    # After "the mock recovers after the first try". The client gets the failure, or the whole answer once.
    """
    failures.check_retry_unseen(talk)


@step("the client does not see the upstream's key")
def key_hidden(talk: Conversation) -> None:
    """Then the client does not see the upstream's key"""
    failures.check_key_hidden(talk)


@step("the next request works", sends=1)
def next_works(talk: Conversation) -> None:
    """Then the next request works
    # Unless the upstream gave 400, the gateway may first cool down with 429 or 503, for up to a minute.
    """
    failures.check_next_request_works(talk)
