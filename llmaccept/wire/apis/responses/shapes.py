"""The shapes of a response, its items and its events. A class with a tag is the object of that `type`."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct, field

from llmaccept.wire.shape import DETAIL, Count, Name, Shape
from llmaccept.wire.vendors.choices.decode_reply import TokenLogprob
from llmaccept.wire.vendors.openai import ServiceTier

Status = Literal["queued", "in_progress", "completed", "incomplete", "failed", "cancelled"]
Soft = Annotated[Any, DETAIL]  # must be there, with any value


class OutputText(Struct, tag="output_text"):
    text: str
    annotations: Annotated[list[Any], DETAIL]
    logprobs: list[TokenLogprob] | None = None


class RefusalText(Struct, tag="refusal"):
    text: str = field(name="refusal")


class ReasoningText(Struct, tag="reasoning_text"):
    text: str


class SummaryText(Struct, tag="summary_text"):
    text: str


Part = OutputText | RefusalText | ReasoningText | SummaryText


class Message(Struct, tag="message"):
    id: Name
    role: Literal["assistant"]
    content: list[Part]
    status: Annotated[str, DETAIL]


class ToolCall(Struct):
    """What both kinds of call have."""

    call_id: Name
    name: Name
    arguments: str
    id: Annotated[Name, DETAIL]


class FunctionCall(ToolCall, tag="function_call"):
    status: Annotated[str, DETAIL]
    namespace: str | None = None


class CustomCall(ToolCall, tag="custom_tool_call", rename={"arguments": "input"}):
    arguments: str
    status: str | None = None
    namespace: str | None = None


class Reasoning(Struct, tag="reasoning"):
    id: Name
    summary: Annotated[list[Part], DETAIL]
    content: list[Part] | None = None
    encrypted_content: str | None = None
    status: str | None = None


Item = Message | FunctionCall | CustomCall | Reasoning


class _InputDetails(Struct):
    cached_tokens: Annotated[Count, DETAIL]
    cache_write_tokens: Annotated[Count, DETAIL] = 0


class _OutputDetails(Struct):
    reasoning_tokens: Annotated[Count, DETAIL]


class TokenCounts(Struct):
    """A usage object."""

    input_tokens: Count
    output_tokens: Count
    total_tokens: Count
    input_tokens_details: Annotated[_InputDetails, DETAIL]
    output_tokens_details: Annotated[_OutputDetails, DETAIL]


class _Failure(Struct):
    message: str
    code: Annotated[str, DETAIL]


class _Incomplete(Struct):
    reason: str | None = None


class Response(Struct):
    """A reply, or its state in a lifecycle event."""

    id: Name
    object: Annotated[Literal["response"], DETAIL]
    created_at: Annotated[float, Meta(ge=0, le=10**11), DETAIL]
    model: Annotated[Name, DETAIL]
    status: Status
    output: list[Item]
    error: Annotated[_Failure | None, DETAIL]
    incomplete_details: Annotated[_Incomplete | None, DETAIL]
    instructions: Soft
    metadata: Soft
    tools: Annotated[list[Any], DETAIL]
    tool_choice: Annotated[str | dict[str, Any], DETAIL]
    parallel_tool_calls: Annotated[bool, DETAIL]
    temperature: Soft
    top_p: Soft
    usage: TokenCounts | None = None
    reasoning: Annotated[dict[str, Any] | None, DETAIL] = None
    service_tier: Annotated[ServiceTier | None, DETAIL] = None


class StreamEvent(Struct, kw_only=True, gc=False):
    """What every event has."""

    # Optional here and checked by the decoder, so that servers that never send it still take the fast path.
    sequence_number: Annotated[int | None, DETAIL] = None


class Lifecycle(StreamEvent):
    """An event about the response itself."""

    response: Response


class Created(Lifecycle, tag="response.created"): ...


class Queued(Lifecycle, tag="response.queued"): ...


class InProgress(Lifecycle, tag="response.in_progress"): ...


class Terminal(Lifecycle):
    """The last event."""

    STATUS: ClassVar[str]


class Completed(Terminal, tag="response.completed"):
    STATUS = "completed"


class Incomplete(Terminal, tag="response.incomplete"):
    STATUS = "incomplete"


class Failed(Terminal, tag="response.failed"):
    STATUS = "failed"


class ItemEvent(StreamEvent):
    """An event that opens or closes an item."""

    item: Item
    output_index: int | None = None


class ItemAdded(ItemEvent, tag="response.output_item.added"): ...


class ItemDone(ItemEvent, tag="response.output_item.done"): ...


# A lane is one text that deltas build up: a part of a message, a part of reasoning, or what a call passes.
LaneKind = Literal["text", "refusal", "reasoning", "summary", "arguments", "input"]
PART_LANES: dict[type, LaneKind] = {
    OutputText: "text",
    RefusalText: "refusal",
    ReasoningText: "reasoning",
    SummaryText: "summary",
}


class LaneEvent(StreamEvent, kw_only=True):
    """An event about one lane."""

    item_id: str | None = None
    output_index: int | None = None
    content_index: int | None = None
    summary_index: int | None = None


class PartEvent(LaneEvent):
    """An event that opens or closes a part."""

    part: Part


class PartAdded(PartEvent, tag="response.content_part.added"): ...


class PartDone(PartEvent, tag="response.content_part.done"): ...


class SummaryAdded(PartAdded, tag="response.reasoning_summary_part.added"): ...


class SummaryDone(PartDone, tag="response.reasoning_summary_part.done"): ...


class Delta(LaneEvent):
    """More text for a lane."""

    LANE: ClassVar[LaneKind]
    delta: str
    logprobs: list[TokenLogprob] | None = None


class TextDelta(Delta, tag="response.output_text.delta"):
    LANE = "text"


class RefusalDelta(Delta, tag="response.refusal.delta"):
    LANE = "refusal"


class ReasoningDelta(Delta, tag="response.reasoning_text.delta"):
    LANE = "reasoning"


class SummaryDelta(Delta, tag="response.reasoning_summary_text.delta"):
    LANE = "summary"


class ArgumentsDelta(Delta, tag="response.function_call_arguments.delta"):
    LANE = "arguments"


class InputDelta(Delta, tag="response.custom_tool_call_input.delta"):
    LANE = "input"


class LaneDone(LaneEvent):
    """All of a lane's text."""

    LANE: ClassVar[LaneKind]
    text: str


class TextDone(LaneDone, tag="response.output_text.done"):
    LANE = "text"
    logprobs: Annotated[list[Any] | None, DETAIL] = None


class RefusalDone(LaneDone, tag="response.refusal.done", rename={"text": "refusal"}):
    LANE = "refusal"
    text: str


class ReasoningDone(LaneDone, tag="response.reasoning_text.done"):
    LANE = "reasoning"


class SummaryTextDone(LaneDone, tag="response.reasoning_summary_text.done"):
    LANE = "summary"


class ArgumentsDone(LaneDone, tag="response.function_call_arguments.done", rename={"text": "arguments"}):
    LANE = "arguments"
    text: str


class InputDone(LaneDone, tag="response.custom_tool_call_input.done", rename={"text": "input"}):
    LANE = "input"
    text: str


AnyEvent = (
    Created | Queued | InProgress | Completed | Incomplete | Failed | ItemAdded | ItemDone
    | PartAdded | PartDone | SummaryAdded | SummaryDone
    | TextDelta | RefusalDelta | ReasoningDelta | SummaryDelta | ArgumentsDelta | InputDelta
    | TextDone | RefusalDone | ReasoningDone | SummaryTextDone | ArgumentsDone | InputDone
)  # fmt: skip
EVENT, RESPONSE = Shape[StreamEvent](AnyEvent), Shape[Response](Response)
EVENT_NAMES = {kind: kind.__struct_config__.tag.encode() for kind in AnyEvent.__args__}
# Events of the API that say nothing about text or the client's tools.
OTHER_EVENTS = r"keepalive|response\.(?:output_text\.annotation|audio|compaction|mcp_\w+|\w+_call(?:_\w+)?)\.[\w.]+"
# Open Responses lets a server add items of its own, under its name and a colon.
OTHER_ITEMS = (
    r"\w+_call(?:_output)?|mcp_\w+|\w+:\w+|program(?:_output)?|tool_search_output|additional_tools|compaction"
    r"|reasoning_deadline|current_time_reminder|configuration_update"
)
