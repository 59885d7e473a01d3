"""Alterations of what the model says, and of the counts."""

from llmaccept.wire.model.parts import Call, Reasoning, Text
from tests.clients.alterations.table import BY_RULE, reply
from tests.clients.stage import Alteration


def _unsigned(said):
    said.first.remove(Reasoning)
    for call in said.calls:
        call.signature = ""


UNSIGNED = Alteration("no reasoning, and no signature", reply=_unsigned)  # as most servers answer
BY_RULE.append(UNSIGNED)


@reply("two calls with one id", calls=2)
def _(said):
    for call in said.calls:
        call.id = said.calls[0].id


@reply("arguments that never close", "chat responses messages")
def _(said):
    for call in said.calls:
        call.arguments = call.arguments.removesuffix("}")


@reply("arguments that miss the schema")
def _(said):
    for call in said.calls:
        call.arguments = "{}"


@reply("a tool that was not offered", unsigned=True)
def _(said):
    for call in said.calls:
        call.name = "open_sesame"


def _as_text(template):
    def change(said):
        for call in said.calls:
            said.first.remove(Call)
            said.first.text, said.first.finish = template % (call.name, call.arguments), "stop"

    return change


reply("a call as JSON in the text")(_as_text('{"name": "%s", "arguments": %s}'))
reply("a call as markup in the text")(_as_text('<tool_call>{"name": "%s", "arguments": %s}</tool_call>'))


@reply("a call, and a copy of it as markup")
def _(said):
    for call in said.calls:
        said.first.text = f'<tool_call>{{"name": "{call.name}", "arguments": {call.arguments}}}</tool_call>'


@reply("a lost call")
def _(said):
    said.first.remove(Call)


@reply("an end token in the text")
def _(said):
    said.first.text = said.text and said.text + "<|im_end|>"


@reply("broken characters")
def _(said):
    said.first.text = said.text.encode().decode("ascii", "replace")


@reply("no answer")
def _(said):
    said.first.text = ""


@reply("an empty block before a call", "messages")
def _(said):
    said.first.parts[1:1] = [Text("")] if said.calls else []


@reply("no input tokens")
def _(said):
    said.usage.input = 0


@reply("no output tokens")
def _(said):
    said.usage.output = said.usage.reasoning = 0


@reply("too few output tokens")
def _(said):
    said.usage.output, said.usage.reasoning = 1, 0


@reply("too few input tokens", "chat responses gemini")  # a request that may be compacted has no least count
def _(said):
    said.usage.input = 1


@reply("more cached tokens than input", "chat responses gemini")
def _(said):
    said.usage.cached = said.usage.input + 1


@reply("more reasoning tokens than output", "chat responses")
def _(said):
    said.usage.reasoning = said.usage.output + 1
