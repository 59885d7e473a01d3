"""The clients of a run: the built-in ones, those of the user's profiles, and which of them the user names."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from llmaccept.errors import CannotRun, suggestion
from llmaccept.profiles.client import Client, harmed
from llmaccept.profiles.profile import Manner, Profile
from llmaccept.profiles.trait import traits
from llmaccept.userfiles import plain_name, read_yaml
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import APIS
from llmaccept.wire.fields import merged
from llmaccept.wire.findings import Finding

FOLDER = Path(__file__).parent / "clients"


@cache
def built_in() -> list[Client]:
    """The agents come first."""
    files = sorted(FOLDER.glob("*.yaml"), key=lambda file: file.stem)
    profiles = {file.stem: msgspec.yaml.decode(file.read_bytes(), type=Profile) for file in files}
    return sorted((c for id, each in profiles.items() for c in clients_of(id, each)), key=lambda c: not c.is_agent)


def clients_of(id: str, profile: Profile) -> list[Client]:
    name, version, is_agent = profile.name, profile.version, bool(profile.agent)
    return [Client(id, name, version, is_agent, APIS[api], manner) for api, manner in profile.apis.items()]


def whom_it_harms(analysis: Analysis, finding: Finding) -> dict[str, list[str]]:
    """Of the built-in clients."""
    return harmed((client, client.harm(analysis, finding)) for client in built_in())


class Roster:
    """Making one raises CannotRun."""

    def __init__(self, profile_files: Sequence[str] = (), named: Sequence[str] = ()) -> None:
        self.clients = list(built_in())
        for path in dict.fromkeys(map(Path, profile_files)):
            own = _own_clients(path)
            if taken := next((c for c in self.clients if _spellings(c) & _spellings(own[0])), None):
                raise CannotRun(
                    f'{path}: there is a client "{taken.name}" already. Give the file and its client other names.'
                )
            self.clients += own
        self.named = list(dict.fromkeys(self.find(name.strip())[0].id for each in named for name in each.split(",")))

    def find(self, name: str) -> list[Client]:
        """By its id or its name: one for each of its APIs."""
        return _find(self.clients, name)

    def on(self, api: str) -> list[Client]:
        return [client for client in self.clients if client.api.name == api]

    @property
    def wanted(self) -> list[Client]:
        """The named ones, or else all."""
        return [client for client in self.clients if client.id in self.named or not self.named]


def _spellings(client: Client) -> set[str]:
    return {plain_name(client.id), plain_name(client.name)}


def _find(clients: Iterable[Client], name: str) -> list[Client]:
    if found := [client for client in clients if plain_name(name) in _spellings(client)]:
        return found
    if re.search(r"\.ya?ml$", name, re.IGNORECASE):
        raise CannotRun(f'List {name} under "profiles" in the target. Its client is then "{Path(name).stem}".')
    raise CannotRun(f'There is no client "{name}".{suggestion(name.lower(), dict.fromkeys(c.id for c in clients))}')


def _own_clients(path: Path) -> list[Client]:
    profile = read_yaml(path, Profile)
    try:
        bases = {base.api.name: base for base in _find(built_in(), profile.like)} if profile.like else {}
        if not profile.apis and not bases:
            raise CannotRun('A profile needs "apis", or "like".')
        manners = profile.apis or {api: Manner() for api in bases}
        return [_own_client(path.stem, profile, api, manner, bases) for api, manner in manners.items()]
    except CannotRun as error:
        raise CannotRun(f"{path}: {error}") from None


def _own_client(id: str, profile: Profile, api: str, own: Manner, bases: dict[str, Client]) -> Client:
    """Unless it is like a built-in client, whatever breaks any of those is taken to break it."""
    if bases and api not in bases:
        raise CannotRun(f"{profile.like} does not use the {api} API, but {', '.join(bases)}.")
    if foreign := next((name for name in own.traits if traits()[name].form_on(APIS[api]) is None), None):
        raise CannotRun(f"The {api} API does not have {foreign}.")
    if not (peers := [client for client in built_in() if client.api.name == api]):
        raise CannotRun(f"A tool turn cannot be judged on the {api} API.")
    client = Client(id, profile.name or id, profile.version, bool(profile.agent), APIS[api], own, peers, own)
    if base := bases.get(api):
        inherited, given = (msgspec.to_builtins(manner) for manner in (base.manner, own))
        for harms in ("breaks", "degrades", "spares", "streamed", "unstreamed"):
            inherited.pop(harms, None)
        if APIS[api].prompt_field in own.request:
            inherited.pop("after_call", None)
        given["traits"] = list(dict.fromkeys([*base.manner.traits, *own.traits]))
        client.manner = msgspec.convert(merged(inherited, given), Manner)
        client.is_agent = base.is_agent if profile.agent is None else profile.agent
        client.bases = [base] if all(base.has_mode(s) for s in (True, False) if client.has_mode(s)) else peers
    return client
