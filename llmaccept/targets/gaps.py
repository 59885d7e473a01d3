"""What a server lacks, and how that is known."""

from typing import Literal

from msgspec import Struct

from llmaccept.wire.capabilities import CAPABILITIES

API_ITSELF, KEY_HEADER, CONTEXT, COSTLY = "api", "key_header", "context_size", "token_ceiling"
SUBJECTS = {name: each.title for name, each in CAPABILITIES.items()}
SUBJECTS |= {"key": "keys", KEY_HEADER: "the key's own header", CONTEXT: "long prompts", COSTLY: "costly requests"}
Cause = Literal[
    "not applicable",  # the API itself lacks it, whatever the server
    "declared absent",
    "lacking upstream",  # the API behind a gateway has no place for it
    "left out",  # under a token ceiling
    "not offered",
    "refused",
    "none shown",
    "none set",
    "context unknown",
    "context too small",
    "no answer",  # to its probe, so nothing is proved
]


class Gap(Struct, omit_defaults=True):
    """Why scenarios that need something cannot be judged on one API."""

    subject: str  # a capability, or another of SUBJECTS, or API_ITSELF
    cause: Cause
    reason: str
    evidence: list[str] = []  # the names of its probe's exchanges

    @property
    def unproved(self) -> bool:
        return self.cause == "no answer"


class Probe(Struct, omit_defaults=True):
    """What was found out about one subject on one API. Without a gap it is there, or broken, as scenarios will show."""

    api: str
    subject: str
    gap: Gap | None = None
    evidence: list[str] = []
