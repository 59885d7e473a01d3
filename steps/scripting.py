"""Scripting the mock. On any other server, these skip their scenario."""

import json
from typing import Annotated, Any

from msgspec.structs import replace

from llmaccept.api import Conversation, Duration, Skip, Value
from llmaccept.mock.faults import FAULTS
from llmaccept.mock.script import HEADER
from llmaccept.suite.language.arguments import one_of
from llmaccept.suite.scenario.definitions import setting

FaultName = Annotated[str, one_of({name: name for name in FAULTS}, "fault")]
_CONTENT = ("text", "tool_calls", "error")


def _script(talk: Conversation, **answer: Any) -> None:
    """The script goes with each request, so scenarios that run side by side never share one."""
    if not talk.server.is_mock:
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


@setting("the mock calls {name} with {arguments}")
def calls(talk: Conversation, name: str, arguments: Value) -> None:
    """Given the mock calls "get_weather" with {"city": "Paris"}"""
    _script(talk, tool_calls=[{"name": name, "arguments": arguments}])


@setting("the mock fails with status {status}")
def fails(talk: Conversation, status: int) -> None:
    """Given the mock fails with status 503"""
    _script(talk, error={"status": status})


@setting("the mock has the fault {name}")
def has_fault(talk: Conversation, name: FaultName) -> None:
    '''Given the mock has the fault "cut-stream"'''
    talk.next.waits = False
    _script(talk, fault=name)


@setting("the mock waits {delay}[,] [and ]then sends {rate} tokens (a|per) second")
def paces(talk: Conversation, delay: Duration, rate: float) -> None:
    """Given the mock waits 200 ms, then sends 50 tokens a second"""
    _script(talk, first_token=delay / 1000, rate=rate)
