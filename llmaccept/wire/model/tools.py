"""The tools that a prompt offers."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from llmaccept.wire.fields import as_object
from llmaccept.wire.model.exchange import Json

# A custom tool takes free-form text. A namespace groups tools. The provider defines its own, and often runs them.
ToolKind = Literal["function", "custom", "namespace", "provider"]
ToolChoice = Literal["auto", "none", "required"]
CUSTOM_INPUT = "input"  # the one parameter of a custom tool, on an API that has only functions


class Tool(Struct):
    """Something that the model may call."""

    name: str
    description: str = ""
    parameters: Json | None = None
    strict: bool = False
    kind: ToolKind = "function"
    members: list["Tool"] = []  # of a namespace
    extra: Json = {}

    def input_schema(self) -> Json:
        """For a custom tool's text. Of the grammars, it can say only a regular expression."""
        grammar = as_object(as_object(self.extra.get("custom", self.extra)).get("format"))
        match as_object(grammar.get("grammar", grammar)):
            case {"syntax": "regex", "definition": str(pattern)}:
                return {"type": "string", "pattern": f"^(?:{pattern})$"}
        return {"type": "string"}

    def as_function(self) -> "Tool":
        """For an API without custom tools."""
        if self.kind != "custom":
            return self
        schema = {"type": "object", "properties": {CUSTOM_INPUT: {"type": "string"}}, "required": [CUSTOM_INPUT]}
        return Tool(self.name, self.description, schema)


def with_namespaces(tools: list[Tool]) -> Iterator[tuple[str, Tool]]:
    """Each tool that can be called, after the name of its namespace, if it has one."""
    for tool in tools:
        if tool.kind == "namespace":
            yield from ((tool.name, member) for member in tool.members)
        else:
            yield "", tool


def full_name(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


def flat_name(namespace: str, name: str) -> str:
    """For an API without namespaces."""
    return f"{namespace}__{name}" if namespace else name


def flattened(tools: list[Tool]) -> list[Tool]:
    """For an API without namespaces."""
    return [
        replace(tool, name=flat_name(space, tool.name)) if space else tool for space, tool in with_namespaces(tools)
    ]


def flat_names(tools: list[Tool], names: list[str]) -> list[str]:
    """Those of a tool choice, for an API without namespaces."""
    members = [(space, tool.name) for space, tool in with_namespaces(tools)]
    return [flat for name in names for flat in [flat_name(*each) for each in members if name in each] or [name]]
