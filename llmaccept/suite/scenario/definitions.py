"""Defining steps: a phrase and its function, registered with Behave."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar

import behave
from behave.matchers import Matcher, register_step_matcher_class
from behave.model_type import Argument

from llmaccept.errors import CannotRun
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.arguments import Kind
from llmaccept.suite.language.phrases import VOCABULARY, Phrase, find_phrase
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Skip
from llmaccept.targets.ceiling import CeilingReached

F = TypeVar("F", bound=Callable[..., None])
Sends = int | Callable[[dict[str, Any]], float]


class _PhraseMatcher(Matcher):  # type: ignore[misc]
    def compile(self) -> "_PhraseMatcher":
        return self

    def check_match(self, text: str) -> list[Argument] | None:
        return [Argument(0, 0, "", text)] if VOCABULARY[self.pattern].regex.fullmatch(text) else None


register_step_matcher_class("llmaccept", _PhraseMatcher)


def step(
    pattern: str,
    *,
    alone: bool = False,
    columns: tuple[str, ...] = (),
    sends: Sends = 0,
    at_once: Sends = 1,
    is_setting: bool = False,
) -> Callable[[F], F]:
    """Define a step for any keyword. A scenario with a step that must run `alone` runs last, beside no other.

    For a dry run's estimate, `sends` is its usual number of requests, or a function of its values that gives it.
    Likewise, `at_once` is the most of them in flight.
    """

    def define(function: F) -> F:
        if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
            raise TypeError(f'the step "{pattern}" would never run its body: it must not be async, nor yield')
        phrase = Phrase(pattern, function, alone, columns)
        phrase.sends = sends if callable(sends) else lambda _values: sends
        phrase.at_once = at_once if callable(at_once) else lambda _values: at_once
        phrase.is_setting = is_setting

        @wraps(function)
        def run(context: behave_types.Context, text: str) -> None:
            talk: Conversation = context.llm
            talk.log.step = text
            if is_setting:
                talk.log.unused_setting = text
            try:
                function(talk, **phrase.values(text, context.text, context.table, talk.folder))
            except (Skip, Inconclusive) as stop:
                talk.log.stopped = stop
                context.scenario.skip()
            except CeilingReached as reached:
                talk.log.stopped = Inconclusive(str(reached))
                context.scenario.skip()
            except AssertionError as failure:
                failure.args = (talk.server.mask.text(str(failure)),)
                if isinstance(failure, Mismatch):
                    failure.analysis = talk.focus
                raise
            except SystemExit:
                raise CannotRun("A step must not end the program.") from None

        VOCABULARY.setdefault(pattern, phrase)
        find_phrase.cache_clear()  # it may have missed a text that this phrase matches
        behave.use_step_matcher("llmaccept")
        try:
            behave.step(pattern)(run)
        finally:
            behave.use_default_step_matcher()
        return function

    return define


def setting(pattern: str, *, columns: tuple[str, ...] = ()) -> Callable[[F], F]:
    """Define a step that only sets up later requests. It is an error if none follows, since it checks nothing."""
    return step(pattern, columns=columns, is_setting=True)


def _inner_step(text: str) -> Callable[[Conversation], None]:
    if (phrase := find_phrase(text)) is None:
        raise ValueError(f'there is no step "{text}"')
    values = phrase.values(text, None, None, Path())
    return lambda talk: phrase.function(talk, **values)


InnerStep = Annotated[Callable[[Conversation], None], Kind(r".+", _inner_step)]
