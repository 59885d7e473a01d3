"""Whether text outside ASCII survives the way to the model and back."""

import json

from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.experiments.limits import defer_to
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch
from llmaccept.wire import rules
from llmaccept.wire.findings import quote


def _mangled(word: str) -> set[str]:
    """What only software does to a word. A model may leave it out, or drop an accent, and that proves nothing."""
    data = word.encode()
    forms = {data.decode("latin-1"), data.decode("cp1252", "replace"), json.dumps(word)[1:-1]}
    if sum(map(str.isascii, word)) >= 4:
        forms |= {word.encode("ascii", way).decode() for way in ("replace", "xmlcharrefreplace")}
        forms |= {data.decode("ascii", "replace").replace("\ufffd", "?"), word.encode("ascii", "ignore").decode()}
    return {form for form in forms if form not in word}


def check_characters_kept(talk: Conversation, text: str) -> None:
    words = [word.strip(".,:;!?") for word in text.split() if not word.isascii()]
    for choice in talk.answers():
        defer_to(talk, rules.TEXT_BROKEN_CHARACTER)
        for word in words:
            if word not in choice.text and (form := next((f for f in _mangled(word) if f in choice.text), None)):
                raise Mismatch(quote(word), quote(form))
        if not any(word in choice.text for word in words):
            raise Inconclusive("the model repeated none of those words")
