"""Replies that generate nothing: model lists, token counts, embeddings and stored responses."""

from llmaccept.wire import rules
from llmaccept.wire.api_parts import Embeddings
from llmaccept.wire.apis import Route
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply, Usage


def decode_side_route(route: Route, request: Request, body: Json, findings: Findings) -> Reply:
    api = route.api
    if route.action in ("models", "model") and api.models:
        return Reply(models=api.models.decode(body, route.action == "model", findings))
    if route.action == "retrieve":
        decoder = api.decoder(Prompt(), findings)
        decoder.unstreamed(body)
        return decoder.reply
    if route.action == "count" and api.counting:
        count = body.get(api.counting.count_field)
        if type(count) is int and count > 0:
            return Reply(usage=Usage(count, 0))
        rule = rules.USAGE_ZERO if count == 0 else rules.SHAPE_FIELD
        findings.add(rule, api.counting.count_field, "a count above 0", quote(count))
    if route.action == "embed" and api.embeddings and isinstance(request.body, dict):
        return Reply(vectors=_decode_embeddings_reply(api.embeddings, request, body, findings))
    return Reply()


def _decode_embeddings_reply(
    embeddings: Embeddings, request: Request, body: Json, findings: Findings
) -> list[list[float]]:
    asked = embeddings.decode_request(request, Findings())
    vectors = embeddings.decode_reply(asked, body, findings)
    if findings.has(rules.SHAPE_FIELD):
        return vectors
    if len(vectors) != len(asked.texts):
        findings.once(rules.EMBEDDINGS_COUNT, "", str(len(asked.texts)), str(len(vectors)))
    lengths = {len(vector) for vector in vectors}
    if len(lengths) > 1 or 0 in lengths or (asked.dimensions and lengths - {asked.dimensions}):
        findings.add(rules.EMBEDDINGS_LENGTH, "", str(asked.dimensions or "one length above 0"), quote(sorted(lengths)))
    return vectors
