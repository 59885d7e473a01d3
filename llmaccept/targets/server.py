"""A server that requests can be addressed to: the target, with its key, and with what has been found out about it."""

import base64
import os
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

from llmaccept.client.endpoint import check_header
from llmaccept.errors import CannotRun
from llmaccept.targets.address import endpoint_of, parse_address
from llmaccept.targets.ceiling import Ceiling
from llmaccept.targets.credentials import credentials_in_body, names_credential
from llmaccept.targets.file import KEY_VARIABLE, VARIABLE, Overrides, Target, expanded, variable
from llmaccept.targets.gaps import Probe
from llmaccept.targets.mask import Mask
from llmaccept.targets.secret_search import is_plain_word
from llmaccept.targets.upstream import Upstream
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS, find_route
from llmaccept.wire.fields import MISSING, merged, renamed, with_field
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.timing import Tokenizer

DEFAULT_ALLOWANCE = 1024
KEY_HEADERS = {"api-key", *(api.keys.header for api in APIS.values())}
_PUBLIC_HEADERS = re.compile(r"anthropic-(?:version|beta)|origin|user-agent|accept.*|content-type")
_PUBLIC_PARAMETERS = re.compile(r"api[-_]version|alt")


class Server:
    """Turns a prompt or a bare request into one for this server."""

    def __init__(self, target: Target, key: str | None = None, exact_path: bool = False) -> None:
        """With `exact_path`, the URL is a full endpoint. Its path is then in `self.path`, for requests to name."""
        self.target = target
        self.key_variable = target.api_key_env or KEY_VARIABLE
        self.key = key or _key(target.api_key_env)
        address = parse_address(expanded(target.url or ""))
        prefix, self.path = split_path(address.path, exact_path)
        self.endpoint = endpoint_of(target, address, prefix)
        if exact_path and self.endpoint.query.pop("alt", None) == "sse":  # it is part of Google's streamed route
            self.path += "?alt=sse"
        self.login = address.login and "Basic " + base64.b64encode(address.login.encode()).decode()
        self.variables: dict[str, str] = {}  # for a curl command: secret values, and the variables that hold them

        self.model = target.model or ""
        self.apis: list[str] = list(dict.fromkeys(target.apis))
        self.context_size = target.context_size
        self.allowance = target.reasoning_allowance or 0
        self.answering: set[str] = set()  # the APIs whose simplest request has worked
        self.is_mock = False
        self.upstream: Upstream | None = None  # if it is a gateway in front of the mock
        self.bare_paths = "/openai/deployments/" in prefix  # no /v1 in them
        self.key_headers: dict[str, str] = {}  # for the APIs that take the key only in another header than their own
        self.adapted: set[tuple[str, str]] = set()  # each API, with an adaptation that the server demands there
        self.probes: dict[tuple[str, str], Probe] = {}  # by API and subject
        self.probe_exchanges: dict[str, bytes] = {}  # masked, by their names
        self.probe_elsewhere: Callable[[Server, Api, str], Probe] | None = None  # in a worker: asks the main process
        self.ceiling: Ceiling | None = None
        self.probe_requests = 0
        self.probe_tokens = 0

        self.mask = Mask()
        self.mask.add_address(address.host, prefix)
        self._hide_secrets(address.login)

    def _hide_secrets(self, login: str | None) -> None:
        for secret in (self.key, self.login, login, (login or "").partition(":")[2]):
            self.mask.add_secret(secret or "")
        if self.key:
            check_header("authorization", self.key)
            self.variables[self.key] = self.key_variable
        if self.endpoint.proxy:
            proxy = parse_address(self.endpoint.proxy)
            self.mask.add_address(proxy.host)
            self.mask.add_secret((proxy.login or "").partition(":")[2])
        for name, value in self.endpoint.query.items():
            if not _PUBLIC_PARAMETERS.fullmatch(name.lower()):
                self.hide(name, self.target.query.get(name, value))
        for overrides in (self.target, *self.target.per_api.values()):
            for secret in credentials_in_body(overrides.body):
                self.mask.add_secret(secret)
            self.hide_headers(overrides.headers)

    def hide_headers(self, headers: dict[str, str]) -> None:
        """For those that a user wrote."""
        for name, value in headers.items():
            check_header(name, expanded(value))
            if not _PUBLIC_HEADERS.fullmatch(name.lower()):
                self.hide(name, value)

    def hide(self, name: str, value: str) -> None:
        """Treat the value of a header or query parameter as a secret. It may hold ${VARIABLE}s."""
        named = {variable(held): held for held in VARIABLE.findall(value)}
        for secret, held in (named or {value: "LLMACCEPT_" + re.sub(r"\W", "_", name.upper())}).items():
            surely = names_credential(name) or (bool(named) and not is_plain_word(secret))
            self.mask.add_secret(secret, surely)
            if self.mask.secrets(secret) != secret or surely:
                self.variables.setdefault(secret, held)

    def overrides_for(self, api: Api) -> list[Overrides]:
        """The general one first."""
        return [self.target, *([self.target.per_api[api.name]] if api.name in self.target.per_api else [])]

    def declared(self, api: Api, capability: str) -> bool | None:
        said = [overrides.has[capability] for overrides in self.overrides_for(api) if capability in overrides.has]
        return said[-1] if said else None

    def api_behind(self, api: Api) -> Api | None:
        """The one in which a gateway asks the upstream, for a client of this one."""
        return APIS.get(self.upstream.routes.get(api.name, "")) if self.upstream else None

    def declared_capabilities(self) -> list[str]:
        """Those that the target declares, and that one of the server's APIs can have."""
        apis = [APIS[name] for name in self.apis]
        return sorted({name for api in apis for name in api.capabilities if self.declared(api, name)})

    def named_key_header(self, api: Api) -> str | None:
        return next((s.key_header.lower() for s in reversed(self.overrides_for(api)) if s.key_header), None)

    def key_header(self, api: Api) -> str:
        return self.named_key_header(api) or self.key_headers.get(api.name, api.keys.header)

    def headers(self, api: Api, key: str | None, key_header: str | None = None) -> dict[str, str]:
        headers = {**api.headers, **({"authorization": self.login} if self.login else {})}
        for overrides in self.overrides_for(api):
            headers |= {name.lower(): expanded(value) for name, value in overrides.headers.items()}
        return headers | key_in(key_header or self.key_header(api), key) if key else headers

    def addressed(self, api: Api, request: Request, base: str | None = None) -> Request:
        """A request as its API encodes it, with this server's paths, headers and key."""
        if base is None:
            given = (s.base_path for s in reversed(self.overrides_for(api)) if s.base_path is not None)
            base = next(given, "" if self.bare_paths and api.base == "/v1" else api.base)
        path = request.path
        if path.startswith(api.base):
            path = f"/{base.strip('/')}".rstrip("/") + path.removeprefix(api.base)
        typed = {} if request.body is None else {"content-type": "application/json"}
        return Request(request.method, path, typed | self.headers(api, self.key) | request.headers, request.body)

    def generation(self, api: Api, prompt: Prompt, base: str | None = None, as_it_is: Json | None = None) -> Request:
        """`as_it_is` is a body of a client that would not adapt. Nothing that it has is reworded."""
        request, fixed = api.encode_request(prompt), as_it_is or {}
        if not prompt.tools:  # llama.cpp refuses log probabilities beside tools
            request.body = api.token_id_fields.get(self.target.token_ids or "", {}) | request.body
        for adaptation in api.adaptations:
            if (api.name, adaptation.name) in self.adapted and adaptation.apply(fixed) == fixed:
                request.body = adaptation.apply(request.body)
        if prompt.reasoning:
            request.body = merged(request.body, self.target.reasoning_body)
        for overrides in self.overrides_for(api):
            request.body = merged(request.body, overrides.body)
            for path in overrides.drop:
                request.body = with_field(request.body, path, MISSING)
            for old, new in overrides.rename.items():
                request.body = renamed(request.body, old, new)
        return self.addressed(api, request, base)

    def adapt_to(self, analysis: Analysis) -> bool:
        """Whether this refusal demands a wording that is new. Later requests then have it."""
        api, body = analysis.api, analysis.exchange.request.body
        if analysis.status != 400 or api is None or not isinstance(body, dict):
            return False
        demanded = [each for each in api.adaptations if re.search(each.demand, analysis.reply.error or "")]
        new = {(api.name, each.name) for each in demanded if each.apply(body) != body} - self.adapted
        self.adapted |= new
        return bool(new)

    def forget_unproved(self) -> None:
        """So that those probes are made again."""
        self.probes = {key: probe for key, probe in self.probes.items() if not (probe.gap and probe.gap.unproved)}

    def allowance_for(self, prompt: Prompt) -> int:
        """Tokens on top of a prompt's limit, for reasoning."""
        if prompt.reasoning and self.target.reasoning_allowance is None:
            return DEFAULT_ALLOWANCE
        return self.allowance

    @property
    def at_ceiling(self) -> bool:
        return self.ceiling is not None and self.ceiling.reached

    @property
    def tokenizer(self) -> Tokenizer | None:
        """It can be pickled, for another process."""
        if not (name := self.target.tokenizer):
            return None
        _tokenizer(name)  # so that one that cannot be loaded shows now
        return partial(_count_tokens, name)


def key_in(header: str, key: str) -> dict[str, str]:
    return {header: f"Bearer {key}" if header == "authorization" else key}


def _key(named: str | None) -> str | None:
    if named and named != KEY_VARIABLE:
        return variable(named)
    return os.environ.get(KEY_VARIABLE, "").strip() or None


def split_path(path: str, exact: bool) -> tuple[str, str]:
    """The prefix that is part of the address, and the API's own path after it."""
    route = find_route(Request("POST", path))
    before = path[: len(route.prefix)] if route and (exact or route.action == "generate") else path
    if exact and (route is None or unquote(path) != path):
        return "", path
    prefix = re.sub(r"/v1(?:beta)?$", "", before)
    return prefix, path[len(prefix) :]


def _count_tokens(tokenizer: str, text: str) -> int:
    return _tokenizer(tokenizer)(text)


@cache
def _tokenizer(name: str) -> Tokenizer:
    try:
        import tokenizers

        load = tokenizers.Tokenizer.from_file if Path(name).is_file() else tokenizers.Tokenizer.from_pretrained
        loaded = load(name).compile()
    except (ImportError, AttributeError):
        raise CannotRun(
            'A tokenizer needs the tokenizers package, 1.0 or later: run "pip install -U tokenizers".'
        ) from None
    except Exception as error:  # the package raises nothing narrower
        raise CannotRun(f"Cannot load the tokenizer {name}: {error}") from None
    return lambda text: len(loaded.encode(text, add_special_tokens=False).ids)
