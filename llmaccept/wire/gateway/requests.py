"""The aspects of a request, on its way up from the client."""

import math
from collections.abc import Callable
from typing import Any

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.fields import MISSING, get_field
from llmaccept.wire.gateway.aspects import (
    Aspect,
    Change,
    each_kept,
    same,
    shown,
    unless_equal,
    with_capability,
)
from llmaccept.wire.gateway.conversation import CONVERSATION_ASPECTS, holds
from llmaccept.wire.gateway.schemas import BOUNDS, MEANING, schema_losses
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.tools import Tool

_WITH_TOOLS = with_capability("tools")


def _functions(side: Analysis) -> dict[str, Tool]:
    """Other kinds of tool have no one right translation."""
    return {tool.name: tool for tool in side.prompt.tools if tool.kind == "function"}


def _tools_change(sent: Analysis, got: Analysis) -> Change | None:
    """Where none may be called, they can be left out."""
    own, arrived = _functions(sent), _functions(got)
    narrowed = sent.prompt.tool_names or ([] if sent.prompt.tool_choice == "none" else list(own))
    for name in (name for name in narrowed if name in own):
        if name not in arrived:
            return shown(name), shown(list(arrived))
        if not holds(arrived[name].description, own[name].description):
            return f"the description {shown(own[name].description)}", shown(arrived[name].description)
    return None


def _tool_schemas(keywords: tuple[str, ...]) -> Aspect:
    def change(sent: Analysis, got: Analysis) -> Change | None:
        arrived = _functions(got)
        for name, tool in _functions(sent).items():
            if tool.parameters and tool.parameters.get("properties"):
                schema = arrived[name].parameters if name in arrived else None
                for loss in schema_losses(tool.parameters, schema, keywords, f"{name}."):
                    return loss
        return None

    def is_in(side: Analysis) -> bool:
        return any(next(schema_losses(tool.parameters, {}, MEANING), None) for tool in _functions(side).values())

    return Aspect(is_in, change, _WITH_TOOLS)


def _callable(prompt: Prompt) -> tuple[str, list[str]]:
    """Whether a call is due, and of which tools. That is all that a tool choice means."""
    names = [] if prompt.tool_choice == "none" else prompt.tool_names or [tool.name for tool in prompt.tools]
    return (prompt.tool_choice or "auto") if names else "none", sorted(names)


def _tool_choice_change(sent: Analysis, got: Analysis) -> Change | None:
    own, arrived = (
        f"{choice} of {shown(names)}" if names else choice
        for choice, names in map(_callable, (sent.prompt, got.prompt))
    )
    return None if own == arrived else (own, arrived)


def _limit_change(sent: Analysis, got: Analysis) -> Change | None:
    """A gateway may make room for reasoning, or for the least that the upstream takes."""
    own, arrived = sent.prompt.max_tokens or 0, got.prompt.max_tokens
    raised = arrived is not None and arrived > own
    fairly = sent.prompt.reasoning or (got.api is not None and arrived == got.api.min_tokens)
    return None if raised and fairly else unless_equal(own, arrived)


def _schema_change(sent: Analysis, got: Analysis) -> Change | None:
    """A forced tool with that schema is as good."""
    due, names = _callable(got.prompt)
    forced = [tool.parameters for tool in got.prompt.tools if due == "required" and names == [tool.name]]
    if (arrived := next(iter(forced), got.prompt.schema)) is None:
        return "a schema", "none"
    return next(schema_losses(sent.prompt.schema, arrived, MEANING), None)


def _reasoning_change(sent: Analysis, got: Analysis) -> Change | None:
    asked_to_show = sent.api is not None and "shown reasoning" in sent.api.places
    if got.prompt.reasoning or (got.prompt.hidden_reasoning and (sent.prompt.hidden_reasoning or not asked_to_show)):
        return None
    return "on", "without its words" if got.prompt.hidden_reasoning else "off"


def _sampling(name: str) -> Aspect:
    """Reasoning rules these out on some models. A gateway may hold them in 32 bits."""

    def value(side: Analysis) -> Any:
        found = get_field(side.prompt.source, side.api.field_of(name)) if side.api else MISSING
        return None if found is MISSING else found

    def change(sent: Analysis, got: Analysis) -> Change | None:
        own, arrived = value(sent), value(got)
        numbers = isinstance(own, int | float) and isinstance(arrived, int | float)
        fair = (
            got.prompt.reasoning
            or got.prompt.hidden_reasoning
            or (numbers and math.isclose(own, arrived, rel_tol=1e-6))
        )
        return None if fair else unless_equal(own, arrived)

    return Aspect(lambda sent: value(sent) is not None, change, lambda api: bool(api.field_of(name)))


def _flag(is_set: Callable[[Prompt], object], capability: str) -> Aspect:
    def change(_sent: Analysis, got: Analysis) -> Change | None:
        return None if is_set(got.prompt) else ("on", "off")

    return Aspect(lambda sent: is_set(sent.prompt), change, with_capability(capability))


REQUEST_ASPECTS = {
    **CONVERSATION_ASPECTS,
    "tools": Aspect(_functions, _tools_change, _WITH_TOOLS),
    "tool schemas": _tool_schemas(MEANING),
    "bounds in tool schemas": _tool_schemas(BOUNDS),
    "tool choice": Aspect(lambda sent: sent.prompt.tool_choice, _tool_choice_change, with_capability("forced_tools")),
    "ban on parallel calls": _flag(lambda prompt: prompt.parallel_calls is False, "single_call"),
    "strictness of tools": _flag(lambda prompt: any(tool.strict for tool in prompt.tools), "strict_tools"),
    "token limit": Aspect(lambda sent: sent.prompt.max_tokens, _limit_change),
    "stop sequences": each_kept(lambda side: side.prompt.stop, with_capability("stop")),
    "seed": same(lambda side: side.prompt.seed, with_capability("seed")),
    "number of choices": Aspect(
        lambda sent: sent.prompt.choices > 1,
        lambda sent, got: unless_equal(sent.prompt.choices, got.prompt.choices),
        with_capability("choices"),
    ),
    "request for log probabilities": same(lambda side: side.prompt.logprobs, with_capability("logprobs")),
    "request to reason": Aspect(lambda sent: sent.prompt.reasoning, _reasoning_change, with_capability("reasoning")),
    "request for JSON": Aspect(
        lambda sent: sent.prompt.json and not sent.prompt.schema,
        lambda _sent, got: None if got.prompt.json or got.prompt.tool_choice == "required" else ("on", "off"),
        with_capability("json_mode"),
    ),
    "answer's schema": Aspect(lambda sent: sent.prompt.schema, _schema_change, with_capability("json_schema")),
    "strictness of the answer's schema": Aspect(
        lambda sent: sent.prompt.schema and sent.prompt.strict,
        lambda _sent, got: None if got.prompt.strict else ("on", "off"),
        with_capability("json_schema"),
    ),
    **{name: _sampling(name) for name in ("temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty")},
}
