"""The clients and the traits that steps name."""

import re
from pathlib import Path
from typing import Annotated

from llmaccept.errors import CannotRun
from llmaccept.profiles.roster import Roster, built_in
from llmaccept.profiles.trait import traits
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.arguments import QUOTED, Kind, one_of, unquoted
from llmaccept.suite.language.gherkin import shown
from llmaccept.suite.language.phrases import find_phrase

# Without quotes it is only a built-in one, or this would take users' own steps, such as "I am logged in".
_BARE = {re.sub("[ -]", r"[\\s-]+", name) for client in built_in() for name in (client.id, client.name.lower())}
_CLIENT = Kind("|".join([QUOTED, *sorted(_BARE)]), lambda text: unquoted(text) if re.fullmatch(QUOTED, text) else text)
_TRAIT = one_of({name: name for name in traits()}, "trait")
ClientName = Annotated[str, _CLIENT]
TraitName = Annotated[str, _TRAIT]


def traits_named(scenario: behave_types.Scenario) -> list[str]:
    return [value for step in scenario.all_steps for value in _values(step, _TRAIT)]


def check_clients(roster: Roster, features: list[behave_types.Feature]) -> None:
    for feature in features:
        for step in (step for scenario in feature.walk_scenarios() for step in scenario.all_steps):
            try:
                for name in _values(step, _CLIENT):
                    roster.find(name)
            except CannotRun as error:
                raise CannotRun(f"{shown(Path(feature.filename))}:{step.line}: {error}") from None


def _values(step: behave_types.Step, kind: Kind) -> list[str]:
    phrase = find_phrase(step.name)
    names = [name for name, each in phrase.kinds.items() if each is kind] if phrase else []
    return [phrase.values(step.name, None, None, Path())[name] for name in names if phrase]
