"""What a run would cost, worked out from its steps alone."""

from pathlib import Path
from typing import NamedTuple

from llmaccept.profiles.requests import prompt_with, request_with
from llmaccept.profiles.trait import traits
from llmaccept.suite.language.phrases import find_phrase
from llmaccept.suite.runner.matrix import Case
from llmaccept.suite.scenario.next_request import DEFAULT_TOKEN_LIMIT
from llmaccept.suite.scenario.placeholders import filler_words
from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.shape import json_text

_CHARACTERS_A_TOKEN = 4
_TEMPLATE_TOKENS = 10


class Estimate(NamedTuple):
    """It takes every answer to reach its limit, and no scenario to be skipped."""

    requests: int
    tokens: int
    unknown_steps: bool  # Behave's own kind of step may send anything


def estimate(cases: list[Case]) -> Estimate:
    requests = tokens = 0.0
    unknown_steps = False
    for case in (case for case in cases if case.offered):
        limit, prompt = DEFAULT_TOKEN_LIMIT, float(_TEMPLATE_TOKENS)
        prompt += len(json_text(case.client.manner.request)) / _CHARACTERS_A_TOKEN if case.client else 0
        for step in case.scenario.all_steps:
            if (phrase := find_phrase(step.name)) is None:
                unknown_steps = True
                continue
            values = phrase.values(step.name, step.text, step.table, Path(case.scenario.filename).parent)
            text = " ".join(str(value) for value in values.values())
            prompt += len(text) / _CHARACTERS_A_TOKEN + filler_words(text)
            limit = values["limit"] if phrase.pattern.startswith("the token limit") else limit
            requests += (sent := phrase.sends(values))
            tokens += sent * (prompt + _trait_tokens(values.get("trait"), APIS[case.api]) + limit)
    return Estimate(round(requests), round(tokens), unknown_steps)


def _trait_tokens(name: object, api: Api) -> float:
    trait = traits().get(str(name))
    if trait is None or (form := trait.form_on(api)) is None:
        return 0
    turns, settings = prompt_with(form)
    request = request_with(form, api, api.encode_request(Prompt(turns=turns, **settings)), place=0)
    return len(request.encoded_body() or b"") / _CHARACTERS_A_TOKEN
