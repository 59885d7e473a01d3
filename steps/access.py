"""Keys and browsers."""

from typing import Literal

from msgspec.structs import replace

from llmaccept.api import Conversation, Mismatch, Turn, expect, quote, step
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments.limits import check_answer_comes_through, defer_to
from llmaccept.suite.scenario.outcomes import NotApplicable
from llmaccept.targets.probes import find_gap, page_headers, preflight
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.capabilities import PLAIN_QUESTION

_WRONG_KEY = "sk-not-the-key-0000"


@setting("I use {which} key")
def use_key(talk: Conversation, which: Literal["no", "a wrong", "the right"]) -> None:
    """Given I use no key
    Given I use a wrong key
    Given I use the right key
    """
    talk.next.need("key")
    talk.next.key = {"no": None, "a wrong": _WRONG_KEY, "the right": talk.server.key}[which]


@step("the right key is known to work")
def key_works(talk: Conversation) -> None:
    """Given the right key is known to work
    # From the run's first request on this API, or else from one that it sends now.
    """
    talk.next.need("key")
    if talk.api.name not in talk.server.answering:
        talk.usable(talk.send_aside([talk.next.generation([Turn("user", PLAIN_QUESTION)])])[0])


@setting("I send the key in the header {name}")
def key_header(talk: Conversation, name: str) -> None:
    '''Given I send the key in the header "Authorization"'''
    talk.next.key_header = name.lower()


@step("the API takes the key in its own header")
def own_header(talk: Conversation) -> None:
    """Then the API takes the key in its own header
    # If it takes only another, the run uses that, and this step reports it. The target's key_header overrides both.
    """
    talk.next.need("key")
    next(talk.replies())
    if other := talk.server.key_headers.get(talk.api.name):
        talk.next.key_header = own = talk.api.keys.header
        (analysis,) = talk.send([], after=talk.history.turns)
        talk.expect_error(analysis)
        if analysis.refusal:
            remedy = f'To accept that, set "per_api: {{{talk.api.name}: {{key_header: {other}}}}}" in the target'
            raise Mismatch(
                f"an answer, as with the key in {other}", f"{analysis.refusal}. {remedy}", rules.KEY_HEADER, own
            )


@step("the key is refused")
def key_refused(talk: Conversation) -> None:
    """Then the key is refused
    # With 401 or 403, or on Gemini 400, as Google does.
    """
    statuses = (401, 403, talk.api.keys.status_if_wrong)
    for analysis in talk.responses():
        _expect_refused_key(talk, analysis, statuses)


def _expect_refused_key(talk: Conversation, analysis: Analysis, statuses: tuple[int, ...]) -> None:
    """An open server is a cause of its own, so that excusing a wrong status never excuses that."""
    talk.expect_error(analysis)
    if analysis.status < 300 and not analysis.refusal:
        raise Mismatch("status 401", f"status {analysis.status} and an answer", rules.KEY_IGNORED)
    expect(analysis.status in statuses, "status 401", analysis.refusal or f"status {analysis.status}")


@setting("my requests come from a web page")
def from_web_page(talk: Conversation) -> None:
    """Given my requests come from a web page"""
    talk.next.need("cors")
    _add_origin(talk)


def _add_origin(talk: Conversation) -> None:
    talk.next.edits.append(lambda r: replace(r, headers=r.headers | page_headers(talk.server, talk.api)))


@step("a browser sends its preflight request", sends=1)
def send_preflight(talk: Conversation) -> None:
    """When a browser sends its preflight request"""
    talk.next.need("cors")
    talk.send_requests([preflight(talk.server, talk.api)])


@step("the browser is let through")
def let_through(talk: Conversation) -> None:
    """Then the browser is let through"""
    for analysis in talk.responses():
        talk.expect_error(analysis)
        defer_to(talk, rules.CORS_ORIGIN, rules.CORS_HEADERS)
        allowed = analysis.exchange.response.header("access-control-allow-origin")
        expect(analysis.status < 300, "a 2xx status", f"status {analysis.status}")
        expect(allowed, "an Access-Control-Allow-Origin header", quote(allowed))


@step("an OAI compatible responses request with {error} api error", sends=1)
def oai_responses_request(talk: Conversation, error: Literal["raised", "no"]) -> None:
    """When an OAI compatible responses request with no api error
    When an OAI compatible responses request with raised api error
    # On Responses, from a web page, with the system prompt as an input item. It asks the last user message of
    # "the conversation so far", or greets. "raised" expects status 401, and sends a wrong key unless one is set.
    """
    if talk.api.name != "responses":
        raise NotApplicable("this step is for the responses API")
    if error == "raised" and talk.next.key == talk.server.key:
        use_key(talk, "a wrong")
    _add_origin(talk)
    turns = talk.prompt.turns or [Turn("user", "Say hello.")]
    (analysis,) = talk.send(
        [Turn("system", talk.prompt.system or "You are a helpful assistant."), *turns], instructions=None
    )
    if error == "raised":
        _expect_refused_key(talk, talk.arrived(analysis), (401,))
        return
    check_answer_comes_through(talk)
    if not find_gap(talk.server, talk.api, "cors"):
        let_through(talk)
