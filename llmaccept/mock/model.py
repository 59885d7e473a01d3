"""The pretend model. It knows no scenario: it says the prompt's words, goes on from there, and obeys the request."""

import base64
import hashlib
import random
import re
import secrets
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from llmaccept.mock.examples import example
from llmaccept.mock.tokens import count_tokens, tokenize
from llmaccept.wire.checks.markup import MARKUP
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.model.parts import Call, Document, Image, Reasoning
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Logprob, Reply, Usage
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.shape import json_text

MAX_OUTPUT_TOKENS = 131_072
_MAX_CHARACTERS = 16 << 20  # a log probability weighs as 16 of them
_ECHOED_TOKENS = 64
_CUSTOM_CHARACTERS = 20
_TOKENS_A_TURN, _TOKENS_A_FILE = 3, 85
WORDS = [
    "amber",
    "anchor",
    "autumn",
    "barley",
    "beacon",
    "birch",
    "breeze",
    "candle",
    "canyon",
    "cedar",
    "cloud",
    "copper",
    "coral",
    "crane",
    "dawn",
    "delta",
    "ember",
    "fern",
    "field",
    "flint",
    "forest",
    "garden",
    "glacier",
    "granite",
    "harbour",
    "hazel",
    "heron",
    "island",
    "ivy",
    "lantern",
    "lark",
    "linen",
    "maple",
    "marble",
    "meadow",
    "mist",
    "moss",
    "north",
    "ocean",
    "olive",
    "orchard",
    "otter",
    "pebble",
    "pine",
    "plum",
    "quartz",
    "rain",
    "reed",
    "river",
    "saffron",
    "shore",
    "silver",
    "slate",
    "sparrow",
    "spring",
    "stone",
    "summit",
    "thistle",
    "tide",
    "timber",
    "valley",
    "velvet",
    "willow",
    "winter",
]


def input_tokens(prompt: Prompt) -> int:
    files = sum(isinstance(part, Image | Document) for part in prompt.all_parts())
    schemas = "".join(json_text(tool.parameters) for _, tool in prompt.offered_tools())
    return count_tokens(prompt.all_text() + schemas) + _TOKENS_A_TURN * len(prompt.turns) + _TOKENS_A_FILE * files


def sign(text: str) -> str:
    return base64.b64encode(hashlib.blake2s(text.encode(), digest_size=18).digest()).decode()


def new_id() -> str:
    return secrets.token_hex(12)


def answer(prompt: Prompt, counted: int, raw: bool = False) -> Reply:
    """`counted` is the prompt's size in tokens. A `raw` prompt's turns are a batch, and not a conversation."""
    seed = 0 if prompt.temperature == 0 else secrets.randbits(64) if prompt.seed is None else prompt.seed
    files = [part.url for part in prompt.all_parts() if isinstance(part, Image | Document)]
    digest = sign(f"{seed} {prompt.all_text()} {files}")
    drafts = []
    for index in range(prompt.choices):
        turn = (
            prompt.turns[index * len(prompt.turns) // prompt.choices] if raw and prompt.turns else prompt.last_message
        )
        chance = random.Random(digest if prompt.temperature == 0 else f"{digest} {index}")
        drafts.append((_draft(prompt, turn.words, chance), turn.text if prompt.echo else ""))
    return finish(prompt, drafts, counted)


def finish(prompt: Prompt, drafts: list[tuple[Choice, str]], counted: int) -> Reply:
    """Hold what the model wants to say to the limits of the request. Each draft comes with the text to echo."""
    size = sum(len(choice.text) + len(echoed) for choice, echoed in drafts)
    if size * (1 if prompt.logprobs is None else 16 * (prompt.logprobs + 1)) > _MAX_CHARACTERS:
        raise ApiError(400, "The reply to this request would be too large for the mock.", "invalid_value")
    usage = Usage(counted, 0)
    for choice, echoed in drafts:
        _apply_limits(prompt, choice, usage)
        if prompt.hidden_reasoning:
            _hide_reasoning(prompt, choice)
        if echoed:
            choice.text = echoed + choice.text
        if prompt.logprobs is not None:
            choice.logprobs = [Logprob(token, -len(token) / 8, prompt.logprobs) for token in tokenize(choice.text)]
    return Reply(new_id(), prompt.model, [choice for choice, _ in drafts], usage)


def _draft(prompt: Prompt, said: str, chance: random.Random) -> Choice:
    choice, said = Choice(), MARKUP.sub("", said)
    own_words = iter(reversed(re.findall(r"\w+", said[-400:])[-8:]))
    words = chain(own_words, _endless(chance))
    # Reasoning has its own source of chance, so that asking for it does not change the answer.
    thinking = random.Random(chance.random())
    if prompt.reasoning or prompt.hidden_reasoning:
        choice.parts.append(Reasoning("Thinking of " + " ".join(thinking.choices(WORDS, k=8)) + "."))
    asked = re.search(r"\b(\d{1,6}) words", said[:1000] + said[-1000:])
    most = prompt.max_tokens or MAX_OUTPUT_TOKENS
    if tools := _tools_to_call(prompt, said):
        choice.text = next((turn.text for turn in reversed(prompt.turns) if turn.calls), "")  # it keeps to its habit
        for namespace, tool in tools:
            call = Call(f"call_{new_id()}", tool.name, "", namespace=namespace)
            if tool.kind == "custom":
                schema = tool.input_schema()
                schema["minLength"] = 1 if "pattern" in schema else _CUSTOM_CHARACTERS
                call.kind, call.arguments = "custom", example(schema, words.__next__, chance)
            else:
                call.arguments = json_text(
                    example({"type": "object", **(tool.parameters or {})}, words.__next__, chance)
                )
            choice.parts.append(call)
    elif prompt.json:
        schema = prompt.schema or {"type": "object", "required": ["answer"]}
        passage = [" ".join(islice(_endless(chance), min(int(asked[1]), most)))] if asked else []
        choice.text = json_text(example(schema, chain(passage, words).__next__, chance))
    else:
        echoed = "".join(tokenize(said[: _ECHOED_TOKENS * 16].strip())[:_ECHOED_TOKENS])
        count = min(int(asked[1]) if asked else chance.randint(18, 26), most)
        choice.text = " ".join([echoed, *islice(_endless(chance), min(count, MAX_OUTPUT_TOKENS // prompt.choices))])
        choice.text = choice.text.lstrip() + "."
    return choice


def _hide_reasoning(prompt: Prompt, choice: Choice) -> None:
    """A prompt that asks for reasoning still gets its signature."""
    for thought in choice.thoughts:
        thought.text = ""
    if not prompt.reasoning:
        choice.remove(Reasoning)


def _endless(chance: random.Random) -> Iterator[str]:
    while True:
        yield from chance.sample(WORDS, 32)


def _tools_to_call(prompt: Prompt, said: str) -> list[tuple[str, Tool]]:
    """Each after its namespace."""
    if prompt.tool_choice == "none":
        return []
    allowed = [
        (namespace, tool)
        for namespace, tool in prompt.offered_tools()
        if tool.kind != "provider" and (not prompt.tool_names or {tool.name, namespace} & set(prompt.tool_names))
    ]
    if prompt.tool_choice == "required" and not allowed and prompt.has_provider_tools():
        raise ApiError(400, "The mock has no tools of its own, so none can be forced.", "invalid_value", "tool_choice")
    # A gateway may make a user's turn of an agent's closing note, so the whole run of those counts.
    unanswered = takewhile(lambda turn: turn.role != "assistant", reversed(prompt.turns))
    said = " ".join([said, *(turn.text for turn in unanswered if turn.role == "user")])
    named = [] if prompt.last_message.results else [each for each in allowed if _names(said, each[1].name)]
    tools = named or (allowed[:1] if prompt.tool_choice == "required" else [])
    return tools[:1] if prompt.parallel_calls is False else tools


def _names(text: str, tool_name: str) -> bool:
    written = re.escape(tool_name).replace("_", "[_ ]")
    return re.search(rf"(?<!\w){written}(?!\w)", text, re.IGNORECASE) is not None


def _apply_limits(prompt: Prompt, choice: Choice, usage: Usage) -> None:
    left = MAX_OUTPUT_TOKENS if prompt.max_tokens is None else prompt.max_tokens
    choice.finish = "tool_calls" if choice.calls else "stop"

    def spend(text: str) -> str:
        nonlocal left
        tokens = tokenize(text)
        if len(tokens) > left:
            tokens, choice.finish = tokens[:left], "length"
        left -= len(tokens)
        usage.output += len(tokens)
        return "".join(tokens)

    for thought in choice.thoughts:
        thought.text = spend(thought.text)
        thought.signature = sign(thought.text)
        usage.reasoning += count_tokens(thought.text)
    reachable = "".join(tokenize(choice.text)[:left]) if prompt.stop else ""
    if stops := [(reachable.find(stop), stop) for stop in prompt.stop if stop and stop in reachable]:
        at, choice.stop_sequence = min(stops)
        choice.text, choice.finish = choice.text[:at], "stop"
        choice.remove(Call)
    choice.text = spend(choice.text)
    for call in choice.calls:
        call.arguments = spend(call.arguments)
        call.signature = sign(call.name) if choice.thoughts else ""
    choice.parts = [part for part in choice.parts if not isinstance(part, Call) or part.arguments]
    if not left and choice.finish == "stop" and not choice.stop_sequence:
        choice.finish = "length"  # no token was left for the end of the turn
