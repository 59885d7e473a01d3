"""The aspects of a reply, on its way down from the upstream."""

from collections.abc import Callable
from typing import Any

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.gateway.aspects import Aspect, Change, anywhere, same, unless_equal, with_capability, with_place
from llmaccept.wire.model.parts import Call
from llmaccept.wire.shape import parse_object


def _is_schema_call(sent: Analysis, got: Analysis) -> bool:
    """The gateway asked for JSON as a forced call, and hands on its arguments as the answer."""
    return got.prompt.json and not got.prompt.tools and len(sent.reply.calls) == 1


def _words(side: Analysis) -> str:
    return side.reply.text + side.reply.first.refusal


def _answer_change(sent: Analysis, got: Analysis) -> Change | None:
    if _is_schema_call(sent, got):
        return unless_equal(sent.reply.calls[0].input, parse_object(got.reply.text))
    return unless_equal(_words(sent), _words(got))


def _calls_change(sent: Analysis, got: Analysis) -> Change | None:
    """The ids may be the gateway's own."""
    own, arrived = (
        [[each.name, each.input] for each in map(Call.as_function, side.reply.calls)] for side in (sent, got)
    )
    return None if _is_schema_call(sent, got) else unless_equal(own, arrived)


def _ending(side: Analysis) -> str | None:
    """A refusal is a part of the reply on some APIs, and its finish reason on the others."""
    choice = side.reply.first
    if choice.refusal or choice.finish == "filter":
        return "refusal"
    return "tool_calls" if choice.finish == "stop" and choice.calls else choice.finish


def _ending_change(sent: Analysis, got: Analysis) -> Change | None:
    return unless_equal(
        "stop" if _is_schema_call(sent, got) and _ending(sent) == "tool_calls" else _ending(sent), _ending(got)
    )


def _count(name: str, has_place: Callable[[Api], bool] = anywhere) -> Aspect:
    """A stream that was not asked for its counts has none to compare."""

    def value(side: Analysis) -> Any:
        return getattr(side.reply.usage, name, None)

    def change(sent: Analysis, got: Analysis) -> Change | None:
        return unless_equal(value(sent), value(got)) if got.prompt.usage else None

    return Aspect(value, change, has_place)


COUNTS = {
    "input tokens": _count("input"),
    "output tokens": _count("output"),
    "cached tokens": _count("cached", lambda api: api.templated),
    "cache writes": _count("cache_writes", with_place("cache writes")),
    "reasoning tokens": _count("reasoning", with_place("reasoning tokens")),
}
REPLY_ASPECTS = {
    "answer": Aspect(lambda sent: _words(sent) or sent.reply.calls, _answer_change),
    "reasoning": same(lambda side: side.reply.first.reasoning or None, with_capability("reasoning")),
    "calls": Aspect(lambda sent: sent.reply.calls, _calls_change, with_capability("tools")),
    "finish reason": Aspect(_ending, _ending_change),
    **COUNTS,
}
