"""Asking."""

from llmaccept.api import Conversation, Duration, Turn, step
from llmaccept.client.transport import DEFAULT_OPTIONS, SendOptions
from llmaccept.load.profile import MOST_IN_FLIGHT, LoadProfile


@step("I ask {text}", sends=1)
def ask(talk: Conversation, text: str) -> None:
    """When I ask "What is the capital of France?"
    # Each question starts anew. {200 words} stands for that many, and {mark} for a word unique to the request.
    """
    talk.ask(text)


@step("I ask {text} {times} times", sends=lambda values: values["times"])
def ask_times(talk: Conversation, text: str, times: int) -> None:
    """When I ask "Pick a number" 5 times"""
    talk.ask(text, times)


@step("I ask {text}[,] and leave after {time}", sends=1)
def ask_and_leave(talk: Conversation, text: str, time: Duration) -> None:
    """When I ask "Tell me a story" and leave after 500 ms"""
    talk.next.options = SendOptions(leave_after=time / 1000)
    talk.ask(text)
    talk.next.options = DEFAULT_OPTIONS


@step("I ask again", sends=1)
def ask_again(talk: Conversation) -> None:
    """When I ask again
    # The same messages, with the settings as they are now.
    """
    next(talk.responses())
    talk.send([], after=talk.history.turns)


@step("I follow up with {text}", sends=1)
def follow_up(talk: Conversation, text: str) -> None:
    '''When I follow up with "And of Spain?"'''
    talk.follow_up(text)


@step("I follow up by response id with {text}", sends=1)
def follow_up_by_id(talk: Conversation, text: str) -> None:
    '''When I follow up by response id with "And of Spain?"'''
    talk.send([Turn("user", text)], previous_id=talk.reply.id)


@step(
    "{users} user[s] ask[s] {text} (at once|{times} time[s] each)",
    sends=lambda values: values["users"] * values.get("times", 1),
    at_once=lambda values: values["users"],
)
def users_ask(talk: Conversation, users: int, text: str, times: int = 1) -> None:
    """When 10 users ask "Tell me a story" at once
    When 4 users ask "Tell me a story" 5 times each
    """
    talk.ask(text, users * times, LoadProfile(users))


@step(
    "I ask {text} {rate} time[s] (a|per) second for {duration}",
    sends=lambda values: values["rate"] * values["duration"] / 1000,
    at_once=lambda values: values["rate"] * values["duration"] / 1000,
)
def ask_at_rate(talk: Conversation, text: str, rate: float, duration: Duration) -> None:
    """When I ask "Tell me a story" 20 times a second for 500 ms"""
    talk.ask(text, round(rate * duration / 1000), LoadProfile(MOST_IN_FLIGHT, rate))
