"""Settings for the requests that follow."""

import base64
import mimetypes
from pathlib import Path
from typing import Annotated, Literal

from llmaccept.api import Conversation, Table, Turn
from llmaccept.errors import CannotRun
from llmaccept.suite.language.arguments import Value, one_of
from llmaccept.suite.scenario.definitions import setting
from llmaccept.userfiles import read_bytes
from llmaccept.wire.capabilities import CAPABILITIES
from llmaccept.wire.model.parts import Image, Text
from llmaccept.wire.model.samples import blank_page, red_square

CapabilityName = Annotated[str, one_of({name: name for name in CAPABILITIES}, "capability")]
SamplingName = Literal["top_p", "top_k", "frequency_penalty", "presence_penalty"]


@setting("the server has {capability}")
def server_has(talk: Conversation, capability: CapabilityName) -> None:
    """Given the server has "tools"
    # Skips the scenario if a probe shows that it has not. Without this step, a refusal fails it.
    """
    talk.next.need(capability, probing=True)


@setting("the system prompt is {text}")
def system_prompt(talk: Conversation, text: str) -> None:
    '''Given the system prompt is "You are a terse assistant."'''
    talk.prompt.system = text


@setting("the system prompt has another part, {text}")
def system_part(talk: Conversation, text: str) -> None:
    '''Given the system prompt has another part, "Answer in French."'''
    before = talk.prompt.instructions
    talk.prompt.instructions = Turn("system", [*(before.parts if before else ()), Text(text)])


@setting("the conversation so far is", columns=("role", "text"))
def history(talk: Conversation, rows: Table) -> None:
    """Given the conversation so far is:
    | role      | text            |
    | user      | My name is Ada. |
    | assistant | Hello, Ada.     |
    """
    if odd := [row["role"] for row in rows if row["role"].lower() not in ("user", "assistant")]:
        raise CannotRun(f'A role is "user" or "assistant", not "{odd[0]}".')
    talk.prompt.turns = [Turn("user" if row["role"].lower() == "user" else "assistant", row["text"]) for row in rows]


@setting("I attach (an image|the image {path})")
def attach_image(talk: Conversation, path: Path | None = None) -> None:
    """Given I attach an image
    # A red square. For a file beside the feature: I attach the image "cat.png"
    """
    if path:
        media_type = mimetypes.guess_type(path)[0] or "image/png"
        talk.next.attachments = [*talk.next.attachments, Image(media_type, base64.b64encode(read_bytes(path)).decode())]
    else:
        talk.next.attachments = [*talk.next.attachments, red_square()]


@setting("I attach a PDF")
def attach_pdf(talk: Conversation) -> None:
    """Given I attach a PDF
    # One blank page.
    """
    talk.next.need_in_api("documents", lambda api: "documents" in api.places)
    talk.next.attachments = [*talk.next.attachments, blank_page()]


@setting("the model is {name}")
def model(talk: Conversation, name: str) -> None:
    '''Given the model is "another-model"'''
    talk.prompt.model = name


@setting("the token limit is {limit}[[,] {exact}]")
def token_limit(talk: Conversation, limit: int, exact: Literal["including reasoning"] | None = None) -> None:
    """Given the token limit is 64
    Given the token limit is 16, including reasoning
    # The default is 256. A model that reasons gets an allowance on top, unless the limit includes that.
    """
    talk.prompt.max_tokens, talk.next.limit_includes_reasoning = limit, bool(exact)


@setting("the temperature is {temperature}")
def set_temperature(talk: Conversation, temperature: float) -> None:
    """Given the temperature is 0.7"""
    talk.prompt.temperature = temperature


@setting("the setting {name} is {value}")
def set_sampling(talk: Conversation, name: SamplingName, value: Value) -> None:
    """Given the setting top_k is 40
    # Or top_p, frequency_penalty or presence_penalty, wherever the API has it.
    """
    talk.next.need_in_api(name, lambda api: api.field_of(name))
    talk.next.set_field(talk.api.field_of(name), value)


@setting("answers are as repeatable as the server allows")
def repeatable(talk: Conversation) -> None:
    """Given answers are as repeatable as the server allows
    # Temperature 0, where the server takes a temperature.
    """
    talk.next.repeatable = True


@setting("the seed is {seed}")
def set_seed(talk: Conversation, seed: int) -> None:
    """Given the seed is 7"""
    talk.prompt.seed = seed


@setting("(the|a|another) stop sequence is {text}")
def stop_sequence(talk: Conversation, text: str) -> None:
    '''Given the stop sequence is "END"'''
    talk.prompt.stop = [*talk.prompt.stop, text]


@setting("I want {count} choice[s]")
def want_choices(talk: Conversation, count: int) -> None:
    """Given I want 3 choices"""
    talk.prompt.choices = count


@setting("I want {extra}")
def want(talk: Conversation, extra: Literal["reasoning", "log probabilities", "the prompt echoed"]) -> None:
    """Given I want reasoning
    Given I want log probabilities
    Given I want the prompt echoed
    """
    if extra == "reasoning":
        talk.prompt.reasoning = True
    elif extra == "the prompt echoed":
        talk.prompt.echo = True
    else:
        talk.prompt.logprobs = 2
