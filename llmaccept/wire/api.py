"""What an API is, to the rest of the program. No other package branches on its name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from llmaccept.wire import rules
from llmaccept.wire.api_parts import Adaptation, Counting, Embeddings, KeyStyle, ModelList, Storage
from llmaccept.wire.decoder import Decoder
from llmaccept.wire.error_format import ErrorFormat
from llmaccept.wire.fields import rebased, without
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.framing import Event, Framing
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply
from llmaccept.wire.shape import parse_object

Action = Literal["generate", "count", "embed", "models", "model", "retrieve", "input_items", "compact"]
PLAIN_FIELDS = {name: name for name in ("model", "max_tokens", "temperature", "top_p", "stream")}
# What only some APIs have a place for, and a gateway between two of those must carry.
# "shown reasoning" is a way to ask for the words of the reasoning, and not only for the effort.
Place = Literal[
    "documents", "images in results", "shown reasoning", "signatures", "refusals", "reasoning tokens", "cache writes"
]
Split = Callable[[str], list[str]]  # cuts text into the deltas of a stream


@dataclass(frozen=True, kw_only=True, eq=False)
class Api:
    """One protocol: its routes, its codecs in both directions, its framing and its errors."""

    name: str
    capabilities: frozenset[str]
    places: frozenset[Place] = frozenset()
    templated: bool = True  # whether the server puts the prompt into a chat template
    wraps: str = ""  # the API whose requests it carries in its prompt field
    probed: bool = True  # whether to look for it on a server that does not declare its APIs

    # Routes.
    base: str  # what its paths begin with; a target may replace it
    routes: Mapping[Action, str]  # patterns for the end of a path; a group "subject" names what the path is about
    lookalikes: str = ""  # a pattern for paths and queries that end like its routes, but are something else
    claims: Callable[[Request], bool] = lambda _request: False  # for a path that several APIs share, or none has
    headers: Mapping[str, str] = field(default_factory=dict)
    browser_headers: Mapping[str, str] = field(default_factory=dict)  # what its SDK adds in a web page
    keys: KeyStyle = field(default_factory=KeyStyle)

    # Requests.
    encode_prompt: Callable[[Prompt], Request]
    decode_prompt: Callable[[Request, Findings], Prompt]  # its body is an object
    prompt_field: str
    fields: Mapping[str, str]  # where a body has its model, max_tokens, temperature, top_p and stream
    sampling_fields: Mapping[str, str] = field(default_factory=dict)  # where it has any top_k and penalties
    newer_fields: Mapping[str, str] = field(default_factory=dict)  # other names for those, which some servers demand
    adaptations: tuple[Adaptation, ...] = ()
    stream_fields: tuple[str, ...] = ()  # those that only a streamed request may have
    set_in_path: Callable[[str, str, Any], str] = lambda path, _name, _value: path  # for a setting not in `fields`
    owns_body: Callable[[Json], bool] = lambda _body: False  # against another API with the same prompt field
    token_id_fields: Mapping[str, Json] = field(default_factory=dict)  # how to ask each kind of server for token ids
    min_tokens: int = 1
    default_tokens: int | None = None

    # Replies.
    decoder: type[Decoder]
    encode_reply: Callable[[Prompt, Reply], Json]
    encode_stream: Callable[[Prompt, Reply, Split], Iterator[Event]]
    # The events that end a stream which fails, from those so far and the body of the error.
    encode_failure: Callable[[list[Event], Json], list[Event]] = lambda _events, error: [Event(error)]
    framings: tuple[Framing, ...]
    errors: ErrorFormat
    reports_stop_sequence: bool = False

    # Side routes.
    models: ModelList | None = None
    embeddings: Embeddings | None = None
    counting: Counting | None = None
    storage: Storage | None = None

    def field_of(self, setting: str) -> str:
        """Empty if the body has no place for it."""
        return self.fields.get(setting) or self.sampling_fields.get(setting, "")

    def framing_for(self, request: Request) -> Framing:
        return next(framing for framing in self.framings if framing.is_asked_by(request))

    def encode_request(self, prompt: Prompt) -> Request:
        """A prompt that was decoded keeps the settings of its source, but for those that have been changed since."""
        request = self.encode_prompt(prompt)
        if prompt.source is not None:
            unchanged = self.decode_prompt(replace(request, body=prompt.source), Findings())
            request.body = rebased(prompt.source, self.encode_prompt(unchanged).body, request.body)
            if unchanged.stream and not prompt.stream:
                request.body = without(request.body, *self.stream_fields)
        return request

    def decode_request(self, request: Request, errors: Findings) -> Prompt:
        """Never raises. It reports what the vendor would refuse, and decodes the rest."""
        body = parse_object(request.body) if isinstance(request.body, str | bytes) else request.body
        if not isinstance(body, dict):
            errors.add(rules.SHAPE_FIELD, "request body", "a JSON object", quote(request.body))
            body = {}
        prompt = self.decode_prompt(replace(request, body=body), errors)
        prompt.source = prompt.source or body
        may_hold_tools = ("tool", self.prompt_field, "request")
        prompt.hidden_tools |= any(error.field.startswith(may_hold_tools) for error in errors.settled())
        return prompt
