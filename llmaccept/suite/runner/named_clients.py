"""What the clients that a user names need of the catalogue, and what a run's record keeps of each client."""

from llmaccept.profiles.client import Client
from llmaccept.profiles.roster import Roster
from llmaccept.profiles.trait import traits
from llmaccept.suite.language.client_names import traits_named
from llmaccept.suite.runner.loading import in_catalogue
from llmaccept.suite.runner.matrix import APPS, SHOULD, Case
from llmaccept.verdict.results import ClientEntry


def needed_by(roster: Roster, cases: list[Case]) -> list[Case]:
    """A user's own scenario is a requirement, and stays whatever its API."""
    return [case for case in cases if any(_needs(client, case) for client in roster.wanted)]


def _needs(client: Client, case: Case) -> bool:
    if case.client or not in_catalogue(case.scenario.filename):
        return case.client in (None, client)
    if case.api != client.api.name or not case.offered:
        return False
    if named := traits_named(case.scenario):
        # An application may make its library send any trait that is a must.
        return set(named) <= set(client.manner.traits) or not (client.is_agent or SHOULD in case.tags)
    return client.has_mode(case.stream) and not (client.is_agent and APPS in case.tags)


def client_entries(roster: Roster) -> list[ClientEntry]:
    return [
        ClientEntry(
            id=client.id,
            name=client.name,
            version=client.version,
            api=client.api.name,
            streams=[stream for stream in (True, False) if client.has_mode(stream)],
            traits=client.manner.traits,
            traits_apart=[name for name in client.manner.traits if _is_apart(client, name)],
            does_without=client.manner.does_without,
            opening_tokens=client.manner.opening_tokens,
            named=client.id in roster.named,
        )
        for client in roster.clients
    ]


def _is_apart(client: Client, name: str) -> bool:
    """A tool turn always has a token limit."""
    form = traits()[name].form_on(client.api)
    return name in client.added.traits or bool(form and form.limit == "none")
