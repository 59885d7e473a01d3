"""The kinds of request that a run must see work, and whether one exchange shows that."""

from collections.abc import Iterator
from typing import NamedTuple

from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.parts import Image

ANSWERS, FORCED_CALLS, CHOSEN_CALLS = "answers", "forced_calls", "chosen_calls"


class Exercise(NamedTuple):
    """A kind of request that must be seen to work."""

    title: str
    rule: str  # by which a target accepts that it never works


EXERCISES = {
    ANSWERS: Exercise("answers", rules.RUN_NO_ANSWER.id),
    "after_system_prompt": Exercise("answers under a system prompt", rules.RUN_NO_ANSWER.id),
    "after_history": Exercise("answers in a later turn", rules.RUN_NO_ANSWER.id),
    "after_image": Exercise("answers about an image", rules.RUN_NO_ANSWER.id),
    "after_tool_result": Exercise("answers to a tool's result", rules.RUN_NO_ANSWER.id),
    "in_json": Exercise("answers in JSON", rules.RUN_NO_ANSWER.id),
    FORCED_CALLS: Exercise("forced calls", rules.RUN_NO_CALL.id),
    CHOSEN_CALLS: Exercise("calls that the model chooses", rules.RUN_NO_CALL.id),
}


def exercises(analysis: Analysis) -> Iterator[tuple[str, bool]]:
    """Each that the request tries, and whether it worked."""
    prompt, reply = analysis.prompt, analysis.reply
    choices = [choice for choice in reply.choices if choice.finish != "filter"]
    answered = any(choice.calls or choice.text.strip() for choice in choices)
    yield ANSWERS, answered
    last = prompt.last_message
    kinds = {
        "after_system_prompt": prompt.system,
        "after_history": len(prompt.turns) > 1 and last.role == "user" and not last.results,
        "after_image": Image in map(type, prompt.all_parts()),
        "after_tool_result": last.results,
        "in_json": prompt.json,
    }
    # A model that reasons to the limit on these few requests says nothing against the server.
    at_work = answered or (reply.reasoned and any(choice.finish == "length" for choice in choices))
    yield from ((name, at_work) for name, used in kinds.items() if used)
    functions = [tool.as_function() for _, tool in prompt.offered_tools()]
    if prompt.tool_choice != "none" and any((tool.parameters or {}).get("required") for tool in functions):
        called = any(call.arguments.strip("{} \n") for choice in choices for call in choice.calls)
        yield FORCED_CALLS if prompt.tool_choice == "required" else CHOSEN_CALLS, called
