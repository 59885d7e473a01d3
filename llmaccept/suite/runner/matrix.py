"""One scenario on many APIs: the cases of a run."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from llmaccept.profiles.client import Client
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.gherkin import shown
from llmaccept.suite.language.phrases import find_phrase
from llmaccept.suite.runner.internals import row_of
from llmaccept.suite.runner.loading import ROOT, in_catalogue
from llmaccept.suite.runner.needs import Needs, needs_of
from llmaccept.verdict.results import case_key, mode_name
from llmaccept.wire.apis import APIS

MODES = {"unstreamed": False, "streamed": True}
LATENCY, ONCE, SHOULD, IF_OFFERED = "latency", "once", "should", "if-offered"
EACH_CLIENT, APPS, GATEWAY, ALONE, LAST = "each-client", "apps", "gateway", "alone", "last"
Place = tuple[str, bool, frozenset[str]]  # an API, whether it streams, and the tags there


@dataclass(slots=True)
class Case:
    """One scenario on one API, streamed or not."""

    scenario: behave_types.Scenario
    feature: str
    name: str
    outline: str
    location: str
    api: str
    stream: bool
    tags: frozenset[str]
    position: int
    offered: bool
    client: Client | None = None  # in whose manner it runs
    _needs: Needs | None = None

    @property
    def mode(self) -> str:
        return mode_name(self.stream)

    @property
    def key(self) -> str:
        return case_key(self.feature, self.name, self.api, self.stream)

    @property
    def alone(self) -> bool:
        return not self.tags.isdisjoint((LATENCY, ALONE, LAST))

    @property
    def needs(self) -> Needs:
        self._needs = self._needs or needs_of(self.scenario)
        return self._needs

    @property
    def required(self) -> bool:
        return IF_OFFERED not in self.tags

    def shard(self, count: int) -> int:
        """By its name alone, so that every machine agrees. Latency is measured in the last shard."""
        return count if self.alone else zlib.crc32(self.key.encode()) % count + 1


def expand(features: list[behave_types.Feature], offered: list[str], clients: Sequence[Client] = ()) -> Iterator[Case]:
    """Every case, in the order of the files."""
    taken, position = Counter[tuple[str, str]](), 0
    for feature in features:
        path = Path(feature.filename).resolve()
        file = path.relative_to(ROOT).as_posix() if in_catalogue(feature.filename) else shown(path)
        feature_name = feature.name or path.stem
        for scenario in feature.walk_scenarios():
            row = row_of(scenario)
            outline = re.sub(r" -- @\d+\.\d+.*", "", scenario.name) if row else scenario.name or "Unnamed"
            # A name with placeholders tells its rows apart already.
            name = f"{outline} -- {', '.join(row.values())}" if row and outline == scenario.parent.name else outline
            taken[feature_name, name] += 1
            if taken[feature_name, name] > 1:
                name += f" #{taken[feature_name, name]}"
            for client, (api, stream, tags) in _for_clients(list(_places(scenario, offered)), clients):
                position += 1
                location, own_name = f"{file}:{scenario.line}", f"{name} -- {client.name}" if client else name
                yield Case(
                    scenario,
                    feature_name,
                    own_name,
                    outline,
                    location,
                    api,
                    stream,
                    tags,
                    position,
                    api in offered,
                    client,
                )


def _for_clients(places: list[Place], clients: Sequence[Client]) -> Iterator[tuple[Client | None, Place]]:
    if EACH_CLIENT not in places[0][2]:
        return ((None, place) for place in places)
    return ((c, place) for c in clients for place in places if place[0] == c.api.name and c.has_mode(place[1]))


def _places(scenario: behave_types.Scenario, offered: list[str]) -> Iterator[Place]:
    written = {str(tag) for tag in scenario.effective_tags}
    tags = {tag.lower() for tag in written}
    if any((phrase := find_phrase(step.name)) and phrase.alone for step in scenario.all_steps):
        tags.add(LATENCY)
    named = [api for api in APIS if api in tags]
    apis = [api for api in offered if api in named or not named] or named[:1]
    modes = [mode for mode in MODES if mode in tags] or list(MODES)
    if ONCE in tags:
        apis, modes = apis[:1], modes[-1:] if LATENCY in tags else modes[:1]
    common = {tag for tag in written | tags if tag.lower() not in APIS and tag.lower() not in MODES}
    for api in apis:
        for mode in modes:
            yield api, MODES[mode], frozenset({*common, api, mode})
