"""The settings from which a scenario's requests are made."""

from collections.abc import Callable
from typing import Any

from msgspec import field
from msgspec.structs import asdict, replace

from llmaccept.client.transport import DEFAULT_OPTIONS
from llmaccept.profiles.client import Client
from llmaccept.profiles.dress import addressed_by, dressed
from llmaccept.suite.scenario.log import ScenarioLog
from llmaccept.suite.scenario.outcomes import Missing, NotApplicable
from llmaccept.suite.scenario.placeholders import fill_turn
from llmaccept.targets.file import expanded
from llmaccept.targets.probes import find_gap
from llmaccept.targets.server import KEY_HEADERS, Server, key_in
from llmaccept.wire.api import Api
from llmaccept.wire.capabilities import capabilities_used
from llmaccept.wire.fields import with_field, without
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.parts import Part
from llmaccept.wire.model.prompt import Prompt, Turn

DEFAULT_TOKEN_LIMIT = 256


class _ReplayedPrompt(Prompt):
    """The settings of a replayed request. It notes which of them steps have set since, even to the same value."""

    assigned: set[str] = field(default_factory=set)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        self.assigned.add(name)


class NextRequest:
    """Steps change it, and each change holds for the rest of the scenario."""

    def __init__(self, server: Server, api: Api, streamed: bool, required: bool, log: ScenarioLog) -> None:
        self.server = server
        self.api = api
        self.prompt = Prompt(model=server.model, stream=streamed, max_tokens=DEFAULT_TOKEN_LIMIT)
        self.attachments: list[Part] = []  # they go with each question
        self.limit_includes_reasoning = False
        self.repeatable = False
        self.upstream_reasons = False  # so a reply without reasoning is no sign that the server lacks it
        self.client: Client | None = None  # the one whose manner the requests have
        self.key = server.key
        self.key_header: str | None = None
        self.base_path: str | None = None
        self.edits: list[Callable[[Request], Request]] = []
        self.options = DEFAULT_OPTIONS
        self.waits = True  # as Retry-After asks
        self.required = required  # the scenario is no @if-offered one
        self._log = log
        self._own_prompt = self.prompt  # while a replay's stands in for it

    def need(self, *capabilities: str, probing: bool = False) -> None:
        """A scenario that is a requirement goes on without a probe, and fails if the server refuses it."""
        for capability in capabilities:
            gap = find_gap(self.server, self.api, capability, probing or not self.required)
            if gap and not (self.upstream_reasons and gap.cause == "none shown" and capability == "reasoning"):
                raise Missing(gap)
        self._log.capabilities.update(capabilities)

    def need_in_api(self, what: str, has_it: Callable[[Api], object]) -> None:
        """Behind a gateway, a scenario that is no requirement needs it in the upstream's API too."""
        for api in filter(None, [self.api, None if self.required else self.server.api_behind(self.api)]):
            if not has_it(api):
                raise NotApplicable(f"the {api.name} API does not have {what}")

    def set_field(self, path: str, value: Any) -> None:
        self.edits.append(lambda r: replace(r, body=with_field(r.body, path, value)) if isinstance(r.body, dict) else r)

    def act_as(self, clients: list[Client]) -> None:
        """`clients` are one client's entries, for each of its APIs."""
        name, api = clients[0].name, self.api
        if (client := next((each for each in clients if each.api is api), None)) is None:
            raise NotApplicable(f"{name} does not use the {api.name} API")
        if not client.has_mode(self.prompt.stream):
            raise NotApplicable(f"{name} {'never' if self.prompt.stream else 'always'} streams")
        self.client, overrides = client, self.server.overrides_for(api)
        if not self.server.named_key_header(api):
            self.key_header = self.key_header or client.manner.key_header or api.keys.header
        if self.base_path is None and all(each.base_path is None for each in overrides):
            self.base_path = client.manner.base_path

    def generation(self, turns: list[Turn], **settings: Any) -> Request:
        """Skips the scenario if the API or the server lacks what the request uses."""
        prompt = Prompt(**without(asdict(self.prompt), "assigned", "turns") | settings, turns=turns)
        own = self._own_settings() | settings.keys()
        if "instructions" in own:
            prompt.instructions = prompt.instructions and fill_turn(prompt.instructions, "")
        self.need(*capabilities_used(prompt))
        prompt = dressed(prompt, self.client) if self.client else prompt
        if self.repeatable and prompt.temperature is None:
            wanted = "steady_reasoning" if prompt.reasoning else "temperature"
            if not find_gap(self.server, self.api, wanted):
                self._log.capabilities.add(wanted)
                prompt.temperature = 0.0
        if prompt.max_tokens is not None and "max_tokens" in own:
            prompt.max_tokens += 0 if self.limit_includes_reasoning else self.server.allowance_for(prompt)
            for api in filter(None, [self.api, self.server.api_behind(self.api)]):
                if prompt.max_tokens < api.min_tokens:
                    raise NotApplicable(f"the {api.name} API takes no token limit under {api.min_tokens}")
        as_it_is = self.client.manner.request if self.client else {}
        return self._edited(self.server.generation(self.api, prompt, self.base_path, as_it_is))

    def addressed(self, request: Request) -> Request:
        """A request to any route, with the server's paths and all that the scenario has set."""
        return self._edited(self.server.addressed(self.api, request, self.base_path))

    def adopt_settings(self, replayed: Prompt) -> None:
        """Use a replayed request's settings, until `restore_settings`."""
        self.restore_settings()
        own = self._own_prompt = self.prompt
        kept: Json = {"turns": own.turns, "model": own.model, "stream": own.stream}
        self.prompt = _ReplayedPrompt(**asdict(replayed) | kept)

    def restore_settings(self) -> None:
        """But for those that a step has set since."""
        if isinstance(replayed := self.prompt, _ReplayedPrompt):
            self.prompt = self._own_prompt
            for name in replayed.assigned:
                setattr(self.prompt, name, getattr(replayed, name))

    def _own_settings(self) -> set[str]:
        """Those that are the scenario's. A replay's go as they are."""
        return self.prompt.assigned if isinstance(self.prompt, _ReplayedPrompt) else set(Prompt.__struct_fields__)

    def _edited(self, request: Request) -> Request:
        """An addressed request, with the key, headers and fields that the scenario has set."""
        server, api = self.server, self.api
        if (self.key, self.key_header) != (server.key, None):
            request.headers = self._without_targets_key(request.headers)
            if self.key:
                request.headers |= key_in(self.key_header or server.key_header(api), self.key)
        if self.client:
            own_headers = {name.lower() for each in server.overrides_for(api) for name in each.headers}
            request = addressed_by(self.client, request, own_headers)
            request.headers |= {n: expanded(v) for n, v in self.client.added.headers.items() if n not in own_headers}
        before = dict(request.headers)
        for edit in self.edits:
            request = edit(request)
        # A scenario that brings a key of its own must not be let in on the target's.
        own = {name: value for name, value in request.headers.items() if before.get(name) != value}
        if own.keys() & {*KEY_HEADERS, server.key_header(api)} or request.query("key"):
            request.headers = self._without_targets_key(request.headers) | own
        return request

    def _without_targets_key(self, headers: dict[str, str]) -> dict[str, str]:
        """Where no key is set, the target may give one among its headers."""
        key, login = self.server.key, self.server.login
        if key:
            return {name: value for name, value in headers.items() if key not in (value, value.partition(" ")[2])}
        return {name: value for name, value in headers.items() if name not in KEY_HEADERS or value == login}
