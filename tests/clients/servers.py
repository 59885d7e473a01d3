"""Faulty servers on which a whole run's verdicts are held against the real clients. No profile is made from these."""

import asyncio
import json
import re
import sys
import tempfile
from asyncio.subprocess import DEVNULL
from pathlib import Path

from llmaccept.mock.serving import listening
from llmaccept.wire.apis import find_route
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings
from llmaccept.wire.shape import json_text
from tests.clients.alterations.edits import any_of, drop, insert, streamed, sub
from tests.clients.stage import Alteration, Stage


def _refusing(name, pattern, route=""):
    def refuse(request):
        if route in request.path and re.search(pattern, json_text([request.headers, request.body])):
            raise ApiError(400, f"This server {name}.")

    return Alteration(name, request=refuse)


def _drop_results_in_parts(request):
    api = find_route(request).api
    prompt = api.decode_request(request, Findings())
    for result in (result for turn in prompt.turns for result in turn.results):
        result.parts = [part for part in result.parts if not part.extra]
    request.body = api.encode_request(prompt).body


SERVERS = [
    _refusing("refuses a system turn among the messages", '"role":"system"', "/messages"),
    _refusing("refuses namespaces of tools", '"type":"namespace"'),
    _refusing("refuses $schema", r'"\$schema"'),
    _refusing("refuses exclusiveMinimum", '"exclusiveMinimum"'),
    _refusing("refuses empty content", '"content":""'),
    _refusing("refuses cache marks", '"cache_control"'),
    _refusing("refuses limits of five digits", r'"max_(?:output_)?tokens":\d{5}'),
    _refusing("refuses the newer Anthropic version", '"anthropic-version":"2026'),
    _refusing("refuses references to items", '"item_reference"'),
    _refusing("refuses strict tools", '"strict":true'),
    Alteration("drops tool results that come in parts", request=_drop_results_in_parts),
    Alteration("gives items no status", wire=sub(r',"status":"\w+"(?!,"model")', "")),
    Alteration("has no details in its usage", wire=sub(r'(?<=_tokens_details":)\{[^}]*\}', "{}")),
    Alteration(
        "numbers nothing in streams",
        wire=streamed(
            sub(r'(?<=\[\{)"index":\d,(?!"delta)|"(?:output_)?index":\d,(?!"delta":\{"(?!type)|"delta":\{\})', "")
        ),
    ),
    Alteration("sends no usage", wire=any_of(drop(r'"choices":\[\]'), sub(r',"usageMetadata":\{[^}]*\}', ""))),
    Alteration(
        "sends heartbeats and [DONE] on every API", wire=any_of(insert(0, ": ping"), insert(999, "data: [DONE]"))
    ),
    Alteration("loses the last event", wire=drop(r"\[DONE\]|message_stop|response.completed|finishReason")),
]
# Where the run says "broken", and the client gets by. A run cannot tell a stream that lost only its end from a cut one.
KNOWN_TOO_STRICT = {
    "refuses a system turn among the messages": "claude-code/messages",
    "numbers nothing in streams": "pydantic-ai/messages",
    "loses the last event": "gemini-cli/gemini pydantic-ai/gemini "
    "openai-node/responses langchain/responses pydantic-ai/responses",
}


async def verdicts_of_run(alteration):
    """By client and API."""
    with tempfile.TemporaryDirectory() as out:
        async with listening(Stage(alteration).handle, "127.0.0.1", 0) as url:
            command = ["-m", "llmaccept", "run", "--url", url, "--out", out, "--no-allure", "--tags", "not @latency"]
            await (
                await asyncio.create_subprocess_exec(sys.executable, *command, stdout=DEVNULL, stderr=DEVNULL)
            ).wait()
        summary = json.loads((Path(out) / "summary.json").read_text())
    return {(each["client"], each["api"]): (each["verdict"], each["reason"]) for each in summary["clients"]}
