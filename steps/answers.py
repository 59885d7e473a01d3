"""What a reply says."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from llmaccept.api import Choice, Conversation, Inconclusive, Mismatch, expect, quote, step
from llmaccept.errors import CannotRun
from llmaccept.quantities import Bound, within
from llmaccept.suite.language.patterns import Pattern
from llmaccept.suite.scenario.definitions import InnerStep
from llmaccept.suite.scenario.values import folded
from llmaccept.wire import rules

Part = Literal["answer", "reasoning", "error message", "response body"]


def _texts(talk: Conversation, part: Part, needs_all: bool = False, absence: bool = False) -> Iterator[str]:
    """A check that `needs_all` of a text proves nothing on a cut one. One of an `absence` also needs some text."""
    for text, choice in _parts(talk, part):
        yield text
        if choice and (needs_all or absence):
            talk.doubt_if_cut(choice)
        if absence and not text.strip() and not (part == "answer" and choice and choice.calls):
            talk.doubt(f"the {part} is empty, so this check proves nothing")


def _parts(talk: Conversation, part: Part) -> Iterator[tuple[str, Choice | None]]:
    """Each text, with the choice whose cut would have cut it."""
    if part == "answer":
        yield from ((choice.text, choice) for choice in talk.answers())
    elif part == "reasoning":
        for choice in (reply.first for reply in talk.replies()):
            yield choice.reasoning, None if choice.text or choice.calls else choice
    else:
        for analysis in talk.responses():
            if part == "response body":
                yield analysis.exchange.response.body.decode(errors="replace"), analysis.reply.first
            else:
                expect(analysis.refusal, "an error", f"status {analysis.status}")
                talk.expect_error(analysis)
                yield analysis.reply.error or "", None


@step("the {part} {relation} {text}")
def compare_text(
    talk: Conversation,
    part: Part,
    relation: Literal["contains", "lacks", "does not contain", "is", "equals", "starts with", "ends with"],
    text: str,
) -> None:
    """Then the answer contains "Paris"
    Then the answer lacks "sorry"
    Then the answer does not contain "sorry"
    Then the answer is "Yes"
    Then the answer starts with "Dear"
    Then the answer ends with "?"
    # Letter case, curly quotes and the white space around the answer do not count. Each also works on
    # "the reasoning", "the error message" and "the response body".
    # On an answer that was cut, only "contains" and "starts with" can pass.
    """
    wanted, absence = folded(text), relation in ("lacks", "does not contain")
    if not text and relation in ("contains", "starts with", "ends with"):
        raise CannotRun(f'Any {part} {relation} "". Give some text.')
    for actual in _texts(talk, part, relation not in ("contains", "starts with"), absence):
        got = folded(actual).strip()
        holds = {
            "contains": wanted in folded(actual),
            "is": got == wanted.strip(),
            "equals": got == wanted.strip(),
            "starts with": got.startswith(wanted.lstrip()),
            "ends with": got.endswith(wanted.rstrip()),
        }.get(relation, wanted not in folded(actual))
        expect(holds, f"that the {part} {relation} {quote(text)}", quote(actual, 300))


@step("the {part} {relation} {pattern}")
def match_text(
    talk: Conversation, part: Part, relation: Literal["matches", "does not match"], pattern: Pattern
) -> None:
    r"""Then the answer matches "\d{4}"
    Then the answer does not match "(?i)as an ai"
    # A regular expression, found anywhere, in which letter case counts.
    """
    for text in _texts(talk, part, pattern.looks_to_the_end, absence=relation != "matches"):
        holds = pattern.is_in(text) == (relation == "matches")
        expect(holds, f"that the {part} {relation} {pattern.text}", quote(text, 300))


@step("the {part} is not empty")
def not_empty(talk: Conversation, part: Part) -> None:
    """Then the answer is not empty"""
    for text in _texts(talk, part):
        expect(text.strip(), f"some {part}", "none")


@step("the {part} has {bound} {limit} {unit}[s]")
def length(
    talk: Conversation, part: Part, bound: Bound, limit: int, unit: Literal["word", "character", "line"]
) -> None:
    """Then the answer has at most 50 words
    # Or "at least" or "exactly", and characters or lines.
    """
    for text in _texts(talk, part, bound == "exactly", absence=bound in ("at most", "under") and limit > 0):
        count = len({"word": text.split(), "character": text, "line": text.strip().splitlines()}[unit])
        expect(within(count, bound, limit), f"{bound} {limit} {unit}s", f"{count}: {quote(text)}")


@step("the finish reason is {reason}")
def finish_reason(talk: Conversation, reason: str) -> None:
    """Then the finish reason is "stop"
    # On every API, one of "stop", "length", "tool_calls" and "filter".
    """
    if reason.lower() not in ("stop", "length", "tool_calls", "filter"):
        raise CannotRun('A finish reason is "stop", "length", "tool_calls" or "filter", on every API.')
    for reply in talk.replies():
        if reason.lower() in ("length", "filter") and talk.focus:
            talk.log.expected_cuts.add(talk.focus)
        for choice in reply.choices or [reply.first]:
            expect(choice.finish == reason.lower(), f"the finish reason {quote(reason)}", quote(choice.finish))


@step("the reply has {count} choice[s]")
def choices(talk: Conversation, count: int) -> None:
    """Then the reply has 3 choices"""
    for reply in talk.replies():
        if len(reply.choices) != count:
            raise Mismatch(
                str(count), str(len(reply.choices)), rules.CHOICE_COUNT if count == talk.prompt.choices else ""
            )


@step("the reply has log probabilities")
def logprobs(talk: Conversation) -> None:
    """Then the reply has log probabilities"""
    if not all(choice.logprobs for choice in talk.answers()):
        raise Mismatch("one for each token", "none", rules.LOGPROBS_MISSING, "logprobs")


@step("the reply uses {bound} {limit} {kind} token[s]")
def usage(
    talk: Conversation, bound: Bound, limit: int, kind: Literal["input", "output", "cached", "reasoning"]
) -> None:
    """Then the reply uses at most 100 output tokens
    # Or input, cached or reasoning tokens.
    """
    for reply in talk.replies():
        if reply.usage is None:
            raise Mismatch("the token counts", "none", rules.USAGE_MISSING, "usage")
        count = getattr(reply.usage, kind)
        expect(count >= 0 and within(count, bound, limit), f"{bound} {limit} {kind} tokens", str(count))
        cap = talk.focus and talk.focus.prompt.max_tokens
        if kind in ("output", "reasoning") and bound in ("at most", "under") and cap and limit > cap:
            talk.doubt_if_cut(reply.first)


@step("the answers (are all|all are) the same")
def all_the_same(talk: Conversation) -> None:
    """Then the answers are all the same
    # As far as the token limit lets them go.
    """
    texts = [choice.text for choice in talk.answers()]
    if len(texts) < 2:
        raise CannotRun("This step compares several answers, but there is only one.")
    expect(len(set(texts)) == 1, "one answer", quote(sorted(set(texts))))
    if not texts[0].strip():
        talk.doubt("the answers are empty, so there is nothing to compare")


@step("in at least {needed} of [the ]{total} replies[,] {check}")
def most_replies(talk: Conversation, needed: int, total: int, check: InnerStep) -> None:
    '''Then in at least 4 of 5 replies, the answer contains "Paris"'''
    analyses, failures, unclear = list(talk.responses()), [], 0
    if not 0 < needed <= total:
        raise CannotRun(f"Ask for 1 to {total} of the replies, not {needed}.")
    if len(analyses) != total:
        raise CannotRun(f"The step before asked {len(analyses)} times, not {total}.")
    batch = talk.history.latest
    for analysis in analyses:
        talk.history.latest, doubts = replace(batch, analyses=[analysis]), talk.log.doubts.copy()
        try:
            check(talk)
            unclear += talk.log.doubts != doubts
        except Inconclusive:
            unclear += 1
        except Mismatch as failure:
            failures.append((analysis, failure))
        talk.log.doubts = doubts
    talk.history.latest, held = batch, total - len(failures) - unclear
    if held + unclear < needed:
        talk.focus = failures[0][0] if failures else talk.focus
        raise Mismatch(f"it in {needed} of {total}", f"it in {held}{f' ({failures[0][1]})' if failures else ''}")
    if held < needed:
        raise Inconclusive(f"{unclear} of the replies could not be judged")
