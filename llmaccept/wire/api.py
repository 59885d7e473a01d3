"""What an API is, to the rest of the program."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from llmaccept.wire import rules
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.fields import rebased
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.shape import parse_object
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

    encode_prompt: Callable[[Prompt], Request]
    decoder: type[Decoder]
    counting: Counting | None = None

    decode_prompt: Callable[[Request, Findings], Prompt]  # its body is an object
    encode_reply: Callable[[Prompt, Reply], Json]
    encode_stream: Callable[[Prompt, Reply, Split], Iterator[Event]]
    streams_array: Callable[[Request], bool] = lambda _request: False

    def encode_request(self, prompt: Prompt) -> Request:
        """A prompt that was decoded keeps the settings of its source, but for those that have been changed since."""
        request = self.encode_prompt(prompt)
        if prompt.source is not None:
            unchanged = self.decode_prompt(replace(request, body=prompt.source), Findings())
            request.body = rebased(prompt.source, self.encode_prompt(unchanged).body, request.body)
        return request

    def decode_request(self, request: Request, errors: Findings) -> Prompt:
        """Never raises. It reports what the vendor would refuse, and decodes the rest."""
        body = parse_object(request.body) if isinstance(request.body, str) else request.body
        if not isinstance(body, dict):
            errors.add(rules.SHAPE_FIELD, "request body", "a JSON object", quote(request.body))
            body = {}
        prompt = self.decode_prompt(replace(request, body=body), errors)
        prompt.source = prompt.source or body
        may_hold_tools = ("tool", self.prompt_field, "request")
        prompt.hidden_tools |= any(error.field.startswith(may_hold_tools) for error in errors.settled())
        return prompt
