"""A tool turn in a client's manner: a question, the model's call, its result, and the answer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from llmaccept import filler
from llmaccept.client.transport import DEFAULT_OPTIONS, SendOptions
from llmaccept.errors import CannotRun
from llmaccept.profiles.client import Client
from llmaccept.profiles.dress import PROSE
from llmaccept.profiles.profile import worst
from llmaccept.profiles.requests import PADDING, PADDING_WORDS, WEATHER
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.limits import defer_to
from llmaccept.suite.scenario.experiments.traits import (
    LEAST_GROWTH,
    counts_follow_prompt,
    growth_between,
    leaving_early,
    lost_tokens,
)
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Unreadable
from llmaccept.suite.scenario.values import empty_object
from llmaccept.targets.probes import find_gap, simplest_prompt
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.capabilities import PLAIN_QUESTION
from llmaccept.wire.checks.reply import SMALLEST_CONTEXT
from llmaccept.wire.error_format import BUSY_STATUSES
from llmaccept.wire.findings import Finding
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.model.reply import Choice
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.rules import RULES
from llmaccept.wire.shape import json_text, parse_json

_QUESTION, _RESULT = "Call get_weather for Paris.", "Sunny."
_TRIES = 3  # what a model may be to blame for counts only if it happens each time
_BRIEF = 16


def check_tool_turn(talk: Conversation) -> None:
    client, talk.log.tool_turn = _client(talk), True
    talk.log.client_steps.add(talk.log.step)
    talk.prompt.tools, talk.prompt.system = [WEATHER], PROSE
    question = [Turn("user", _QUESTION)]
    said, turns = _get_call(talk, question), question
    for _ in range(_TRIES):
        before, calls = [*turns, said.as_turn()], said.calls
        for number, call in enumerate(calls):
            call.id = call.id or f"call{len(turns)}{number:04}"  # as clients do that can go on without one
        turns = [*before, _results(calls, _RESULT)]
        if not _has_call(answer := _unless_always_spoilt(talk, turns)):
            break
        said = answer.reply.first
    else:
        talk.doubt(f"the model called a tool again after each of {_TRIES} results, and never answered")
    if talk.prompt.stream or not client.has_mode(True):
        _check_nothing_is_dropped(talk, answer, turns, [*before, _results(calls, _RESULT + PADDING)])


def _results(calls: list[Call], text: str) -> Turn:
    return Turn("tool", [call.result(text) for call in calls])


def check_opening_fits(talk: Conversation) -> None:
    """Its size is sent only for a client that the user names. Its token limit and its number of tools are for any."""
    client, server = _client(talk), talk.server
    talk.log.client_steps.add(talk.log.step)
    size, context, sample = client.manner.opening_tokens, server.context_size, client.sample()
    expected = f"room for an opening request of about {size:,} tokens"
    if context and context < size:
        raise Mismatch(expected, f"a context of {context:,}", rules.CLIENT_TOO_LARGE, client.id)
    limit = None if server.ceiling or not talk.prompt.stream else sample.max_tokens
    if (client.has_mode(True) and not talk.prompt.stream) or not (size or limit or client.manner.opening_tools):
        return
    full = size > 0 and client.id in talk.clients.named
    if limit and context and not full and size + limit > context:
        limit += size  # some servers want room for both, and this shows whether it is one of them
    count = client.manner.opening_tools - len(sample.offered_tools()) * client.is_agent
    tools = [Tool(f"do{number}", "Never.", empty_object()) for number in range(count)] or talk.prompt.tools
    padding = partial(_padded, f" {filler.words(size)}", 1) if full else None
    talk.next.options = SendOptions(leaving_early()) if limit else DEFAULT_OPTIONS
    talk.next.limit_includes_reasoning = bool(limit)
    usage = _answered(
        talk, [Turn("user", PLAIN_QUESTION)], padding, tools=tools, max_tokens=limit or _BRIEF
    ).reply.usage
    talk.next.options, talk.next.limit_includes_reasoning = DEFAULT_OPTIONS, False
    if full and usage and SMALLEST_CONTEXT <= usage.input < 0.9 * size:
        raise Mismatch(expected, f"{usage.input:,} counted", rules.CLIENT_TOO_LARGE, client.id)


def _client(talk: Conversation) -> Client:
    if talk.next.client is None:
        raise CannotRun('This step needs a client before it, as in "Given I am Codex".')
    return talk.next.client


def _get_call(talk: Conversation, question: list[Turn]) -> Choice:
    """If the model chooses none, the turn goes on with a forced or a made-up one. It can then fail, but not pass."""
    for _ in range(_TRIES):
        if _has_call(free := _unless_always_spoilt(talk, question)):
            return free.reply.first
        defer_to(talk, rules.FINISH_CALLS_ABSENT)  # the call was lost, whatever text came with it
    talk.doubt("the model chose to make no call")
    described = replace(WEATHER, description=WEATHER.description + PADDING)
    if _is_dropped(talk, free, _answered(talk, question, tools=[described], max_tokens=_BRIEF), question):
        raise _dropped(talk, "a tool's description")
    if not find_gap(talk.server, talk.api, "forced_tools"):
        forced = _send(talk, question, tool_choice="required", tool_names=[WEATHER.name])
        if _has_call(forced):
            return forced.reply.first
        talk.log.set_aside.add(forced)  # the client would not have asked so
    return Choice([Call("", WEATHER.name, '{"city":"Paris"}')])


def _has_call(analysis: Analysis) -> bool:
    """One that our own small token limit cut is none."""
    cut = analysis.reply.first.finish == "length" or analysis.breaks(rules.FINISH_CUT_CALL)
    return bool(analysis.reply.calls) and not cut


def may_be_chance(rule: str) -> bool:
    """A tool turn is sampled as its client would have it, so a weak model may now and then write markup too."""
    return RULES[rule].may_blame_model or rule == rules.TEXT_MARKUP.id


def _unless_always_spoilt(talk: Conversation, turns: list[Turn]) -> Analysis:
    """The first reply with nothing that breaks the client, and that the model may be to blame for."""
    client = _client(talk)

    def spoiler(analysis: Analysis) -> Finding | None:
        doubtful = (finding for finding in analysis.findings if may_be_chance(finding.rule))
        harmful = (finding for finding in doubtful if client.harm(analysis, finding) == "breaks")
        return next((each for each in harmful if each.rule != rules.TEXT_EMPTY.id or lost_tokens(analysis)), None)

    for _ in range(_TRIES):
        if (finding := spoiler(analysis := _answered(talk, turns))) is None:
            return analysis
    assert finding
    raise Mismatch(finding.expected, f"{finding.got}, {_TRIES} times running", finding.rule, finding.field)


def _check_nothing_is_dropped(talk: Conversation, plain: Analysis, turns: list[Turn], padded: list[Turn]) -> None:
    longer = _answered(talk, padded, max_tokens=_BRIEF)
    if _is_dropped(talk, plain, longer, turns):
        raise _dropped(talk, "the tool's result")
    if (each := (growth_between(plain, longer) or 0) / len(turns[-1].results)) < LEAST_GROWTH:
        return
    places = json_text(plain.exchange.request.body).count(PROSE)
    growth = growth_between(plain, _answered(talk, turns, partial(_padded, PADDING, -1), max_tokens=_BRIEF))
    if growth is not None and growth < (places - 0.5) * each:
        talk.warn(_dropped(talk, f"each of its {places} system texts" if places > 1 else "its system prompt", "system"))


def _is_dropped(talk: Conversation, plain: Analysis, padded: Analysis, turns: list[Turn]) -> bool:
    if (growth := growth_between(plain, padded)) is None or growth >= LEAST_GROWTH:
        return False
    control = _answered(talk, [Turn("user", _QUESTION + PADDING), *turns[1:]], max_tokens=_BRIEF)
    return counts_follow_prompt(talk, plain, control)


def _dropped(talk: Conversation, place: str, field: str = "") -> Mismatch:
    expected = f"more input tokens for {PADDING_WORDS} more words in {place}"
    return Mismatch(expected, "too few", rules.CLIENT_DROPPED, f"{_client(talk).id} {field}".rstrip())


def _padded(words: str, count: int, request: Request) -> Request:
    return replace(request, body=parse_json(json_text(request.body).replace(PROSE, PROSE + words, count)))


Edit = Callable[[Request], Request] | None


def _answered(talk: Conversation, turns: list[Turn], edit: Edit = None, **settings: Any) -> Analysis:
    """Ends the step unless the client could go on. A failure counts only if it comes twice."""
    client, analysis = _client(talk), _send(talk, turns, edit, **settings)
    if _is_refused(talk, analysis):
        first, analysis = analysis, _send(talk, turns, edit, **settings)
        if analysis.refusal and (analysis.status == first.status or analysis.status not in BUSY_STATUSES):
            talk.log.set_aside.update((first, analysis))
            what = "tool result" if turns[-1].results else "opening" if turns[0].text == PLAIN_QUESTION else "question"
            raise Mismatch("an answer", analysis.refusal, rules.CLIENT_REFUSED, f"{client.id} {what} {analysis.status}")
    if analysis.status in BUSY_STATUSES or analysis.exchange.ending == "exhausted":
        raise Inconclusive(f"the server did not look at the request ({analysis.error})")
    certain = (finding for finding in analysis.findings if not may_be_chance(finding.rule))
    harm = worst(*(client.harm(analysis, finding) for finding in certain))
    if analysis.unreadable and harm == "breaks":
        raise Unreadable(analysis.unreadable.message)
    if analysis.unreadable and harm == "degrades" and analysis.prompt.stream:
        return _answered(talk, turns, edit, **settings | {"stream": False})  # as such a client does
    if analysis.unreadable and not analysis.reply.choices:
        raise Inconclusive(f"the client may get further, but this run cannot ({analysis.error})")
    return analysis


def _is_refused(talk: Conversation, analysis: Analysis) -> bool:
    """A 503 is a refusal too if the server is not busy, as it shows by answering a plain request."""
    if analysis.status != 503:
        return bool(analysis.refusal) and analysis.status not in BUSY_STATUSES
    (control,) = talk.send_aside([talk.server.generation(talk.api, simplest_prompt(talk.server))])
    talk.log.set_aside.add(control)
    return not control.unanswered


def _send(talk: Conversation, turns: list[Turn], edit: Edit = None, **settings: Any) -> Analysis:
    edits = talk.next.edits
    talk.next.edits = [*edits, edit] if edit else edits
    try:
        (analysis,) = talk.send([], after=turns, **settings)
    finally:
        talk.next.edits = edits
    talk.log.lenient.add(analysis)
    return analysis
