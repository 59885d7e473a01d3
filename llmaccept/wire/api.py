"""What an API is, to the rest of the program."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from llmaccept.wire.decoder import Decoder
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.sse import Dialect, Event

Action = Literal["generate", "count", "embed", "models", "model", "retrieve", "input_items"]
PLAIN_FIELDS = {name: name for name in ("model", "max_tokens", "temperature", "top_p", "stream")}
Split = Callable[[str], list[str]]  # cuts text into the deltas of a stream


class ApiError(Exception):
    """An error for the mock to answer with, in any vendor's shape."""

    def __init__(
        self, status: int, message: str, code: str | None = None, param: str | None = None, retry_after: str = ""
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.code = code
        self.param = param
        self.retry_after = retry_after


@dataclass(frozen=True)
class EmbeddingRequest:
    model: str
    texts: list[str]
    dimensions: int | None = None
    base64: bool = False
    batch: bool = True


@dataclass(frozen=True)
class Embeddings:
    encode_request: Callable[[EmbeddingRequest], Request]
    decode_request: Callable[[Request, Findings], EmbeddingRequest]
    encode_reply: Callable[[EmbeddingRequest, list[list[float]], int], Json]
    decode_reply: Callable[[EmbeddingRequest, Json, Findings], list[list[float]]]


@dataclass(frozen=True)
class Vendor:
    """What the APIs of one vendor share: keys, errors, model lists and embeddings."""

    dialect: Dialect
    encode_error: Callable[[ApiError], Json]
    check_error: Callable[[int, Json, Findings], None]
    encode_model: Callable[[str, int], Json]
    encode_models: Callable[[list[Json]], Json]
    decode_models: Callable[[Json, bool, Findings], list[str]]
    headers: Mapping[str, str] = field(default_factory=dict)
    embeddings: Embeddings | None = None


@dataclass(frozen=True)
class Counting:
    encode_request: Callable[[Prompt], Request]
    field: str  # where the reply has the count


@dataclass(frozen=True, kw_only=True)
class Api:
    name: str
    vendor: Vendor
    base: str  # what its paths begin with; a target may replace it
    routes: Mapping[Action, str]  # patterns for the end of a path
    capabilities: frozenset[str]
    key_header: str = "authorization"
    prompt_field: str
    fields: Mapping[str, str]  # where a request has its model, max_tokens, temperature, top_p and stream
    min_tokens: int = 1
    reports_stop_sequence: bool = False
    default_tokens: int | None = None
    probed: bool = True  # whether to look for it on a server that does not declare its APIs

    encode_request: Callable[[Prompt], Request]
    decoder: type[Decoder]
    counting: Counting | None = None

    decode_request: Callable[[Request, Findings], Prompt]  # reports what the vendor would refuse, and reads the rest
    encode_reply: Callable[[Prompt, Reply], Json]
    encode_stream: Callable[[Prompt, Reply, Split], Iterator[Event]]
    streams_array: Callable[[Request], bool] = lambda _request: False
