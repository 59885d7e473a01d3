"""Every alteration that the clients are tried on: some for each rule, and some for each field of a reply."""

from functools import cache

from msgspec.structs import replace

from llmaccept.mock.settings import DEFAULT_MODEL
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import Tool
from tests.clients.alterations import chat, content, every_api, gemini, messages, responses  # noqa: F401
from tests.clients.alterations.fields import field_alterations
from tests.clients.alterations.table import BY_RULE
from tests.clients.stage import NOTES, SOUND, Stage

_TOOL = Tool("read", "Read.", {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]})


def rehearse(api_name, stream, alteration):
    """The job's two exchanges without a client, and whether the alteration changed either."""
    api, turns = APIS[api_name], [Turn("user", "Read the note.")]
    stage = Stage(alteration, lambda name: {"name": _TOOL.name, "arguments": {"name": name}})
    prompt = Prompt(model=DEFAULT_MODEL, turns=turns, tools=[_TOOL], stream=stream, max_tokens=999)

    def ask():
        return stage.answer(api, replace(api.encode_request(prompt), headers=dict(api.headers)))

    first, call = ask(), stage.replies[0].calls[0]
    turns += [Turn("assistant", [call]), Turn("tool", [call.result(" ".join(NOTES.values()))])]
    return [first, ask()], stage.altered


@cache
def alterations(api, stream):
    """By name, those that change something on this API and in this mode."""
    named = [each for each in BY_RULE if each.concerns(api) and rehearse(api, stream, each)[1]]
    return {each.name: each for each in (SOUND, *named, *field_alterations(rehearse(api, stream, SOUND)[0]))}
