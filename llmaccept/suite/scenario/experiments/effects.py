"""Whether what goes through the server arrives as it was: arguments, reasoning, and the counts of a cache."""

import html
from contextlib import suppress
from typing import Any

from llmaccept.errors import CannotRun
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.limits import input_growth, turned_away
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, expect
from llmaccept.wire.fields import as_object
from llmaccept.wire.findings import quote
from llmaccept.wire.model.parts import Reasoning
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.shape import json_text, parse_json

_COUNT_SLACK = 8  # tokens: servers round to blocks, and may count the last token again


def check_arguments_unchanged(talk: Conversation) -> None:
    """Only a parameter with one allowed value can tell. Another value is the model's doing, unless it is a likeness."""
    tools, compared = {tool.name: tool for _, tool in talk.prompt.offered_tools()}, False
    for call in talk.choice.calls:
        schema = as_object(tools[call.name].parameters) if call.name in tools else {}
        for name, allowed in as_object(schema.get("properties")).items():
            if len(values := as_object(allowed).get("enum", ())) != 1 or name not in (call.input or {}):
                continue
            wanted, got = values[0], as_object(call.input)[name]
            if type(wanted) is type(got) and wanted == got:
                compared = True
            elif _is_converted(wanted, got):
                raise Mismatch(f"{name} to be {json_text(wanted)}", quote(json_text(got)))
            else:
                talk.doubt(f"the model chose another value for {name}")
    if not compared:
        raise Inconclusive("the model gave none of the values that were asked for")


def _is_converted(wanted: Any, got: Any) -> bool:
    if isinstance(wanted, str) and isinstance(got, str):
        return got in (json_text(wanted)[1:-1], json_text(wanted), wanted.strip(), html.escape(wanted, quote=False))
    text, value = (wanted, got) if isinstance(wanted, str) else (got, wanted)
    with suppress(ValueError):
        return isinstance(text, str) and bool(value == (int(text) if text.isdigit() else parse_json(text)))
    return False


def check_reasoning_arrives(talk: Conversation) -> None:
    """The same turns without their reasoning must count less, or be refused for the lack of it."""
    usage, turns = talk.reply.usage, talk.history.turns
    if not any(isinstance(part, Reasoning) for turn in turns for part in turn.parts):
        raise CannotRun("This step needs a request that sends reasoning back.")
    bare = [Turn(turn.role, [part for part in turn.parts if not isinstance(part, Reasoning)]) for turn in turns]
    (control,) = talk.send_aside([talk.next.generation(bare)])
    if 400 <= control.status < 500 and not turned_away(control):
        talk.expect_error(control)
        return
    less = talk.usable(control).reply.usage
    if not usage or not less or min(usage.input, less.input) <= 0:
        raise Inconclusive("the server gave no token counts")
    talk.focus = talk.latest[0]
    expect(usage.input > less.input, f"more input tokens than the {less.input} without the reasoning", str(usage.input))


def check_cache_counts(talk: Conversation) -> None:
    """For a new prompt that was sent twice."""
    growth = input_growth(talk)
    first, second = talk.history.previous.analyses[0].reply.usage, talk.reply.usage
    if not first or not second or not (second.cached or growth):
        raise Inconclusive("the server reported no cached tokens")
    counted = f"{second.input:,}, with {second.cached:,} from the cache"
    expect(abs(growth) <= _COUNT_SLACK, f"{first.input:,} input tokens again, cached ones included", counted)
    talk.focus = talk.history.previous.analyses[0]
    expect(
        first.cached < first.input * 0.9, "few cached tokens in a new prompt", f"{first.cached:,} of {first.input:,}"
    )
