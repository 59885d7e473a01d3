"""Evidence about the server that holds for any model."""

from llmaccept.api import Conversation, Inconclusive, expect, step
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments import (
    characters,
    crowds,
    effects,
    flow,
    leaving,
    limits,
    modes,
    sampling,
    topics,
)


@step("the input token count grows by at least {count}")
def input_grows(talk: Conversation, count: int) -> None:
    """Then the input token count grows by at least 50
    # From the request before to the latest, cached tokens included.
    """
    growth = limits.input_growth(talk)
    expect(growth >= count, f"at least {count} more input tokens", f"{abs(growth)} {'fewer' if growth < 0 else 'more'}")


@step("the model's answer comes through")
def comes_through(talk: Conversation) -> None:
    """Then the model's answer comes through
    # Like "the answer is not empty", but inconclusive if the model ended at once.
    """
    limits.check_answer_comes_through(talk)


@step("the answers follow their questions", sends=3)
def follows_questions(talk: Conversation) -> None:
    """Then the answers follow their questions
    # Asks about up to six things. Two answers must name the thing that was asked about, and none of the others.
    """
    topics.check_answers_follow_questions(talk)


@step("the model chooses to reason")
def chooses_to_reason(talk: Conversation) -> None:
    """When the model chooses to reason
    # Unlike "the reasoning is not empty", this is inconclusive if it does not.
    """
    if not all(reply.first.thoughts for reply in talk.replies()):
        raise Inconclusive("the model did not reason")


@setting("the context holds {count} tokens")
def context_holds(talk: Conversation, count: int) -> None:
    """Given the context holds 1500 tokens
    # Skips the scenario if it is known to be smaller.
    """
    limits.need_context(talk, count)


@step("I ask more than the context holds", sends=1)
def beyond_context(talk: Conversation) -> None:
    """When I ask more than the context holds"""
    limits.ask_beyond_context(talk)


@step("the error should say that the prompt is too long")
def says_too_long(talk: Conversation) -> None:
    """Then the error should say that the prompt is too long
    # A warning, unless it has the words that this API's clients look for.
    """
    limits.warn_unless_too_long(talk)


@step("the call's arguments arrive unchanged")
def arguments_unchanged(talk: Conversation) -> None:
    """Then the call's arguments arrive unchanged
    # For parameters whose enum has one value. It fails if that comes as another type, escaped or trimmed.
    """
    effects.check_arguments_unchanged(talk)


@step("the reasoning that was sent back reaches the model", sends=1)
def reasoning_arrives(talk: Conversation) -> None:
    """Then the reasoning that was sent back reaches the model"""
    effects.check_reasoning_arrives(talk)


@step("the cached tokens add up")
def cache_adds_up(talk: Conversation) -> None:
    """Then the cached tokens add up
    # After a new prompt, and "I ask again". Both must count the same input.
    """
    effects.check_cache_counts(talk)


@step("the reply says that the token limit cut it")
def cut_reported(talk: Conversation) -> None:
    """Then the reply says that the token limit cut it"""
    limits.check_cut_reported(talk)


@step("I ask again with a stop sequence taken from the answer", sends=1)
def own_stop(talk: Conversation) -> None:
    """When I ask again with a stop sequence taken from the answer"""
    limits.ask_with_own_stop(talk)


@step("the answer ends at the stop sequence, and the reply says so")
def stopped(talk: Conversation) -> None:
    """Then the answer ends at the stop sequence, and the reply says so"""
    limits.check_stopped(talk)


@step("the reply is the same streamed and not", sends=1)
def same_both_ways(talk: Conversation) -> None:
    """Then the reply is the same streamed and not
    # Text, reasoning, calls, finish reason and usage. Inconclusive if the server does not repeat itself.
    """
    modes.compare_modes(talk)


@step("asking again gives the same answer", sends=1)
def repeats(talk: Conversation) -> None:
    """Then asking again gives the same answer
    # Within five tries.
    """
    sampling.check_repeats(talk)


@step("asking again gives another answer", sends=1)
def varies(talk: Conversation) -> None:
    """Then asking again gives another answer
    # Within five tries, each with the next seed if there is one.
    """
    sampling.check_varies(talk)


@step("the answer keeps the characters of {text}")
def keeps_characters(talk: Conversation, text: str) -> None:
    '''Then the answer keeps the characters of "Zürich"'''
    characters.check_characters_kept(talk, text)


@step("no reply holds the mark of another")
def no_cross_talk(talk: Conversation) -> None:
    """Then no reply holds the mark of another"""
    crowds.check_no_cross_talk(talk)


@step("the reasoning stays out of the answers")
def reasoning_apart(talk: Conversation) -> None:
    """Then the reasoning stays out of the answers"""
    crowds.check_reasoning_stays_apart(talk)


@step("the stream ends promptly after its last event")
def ends_promptly(talk: Conversation) -> None:
    """Then the stream ends promptly after its last event"""
    flow.check_ends_promptly(talk)


@step("the tokens arrive as they are generated", alone=True, sends=3)
def flows(talk: Conversation) -> None:
    """Then the tokens arrive as they are generated"""
    flow.check_flows(talk)


@step("the stream does not fall silent", alone=True)
def never_silent(talk: Conversation) -> None:
    """Then the stream does not fall silent"""
    flow.check_never_silent(talk)


@step(
    "the next request is served at once after {clients} client[s] leave[s] in mid-answer",
    alone=True,
    sends=lambda values: 3 + values["clients"],
)
def served_after_leaving(talk: Conversation, clients: int) -> None:
    """Then the next request is served at once after 4 clients leave in mid-answer"""
    leaving.check_served_after_leaving(talk, clients)
