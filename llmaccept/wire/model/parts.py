"""The parts that turns and replies are made of, in the order in which they came.

A part's `extra` has the fields that are not modelled, such as an item's id or `cache_control`. Where the part came in a
form that the model cannot say, `extra` has that form, and an encoder prefers it.
"""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from llmaccept.wire.fields import pop_field
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.tools import CUSTOM_INPUT, Tool, flat_name, full_name
from llmaccept.wire.shape import json_text, parse_object

CallKind = Literal["function", "custom"]


class _Part(Struct, kw_only=True, tag=True, omit_defaults=True):
    extra: Json = {}


class Text(_Part):
    """Words for the model, or from it."""

    text: str
    refusal: bool = False
    message: Json | None = None  # where a turn has several messages: the fields of the one that this part opens


class _Media(_Part):
    media_type: str = ""
    data: str = ""  # base64
    address: str = ""  # in place of the data. With neither, `extra` names a file that the provider keeps.

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}" if self.data else self.address


class Image(_Media):
    """A picture."""


class Document(_Media):
    """Any other file, such as a PDF."""

    text: str = ""  # if it is given as plain text
    name: str | None = None  # which OpenAI wants beside the data


class Reasoning(_Part):
    """What the model thought. It may show only as its signature."""

    text: str
    signature: str = ""


class Call(_Part):
    """The model's call of a tool that the client runs."""

    id: str
    name: str
    arguments: str  # JSON text, or any text for a custom tool
    signature: str = ""
    kind: CallKind = "function"
    namespace: str = ""

    @property
    def input(self) -> Json | None:
        """The arguments as an object, unless they are broken. A custom tool's text is the one field "input"."""
        return {CUSTOM_INPUT: self.arguments} if self.kind == "custom" else parse_object(self.arguments)

    @property
    def full_name(self) -> str:
        return full_name(self.namespace, self.name)

    def as_function(self) -> "Call":
        """For an API with neither namespaces nor custom tools."""
        arguments = json_text(self.input) if self.kind == "custom" else self.arguments
        return Call(self.id, flat_name(self.namespace, self.name), arguments, self.signature, extra=self.extra)

    def result(self, text: str) -> "ToolResult":
        return ToolResult(self.id, [Text(text)], flat_name(self.namespace, self.name), self.kind)


class Opaque(_Part):
    """Whatever else an API has, such as a provider's own call. It goes back unchanged."""

    value: Any
    tools: list[Tool] = []  # those that it adds to the offer
    called: str = ""  # the provider's tool, if it is a call of one


class HasParts:
    """Views of a list of parts, by kind."""

    __slots__ = ()
    parts: list["Part"]

    @property
    def text(self) -> str:
        return "".join([part.text for part in self.parts if type(part) is Text and not part.refusal])

    @text.setter
    def text(self, text: str) -> None:
        """One part takes the place of the first text, or else goes after any reasoning."""
        said = [at for at, part in enumerate(self.parts) if type(part) is Text and not part.refusal]
        place = said[0] if said else len(self.thoughts)
        self.parts[:] = [part for at, part in enumerate(self.parts) if at not in said]
        self.parts[place:place] = [Text(text)] if text else []

    @property
    def refusal(self) -> str:
        return "".join([part.text for part in self.parts if type(part) is Text and part.refusal])

    @property
    def reasoning(self) -> str:
        return "".join([part.text for part in self.parts if type(part) is Reasoning])

    @property
    def thoughts(self) -> list[Reasoning]:
        return [part for part in self.parts if type(part) is Reasoning]

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if type(part) is Call]

    @property
    def provider_calls(self) -> list[str]:
        """By the names of their tools."""
        return [part.called for part in self.parts if type(part) is Opaque and part.called]

    @property
    def results(self) -> list["ToolResult"]:
        return [part for part in self.parts if type(part) is ToolResult]

    def all_parts(self) -> list["Part"]:
        """Those inside tool results too."""
        return [each for part in self.parts for each in (part.parts if type(part) is ToolResult else (part,))]

    def remove(self, kind: type) -> None:
        self.parts[:] = [part for part in self.parts if type(part) is not kind]


class ToolResult(_Part, HasParts):
    """What the client answers to a call. An API may give only the call's id, or only its name."""

    call_id: str
    parts: list["Part"] = []
    name: str = ""
    kind: CallKind = "function"


Part = Text | Image | Document | Reasoning | Call | ToolResult | Opaque


def media_fields(url: str) -> tuple[str, str, str]:
    """The media type, the data and the address, for an image or a document."""
    head, _, data = url.partition(";base64,")
    return (head.removeprefix("data:"), data, "") if data and head.startswith("data:") else ("", "", url)


def encode_content(parts: list[Part], encode_part: Callable[[Part], Any]) -> str | list[Any]:
    """A plain string if that says all that the parts do, or else a list."""
    match parts:
        case []:
            return ""
        case [Text(text, False) as part] if not part.extra:
            return text
    return list(map(encode_part, parts))


def pop_content(fields: Json, name: str, decode_part: Callable[[Any], Part]) -> list[Part]:
    """From a field that is a string or a list."""
    if text := pop_field(fields, name, ""):
        return [Text(text)]
    return list(map(decode_part, pop_field(fields, name, list[Any]())))
