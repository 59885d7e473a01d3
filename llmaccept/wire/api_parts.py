"""What an API may have beside generation: its keys, and its side routes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply


@dataclass(frozen=True)
class KeyStyle:
    """Where the API takes a key, and how it refuses one."""

    header: str = "authorization"
    query: str | None = None
    also_bearer: bool = False  # servers differ in whether they read its own header or Authorization
    status_if_missing: int = 401
    status_if_wrong: int = 401


@dataclass(frozen=True)
class ModelList:
    """The route that lists models, or describes one."""

    encode_model: Callable[[str, int], Json]  # from its name and its context size
    encode_list: Callable[[list[Json]], Json]
    decode: Callable[[Json, bool, Findings], list[str]]  # the flag says that it is a single model
    next_page: Callable[[Json], dict[str, str]] = lambda _page: {}  # its query, if there is one


@dataclass(frozen=True)
class EmbeddingRequest:
    """Texts to embed, in no API's words."""

    model: str
    texts: list[str]
    dimensions: int | None = None
    base64: bool = False
    batch: bool = True


@dataclass(frozen=True)
class Embeddings:
    """The route that embeds texts."""

    encode_request: Callable[[EmbeddingRequest], Request]
    decode_request: Callable[[Request, Findings], EmbeddingRequest]
    encode_reply: Callable[[EmbeddingRequest, list[list[float]], int], Json]
    decode_reply: Callable[[EmbeddingRequest, Json, Findings], list[list[float]]]


@dataclass(frozen=True)
class Counting:
    """The route that counts a prompt's tokens."""

    encode_request: Callable[[Prompt], Request]
    count_field: str  # where the reply has the count
    other_fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Storage:
    """The routes for responses that the server keeps."""

    id_prefix: str  # what `encode_reply` puts before a reply's id
    path: Callable[[str], str]  # from a response's id
    encode_deleted: Callable[[str], Json]
    encode_input: Callable[[Prompt], Json]
    encode_compacted: Callable[[Prompt, Reply], Json]  # the reply's text stands for the conversation


@dataclass(frozen=True)
class Adaptation:
    """Another wording of a request, which some of the vendor's own models demand when they refuse the usual one."""

    name: str
    demand: str  # a pattern for the message of that refusal
    apply: Callable[[Json], Json]  # leaves alone a body that it is not about
