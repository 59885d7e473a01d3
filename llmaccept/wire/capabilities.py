"""The capabilities: what each is called, which prompts use it, and how to probe for it.

An API lists those that it has. Targets and histories hold their names, so those never change.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from llmaccept.wire.model.parts import Image, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.samples import red_square
from llmaccept.wire.model.tools import Tool

PROBE_SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}
PLAIN_QUESTION = "Say OK."
_SUM, _COLOUR = "What is 17 times 23? Give only the number.", "Name this colour."
_TOOL, _STRICT_TOOL = (Tool("report", "Report a result.", PROBE_SCHEMA, strict) for strict in (False, True))

# A request of its own kind. "follow_up" and "retrieve" name the reply to the control.
RouteProbe = Literal["follow_up", "retrieve", "count", "embed", "models", "health", "preflight"]


@dataclass(frozen=True)
class SettingProbe:
    """A question with these fields of the prompt set. Its control is the same question without them."""

    settings: Mapping[str, Any]
    question: str = PLAIN_QUESTION
    builds_on: "Capability | None" = None  # the control has that one's settings
    other_way: Mapping[str, Any] | None = None  # more settings, with which a server may take it after all


@dataclass(frozen=True)
class Capability:
    """Something that an API may have, and a server may lack."""

    name: str
    title: str
    used_by: Callable[[Prompt], object] = lambda _prompt: False
    probe: SettingProbe | RouteProbe | None = None  # without one, a server is taken to have it


_REASONING = Capability("reasoning", "reasoning", lambda p: p.reasoning, SettingProbe({"reasoning": True}, _SUM))
_TOOLS = Capability("tools", "tools", lambda p: p.tools, SettingProbe({"tools": [_TOOL]}))
# fmt: off
_TABLE = (
    Capability("system_prompt", "system prompts", lambda p: p.instructions),
    Capability("history", "conversation history", lambda p: len(p.turns) > 1),
    Capability("temperature", "temperature", lambda p: p.temperature is not None, SettingProbe({"temperature": 0.0})),
    Capability("seed", "seeds", lambda p: p.seed is not None, SettingProbe({"seed": 1})),
    Capability("stop", "stop sequences", lambda p: p.stop, SettingProbe({"stop": ["END"]})),
    Capability("choices", "several choices", lambda p: p.choices > 1, SettingProbe({"choices": 2})),
    Capability("logprobs", "log probabilities", lambda p: p.logprobs is not None, SettingProbe({"logprobs": 2})),
    Capability("echo", "echo", lambda p: p.echo, SettingProbe({"echo": True})),
    _REASONING,
    Capability("steady_reasoning", "reasoning at a set temperature",
               lambda p: p.reasoning and p.temperature is not None,
               SettingProbe({"temperature": 0.0}, _SUM, builds_on=_REASONING)),
    _TOOLS,
    Capability("forced_tools", "forced tool calls", lambda p: p.tool_choice == "required",
               SettingProbe({"tool_choice": "required"}, builds_on=_TOOLS, other_way={"tool_names": [_TOOL.name]})),
    Capability("strict_tools", "strict tools", lambda p: any(tool.strict for tool in p.tools),
               SettingProbe({"tools": [_STRICT_TOOL]}, builds_on=_TOOLS)),
    Capability("single_call", "a ban on parallel calls", lambda p: p.parallel_calls is False,
               SettingProbe({"parallel_calls": False}, builds_on=_TOOLS)),
    Capability("images", "images", lambda p: Image in map(type, p.all_parts()),
               SettingProbe({"turns": [Turn("user", [Text(_COLOUR), red_square()])]}, _COLOUR)),
    Capability("json_mode", "JSON mode", lambda p: p.json and p.schema is None,
               SettingProbe({"json": True}, "Say OK in JSON.")),
    Capability("json_schema", "JSON schemas", lambda p: p.schema is not None,
               SettingProbe({"json": True, "schema": PROBE_SCHEMA})),
    Capability("stored_responses", "stored responses", probe="retrieve"),
    Capability("chained_responses", "chained responses", lambda p: p.previous_id, "follow_up"),
    Capability("token_counting", "token counting", probe="count"),
    Capability("embeddings", "embeddings", probe="embed"),
    Capability("model_list", "a model list", probe="models"),
    Capability("health", "a health route", probe="health"),
    Capability("cors", "CORS", probe="preflight"),
    Capability("key", "an API key"),
)
# fmt: on
CAPABILITIES = {capability.name: capability for capability in _TABLE}


def capabilities_used(prompt: Prompt) -> list[str]:
    """What an API and a server must have to take this prompt."""
    return [capability.name for capability in _TABLE if capability.used_by(prompt)]


def opt_in(*names: str) -> frozenset[str]:
    """For an API's list. A name that the table lacks raises KeyError."""
    return frozenset(CAPABILITIES[name].name for name in " ".join(names).split())
