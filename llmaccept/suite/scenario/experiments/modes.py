"""Whether a request gives the same reply streamed and not."""

from typing import Any

from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch
from llmaccept.wire import rules
from llmaccept.wire.findings import quote
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.shape import ABSENT

_ROUNDS = 4


def compare_modes(talk: Conversation) -> None:
    """One equal pair passes. A difference counts only if the server shows that it repeats itself."""
    if not (talk.choice.text.strip() or talk.choice.calls or talk.choice.reasoning):
        talk.doubt("the answer is empty, so there is nothing to compare")
    stream = talk.prompt.stream
    seen: dict[bool, list[dict[str, Any]]] = {stream: [_aspects(talk.reply)], not stream: []}
    for done in range(_ROUNDS):
        for mode in (not stream, stream) if done else (not stream,):
            seen[mode].append(_aspects(talk.control(stream=mode).reply))
            if any(not _differences(unstreamed, streamed) for unstreamed in seen[False] for streamed in seen[True]):
                return
    unstreamed, streamed = seen[False][-1], seen[True][-1]
    differing = _differences(unstreamed, streamed)
    for aspect in differing:
        steady = [all(each[aspect] == seen[mode][0][aspect] for each in seen[mode]) for mode in (False, True)]
        # The reasons and counts of two different texts may differ too, so the first difference decides.
        if all(steady) or (steady[0] and aspect == differing[0]):
            shown = _from_first_difference(unstreamed[aspect], streamed[aspect])
            raise Mismatch(f"{shown[0]} as when unstreamed", f"{shown[1]} when streamed", rules.STREAM_DIFFERS, aspect)
        if aspect != "input tokens" and "input tokens" not in differing:
            break
    raise Inconclusive(f"the server does not repeat its own {differing[0]}, so the two ways cannot be compared")


def _aspects(reply: Reply) -> dict[str, Any]:
    choice, usage = reply.first, reply.usage
    # Parsers differ, harmlessly, in the white space that they keep around reasoning and calls.
    bare = choice.calls or choice.thoughts
    cut = choice.finish == "length"
    return {
        "input tokens": usage.input if usage and usage.input != ABSENT else None,
        "reasoning": choice.reasoning.strip(),
        "text": choice.text.strip() if bare else choice.text,
        "calls": [[call.full_name, call.input] for call in (choice.calls[:-1] if cut else choice.calls)],
        "finish reason": choice.finish,
        "output tokens": usage.output if usage and usage.output != ABSENT else None,
    }


def _differences(unstreamed: dict[str, Any], streamed: dict[str, Any]) -> list[str]:
    """Missing usage is the business of a rule."""
    return [
        name for name, value in unstreamed.items() if value != streamed[name] and None not in (value, streamed[name])
    ]


def _from_first_difference(one: Any, other: Any) -> tuple[str, str]:
    if not (isinstance(one, str) and isinstance(other, str)):
        return quote(one), quote(other)
    same = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    start = one.rfind(" ", 0, max(0, same - 30)) + 1
    return quote("…" * bool(start) + one[start:], 90), quote("…" * bool(start) + other[start:], 90)
