"""A profile: what one client sends, and which findings break or degrade it. docs/clients.md explains each field."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from llmaccept.client.endpoint import check_header
from llmaccept.errors import CannotRun, suggestion
from llmaccept.profiles.trait import traits
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import ApiName
from llmaccept.wire.findings import Finding
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.rules import RULES

Harm = Literal["spares", "degrades", "breaks"]
HARMS: tuple[Harm, ...] = ("spares", "degrades", "breaks")  # the worst is last
Entries = tuple[str, str, str]  # those of a profile that could speak of a finding: by variant, by field and by rule


def worst(*harms: Harm) -> Harm:
    return max(harms, key=HARMS.index, default="spares")


def entries_for(finding: Finding, variant: str) -> Entries:
    place = f"{finding.rule} {finding.field}".rstrip()
    return f"{place} ({variant})" if variant else place, place, finding.rule


def joint_entry(finding: Finding) -> str | None:
    """For one of several variants. A field that no event has may harm more, or less, than one that some events lack."""
    count = len(finding.variants)
    return entries_for(finding, "throughout" if count > 2 else "in two ways")[0] if count > 1 else None


def consequences_of(analysis: Analysis, finding: Finding) -> list[Entries]:
    """The finding that makes a reply unreadable answers for what follows from it."""
    following = analysis.consequences if finding is analysis.unreadable else ()
    return [entries_for(each, f"after {finding.rule}") for each in following]


class Harms(Struct, kw_only=True, omit_defaults=True):
    """Entries such as `usage.missing`, `shape.field id` or `shape.field id (null)`. The narrowest one decides."""

    breaks: list[str] = []
    degrades: list[str] = []
    spares: list[str] = []

    def __post_init__(self) -> None:
        for harm in HARMS:
            for at, entry in enumerate(entries := getattr(self, harm)):
                rule, *place = entry.split() or [""]
                if rule.lower() not in RULES:
                    raise ValueError(f'there is no rule "{rule}".{suggestion(rule, RULES)}')
                entries[at] = " ".join([rule.lower(), *place])

    def by_entry(self) -> dict[str, Harm]:
        return {entry: harm for harm in HARMS for entry in getattr(self, harm)}


class Manner(Harms, kw_only=True):
    """How a client uses one API. The harms beside these fields hold in both modes."""

    modes: list[Literal["streamed", "unstreamed"]] = []  # both, if it names none
    opening_tokens: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    opening_tools: Annotated[int, Meta(ge=0, le=1000)] = 0
    base_path: str | None = None
    query: dict[str, str] = {}
    key_header: str | None = None
    headers: dict[str, str] = {}
    request: Json = {}  # the body of its first request, cut down to its shape
    after_call: Json = {}  # the fields of that body that differ once a tool's result goes back
    spelling: dict[str, str] = {}  # its own names for fields, wherever they are
    traits: list[str] = []
    does_without: list[str] = []  # the traits that it was seen to leave out once they were refused
    streamed: Harms = field(default_factory=Harms)
    unstreamed: Harms = field(default_factory=Harms)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.headers = {name.lower(): value for name, value in self.headers.items()}
        self.key_header = self.key_header and self.key_header.lower()
        self.modes = self.modes or (["unstreamed"] if self.request.get("stream") is False else [])
        try:
            for name, value in self.headers.items():
                check_header(name, value)
        except CannotRun as error:
            raise ValueError(str(error)) from None
        if not re.fullmatch(r"[!-~]*", self.base_path or ""):
            raise ValueError("a path must not hold spaces or letters outside ASCII.")
        self.traits = list(map(_known_trait, self.traits))


def _known_trait(written: str) -> str:
    if written in traits():
        return written
    names = {name.casefold(): name for name in traits()}
    if (plain := " ".join(written.replace("’", "'").casefold().split())) not in names:
        raise ValueError(f'there is no trait "{written}".{suggestion(written, traits())}')
    return names[plain]


class Profile(Struct, kw_only=True, omit_defaults=True):
    """The file. Its name, less the ending, is the client's id."""

    name: str = ""
    version: str = ""
    agent: bool | None = None  # it brings its own prompt and tools, and sends nothing but what is here
    like: str | None = None  # the built-in client that it adds to
    apis: dict[ApiName, Manner] = {}
