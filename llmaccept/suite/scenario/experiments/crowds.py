"""Whether requests that run at once stay apart."""

from llmaccept.errors import CannotRun
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, expect
from llmaccept.wire.checks.markup import generated_texts
from llmaccept.wire.findings import quote


def check_no_cross_talk(talk: Conversation) -> None:
    marks = list(talk.history.latest.marks.values())
    if len(marks) < 2 or len(marks) != len(talk.latest):
        raise CannotRun("This step needs several questions, each with {mark} in it.")
    own_marks, ids = 0, []
    for mark, reply in zip(marks, talk.replies(), strict=True):
        text = " ".join(text for _, text in generated_texts(reply.first))
        if foreign := [other for other in marks if other != mark and other in text.lower()]:
            raise Mismatch(f'nothing of other requests in the reply to "{mark}"', f'"{foreign[0]}" in {quote(text)}')
        own_marks += mark in text.lower()
        ids += [reply.id] if reply.id else []
    # Some servers draw ids from a small range, so two that are equal prove nothing.
    expect(len(ids) < 4 or len(set(ids)) > len(ids) // 2, "an id for each reply", f"{len(set(ids))} for {len(ids)}")
    if not own_marks:
        raise Inconclusive("no reply repeats its mark")


def check_reasoning_stays_apart(talk: Conversation) -> None:
    """An answer must not begin with the reasoning that its reply lacks, compared with a request sent alone."""
    alone = talk.control().reply.first
    if not alone.reasoning:
        raise Inconclusive("the model did not reason when asked alone")
    for reply in talk.replies():
        reasoning, text = reply.first.reasoning.strip(), reply.text.strip()
        lost = alone.reasoning.strip().removeprefix(reasoning).strip()[:30]
        if (
            alone.reasoning.strip().startswith(reasoning)
            and len(lost) >= 10
            and not alone.text.strip().startswith(lost)
        ):
            expect(not text.startswith(lost), "the reasoning apart from the answer", f"it in the answer: {quote(text)}")
