"""Scripts: answers, errors, faults and pace for the requests that match."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from llmaccept.errors import CannotRun
from llmaccept.mock.faults import find_fault
from llmaccept.mock.model import new_id
from llmaccept.mock.request import MockRequest
from llmaccept.mock.tokens import count_tokens
from llmaccept.quantities import Seconds
from llmaccept.userfiles import read_json, read_yaml
from llmaccept.wire.apis import ApiName
from llmaccept.wire.model.exchange import Exchange, SavedExchange
from llmaccept.wire.model.parts import Call, Part, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice
from llmaccept.wire.model.tools import full_name
from llmaccept.wire.shape import Count, json_text

HEADER = "x-llmaccept-script"  # an Answer as JSON, for that request alone
Positive = Annotated[int, Meta(ge=1)]


class Match(Struct):
    """Which requests a rule is for. Every field that it gives must hold."""

    api: ApiName | None = None
    model: str | None = None
    text: str | None = None  # part of the last message, in any letter case
    turn: Positive | None = None  # 1 until the model has answered once

    def holds(self, request: MockRequest) -> bool:
        prompt = request.prompt
        answers = sum(role == "assistant" for role, _ in groupby(turn.role for turn in prompt.turns))
        return (
            self.api in (None, request.api.name)
            and self.model in (None, prompt.model)
            and (self.text is None or self.text.casefold() in prompt.last_message.words.casefold())
            and self.turn in (None, 1 + answers)
        )


class ScriptedCall(Struct):
    """A tool call that the reply is to make."""

    name: str
    arguments: Any = None

    def as_call(self, prompt: Prompt) -> Call:
        """The offered tool of that name says what kind of call it is."""
        arguments = self.arguments if isinstance(self.arguments, str) else json_text(self.arguments or {})
        call = Call(f"call_{new_id()}", self.name, arguments)
        for namespace, tool in reversed(prompt.offered_tools()):
            if self.name in (tool.name, full_name(namespace, tool.name)):
                call.name, call.namespace = tool.name, namespace
                call.kind = "custom" if tool.kind == "custom" else "function"
        return call


class ScriptedError(Struct):
    """An error to answer with."""

    status: Annotated[int, Meta(ge=400, le=599)]
    message: str = "The script asks for this error."
    retry_after: Seconds | None = None


class Pacing(Struct, kw_only=True):
    """Changes to the token schedule."""

    first_token: Seconds | None = None
    rate: float | None = None
    jitter: Seconds | None = None
    tokens_per_event: Positive | None = None

    def apply(self, request: MockRequest) -> None:
        for name in Pacing.__struct_fields__:
            if (value := getattr(self, name)) is not None:
                setattr(request.schedule, name, value)


class Answer(Pacing):
    """How to answer one request."""

    text: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[ScriptedCall] = []
    filtered: bool = False
    cached_tokens: Count | None = None
    cache_writes: Count = 0
    error: ScriptedError | None = None
    fault: str | None = None
    first_try_only: bool = False  # behind a gateway: a retry meets neither the error nor the fault

    def draft(self, prompt: Prompt) -> Choice | None:
        """What to say, unless that is left to the pretend model."""
        if self.text is None and self.reasoning is None and not (self.refusal or self.tool_calls):
            return None
        parts: list[Part] = [Reasoning(self.reasoning)] if self.reasoning else []
        parts += [Text(self.text)] if self.text else []
        return Choice([*parts, *(call.as_call(prompt) for call in self.tool_calls)])

    def amend(self, request: MockRequest) -> None:
        """The ending and the counts of the reply. An API without refusals has their words, and a filter's ending."""
        has_refusals, usage = "refusals" in request.api.places, request.reply.usage
        for choice in request.reply.choices:
            if self.refusal:
                choice.parts.append(Text(self.refusal, refusal=has_refusals))
            if self.filtered or (self.refusal and not has_refusals):
                choice.finish = "filter"
            if usage:
                usage.output += count_tokens(self.refusal or "")
        if usage:
            usage.cached = min(usage.input, usage.cached if self.cached_tokens is None else self.cached_tokens)
            usage.cache_writes = min(usage.input - usage.cached, self.cache_writes)


class ScriptRule(Answer):
    """An answer, and the requests that get it."""

    match: Match | None = None
    times: Positive | None = None  # after which the rule is spent
    exchange: str | None = None


class ScriptFile(Pacing):
    """A script, as users write it."""

    slots: Positive | None = None  # how many requests generate at once. The others wait in turn.
    rules: list[ScriptRule] = []


class Script:
    """A script file, with how often each rule has been used."""

    def __init__(self, path: Path | None = None) -> None:
        self.file = read_yaml(path, ScriptFile) if path else ScriptFile()
        self.exchanges: dict[str, Exchange] = {}
        self._uses: Counter[int] = Counter()
        for number, rule in enumerate(self.file.rules, 1):
            try:
                if rule.fault and find_fault(rule.fault).stage == "door":
                    raise CannotRun(f'The fault "{rule.fault}" acts before any rule is matched. Give it with --fault.')
                if rule.exchange and path:
                    self.exchanges[rule.exchange] = read_json(path.parent / rule.exchange, SavedExchange).opened()
            except CannotRun as error:
                raise CannotRun(f"{path}, rule {number}: {error}") from None

    def rule_for(self, request: MockRequest) -> ScriptRule | None:
        for number, rule in enumerate(self.file.rules):
            if (rule.match is None or rule.match.holds(request)) and (
                rule.times is None or self._uses[number] < rule.times
            ):
                self._uses[number] += 1
                return rule
        return None
