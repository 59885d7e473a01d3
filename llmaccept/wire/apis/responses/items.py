"""The items of a Responses stream, followed from `added` to `done` and on into the final response."""

from msgspec import Struct

from llmaccept.wire import rules
from llmaccept.wire.apis.responses import shapes
from llmaccept.wire.apis.responses.shapes import (
    PART_LANES,
    CustomCall,
    FunctionCall,
    Item,
    LaneKind,
    Message,
    Reasoning,
)
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.rules import Rule
from llmaccept.wire.shape import Unknown

LaneKey = tuple[LaneKind, int]
_HOMES: dict[LaneKind, type] = {
    "text": Message,
    "refusal": Message,
    "reasoning": Reasoning,
    "summary": Reasoning,
    "arguments": FunctionCall,
    "input": CustomCall,
}


class Lane(Struct):
    """One text that deltas build up, and which of its closing events have come."""

    pieces: list[str] = []
    done: bool = False
    part_done: bool = False


class Streamed(Struct):
    """One item of a stream."""

    item: Item | Unknown  # as added, and then as done
    index: int | None
    lanes: dict[LaneKey, Lane] = {}
    closed: bool = False


def texts_of(item: Item | Unknown) -> dict[LaneKey, str]:
    if isinstance(item, FunctionCall | CustomCall):
        return {("input" if isinstance(item, CustomCall) else "arguments", 0): item.arguments}
    if isinstance(item, Unknown):
        return {}
    parts = [(index, part) for index, part in enumerate(item.content or ()) if type(part) in PART_LANES]
    if isinstance(item, Message):
        return {(PART_LANES[type(part)], index): part.text for index, part in parts}
    # Whatever its parts are called, clients take none of a reasoning item for the answer.
    texts: dict[LaneKey, str] = {("reasoning", index): part.text for index, part in parts}
    return texts | {("summary", n): part.text for n, part in enumerate(item.summary) if type(part) in PART_LANES}


def _id(item: Item | Unknown) -> str | None:
    return getattr(item, "id", None)


def _handle(item: Item | Unknown) -> str | None:
    """What to know an item by. A call need not have an id of its own."""
    return _id(item) or getattr(item, "call_id", None)


def kind_of_item(item: Item | Unknown) -> str:
    return item.type if isinstance(item, Unknown) else str(item.__struct_config__.tag)


class Items:
    """Finds the item and the lane of each event, and reports where they disagree."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.streamed: list[Streamed] = []
        self._by_id: dict[str | None, Streamed] = {}

    def add(self, event: shapes.ItemAdded) -> None:
        if event.output_index is None:
            self._missing(event, "output_index")
        elif event.output_index != len(self.streamed):
            self.findings.once(
                rules.RESPONSES_ITEM,
                "output_index",
                str(len(self.streamed)),
                str(event.output_index),
                "reused" if event.output_index < len(self.streamed) else "skipped",
            )
        if _id(event.item) and _id(event.item) in self._by_id:
            self.findings.once(rules.RESPONSES_ITEM_ID, "item.id", "a new id", quote(_id(event.item)), "reused")
        streamed = self._open(event.item, event.output_index)
        streamed.lanes = {key: Lane([text] if text else []) for key, text in texts_of(event.item).items()}

    def close(self, event: shapes.ItemDone) -> None:
        item = event.item
        streamed = self._find(event, _handle(item), item)
        if streamed.closed:
            self.findings.once(
                rules.RESPONSES_ITEM, "output_index", "an open item", "one that was done already", "done twice"
            )
        self._compare_identity(streamed.item, item, rules.RESPONSES_ITEM_ID, "item")
        if getattr(item, "status", None) == "in_progress":
            self.findings.once(rules.RESPONSES_ITEM_STATUS, "item.status", "a final status", '"in_progress"')
        for key, text in texts_of(item).items():
            if lane := streamed.lanes.get(key):
                self.compare(lane, key[0], text, "item")
                self._check_done_events(key[0], lane)
            elif key[0] == "text" and text and not self.findings.has(rules.RESPONSES_PART, rules.RESPONSES_ITEM):
                self.findings.once(
                    rules.RESPONSES_DELTAS, "item", "deltas for the text", f"only {quote(text)} at the end"
                )
        lost = {key for key, lane in streamed.lanes.items() if lane.pieces} - texts_of(item).keys()
        if any(kind == "text" for kind, _ in lost) and not self.findings.has(rules.RESPONSES_PART, rules.SHAPE_FIELD):
            self.findings.once(rules.RESPONSES_DELTAS, "item", "the streamed text", "an item without it")
        streamed.item, streamed.closed = item, True

    def lane(self, event: shapes.LaneEvent, kind: LaneKind, opening: bool = False) -> Lane:
        """The lane that an event belongs to, as near as can be told."""
        if not event.item_id:
            self._missing(event, "item_id")
        streamed = self._find(event, event.item_id, Unknown(""), _HOMES[kind])
        if streamed.closed:
            self.findings.once(
                rules.RESPONSES_UNCLOSED, "", "no event after output_item.done", f"more {kind}", "a late event"
            )
        field = "summary_index" if kind == "summary" else "content_index"
        index = 0 if kind in ("arguments", "input") else getattr(event, field)
        siblings = [key for key in streamed.lanes if (key[0] == "summary") == (kind == "summary")]
        if index is None:
            self._missing(event, field, rule=rules.SHAPE_FIELD if kind == "text" else rules.SHAPE_DETAIL)
            index = len(siblings) if opening else max(0, len(siblings) - 1)
        if (kind, index) in streamed.lanes:
            return streamed.lanes[kind, index]
        if not self.findings.has(rules.RESPONSES_ITEM):
            if kind == "text" and not (opening and index == len(siblings)):
                expected = str(len(siblings)) if opening else "a part that content_part.added opened"
                self.findings.once(rules.RESPONSES_PART, field, expected, str(index))
            elif kind == "summary" and not opening:
                self.findings.add(rules.RESPONSES_EVENT_MISSING, "reasoning_summary_part.added", "the event", "none")
        own = [key for key in siblings if key[0] == kind]
        if kind == "text" and own and not opening:
            return streamed.lanes[own[-1]]
        return streamed.lanes.setdefault((kind, min(index, len(siblings))), Lane())

    def compare(self, lane: Lane, kind: LaneKind, text: str, field: str) -> None:
        joined = "".join(lane.pieces)
        if joined == text or self.findings.has(rules.RESPONSES_ITEM):
            return
        if not joined and kind != "text":
            self.findings.add(rules.RESPONSES_EVENT_MISSING, f"{kind} delta", "deltas", "only the finished value")
            lane.pieces.append(text)
        else:
            way = f"{'more' if len(text) > len(joined) else 'less'} {kind} at the end"
            self.findings.once(rules.RESPONSES_DELTAS, field, f"the deltas, {quote(joined)}", quote(text), way)

    def compare_final(self, output: list[Item], completed: bool) -> None:
        if self.findings.has(rules.RESPONSES_ITEM) and not any(item.closed for item in self.streamed):
            self.findings.once(rules.RESPONSES_ITEM, "output_index", "an item that is done", "none", "never done")
        if self.findings.has(rules.RESPONSES_ITEM, rules.RESPONSES_ORDER):
            return
        if completed and (open_item := next((item for item in self.streamed if not item.closed), None)):
            self.findings.once(
                rules.RESPONSES_UNCLOSED, "", f"output_item.done for the {kind_of_item(open_item.item)}", "none"
            )
        kinds, final_kinds = (
            [kind_of_item(streamed.item) for streamed in self.streamed],
            [kind_of_item(item) for item in output],
        )
        if kinds != final_kinds:
            self.findings.add(
                rules.RESPONSES_OUTPUT,
                "response.output",
                quote(kinds),
                quote(final_kinds),
                "only reasoning" * (_no_reasoning(kinds) == _no_reasoning(final_kinds)),
            )
            return
        for streamed, item in zip(self.streamed, output, strict=True):
            if not self.findings.has(rules.RESPONSES_ITEM_ID, rules.RESPONSES_DELTAS):
                self._compare_identity(streamed.item, item, rules.RESPONSES_OUTPUT, "response.output[]")
                known = {key: "".join(lane.pieces) for key, lane in streamed.lanes.items()}
                before, after = (
                    _visible(texts_of(streamed.item) if streamed.closed else known),
                    _visible(texts_of(item)),
                )
                if before != after:
                    self.findings.once(
                        rules.RESPONSES_OUTPUT, "response.output[]", quote(before), quote(after), "other text"
                    )

    def _open(self, item: Item | Unknown, index: int | None) -> Streamed:
        streamed = self._by_id[_handle(item)] = Streamed(item, index)
        self.streamed.append(streamed)
        return streamed

    def _find(
        self, event: shapes.ItemEvent | shapes.LaneEvent, id: str | None, item: Item | Unknown, home: type | None = None
    ) -> Streamed:
        if (index := event.output_index) is None:
            self._missing(event, "output_index")
        at_index = self.streamed[index] if index is not None and 0 <= index < len(self.streamed) else None
        by_id = self._by_id.get(id) if id else None
        if at_index and (by_id is None or _handle(at_index.item) == id):
            found = at_index
        elif by_id:
            found = by_id
            if index is not None and index != by_id.index:
                self.findings.once(rules.RESPONSES_ITEM, "output_index", str(by_id.index), str(index), "another item's")
        elif self.streamed and (index is None or index == self.streamed[-1].index):
            found = self.streamed[-1]
        else:
            self.findings.once(
                rules.RESPONSES_ITEM, "output_index", "an item that was added", quote(index), "never added"
            )
            return self._open(item, index)
        if home and not isinstance(found.item, home | Unknown):
            self.findings.once(
                rules.RESPONSES_ITEM, "type", f"an event for a {kind_of_item(found.item)}", "another item's"
            )
        elif home and id and _id(found.item) and id != _id(found.item) and not self.findings.has(rules.RESPONSES_ITEM):
            self.findings.once(rules.RESPONSES_ITEM_ID, "item_id", quote(_id(found.item)), quote(id))
        return found

    def _compare_identity(self, old: Item | Unknown, new: Item | Unknown, rule: Rule, place: str) -> None:
        if isinstance(old, Unknown) or self.findings.has(rules.RESPONSES_ITEM):
            return
        if kind_of_item(old) != kind_of_item(new):
            self.findings.once(rule, f"{place}.type", kind_of_item(old), kind_of_item(new))
        for field in ("id", "call_id", "name", "namespace"):
            before, after = getattr(old, field, None), getattr(new, field, None)
            if before and after != "" and before != after:
                self.findings.once(rule, f"{place}.{field}", quote(before), quote(after), kind_of_item(old))

    def _check_done_events(self, kind: LaneKind, lane: Lane) -> None:
        if self.findings.has(rules.RESPONSES_PART, rules.RESPONSES_ITEM) or not lane.pieces:
            return
        if not lane.done:
            self.findings.add(rules.RESPONSES_EVENT_MISSING, f"{kind} done", "a .done event after the deltas", "none")
        elif kind == "text" and not lane.part_done:
            self.findings.add(rules.RESPONSES_EVENT_MISSING, "content_part.done", "the event", "none")

    def _missing(self, event: shapes.StreamEvent, field: str, rule: Rule = rules.SHAPE_FIELD) -> None:
        way = "missing" if getattr(event, field) is None else "empty"
        self.findings.add(rule, field, "a value", "nothing", f"{way} in {event.__struct_config__.tag}")


def _no_reasoning(kinds: list[str]) -> list[str]:
    return [kind for kind in kinds if kind != "reasoning"]


def _visible(texts: dict[LaneKey, str]) -> str:
    """Reasoning is left out: the final response may hold it in another form."""
    return "".join(text for (kind, _), text in texts.items() if kind not in ("reasoning", "summary"))
