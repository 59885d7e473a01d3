"""Functions and output formats, as Chat and Responses both describe them."""

from msgspec import Struct

from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt, Tool
from llmaccept.wire.shape import Name, given


class Function(Struct):
    name: Name
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None

    def tool(self) -> Tool:
        return Tool(self.name, self.description or "", self.parameters, bool(self.strict))


class Format(Struct):
    type: str = ""
    schema: Json | None = None
    strict: bool | None = None

    def apply(self, prompt: Prompt) -> None:
        prompt.json, prompt.schema, prompt.strict = True, self.schema, bool(self.strict)


def encode_function(tool: Tool) -> Json:
    return given(
        name=tool.name, description=tool.description or None, parameters=tool.parameters, strict=tool.strict or None
    )


def encode_schema(prompt: Prompt) -> Json:
    return {"name": "answer", "schema": prompt.schema, "strict": prompt.strict}
