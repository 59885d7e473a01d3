"""Tools and output formats, as Chat and Responses both describe them."""

from msgspec import Struct

from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.tools import Tool, ToolKind, with_namespaces
from llmaccept.wire.shape import Name


class Function(Struct):
    """The shape of a tool's definition."""

    name: Name
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None


class Format(Struct):
    """The shape of a request for JSON."""

    type: str = ""
    schema: Json | None = None
    strict: bool | None = None

    def apply(self, prompt: Prompt) -> None:
        prompt.json, prompt.schema, prompt.strict = True, self.schema, bool(self.strict)


def encode_schema(prompt: Prompt) -> Json:
    return {"name": "answer", "schema": prompt.schema, "strict": prompt.strict}


def tool_kind(tools: list[Tool], name: str) -> ToolKind:
    """For the tool that a choice names."""
    return next((tool.kind for _, tool in with_namespaces(tools) if tool.name == name), "function")
