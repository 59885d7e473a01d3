"""Tools."""

from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace

from llmaccept.api import (
    Call,
    Choice,
    Conversation,
    Inconclusive,
    Mismatch,
    Table,
    Text,
    Tool,
    Turn,
    Value,
    expect,
    quote,
    step,
)
from llmaccept.errors import CannotRun
from llmaccept.quantities import Bound, counted, within
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments.limits import defer_to
from llmaccept.suite.scenario.outcomes import NotApplicable
from llmaccept.suite.scenario.placeholders import fill
from llmaccept.suite.scenario.values import checked_schema, empty_object, matches_cell, schema_from
from llmaccept.targets.probes import find_gap
from llmaccept.wire import rules
from llmaccept.wire.fields import get_field
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Part
from llmaccept.wire.model.samples import red_square
from llmaccept.wire.model.tools import full_name
from llmaccept.wire.shape import json_text

Duty = Literal["may", "must"]
_CALLED = "the turns up to the latest calls"


def _offered(talk: Conversation, name: str) -> Tool | None:
    offered = talk.prompt.offered_tools()
    return next((tool for space, tool in offered if name in (tool.name, full_name(space, tool.name))), None)


def _called(choice: Choice) -> list[str]:
    return [*(call.full_name for call in choice.calls), *choice.provider_calls]


def _offer(talk: Conversation, duty: Duty, name: str, parameters: Json | None) -> None:
    """Without parameters, a tool that is offered already stays as it is."""
    if parameters is None and (offered := _offered(talk, name)):
        name = offered.name
    else:
        others = [tool for tool in talk.prompt.tools if tool.name != name]
        tool = Tool(
            name, name.replace("_", " ").capitalize() + ".", empty_object() if parameters is None else parameters
        )
        talk.prompt.tools = [*others, tool]
    if duty == "must":
        talk.prompt.tool_choice, talk.prompt.tool_names = "required", [name]


@setting("the model {duty} call the tool {name}[ with]")
def offer_tool(talk: Conversation, duty: Duty, name: str, parameters: Table | None = None) -> None:
    """Given the model may call the tool "get_time"
    Given the model must call the tool "get_weather" with:
    | parameter | type   |
    | city      | string |
    """
    _offer(talk, duty, name, schema_from(parameters) if parameters else None)


@setting("the model {duty} call the tool {name} with the schema {schema}")
def offer_tool_with_schema(talk: Conversation, duty: Duty, name: str, schema: Value) -> None:
    """Given the model may call the tool "search" with the schema {"type": "object"}"""
    _offer(talk, duty, name, checked_schema(schema))


@setting("the tool {name} is described as {text}")
def describe_tool(talk: Conversation, name: str, text: str) -> None:
    '''Given the tool "get_time" is described as "Gives the local time."'''
    if not (tool := _offered(talk, name)):
        raise CannotRun(f'Offer the tool "{name}" before this step.')
    tool.description = fill(text, "")


@setting("the tools are strict")
def strict_tools(talk: Conversation) -> None:
    """Given the tools are strict"""
    if not talk.prompt.tools:
        raise CannotRun("Offer the tools before this step.")
    for _, tool in talk.prompt.offered_tools():
        tool.strict = tool.kind == "function"


@setting("the model {duty} call a tool")
def tool_choice(talk: Conversation, duty: Literal["must", "must not"]) -> None:
    """Given the model must call a tool
    Given the model must not call a tool
    """
    talk.prompt.tool_choice, talk.prompt.tool_names = "required" if duty == "must" else "none", []


@setting("a call is forced if the server allows")
def forced_if_allowed(talk: Conversation) -> None:
    """Given a call is forced if the server allows
    # For a scenario that needs a call, but is not about forcing it.
    """
    if not find_gap(talk.server, talk.api, "forced_tools"):
        tool_choice(talk, "must")


@setting("the model may call only one tool at a time")
def single_call(talk: Conversation) -> None:
    """Given the model may call only one tool at a time"""
    talk.prompt.parallel_calls = False


@setting("the model earlier said {text} and called {name} with {arguments}")
def earlier_call(talk: Conversation, text: str, name: str, arguments: Value) -> None:
    """Given the model earlier said "Let me check." and called "get_weather" with {"city": "Oslo"}
    # Adds a question, that turn, a result and an answer to the conversation so far.
    """
    call = Call(f"call{len(talk.prompt.turns):05}", name, json_text(arguments))
    asked = Turn("user", f"Call {name} for {', '.join(map(str, (call.input or {}).values()))}.")
    answered = [Turn("tool", [call.result("Sunny.")]), Turn("assistant", "It is sunny.")]
    talk.prompt.turns = [
        *talk.prompt.turns,
        asked,
        Turn("assistant", [Text(text), call] if text else [call]),
        *answered,
    ]


@step("the model chooses to call (a tool|{count} tools)")
def chooses_to_call(talk: Conversation, count: int = 1) -> None:
    """When the model chooses to call a tool
    When the model chooses to call 2 tools
    # Unlike "the reply calls", this is inconclusive if the model does not.
    """
    for choice in talk.answers():
        if len(choice.calls) < count or talk.was_cut(choice):
            defer_to(talk, rules.TOOLS_CHOICE, rules.TEXT_MARKUP, rules.FINISH_CALLS_ABSENT)
            raise Inconclusive(f"the model did not make {'a whole call' if count == 1 else f'{count} whole calls'}")


@step("the model chooses to say something before its call")
def speaks_before_call(talk: Conversation) -> None:
    """When the model chooses to say something before its call"""
    chooses_to_call(talk)
    if not talk.answer.strip():
        raise Inconclusive("the model said nothing before its call")


@step("without that setting, the model makes {count} call[s]", sends=1)
def calls_when_free(talk: Conversation, count: int) -> None:
    """Then without that setting, the model makes 2 calls
    # The control for a ban on calls, or on parallel ones. Inconclusive if the model would not have made them anyway.
    """
    if len(talk.control(tool_choice=None, tool_names=[], parallel_calls=None).reply.calls) < count:
        raise Inconclusive(f"the model does not make {counted(count, 'call')} even when it may")


@step("(the|each) tool returns [{image} and ]{text}", sends=1)
def tool_returns(talk: Conversation, text: str, image: Literal["an image"] | None = None) -> None:
    """When the tool returns "Sunny, 21 degrees"
    When the tool returns an image and "The screen"
    # Answers each call of the latest reply.
    """
    if image and "images in results" not in talk.api.places:
        raise NotApplicable(f"the {talk.api.name} API does not have images in tool results")
    _note_calls(talk)
    _send_results(talk, lambda _: [Text(text), red_square()] if image else [Text(text)])


@step("each tool returns the arguments of its call", sends=1)
def tool_echoes(talk: Conversation) -> None:
    """When each tool returns the arguments of its call
    # So that no two results are alike.
    """
    _note_calls(talk)
    _send_results(talk, lambda call: [Text(f"Done: {call.arguments}")])


@step("(the|each) tool returns {text} instead", sends=1)
def tool_returns_instead(talk: Conversation, text: str) -> None:
    """When the tool returns "Rain" instead"""
    if _CALLED not in talk.notes:
        raise CannotRun('This step needs "the tool returns" before it.')
    _send_results(talk, lambda _: [Text(text)])


def _note_calls(talk: Conversation) -> None:
    choice = talk.choice
    expect(choice.calls, "a call of a function or a custom tool to answer", quote(_called(choice) or choice.text))
    talk.notes[_CALLED] = [*talk.history.turns, choice.as_turn()]


def _send_results(talk: Conversation, result_of: Callable[[Call], list[Part]]) -> None:
    """A forced choice is lifted, as agents do, or the model could never answer."""
    turns = talk.notes[_CALLED]
    if talk.prompt.tool_choice == "required":
        talk.prompt.tool_choice, talk.prompt.tool_names = None, []
    talk.send(
        [Turn("tool", [replace(call.result(""), parts=result_of(call)) for call in turns[-1].calls])], after=turns
    )


@step("I send back a call of {name} that was cut short, with its result", sends=1)
def send_cut_call(talk: Conversation, name: str) -> None:
    """When I send back a call of "get_weather" that was cut short, with its result"""
    call = Call("call00001", name, '{"city": "Par')
    talk.send([Turn("user", f"Call {name}."), Turn("assistant", [call]), Turn("tool", [call.result("Invalid JSON.")])])


@step("the reply calls {name}[ with]")
def reply_calls(talk: Conversation, name: str, arguments: Table | None = None) -> None:
    """Then the reply calls "get_weather"
    Then the reply calls "get_weather" with:
    | parameter | value |
    | city      | Paris |
    """
    if arguments and any(row.keys() != {"parameter", "value"} for row in arguments):
        raise CannotRun("The first row of the table must be | parameter | value |.")
    for choice in talk.answers():
        calls = [call.input for call in choice.calls if name in (call.name, call.full_name)]
        calls += [{} for called in choice.provider_calls if called == name]
        if not calls:
            defer_to(talk, rules.TOOLS_CHOICE, rules.TOOLS_UNOFFERED, rules.TEXT_MARKUP, rules.FINISH_CALLS_ABSENT)
            if talk.focus and talk.focus.breaks(rules.TOOLS_CHOICE_CUT):
                talk.doubt("the model wrote until the token limit, before any call")
                continue
            raise Mismatch(f"a call of {name}", quote(_called(choice) or choice.text))
        wanted = {row["parameter"]: row["value"] for row in arguments or ()}
        fits = any(all(matches_cell(get_field(call, path), cell) for path, cell in wanted.items()) for call in calls)
        expect(fits, f"the arguments {quote(wanted)}", quote(calls))


@step("the reply does not call {name}")
def reply_does_not_call(talk: Conversation, name: str) -> None:
    '''Then the reply does not call "refund"'''
    for choice in talk.answers():
        names = [*_called(choice), *(call.name for call in choice.calls)]
        expect(name not in names, f"no call of {name}", quote(_called(choice)))
        _doubt_if_unfinished(talk, choice)


@step("the reply (calls no tool|makes [{bound} ]{count} call[s])")
def count_calls(talk: Conversation, bound: Bound = "exactly", count: int = 0) -> None:
    """Then the reply calls no tool
    Then the reply makes at most 1 call
    # A limit on calls is inconclusive if there is none, as is any check for what is absent if the reply was cut.
    """
    for choice in talk.answers():
        if not within(len(_called(choice)), bound, count):
            defer_to(talk, rules.TOOLS_FORBIDDEN, rules.TOOLS_PARALLEL, rules.TOOLS_CHOICE)
            raise Mismatch(f"{bound} {count} calls", quote(_called(choice)))
        if bound not in ("at least", "over"):
            _doubt_if_unfinished(talk, choice)
        if not _called(choice) and within(1, bound, count):
            talk.doubt("the model made no call, so a limit on calls proves nothing")


def _doubt_if_unfinished(talk: Conversation, choice: Choice) -> None:
    talk.doubt_if_cut(choice)
    if not (choice.calls or choice.text.strip() or choice.refusal):
        talk.doubt("the reply is empty, so this check proves nothing")
