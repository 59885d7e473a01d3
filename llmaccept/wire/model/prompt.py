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

    def capabilities(self) -> list[str]:
        """What an API and a server must have to take this prompt."""
        used = {
            "system_prompt": self.system,
            "history": len(self.turns) > 1,
            "temperature": self.temperature is not None,
            "seed": self.seed is not None,
            "stop": self.stop,
            "choices": self.choices > 1,
            "logprobs": self.logprobs is not None,
            "echo": self.echo,
            "reasoning": self.reasoning,
            "steady_reasoning": self.reasoning and self.temperature is not None,
            "tools": self.tools,
            "strict_tools": any(tool.strict for tool in self.tools),
            "single_call": self.parallel_calls is False,
            "images": any(turn.images for turn in self.turns),
            "json_mode": self.json and self.schema is None,
            "json_schema": self.schema is not None,
            "chained_responses": self.previous_id,
        }
        return [name for name, value in used.items() if value]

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


CAPABILITIES = {
    "system_prompt": "system prompts",
    "history": "conversation history",
    "temperature": "temperature",
    "seed": "seeds",
    "stop": "stop sequences",
    "choices": "several choices",
    "logprobs": "log probabilities",
    "echo": "echo",
    "reasoning": "reasoning",
    "steady_reasoning": "reasoning at a set temperature",
    "tools": "tools",
    "strict_tools": "strict tools",
    "single_call": "a ban on parallel calls",
    "images": "images",
    "json_mode": "JSON mode",
    "json_schema": "JSON schemas",
    "stored_responses": "stored responses",
    "chained_responses": "chained responses",
    "token_counting": "token counting",
    "embeddings": "embeddings",
    "model_list": "a model list",
    "health": "a health route",
    "cors": "CORS",
    "key": "an API key",
}
