"""A prompt: what a client asks for, in no API's words."""

from typing import Literal

from msgspec import Struct

from llmaccept.wire.model.exchange import Json

ToolChoice = Literal["auto", "none", "required"]


class Image(Struct, frozen=True):
    media_type: str
    data: str  # base64, or the address of a remote image

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"

    @classmethod
    def from_url(cls, url: str) -> "Image":
        head, _, data = url.partition(";base64,")
        return cls(head.removeprefix("data:"), data) if data else cls("", url)


class Call(Struct):
    id: str
    name: str
    arguments: str  # JSON text
    signature: str = ""


class Thought(Struct):
    text: str
    signature: str = ""
    id: str = ""
    form: str = ""  # how its API spelled it, so that it goes back the same way


class Turn(Struct):
    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    images: list[Image] = []
    calls: list[Call] = []
    thoughts: list[Thought] = []
    signature: str = ""
    answers: Call | None = None  # for a tool's result: the call, of which an API may give only the id or the name


class Tool(Struct):
    name: str
    description: str = ""
    parameters: Json | None = None
    strict: bool = False


class Prompt(Struct, kw_only=True):
    model: str = ""
    system: str = ""
    turns: list[Turn] = []
    stream: bool = False
    usage: bool = True
    running_usage: bool = False
    max_tokens: int | None = None
    limit_counts_reasoning: bool = False  # as its API promises for this request
    temperature: float | None = None
    seed: int | None = None
    stop: list[str] = []
    choices: int = 1
    logprobs: int | None = None  # how many alternatives to give with each token
    echo: bool = False
    reasoning: bool = False
    tools: list[Tool] = []
    tool_choice: ToolChoice | None = None
    tool_names: list[str] = []  # the tools that the choice is narrowed to
    parallel_calls: bool | None = None
    json: bool = False
    schema: Json | None = None
    strict: bool = True  # whether the schema is a promise or a hint
    previous_id: str | None = None
    store: bool = True
    background: bool = False
    server_tools: bool = False  # tools that the server runs itself, in rounds that each have the token cap
    stored_tools: bool = False  # it continues something that the server keeps, which may offer more tools

    def lift_system(self) -> None:
        """Move an opening system turn to where APIs with a field of their own have it."""
        if not self.system and len(self.turns) > 1 and self.turns[0].role == "system":
            self.system = self.turns.pop(0).text

    def grouped_turns(self) -> list[list[Turn]]:
        """The turns, with neighbouring tool results together, for APIs that want those in one message."""
        groups: list[list[Turn]] = []
        for turn in self.turns:
            if groups and turn.role == groups[-1][0].role == "tool":
                groups[-1].append(turn)
            else:
                groups.append([turn])
        return groups

    def all_text(self) -> str:
        parts = [self.system]
        for turn in self.turns:
            parts += [turn.text, *(thought.text for thought in turn.thoughts)]
            parts += [f"{call.name} {call.arguments}" for call in turn.calls]
        parts += [f"{tool.name} {tool.description}" for tool in self.tools]
        return "\n".join(filter(None, parts))
