"""Scripting the mock, also behind a gateway. On any other server, these skip their scenario."""

import json
from typing import Annotated, Any, Literal

from msgspec.structs import replace

from llmaccept.api import Conversation, Duration, Skip, Value
from llmaccept.mock.faults import FAULTS
from llmaccept.mock.script import HEADER
from llmaccept.suite.language.arguments import one_of
from llmaccept.suite.scenario.definitions import setting

FaultName = Annotated[str, one_of({name: name for name in FAULTS}, "fault")]
_CONTENT = ("text", "refusal", "tool_calls", "error")


def _script(talk: Conversation, **answer: Any) -> None:
    """The script goes with each request, so scenarios that run side by side never share one."""
    if not (talk.server.is_mock or talk.upstream):
        raise Skip("only the mock can be scripted")
    script = talk.notes.get(HEADER, {})
    if answer.keys() & set(_CONTENT):
        script = {name: value for name, value in script.items() if name not in _CONTENT}
    script = talk.notes[HEADER] = script | answer
    talk.next.edits.append(lambda request: replace(request, headers=request.headers | {HEADER: json.dumps(script)}))


@setting("the mock answers {text}")
def answers(talk: Conversation, text: str) -> None:
    '''Given the mock answers "Paris"'''
    _script(talk, text=text)


@setting("the mock reasons {text}")
def reasons(talk: Conversation, text: str) -> None:
    '''Given the mock reasons "France has one capital."'''
    _script(talk, reasoning=text)
    talk.next.upstream_reasons = True


@setting("the mock[ {also}] calls {name} with {arguments}")
def calls(talk: Conversation, name: str, arguments: Value, also: Literal["also"] | None = None) -> None:
    """Given the mock calls "get_weather" with {"city": "Paris"}
    Given the mock also calls "get_time" with {}
    # With "also", the text and the calls so far stay.
    """
    before = talk.notes.get(HEADER, {}) if also else {}
    _script(
        talk,
        text=before.get("text"),
        tool_calls=[*before.get("tool_calls", ()), {"name": name, "arguments": arguments}],
    )


@setting("the mock refuses with {text}")
def refuses(talk: Conversation, text: str) -> None:
    '''Given the mock refuses with "I cannot help with that."'''
    _script(talk, refusal=text)


@setting("a filter ends the mock's answer")
def filtered(talk: Conversation) -> None:
    """Given a filter ends the mock's answer"""
    _script(talk, filtered=True)


@setting("the mock reads {cached} tokens from its cache[[,] and writes {written}]")
def counts_cached(talk: Conversation, cached: int, written: int = 0) -> None:
    """Given the mock reads 900 tokens from its cache, and writes 50
    # At most as many as the prompt has.
    """
    _script(talk, cached_tokens=cached, cache_writes=written)


@setting("the mock fails with status {status}[[,] and asks for a wait of {wait}]")
def fails(talk: Conversation, status: int, wait: Duration | None = None) -> None:
    """Given the mock fails with status 503
    Given the mock fails with status 429, and asks for a wait of 2 s
    """
    talk.next.waits = False
    _script(talk, error={"status": status, "retry_after": None if wait is None else wait / 1000})


@setting("the mock has the fault {name}")
def has_fault(talk: Conversation, name: FaultName) -> None:
    '''Given the mock has the fault "cut-stream"'''
    talk.next.waits = False
    _script(talk, fault=name)


@setting("the mock recovers after the first try")
def recovers(talk: Conversation) -> None:
    """Given the mock recovers after the first try
    # Behind a gateway, from a scripted status or fault.
    """
    _script(talk, first_try_only=True)


@setting("the mock waits {delay}[,] [and ]then sends {rate} tokens (a|per) second")
def paces(talk: Conversation, delay: Duration, rate: float) -> None:
    """Given the mock waits 200 ms, then sends 50 tokens a second"""
    _script(talk, first_token=delay / 1000, rate=rate)
