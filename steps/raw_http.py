"""Any field, header or route, and what HTTP gives back."""

import re
from pathlib import Path
from typing import Literal
from urllib.parse import urlencode

from msgspec.structs import replace

from llmaccept.api import Conversation, Prompt, Skip, Value, expect, quote, step
from llmaccept.client.endpoint import check_header
from llmaccept.errors import CannotRun
from llmaccept.incidents.payload import read_payload
from llmaccept.load.profile import LoadProfile
from llmaccept.quantities import Bound, within
from llmaccept.suite.language.patterns import Pattern
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments import limits
from llmaccept.suite.scenario.outcomes import NotApplicable
from llmaccept.suite.scenario.values import check_field
from llmaccept.targets.credentials import names_credential
from llmaccept.targets.file import VARIABLE, expanded
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.fields import MISSING, renamed
from llmaccept.wire.model.exchange import Request, with_query
from llmaccept.wire.payloads import with_settings
from llmaccept.wire.shape import parse_object
from llmaccept.wire.surrogates import without_stand_ins

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"]


def _got(analysis: Analysis) -> str:
    return analysis.refusal or f"status {analysis.status}"


@setting("the request field {path} is {value}")
def set_field(talk: Conversation, path: str, value: Value) -> None:
    """Given the request field "top_p" is 0.9"""
    talk.next.set_field(path, value)


@setting("the request field {path} is left out")
def drop_field(talk: Conversation, path: str) -> None:
    """Given the request field "stream_options" is left out"""
    talk.next.set_field(path, MISSING)


@setting("the request field {path} is renamed {name}")
def rename_field(talk: Conversation, path: str, name: str) -> None:
    '''Given the request field "max_tokens" is renamed "max_completion_tokens"'''
    talk.next.edits.append(lambda r: replace(r, body=renamed(r.body, path, name)) if isinstance(r.body, dict) else r)


@setting("the request has no prompt")
def no_prompt(talk: Conversation) -> None:
    """Given the request has no prompt"""
    talk.next.set_field(talk.api.prompt_field, MISSING)


@setting("the request body is cut short")
def cut_body(talk: Conversation) -> None:
    """Given the request body is cut short"""
    talk.next.edits.append(lambda r: replace(r, body=(r.encoded_body() or b"").decode()[:-1]))


@setting("the request header {name} is {value}")
def set_header(talk: Conversation, name: str, value: str) -> None:
    """Given the request header "X-Team" is "search"
    # For a secret, write "${VARIABLE}".
    """
    check_header(name, expanded(value))
    if names_credential(name) or VARIABLE.search(value):
        talk.server.hide(name, value)
    talk.next.edits.append(lambda r: replace(r, headers=r.headers | {name.lower(): expanded(value)}))


@setting("the request header {name} is left out")
def drop_header(talk: Conversation, name: str) -> None:
    """Given the request header "anthropic-version" is left out"""
    talk.next.edits.append(lambda r: replace(r, headers={k: v for k, v in r.headers.items() if k != name.lower()}))


@setting("the query parameter {name} is {value}")
def set_parameter(talk: Conversation, name: str, value: str) -> None:
    '''Given the query parameter "beta" is "true"'''
    talk.next.edits.append(lambda r: replace(r, path=with_query(r.path, urlencode({name: value}))))


@setting("the query parameter {name} is left out")
def drop_parameter(talk: Conversation, name: str) -> None:
    """Given the query parameter "alt" is left out"""
    talk.next.edits.append(
        lambda r: replace(r, path=re.sub(rf"(?<=[?&]){re.escape(name)}=[^&]*&?", "", r.path).rstrip("?&"))
    )


@setting("I do not wait when asked to retry")
def no_waiting(talk: Conversation) -> None:
    """Given I do not wait when asked to retry
    # For a scenario about rate limits. Otherwise a refusal that asks for a wait is waited out.
    """
    talk.next.waits = False


@setting("the API's paths begin with {base}")
def base_path(talk: Conversation, base: str) -> None:
    '''Given the API's paths begin with "/v1"'''
    if any(overrides.base_path is not None for overrides in talk.server.overrides_for(talk.api)):
        raise Skip("the target sets its own base path")
    talk.next.base_path = base


@step("I send (a|an) {method} request to {path}", sends=1)
def send_raw(talk: Conversation, method: Method, path: str) -> None:
    """When I send a GET request to "/health"
    # With the key. Tag the scenario @once, unless it is meant for each API.
    """
    talk.send_requests([talk.next.addressed(Request(method, "/" + path.lstrip("/")))])


@step("I send (a|an) {method} request to {path} with [the ]body {body}", sends=1)
def send_raw_body(talk: Conversation, method: Method, path: str, body: str) -> None:
    """When I send a POST request to "/v1/embeddings" with the body '{"model": "{model}", "input": "Hi"}'
    # {model} stands for the target's model.
    """
    body = body.replace("{model}", talk.prompt.model)
    talk.send_requests([talk.next.addressed(Request(method, "/" + path.lstrip("/"), body=parse_object(body) or body))])


@step(
    "I replay {path}[ {times} times[[,] {at_once} at once]]",
    sends=lambda values: values.get("times", 1),
    at_once=lambda values: values.get("at_once", 1),
)
def replay(talk: Conversation, path: Path, times: int = 1, at_once: int = 1) -> None:
    """When I replay "incident.json" 8 times, 4 at once
    # A request body, a saved exchange or a HAR file, beside the feature. Its body goes to the target's model, on the
    # APIs that it fits.
    """
    payload = read_payload(path, api=talk.api)
    body, apis = payload.body, payload.apis
    if not apis:
        raise CannotRun(f"{path.name} is not a request of any API.")
    if talk.api not in apis:
        raise NotApplicable(f"{path.name} is for the {apis[0].name} API")
    route = talk.api.encode_request(Prompt(model=talk.prompt.model, stream=talk.prompt.stream))
    request = with_settings(talk.api, replace(route, body=body), model=talk.prompt.model, stream=talk.prompt.stream)
    requests = [without_stand_ins(talk.next.addressed(request)) for _ in range(times)]
    replayed = talk.send_requests(requests, LoadProfile(at_once))[0].prompt
    if replayed.turns:
        talk.history.latest.turns = replayed.turns
        talk.next.adopt_settings(replayed)


@step("the request succeeds")
def succeeds(talk: Conversation) -> None:
    """Then the request succeeds"""
    for analysis in talk.responses():
        talk.usable(analysis)


@step("the status is {status}[ or {other}]")
def status_is(talk: Conversation, status: int, other: int = -1) -> None:
    """Then the status is 400 or 422"""
    for analysis in talk.responses():
        if analysis.status >= 400:
            talk.expect_error(analysis)
        expect(
            analysis.status in (status, other), f"status {status}{f' or {other}' if other > 0 else ''}", _got(analysis)
        )


@step("{bound} {count} (request gets|requests get) status {status}")
def some_have_status(talk: Conversation, bound: Bound, count: int, status: int) -> None:
    """Then at least 1 request gets status 429"""
    analyses = list(talk.responses())
    tries = zip(analyses, talk.log.first_tries(analyses), strict=True)
    hits = [analysis for analysis, first in tries if status in (analysis.status, first.status)]
    talk.log.expected_errors.update(hits)
    expect(within(len(hits), bound, count), f"status {status} for {bound} {count}", f"it for {len(hits)}")


@step("the request is refused")
def refused(talk: Conversation) -> None:
    """Then the request is refused
    # With a 4xx status that blames the request, and not the key or the rate.
    """
    for analysis in talk.responses():
        talk.expect_error(analysis)
        expect(400 <= analysis.status < 500 and analysis.status not in (401, 429), "a 4xx status", _got(analysis))


@step("the server answers with an error")
def any_error(talk: Conversation) -> None:
    """Then the server answers with an error"""
    for analysis in talk.responses():
        talk.expect_error(analysis)
        counted = f", counting {analysis.reply.usage.input:,} input tokens" if analysis.reply.usage else ""
        expect(analysis.refusal, "an error", f"an answer{counted}")


@step("the server answers or refuses, but does not fail")
def no_failure(talk: Conversation) -> None:
    """Then the server answers or refuses, but does not fail"""
    for analysis in talk.responses():
        talk.expect_error(analysis)
        expect(not analysis.refusal or 400 <= analysis.status < 500, "an answer or a 4xx status", _got(analysis))
        limits.doubt_if_turned_away(talk, analysis)


@step("the response header {name} (exists|contains {text})")
def response_header(talk: Conversation, name: str, text: str = "") -> None:
    """Then the response header "x-request-id" exists
    Then the response header "content-type" contains "json"
    """
    for analysis in talk.responses():
        value = analysis.exchange.response.header(name.lower())
        wanted = f"a header {name}{text and ' with ' + quote(text)}"
        expect(value is not None and text.casefold() in value.casefold(), wanted, quote(value))


@step("the response header {name} (does not exist|matches {pattern})")
def response_header_absent_or_matching(talk: Conversation, name: str, pattern: Pattern | None = None) -> None:
    """Then the response header "x-powered-by" does not exist
    Then the response header "x-request-id" matches "^req_"
    """
    for analysis in talk.responses():
        value = analysis.exchange.response.header(name.lower())
        if pattern:
            expect(value is not None and pattern.is_in(value), f"a header {name} like {pattern.text}", quote(value))
        else:
            expect(value is None, f"no header {name}", quote(value))


@step("the response field {path} (exists|is {value})")
def response_field(talk: Conversation, path: str, value: Value = MISSING) -> None:
    """Then the response field "object" is "list"
    Then the response field "usage.total_tokens" exists
    """
    for analysis in talk.responses():
        if analysis.prompt.stream and analysis.status == 200:
            raise NotApplicable("a stream is not one JSON object")
        body = parse_object(analysis.exchange.response.body)
        expect(body is not None, "a JSON object", quote(analysis.exchange.response.body))
        check_field(body, path, value)
