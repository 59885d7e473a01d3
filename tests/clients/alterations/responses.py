"""Alterations of Responses."""

from tests.clients.alterations.edits import (
    any_of,
    both,
    drop,
    moved,
    payloads,
    streamed,
    sub,
    twice,
    unstreamed,
    within,
)
from tests.clients.alterations.table import wire

for _event in [
    "created",
    "in_progress",
    "output_item.added",
    "output_item.done",
    "content_part.added",
    "content_part.done",
    "output_text.delta",
    "output_text.done",
    "function_call_arguments.delta",
    "function_call_arguments.done",
    "reasoning_summary_part.added",
    "reasoning_summary_part.done",
    "reasoning_summary_text.delta",
    "reasoning_summary_text.done",
    "completed",
]:
    wire(f"no response.{_event}", "responses", drop(f"event: response.{_event}"))
wire("only the deltas and the end", "responses", drop(r"event: response\.(?!.*delta|completed|created)"))
wire("response.created twice", "responses", twice("response.created"))
wire("output_item.done twice", "responses", twice("output_item.done"))
wire("items under one index", "responses", streamed(sub(r'"output_index":\d', '"output_index":0')))
wire(
    "items numbered from 1",
    "responses",
    streamed(both(sub('"output_index":1', '"output_index":2'), sub('"output_index":0', '"output_index":1'))),
)
wire("no output_index at all", "responses", streamed(sub(r'"output_index":\d,', "")))
wire("deltas under another index", "responses", within(r"\.delta", '"output_index":1', '"output_index":0'))
wire("deltas under another id", "responses", within(r"\.delta", '"item_id":"', '"item_id":"x'))
wire(
    "a new id when an item is done",
    "responses",
    within("output_item.done|response.completed", '"id":"(?=msg|fc|rs)', '"id":"x'),
)
wire("new ids in the final response", "responses", within("response.completed", '"id":"(?=msg|fc|rs)', '"id":"x'))
wire("a new call id in the final response", "responses", within("response.completed", '"call_id":"', '"call_id":"x'))
wire("items under one id", "responses", streamed(sub(r'(?<=id":")(?:msg|fc|rs)_\w+', "item_1")))
wire("parts numbered from 1", "responses", streamed(sub('"content_index":0', '"content_index":1')))
wire("deltas under another part", "responses", within("output_text.delta", '"content_index":0', '"content_index":1'))
wire("a lost delta", "responses", drop('"delta":" sweet"'))
wire("a lost piece of the arguments", "responses", drop(r'"delta":"note"'))
wire("no text when it is done", "responses", within("output_text.done", '"text":"[^"]*"', '"text":""'))
wire("no text when its item is done", "responses", within("output_item.done", '"text":"The[^"]*"', '"text":""'))
wire(
    "no arguments when their item is done",
    "responses",
    within("output_item.done", r'"arguments":"\{.*?\}"', '"arguments":""'),
)
wire("text after its item is done", "responses", moved('"delta":" sweet"', 20))
wire(
    "an empty final response", "responses", streamed(payloads(lambda events: events[-1]["response"].update(output=[])))
)
wire(
    "no reasoning in the final response",
    "responses",
    streamed(payloads(lambda events: events[-1]["response"]["output"].pop(0))),
)
wire("other text in the final response", "responses", within("response.completed", "sweet", "sour"))
wire(
    "completed from the start",
    "responses",
    within("response.created|response.in_progress", '"status":"in_progress"', '"status":"completed"'),
)
wire("in progress to the end", "responses", sub('"status":"completed","model"', '"status":"in_progress","model"'))
_INCOMPLETE = sub('"status":"completed","model"', '"status":"incomplete","model"')
wire("incomplete for no reason", "responses", any_of(_INCOMPLETE, sub("response.completed", "response.incomplete")))
wire("items in progress to the end", "responses", sub(r'"status":"completed"(?!,"model")', '"status":"in_progress"'))
wire("one sequence number", "responses", sub(r'"sequence_number":\d+', '"sequence_number":0'))
wire("no sequence numbers", "responses", sub(r'"sequence_number":\d+,', ""))
wire("text under Chat's name", "responses", sub('"type":"output_text"', '"type":"text"'))
wire("a call under Chat's name", "responses", sub('"type":"function_call"', '"type":"tool_call"'))
wire("an unknown item", "responses", unstreamed(sub(r'"output":\[', '"output":[{"type":"errand","id":"e_1"},')))
wire(
    "reasoning deltas under an old name", "responses", streamed(sub("reasoning_summary_text.delta", "reasoning.delta"))
)
wire("text deltas under another name", "responses", streamed(sub("output_text.delta", "text.delta")))
