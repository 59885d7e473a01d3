"""The shapes of a message, its blocks and its events. A class with a tag is the object of that `type`."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from llmaccept.wire.shape import DETAIL, Count, Name, Shape


class Text(Struct, tag="text"):
    text: str


class _Caller(Struct):
    type: str


class ToolUse(Struct, tag="tool_use"):
    id: Name
    name: Name
    input: dict[str, Any] | None = None
    caller: Annotated[_Caller | UnsetType, DETAIL] = UNSET


class Thinking(Struct, tag="thinking"):
    text: str = field(name="thinking")
    signature: str | None = None


class Redacted(Struct, tag="redacted_thinking"):
    data: str


Block = Text | ToolUse | Thinking | Redacted


class TokenCounts(Struct, kw_only=True):
    """A usage object."""

    output_tokens: Count
    input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None


class _CacheWrites(Struct):
    ephemeral_5m_input_tokens: Count | None = None
    ephemeral_1h_input_tokens: Count | None = None


class _AllCounts(TokenCounts, kw_only=True):
    input_tokens: Count
    cache_creation: Annotated[_CacheWrites | None, DETAIL] = None
    service_tier: Annotated[str | None, DETAIL] = None


class Ending(Struct, kw_only=True):
    """Why a message ended."""

    stop_reason: str | None = None
    stop_sequence: str | None = None
    stop_details: Annotated[dict[str, Any] | None, DETAIL] = None


class Message(Ending):
    """A reply, or the opening of a stream."""

    id: Name
    type: Annotated[Literal["message"], DETAIL]
    role: Literal["assistant"]
    model: Annotated[Name, DETAIL]
    content: list[Block]
    usage: _AllCounts


class TextDelta(Struct, tag="text_delta", gc=False):
    text: str


class InputDelta(Struct, tag="input_json_delta", gc=False):
    text: str = field(name="partial_json")


class ThinkingDelta(Struct, tag="thinking_delta", gc=False):
    text: str = field(name="thinking")


class SignatureDelta(Struct, tag="signature_delta", gc=False):
    text: str = field(name="signature")


class MessageStart(Struct, tag="message_start"):
    message: Message


class BlockStart(Struct, tag="content_block_start"):
    index: Count
    content_block: Block


class BlockDelta(Struct, tag="content_block_delta", gc=False):
    index: Count
    delta: TextDelta | InputDelta | ThinkingDelta | SignatureDelta


class BlockStop(Struct, tag="content_block_stop"):
    index: Count


class MessageDelta(Struct, tag="message_delta"):
    delta: Ending
    usage: TokenCounts


class MessageStop(Struct, tag="message_stop"): ...


class Ping(Struct, tag="ping"): ...


AnyEvent = MessageStart | BlockStart | BlockDelta | BlockStop | MessageDelta | MessageStop | Ping
EVENT, MESSAGE = Shape[AnyEvent](AnyEvent), Shape[Message](Message)
EVENT_NAMES = {kind: str(kind.__struct_config__.tag).encode() for kind in AnyEvent.__args__}
DELTA_OF: dict[type, type] = {Text: TextDelta, ToolUse: InputDelta, Thinking: ThinkingDelta}
# Types of the API that hold no text and no call for the client. A missing type is reported elsewhere.
OTHER_BLOCKS = r"|\w+_tool_(?:use|result)|container_upload|compaction"
OTHER_DELTAS = ("", "citations_delta", "compaction_delta")
