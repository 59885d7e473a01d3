"""Whether answers have anything to do with their questions, as those of even the smallest model do."""

from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch
from llmaccept.wire.findings import quote

_TOPICS = ("elephant", "volcano", "guitar", "penguin", "bicycle", "pyramid")
_ENOUGH = 2


def check_answers_follow_questions(talk: Conversation) -> None:
    on_topic, strays = 0, []
    for topic in _TOPICS:
        talk.ask(f"Write one sentence with the word {topic} in it.")
        choice = talk.reply.first
        written = f"{choice.reasoning} {choice.text}".casefold()
        if [each for each in _TOPICS if each in written] == [topic]:
            on_topic += 1
        elif choice.text.strip():
            strays.append(f'{quote(choice.text)} for "{topic}"')
        if on_topic == _ENOUGH:
            return
    if len(strays) <= len(_TOPICS) - _ENOUGH:
        raise Inconclusive("too many of the answers are empty")
    raise Mismatch("answers about what was asked", strays[-1])
