"""Whether seeds and temperatures have their effect. No vendor promises exact repeats, so only total failure counts."""

from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Skip
from llmaccept.wire.findings import quote

_TRIES = 5
_OPENING_WORDS = 12


def _opening(text: str) -> str:
    if not text.strip():
        raise Inconclusive("the answer is empty")
    return " ".join(text.split()[:_OPENING_WORDS])


def _repeats(talk: Conversation, first: str | None, **settings: object) -> bool:
    """Whether any two answers to one request are equal."""
    seen = {_opening(first)} if first else set()
    while len(seen) < _TRIES:
        if (text := _opening(talk.control(**settings).reply.text)) in seen:
            return True
        seen.add(text)
    return False


def _sent(talk: Conversation, setting: str) -> None:
    if getattr(talk.latest[0].prompt, setting) is None:
        raise Skip(f"the request carries no {setting}")


def check_repeats(talk: Conversation) -> None:
    """For a seed, the control is temperature 0: a server that cannot repeat even then is not blamed for the seed."""
    first, seeded = talk.answer, talk.prompt.seed is not None
    _sent(talk, "seed" if seeded else "temperature")
    if _repeats(talk, first):
        return
    if seeded and len({talk.control(seed=None, temperature=0.0).reply.text for _ in range(3)}) > 1:
        raise Inconclusive("the server does not repeat itself even at temperature 0")
    talk.focus = talk.latest[0]
    raise Mismatch("the same answer again", f"{_TRIES} different ones")


def check_varies(talk: Conversation) -> None:
    """With a seed, each try takes the next one."""
    first, seed = talk.answer, talk.prompt.seed
    _sent(talk, "temperature")
    for attempt in range(1, _TRIES + 1):
        if talk.control(seed=None if seed is None else seed + attempt).reply.text != first:
            return
    raise Mismatch("different answers", f"{_TRIES + 1} times {quote(_opening(first))}")
