"""Stored responses."""

from urllib.parse import quote

from llmaccept.wire.api_parts import Storage
from llmaccept.wire.apis.responses.conversation import encode_items
from llmaccept.wire.apis.responses.encode_reply import ID_PREFIX, encode_reply
from llmaccept.wire.fields import as_object
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply


def _encode_input(prompt: Prompt) -> Json:
    encoded = (as_object(item) for turn in prompt.turns for item in encode_items(turn))
    items = [{"type": "message", "id": f"item_{number}", **item} for number, item in enumerate(encoded)]
    for item in items:
        if item["type"] == "message" and isinstance(text := item.get("content"), str):
            item["content"] = [
                {"type": "output_text" if item.get("role") == "assistant" else "input_text", "text": text}
            ]
    first, last = (items[0]["id"], items[-1]["id"]) if items else (None, None)
    return {"object": "list", "data": items, "first_id": first, "last_id": last, "has_more": False}


def _encode_compacted(prompt: Prompt, reply: Reply) -> Json:
    """What the user said stays, and the rest becomes one opaque item."""
    kept = [item | {"status": "completed"} for item in _encode_input(prompt)["data"] if item.get("role") == "user"]
    summary = {"type": "compaction", "id": f"cmp_{reply.id}", "encrypted_content": reply.text}
    response = encode_reply(prompt, reply)
    return {name: response[name] for name in ("id", "created_at", "usage")} | {
        "object": "response.compaction",
        "output": [*kept, summary],
    }


STORAGE = Storage(
    id_prefix=ID_PREFIX,
    path=lambda id: f"/v1/responses/{quote(id, safe='')}",
    encode_deleted=lambda id: {"id": id, "object": "response", "deleted": True},
    encode_input=_encode_input,
    encode_compacted=_encode_compacted,
)
