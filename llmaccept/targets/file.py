"""The target file, and the options that stand in for one."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta, Struct

from llmaccept.errors import CannotRun, suggestion
from llmaccept.quantities import Seconds
from llmaccept.userfiles import read_yaml
from llmaccept.wire.apis import APIS, ApiName
from llmaccept.wire.capabilities import CAPABILITIES
from llmaccept.wire.rules import RULES

URL_VARIABLE, KEY_VARIABLE = "LLMACCEPT_URL", "LLMACCEPT_API_KEY"
VARIABLE = re.compile(r"\$\{(\w+)\}")
if TYPE_CHECKING:
    CapabilityName = str
else:
    CapabilityName = Literal[tuple(CAPABILITIES)]


class Known(Struct, omit_defaults=True, kw_only=True):
    """A failure that the team accepts for now. It excuses a cause if every field that it gives matches."""

    rule: str | None = None
    field: str | None = None
    feature: str | None = None
    scenario: str | None = None
    step: str | None = None
    api: list[ApiName] = []
    mode: Literal["streamed", "unstreamed"] | None = None
    sometimes: bool = False  # it may stay away for a night
    reason: str

    def __post_init__(self) -> None:
        if not self.rule and not self.scenario:
            raise ValueError("a known failure must name a rule or a scenario.")
        self.rule = self.rule and self.rule.strip().lower()
        if self.rule and self.rule not in RULES:
            raise ValueError(f'there is no rule "{self.rule}".{suggestion(self.rule, RULES)}')

    @property
    def title(self) -> str:
        feature = self.feature and f'in "{self.feature}"'
        scenario = self.scenario and f'"{self.scenario}"'
        step = self.step and f"at '{self.step}'"
        place = ", ".join(filter(None, [*self.api, self.mode]))
        return " ".join(filter(None, [self.rule, self.field, scenario, step, feature, place and f"({place})"]))


class Overrides(Struct, kw_only=True):
    """What may be set for the whole server, or for one API."""

    has: dict[CapabilityName, bool] = {}
    headers: dict[str, str] = {}
    key_header: str | None = None
    base_path: str | None = None
    body: dict[str, Any] = {}
    drop: list[str] = []
    rename: dict[str, str] = {}


class Target(Overrides):
    """A target file. docs/targets.md explains each field."""

    name: str = ""
    url: str | None = None
    model: str | None = None
    embedding_model: str | None = None
    api_key_env: str | None = None
    apis: list[ApiName] = []
    per_api: dict[ApiName, Overrides] = {}
    query: dict[str, str] = {}
    timeout: Seconds = Seconds(300)
    idle_timeout: Seconds = Seconds(60)
    ready_timeout: Seconds | None = None
    ca_file: str | None = None
    proxy: str | None = None
    upstream: str | None = None
    upstream_key_env: str | None = None
    upstream_models: list[str] = []
    origin: str = "http://localhost:3000"
    context_size: Annotated[int, Meta(ge=1, le=20_000_000)] | None = None
    token_ceiling: Annotated[int, Meta(ge=1, le=10**15)] | None = None
    reasoning_allowance: int | None = None
    reasoning_body: dict[str, Any] = {}
    token_ids: Literal["vllm", "llama.cpp", "sglang"] | None = None
    tokenizer: str | None = None
    budgets: dict[str, str] = {}
    block_on_slowdown: bool = False
    features: list[str] = []
    clients: list[str] = []
    profiles: list[str] = []
    known: list[Known] = []

    def __post_init__(self) -> None:
        if not self.timeout or not self.idle_timeout:
            raise ValueError("a timeout must be above 0.")


@dataclass(frozen=True)
class TargetArgs:
    """How the user named a server."""

    target: Path | None = None
    url: str | None = None
    model: str | None = None
    apis: tuple[str, ...] = ()
    api_key_env: str | None = None
    upstream: str | None = None

    def load(self) -> Target:
        """A target whose URL is None stands for the bundled mock."""
        target = read_yaml(self.target, Target) if self.target else Target()
        target.url = next(
            (url for url in (self.url, target.url, os.environ.get(URL_VARIABLE)) if url is not None), None
        )
        if self.target and target.url is None:
            raise CannotRun(f'{self.target} has no "url". Add one, pass --url, or set {URL_VARIABLE}.')
        if target.url is not None and not target.url.strip():
            raise CannotRun(f"The server's URL is empty. Give one, or leave out --url and {URL_VARIABLE} for the mock.")
        target.model = self.model or target.model
        target.api_key_env = self.api_key_env or target.api_key_env
        target.apis = [known_api(name) for name in self.apis] or target.apis
        target.upstream = target.upstream if self.upstream is None else self.upstream
        if target.upstream is not None:
            listening_address(target.upstream)
            if target.url is None:
                raise CannotRun("An upstream stands behind a gateway. Name that with --url.")
        if self.target:
            folder = self.target.parent
            target.name = target.name or self.target.stem
            target.features = [str(folder / path) for path in target.features]
            target.profiles = [str(folder / path) for path in target.profiles]
            target.ca_file = target.ca_file and str(folder / Path(target.ca_file).expanduser())
            if target.tokenizer and (folder / target.tokenizer).is_file():
                target.tokenizer = str(folder / target.tokenizer)
        elif target.url:
            # Reports must not hold the address, yet two servers must not share a history.
            target.name = "server " + short_digest(f"{bare_address(target.url)} {target.model} {target.apis}")
        return target


def listening_address(text: str) -> tuple[str, int]:
    """The host and the port of an upstream."""
    match = re.fullmatch(r"(?:http://)?(?:([\w.-]*|\[[\da-fA-F:]+\]):)?([0-9]{1,5})/?", expanded(text).strip())
    if not match or not 0 < int(match[2]) < 65536:
        raise CannotRun("The upstream is a port to listen on, such as 9000, or a host and a port, as in 0.0.0.0:9000.")
    return (match[1] or "127.0.0.1").strip("[]"), int(match[2])


def bare_address(url: str) -> str:
    """Without what two spellings of one address may differ in."""
    return re.sub(r"^\w+://|[^/]*@|(/v1)?/*(\?.*)?$", "", url.strip())


def short_digest(text: str | None) -> str:
    """Too short for anyone to work an address out from it."""
    return hashlib.sha256((text or "").encode()).hexdigest()[:4]


def known_api(name: str) -> str:
    name = name.strip().lower().replace("_", "-")
    if name not in APIS:
        raise CannotRun(f'There is no API "{name}".{suggestion(name, APIS)}')
    return name


def variable(name: str) -> str:
    like_a_key = (len(name) > 24 and not name.isupper()) or re.search(r"(?=[^\W_]*\d)[^\W_]{12}", name)
    if not re.fullmatch(r"[A-Za-z_]\w*", name) or (like_a_key and name not in os.environ):
        raise CannotRun("A key's variable must be given by its name, such as MY_API_KEY, and not by its value.")
    if not (value := os.environ.get(name, "").strip()):
        raise CannotRun(f"The environment variable {name} is not set.")
    return value


def expanded(text: str) -> str:
    """The text with each ${VARIABLE} filled in."""
    return VARIABLE.sub(lambda match: variable(match[1]), text)
