"""A prompt: what a client asks for, in no API's words."""

import re
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, Document, HasParts, Opaque, Part, Reasoning, Text
from llmaccept.wire.model.tools import Tool, ToolChoice, with_namespaces

MAX_CHOICES = 128
Role = Literal["system", "developer", "user", "assistant", "tool"]
_NAMES_TOOLS = re.compile(r"(?:\w+_)?(?:tools?|functions)|mcp_servers")


@dataclass(init=False)
class Turn(HasParts):
    """A role and its parts. A tool turn holds only results. Those that come beside other parts are in a user turn."""

    role: Role
    parts: list[Part]
    extra: Json

    def __init__(self, role: Role, parts: str | list[Part], extra: Json | None = None) -> None:
        self.role = role
        self.parts = [Text(parts)] if isinstance(parts, str) else parts
        self.extra = extra or {}

    @property
    def is_system(self) -> bool:
        return self.role in ("system", "developer")

    @property
    def words(self) -> str:
        """Its text, and that of its tool results."""
        return "\n".join([part.text for part in self.all_parts() if type(part) is Text])


class Prompt(Struct, kw_only=True):
    """A conversation, the tools on offer, and the settings."""

    model: str = ""
    instructions: Turn | None = None  # the system prompt
    turns: list[Turn] = []
    stream: bool = False
    usage: bool = True
    running_usage: bool = False
    max_tokens: int | None = None
    limit_counts_reasoning: bool = False  # as its API promises for this request
    limit_slack: int = 0  # by how many tokens its vendor's own count may pass the limit
    temperature: float | None = None
    seed: int | None = None
    stop: list[str] = []
    choices: int = 1
    logprobs: int | None = None  # how many alternatives to give with each token
    echo: bool = False
    reasoning: bool = False
    reasoning_budget: int | None = None  # in tokens; 0 leaves it to the model
    hidden_reasoning: bool = False  # the model reasons, but its words are left out
    tools: list[Tool] = []
    tool_choice: ToolChoice | None = None
    tool_names: list[str] = []  # the tools that the choice is narrowed to
    parallel_calls: bool | None = None
    json: bool = False
    schema: Json | None = None
    strict: bool = True  # whether the schema is a promise or a hint
    previous_id: str | None = None
    thread: str | None = None  # the id of the reply that it goes on from, or "" to begin one
    store: bool = True
    background: bool = False
    may_be_compacted: bool = False  # the server may put a summary in place of earlier turns
    integer_enums: bool = False  # the reply is to have numbers in place of names
    hidden_tools: bool = False  # it may offer more tools, such as those of something that the server keeps
    source: Json | None = None  # the body that it was decoded from, for the settings that are not modelled

    @property
    def system(self) -> str:
        return self.instructions.text if self.instructions else ""

    @system.setter
    def system(self, text: str) -> None:
        self.instructions = Turn("system", text) if text else None

    @property
    def last_message(self) -> Turn:
        """What the model is to answer. Agents may put notes of their own after it."""
        said = (turn for turn in reversed(self.turns) if not turn.is_system and not _is_opaque(turn))
        return next(said, self.turns[-1] if self.turns else Turn("user", []))

    def all_parts(self) -> list[Part]:
        return [part for turn in (self.instructions, *self.turns) if turn for part in turn.all_parts()]

    def offered_tools(self) -> list[tuple[str, Tool]]:
        """Each after its namespace, also those that a part adds."""
        added = [tool for turn in self.turns for part in turn.parts if type(part) is Opaque for tool in part.tools]
        return list(with_namespaces([*self.tools, *added]))

    def may_offer_more(self) -> bool:
        """Whether anything that was not understood may offer tools."""
        unread = [part.value for part in self.all_parts() if type(part) is Opaque and not part.tools]
        unread += [turn.extra for turn in (self.instructions, *self.turns) if turn]
        names = [name for fields in unread if isinstance(fields, dict) for name, value in fields.items() if value]
        names += [name for name, value in (self.source or {}).items() if value and name != "tools"]
        return self.hidden_tools or any(map(_NAMES_TOOLS.fullmatch, names))

    def has_provider_tools(self) -> bool:
        """The server may run those in several rounds, each with the token limit."""
        return any(tool.kind == "provider" for tool in self.tools)

    def all_text(self) -> str:
        texts = []
        for part in self.all_parts():
            if isinstance(part, Text | Reasoning | Document):
                texts.append(part.text)
            elif isinstance(part, Call):
                texts.append(f"{part.name} {part.arguments}")
        namespaces = [tool for tool in self.tools if tool.kind == "namespace"]
        texts += [f"{tool.name} {tool.description}" for tool in namespaces + [each for _, each in self.offered_tools()]]
        return "\n".join(filter(None, texts))


def _is_opaque(turn: Turn) -> bool:
    return bool(turn.parts) and all(type(part) is Opaque for part in turn.parts)
