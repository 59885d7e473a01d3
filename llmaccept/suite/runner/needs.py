"""What a scenario asks of the server, told from its steps alone."""

import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from llmaccept.suite.language import behave_types
from llmaccept.suite.language.phrases import find_phrase
from llmaccept.suite.runner.loading import ROOT


class Needs(NamedTuple):
    """Both counts are rough."""

    at_once: int  # the most requests in flight
    rounds: float  # how many it sends one after another
    has_own_steps: bool  # which may share anything with other scenarios


def is_built_in(step: behave_types.Step) -> bool:
    phrase = find_phrase(step.name)
    return phrase is not None and phrase.file.parent == ROOT / "steps"


def needs_of(scenario: behave_types.Scenario) -> Needs:
    at_once, rounds, steps = 1, 0.0, list(scenario.all_steps)
    for step in steps:
        if (phrase := find_phrase(step.name)) and not phrase.is_setting:
            with suppress(ValueError):  # the check of the features names it
                values = phrase.values(step.name, step.text, step.table, Path(scenario.filename).parent)
                width = max(1, math.ceil(phrase.at_once(values)))
                at_once, rounds = max(at_once, width), rounds + phrase.sends(values) / width
    return Needs(at_once, max(1.0, rounds), not all(map(is_built_in, steps)))
