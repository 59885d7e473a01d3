"""A tool's definition, in the fields that most APIs give it."""

from llmaccept.wire.fields import pop_field
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.tools import Tool, ToolKind


def encode_definition(tool: Tool, schema_field: str = "parameters") -> Json:
    fields = {"name": tool.name, "description": tool.description, schema_field: tool.parameters, "strict": tool.strict}
    return {name: value for name, value in fields.items() if value}


def decode_definition(kind: ToolKind, fields: Json, schema_field: str = "parameters") -> Tool:
    """The tool's `extra` is what is left of the fields."""
    extra = dict(fields)
    name, description = pop_field(extra, "name", ""), pop_field(extra, "description", "")
    parameters = pop_field(extra, schema_field, Json()) or None
    return Tool(name, description, parameters, pop_field(extra, "strict", False), kind, extra=extra)
