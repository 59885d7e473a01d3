"""Each rule fires on an exchange that breaks it, and alone. Legal oddities fire none."""

import json

import pytest
from msgspec.structs import replace

from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Stamps
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.reply import Logprob, Usage
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.rules import RULES
from tests.exchanges import CITY, LIMA, OSLO, THOUGHT, WEATHER, calling, sample, side_route

chat, whole, responses, messages, gemini = (
    sample(),
    sample(stream=False),
    sample("responses"),
    sample("messages"),
    sample("gemini"),
)
thinking = sample("messages", says={"thoughts": [THOUGHT]})
ERROR = {"error": {"message": "No.", "type": "invalid_request_error", "param": None, "code": None}}
ORIGIN = "https://app.example"


def preflight(asked):
    return side_route("OPTIONS", "/v1/messages", None, "", origin=ORIGIN, access_control_request_headers=asked)


def embeddings(vectors, indexes=(0, 1), **request):
    data = [{"object": "embedding", "index": i, "embedding": v} for i, v in zip(indexes, vectors, strict=False)]
    answer = {"object": "list", "model": "big", "data": data, "usage": {"prompt_tokens": 2, "total_tokens": 2}}
    return side_route("POST", "/v1/embeddings", {"model": "big", "input": ["a", "b"], **request}, answer)


def saying(text, **more):
    return sample(says={"text": text, "finish": more.pop("finish", "stop")}, **more)


def half(frames):
    return frames[: len(frames) // 2]


def ending(reason):
    case = calling("gemini", [], "stop", stream=False, tool_choice="required", usage=Usage(9, 0))
    return case.sub("STOP", reason)


def vertex_call(*pieces):
    """A call in pieces, as Vertex streams it when asked to."""
    parts = [{"functionCall": piece} for piece in ({"name": "weather", "willContinue": True}, *pieces)]
    contents = [{"role": "model", "parts": [part]} for part in parts]
    events = [f"data: {json.dumps({'candidates': [{'content': content}]})}" for content in contents]
    return calling("gemini", [], "stop").frames(lambda frames: [*events, *frames])


def piece(path, **value):
    return {"partialArgs": [{"jsonPath": path, **value}], "willContinue": True}


def with_item(kind):
    return sample("responses", stream=False).sub(r'"output":\[', f'"output":[{{"type":"{kind}"}},')


def naming(asked, named):
    return sample(stream=False, model=asked).sub('"big"', json.dumps(named))


def with_body(case, **fields):
    return case.asked(body=case.exchange.request.body | fields)


SAMPLE_CALL = '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>'
REASONS_ON = {"usage": Usage(9, 5000, reasoning=4994), "stream": False}
BROKEN = [
    ("finish.failed", ending("MALFORMED_FUNCTION_CALL")),
    ("finish.failed", ending("MISSING_THOUGHT_SIGNATURE")),
    ("gemini.multiline", gemini.sub('{"candidates"', '{\ndata: "candidates"')),
    ("tools.arguments", vertex_call(piece("$.city", stringValue="Os"))),
    ("limit.tokens", sample("responses", **REASONS_ON)),
    ("limit.tokens", with_body(sample(**REASONS_ON), max_completion_tokens=99)),
    ("shape.field", with_item("tool_call")),
    ("shape.unknown-event", with_item("errand")),
    ("error.detail", chat.answered(401, {"error": "Unauthorized"})),
    ("text.markup-excused", saying(SAMPLE_CALL, tools=[WEATHER])),
    ("text.markup", saying(SAMPLE_CALL + '<tool_call>{"name": "weather"}</tool_call>', tools=[WEATHER])),
    (
        "json.schema",
        sample("messages", says={"text": "{}"}, json=True, schema=CITY).sub("end_turn", "schema_enforcement_failed"),
    ),
    ("http.unreachable", chat.answered(0, b"").having(ending="unreachable")),
    ("http.broken", chat.frames(half).having(ending="reset")),
    ("http.timeout", responses.frames(half).having(ending="timeout")),
    ("http.too-large", whole.sub('"usage.*', "").having(ending="too-large")),
    ("http.redirect", chat.answered(307, b"")),
    ("http.not-json", chat.answered(200, b"<html>Sign in</html>")),
    ("http.not-json", whole.answered(200, b"[" * 100_000)),
    ("http.not-json", whole.sub(r'"index":0', '"index":NaN')),
    ("http.utf8", chat.sub("there", "th\udce9re")),
    ("http.bom", chat.sub("^", "\ufeff")),
    ("http.content-type", chat.headers(content_type="application/json")),
    ("http.mode", chat.answered(200, whole.exchange.response.body)),
    ("http.mode", gemini.asked(path="/v1/models/big:streamGenerateContent")),
    ("http.retry-after", chat.answered(429, ERROR).headers(retry_after="soon")),
    (
        "cors.origin",
        chat.asked(headers={"Origin": ORIGIN}).headers(access_control_allow_origin="https://other.example"),
    ),
    ("cors.headers", preflight("x-api-key").headers(access_control_allow_origin="*")),
    (
        "cors.wildcard",
        preflight("authorization").headers(access_control_allow_origin="*", access_control_allow_headers="*"),
    ),
    ("cors.preflight-key", preflight("x-api-key").answered(401, ERROR)),
    ("error.status-200", chat.answered(200, ERROR)),
    ("error.shape", chat.answered(502, b"<html>Bad gateway</html>")),
    ("error.shape", chat.answered(400, {"error": "No."})),
    ("error.detail", messages.answered(400, ERROR)),
    ("error.detail", gemini.answered(429, {"error": {"code": 429, "message": "No.", "status": "INTERNAL"}})),
    ("error.in-stream", gemini.frames(lambda f: [f[0], 'data: {"error":{"code":"500","message":"No."}}'])),
    ("error.in-stream", messages.frames(lambda f: [f[0], 'data: {"type":"error","error":{"message":"No."}}'])),
    ("error.blames-server", chat.asked(body='{"model":').answered(500, ERROR)),
    ("error.bad-request-accepted", whole.asked(body={"model": "big"})),
    ("stream.payload", chat.insert(2, "data: {'python': 'repr'}")),
    ("stream.payload", chat.sub("\n\n", "\n")),
    *[("stream.cut", sample(api).frames(half)) for api in APIS],
    ("stream.cut", sample("gemini", array=True).sub(r"\]$", "")),
    ("stream.cut", chat.sub(r'(?s)ere".*', "")),
    ("stream.unterminated", messages.sub(r"\n\n$", "\n")),
    ("stream.dataless", chat.insert(1, "retry: 100")),
    ("stream.dataless", chat.insert(1, "data:")),
    ("stream.stray-line", chat.insert(1, "keep-alive")),
    ("stream.after-end", messages.twice("message_stop")),
    ("stream.done-marker", chat.drop("DONE")),
    ("stream.metadata", chat.sub("chatcmpl-r1", "chatcmpl-r2", 1)),
    ("stream.id", responses.sub("resp_r1", "resp_r2", 1)),
    ("stream.metadata", chat.sub(r'"created":\d+', '"created":5', 1)),
    ("stream.lingers", chat.having(timing=Stamps(0, [(10**6, len(chat.text))], ended=3 * 10**9))),
    ("shape.field", chat.sub(r'"chat.completion.chunk"', '"chat.completion"')),
    ("shape.field", calling(stream=False).sub(r'"\{\\"city.*?\}"', '{"city":"Oslo"}')),
    ("shape.field", responses.sub(r'"output_index":0,', "")),
    ("shape.field", gemini.sub('"role":"model"', '"role":"assistant"')),
    ("shape.field", side_route("GET", "/v1/models", None, {"object": "list", "models": []})),
    ("shape.detail", whole.sub(r'"created":\d+', '"created":1790000000000')),
    ("shape.unknown-event", responses.insert(2, 'data: {"type":"response.text.delta"}')),
    ("model.substituted", naming("gpt-5", "gpt-5-nano-2025-08-07")),
    ("model.substituted", naming("claude-sonnet-4-5", "claude-sonnet-4-20250514")),
    ("limit.tokens-by-one", sample("gemini", says={"finish": "length"}, max_tokens=5)),
    ("limit.tokens", sample("gemini", says={"finish": "length"}, max_tokens=4)),
    ("limit.tokens", sample(says={"finish": "length"}, max_tokens=5)),
    ("shape.field", gemini.sub('"STOP"', "1")),
    ("shape.detail", whole.sub('"usage"', '"service_tier":"standard","usage"')),
    ("tools.fragment-repeated", calling().sub(r'"arguments":""\}\}', '"arguments":""}},{"index":0,"function":{}}')),
    ("error.garbled", chat.answered(400, {"error": {**ERROR["error"], "message": "\x1f\ufffd\x08\x00\x00\ufffdV"}})),
    ("model.substituted", gemini.sub('"big","responseId":"r1"', '"small"')),
    ("error.bad-request-accepted", sample("completions", stream=False).asked(body={"model": "big", "prompt": []})),
    ("error.bad-request-accepted", whole.asked(body={"model": "big", "messages": []})),
    ("model.substituted", whole.sub('"big"', '"small"')),
    ("choice.index", chat.sub('"index":0', '"index":1')),
    ("choice.count", sample(choices=2)),
    ("chat.role", chat.sub('"role":"assistant",', "")),
    ("shape.detail", chat.sub('"delta":{}', '"delta":{"role":""}')),
    ("chat.role-repeated", chat.twice('"role"')),
    ("finish.missing", chat.sub('"stop"', "null")),
    ("finish.missing", messages.sub('"end_turn"', "null")),
    ("finish.unknown", whole.sub('"stop"', '"eos"')),
    ("finish.unknown", messages.sub('"end_turn"', '"stop"')),
    ("finish.unfamiliar", gemini.sub('"STOP"', '"NEW_REASON"')),
    ("finish.early", chat.sub('"finish_reason":null', '"finish_reason":"stop"', 1)),
    ("finish.calls-absent", calling(calls=[])),
    ("finish.calls-unreported", calling(finish="stop")),
    ("finish.cut-call", calling(calls=[Call("c", "weather", '{"ci')], max_tokens=6)),
    ("finish.cap-unreported", sample(max_tokens=6)),
    ("finish.cap-unreached", saying("Hello.", finish="length")),
    ("limit.tokens", sample(max_tokens=3)),
    ("limit.stop", sample(stop=["e, m"])),
    ("limit.stop-kept", sample("messages", stop=["."], says={"stop_sequence": "."})),
    ("tools.index", calling(calls=[OSLO, LIMA]).sub('"index":1', '"index":0')),
    ("tools.index", calling().sub(r'\[\{"index":0,"(?=id|function)', '[{"')),
    ("tools.head", calling().sub('"id":"call_1",', "")),
    ("tools.head-repeated", calling().twice("call_1")),
    ("tools.duplicate-id", calling("messages", [OSLO, OSLO])),
    ("tools.arguments", calling("responses", [Call("c", "weather", "")])),
    ("tools.strict-schema", calling(calls=[Call("c", "weather", "{}")], tools=[Tool("weather", "", CITY, True)])),
    ("tools.schema", calling("gemini", [Call("c", "weather", '{"city":1}')])),
    *[("tools.choice", sample(api, tools=[WEATHER], tool_choice="required")) for api in APIS if api != "completions"],
    ("tools.choice", calling(tools=[WEATHER, Tool("time")], tool_choice="required", tool_names=["time"])),
    (
        "tools.choice-cut",
        saying("Well, let me", finish="length", max_tokens=6, tools=[WEATHER], tool_choice="required"),
    ),
    ("tools.forbidden", calling("code-assist", tool_choice="none")),
    ("tools.unoffered", calling(tools=[Tool("time")], tool_choice="required")),
    ("tools.invented", calling(tools=[Tool("time")])),
    ("tools.parallel", calling("messages", [OSLO, LIMA], parallel_calls=False)),
    ("tools.as-text", saying('{"name": "weather", "arguments": {}}', tools=[WEATHER])),
    ("json.syntax", saying("```json\n{}\n```", json=True)),
    ("json.strict-schema", saying("{}", json=True, schema=CITY)),
    ("json.schema", saying("{}", json=True, schema=CITY, strict=False)),
    ("text.markup", calling(calls=[Call("c", "weather", r'{"city":"</\uff5cDSML\uff5cparameter>"}')])),
    ("text.markup", saying("<tool_call>{}</tool_call>", tools=[WEATHER], tool_choice="required")),
    ("text.markup-excused", saying("<tool_call>{}</tool_call>", tools=[WEATHER], tool_choice="none")),
    ("text.broken-character", saying("ZÃ¼rich")),
    ("text.broken-character", chat.sub("there", r"\ud83d")),
    ("text.split-character", saying("A fox: \ufffd", finish="length", max_tokens=6)),
    ("text.repeated", chat.sub('" my"', '"Hello there, my"')),
    ("text.repeated", messages.twice("text_delta")),
    ("text.repeated", sample(says={"text": "a b c"}).sub('" c"', '"a b c"').sub('" b"', '"a b"')),
    ("text.empty", saying("")),
    ("text.empty", sample("responses", stream=False).sub(r'"content":\[.*?\}\]', '"content":[]')),
    ("text.empty", sample(says={"text": "", "thoughts": [THOUGHT]})),
    ("usage.implausible", sample(question="word " * 3000, usage=Usage(2048, 6))),
    ("usage.placement", chat.twice('"usage"')),
    ("finish.early", chat.twice('"stop"')),
    ("logprobs.values", sample(logprobs=0, says={"text": "Hi you", "logprobs": [Logprob(" you", -1)]})),
    ("shape.detail", calling("messages", [Call("functions.weather:0", "weather", OSLO.arguments)])),
    ("shape.detail", whole.sub('"refusal":null', '"refusal":null,"tool_calls":[]')),
    ("shape.field", sample("responses", stream=False).sub("output_text", "text")),
    ("shape.unknown-event", thinking.sub("thinking_delta", "reasoning_delta")),
    ("responses.status", responses.sub('"in_progress"', '"completed"', 1)),
    ("text.echo", sample("completions", echo=True, says={"text": " and so on."})),
    ("logprobs.missing", sample("responses", logprobs=0)),
    ("logprobs.values", sample(logprobs=0, says={"text": "Hello", "logprobs": [Logprob("Hello", 0.9)]})),
    ("usage.missing", chat.drop('"usage"')),
    ("usage.sum", gemini.sub('"totalTokenCount":15', '"totalTokenCount":9')),
    ("usage.zero", sample("messages", usage=Usage(9, 0))),
    ("usage.erased", chat.frames(lambda f: [*f[:-3], f[-2], f[-3], f[-1]])),
    ("usage.parts", sample(usage=Usage(9, 6, cached=10))),
    ("usage.implausible", sample(usage=Usage(9, 1))),
    (
        "usage.falls",
        messages.insert(
            -2, 'event: message_delta\ndata: {"type":"message_delta","delta":{},"usage":{"output_tokens":9}}'
        ),
    ),
    ("usage.placement", chat.asked(body=sample(usage=None).exchange.request.body | {"stream_options": None})),
    ("responses.order", responses.drop("response.created")),
    ("responses.item", responses.drop("output_item.added")),
    ("responses.item-id", responses.sub('"item_id":"msg_r10"', '"item_id":"other"')),
    ("responses.part", responses.drop("content_part.added")),
    ("responses.unclosed", responses.drop("output_item.done")),
    ("responses.deltas", responses.drop('"delta":" my"')),
    ("responses.output", responses.frames(lambda f: [*f[:-1], f[-1].replace("friend", "foe")])),
    ("responses.status", sample("responses", stream=False).sub('"completed"', '"failed"', 1)),
    (
        "responses.item-status",
        sample("responses", stream=False).sub(r'"status":"completed"\}', '"status":"incomplete"}'),
    ),
    ("responses.sequence", responses.sub(r'"sequence_number":\d+', '"sequence_number":1')),
    ("responses.event-name", responses.sub("event: .*\n", "")),
    ("responses.event-missing", calling("responses").drop("arguments.done")),
    ("messages.event-name", messages.sub("event: .*\n", "")),
    ("messages.order", messages.drop("message_start")),
    ("messages.block", messages.drop("content_block_stop")),
    ("messages.block", messages.sub('"index":0', '"index":1')),
    ("messages.block-overlap", thinking.frames(lambda f: [*f[:7], f[8], f[7], *f[9:]])),
    ("messages.delta-type", calling("messages").sub('"input_json_delta","partial_json"', '"text_delta","text"')),
    ("messages.signature", thinking.twice("signature_delta")),
    ("messages.stop-reason", calling("messages", finish="stop")),
    ("gemini.framing", gemini.insert(1, ": ping")),
    ("gemini.framing", gemini.insert(99, "data: [DONE]")),
    ("gemini.signature", sample("gemini", says={"thoughts": [THOUGHT]}).sub("c2ln", "not base64!")),
    ("gemini.envelope", sample("code-assist").having(response=gemini.exchange.response)),
    ("embeddings.count", embeddings([[0.1]])),
    ("embeddings.count", embeddings([[0.1], [0.2]], indexes=(0, 0))),
    ("embeddings.encoding", embeddings([[0.1], [0.2]], encoding_format="base64")),
    ("embeddings.length", embeddings([[0.1], [0.2]], dimensions=8)),
]
# tests/test_faults.py and tests/test_evidence.py make these fire.
NEED_A_SCENARIO = {"request.refused", "key.ignored", "key.header", "stream.differs"}
NEED_A_SCENARIO |= {"run.no-answer", "run.no-call", "run.unjudged", "run.budget"}
NEED_A_SCENARIO |= {"trait.refused", "trait.dropped", "error.too-long"}
NEED_A_SCENARIO |= {"client.refused", "client.dropped", "client.too-large"}
NEED_A_SCENARIO |= {id for id in RULES if id.startswith("gateway.")}

AZURE_FILTER = 'data: {"id":"","object":"","created":0,"model":"","choices":[{"index":0,"content_filter_results":{}}]}'
LEGAL = [
    sample(**REASONS_ON),
    naming("acme-flash-latest", "acme-3.6-flash"),
    naming("acme-4-0", "acme-4-20250514"),
    naming("acme-4-vision-preview", "acme-4-1106-vision-preview"),
    naming("my-deployment", "acme-5").headers(apim_request_id="1"),
    whole.sub('"logprobs":null,', ""),
    gemini.sub('"STOP"', "1").asked(
        path="/v1/models/big:streamGenerateContent?alt=sse&%24alt=json%3Benum-encoding%3Dint"
    ),
    with_body(sample("responses", question="word " * 300), context_management=[{"type": "compaction"}]),
    side_route("GET", "/v1/chat/completions", None, {"object": "list", "data": []}),
    with_body(calling("gemini", tools=[]), cachedContent="cachedContents/1"),
    with_body(calling("messages", tools=[]), thread={"type": "continue", "previous_message_id": "msg_1"}),
    with_body(calling("responses", tools=[]), prompt={"id": "pmpt_1"}),
    with_item("acme:errand"),
    *[sample(api).sub("\n", ending) for api in APIS for ending in ("\r\n", "\r")],
    chat.sub("data: ", "data:"),
    chat.insert(0, ": keep-alive"),
    chat.sub("data: ", "id: 7\ndata: "),
    chat.sub('"choices"', '\ndata: "choices"'),
    chat.insert(0, AZURE_FILTER).insert(-1, AZURE_FILTER),
    chat.frames(half).having(ending="left"),
    chat.frames(lambda f: [*f[:3], 'data: {"error":{"message":"No.","type":"server_error"}}']),
    gemini.frames(lambda f: [f[0], '{\n  "error": {"code": 503, "message": "No.", "status": "UNAVAILABLE"}\n}']),
    whole.sub('"big"', '"big-2027-01-01"'),
    chat.answered(503, {"error": {"message": "Busy.", "type": "server_error"}}).headers(retry_after="3"),
    responses.insert(99, "data: [DONE]"),
    responses.insert(2, 'event: keepalive\ndata: {"type":"keepalive"}'),
    messages.insert(0, 'event: ping\ndata: {"type":"ping"}'),
    calling(finish="stop", tool_choice="required"),
    calling(calls=[Call("c", "weather", '{"ci')], finish="length", max_tokens=6),
    saying('{"city":"Os', finish="length", max_tokens=6, json=True, schema=CITY),
    saying("It ends with </think>.", question="What does <think> mean?"),
    saying(
        "Use a < b, <b>bold</b>, <s>gone</s>, a[ARG] or x |> f \u2028 São Paulo, NÃO, Ġgantija.", usage=Usage(9, 30)
    ),
    sample("completions", says={"text": "Hello<|im_end|>"}),
    saying("{}", json=True, schema={"$ref": "http://127.0.0.1:9/schema.json"}),
]

MARKUP = """<｜DSML｜function_calls>
</｜DSML｜invoke> <｜DSML｜ <｜tool▁calls▁begin｜> <｜end▁of▁sentence｜>
<tool_call> <function=f>
<parameter=x> <|im_start|> <|endoftext|> </think> <arg_key> <|observation|> <|channel|> <|return|> [TOOL_CALLS] [ARGS]
[THINK] [/INST] <|python_tag|> <|eot_id|> <end_of_turn> <|tool_call> <tool_call|> <|channel> <channel|> <turn|>
<|tool_calls_section_begin|> ◁think▷ <minimax:tool_call> <|START_ACTION|> <|START_THINKING|> </s>"""


def rules_broken(case):
    return [finding.rule for finding in analyze(case.exchange).findings]


@pytest.mark.parametrize(("rule", "case"), BROKEN, ids=[rule for rule, _ in BROKEN])
def test_a_broken_exchange_gives_its_finding_and_no_other(rule, case):
    assert rules_broken(case) == [rule]


def test_every_rule_is_broken_here():
    assert {rule for rule, _ in BROKEN} | NEED_A_SCENARIO == set(RULES)


@pytest.mark.parametrize("case", LEGAL)
def test_a_legal_oddity_gives_no_finding(case):
    assert rules_broken(case) == []


@pytest.mark.parametrize("marker", MARKUP.split())
def test_markup_is_found_across_deltas(marker):
    assert rules_broken(saying(f"Hello {marker}")) == ["text.markup"]


def test_a_finding_names_the_event_the_field_and_both_values():
    (finding,) = analyze(chat.sub('" there"', "7").exchange).findings
    assert finding.message == "event 3, choices[].delta.content: expected a string or null, got 7"


def test_text_inside_a_reasoning_item_is_not_the_answer():
    inside = '"summary":[],"content":[{"type":"output_text","text":"Hm.","annotations":[]}]'
    case = sample("responses", stream=False, says={"thoughts": [THOUGHT]}).sub(r'"summary":\[.*?\]', inside)
    choice = analyze(case.exchange).reply.first
    assert (choice.reasoning, choice.text) == ("Hm.", "Hello there, my friend.")


def test_calls_without_an_index_or_an_id_are_told_apart_by_their_call_id():
    case = calling("responses", [OSLO, LIMA]).sub(r'"output_index":\d,|"id":"fc_r1\d",', "")
    closing_late = case.frames(lambda f: sorted(f, key=lambda x: ("item.done" in x) + 2 * ("response.completed" in x)))
    analysis = analyze(closing_late.exchange)
    assert [finding.field for finding in analysis.findings if finding.level == "must"] == ["output_index"]
    assert [replace(call, extra={}) for call in analysis.reply.calls] == [OSLO, LIMA]


def test_what_can_be_read_is_read():
    analysis = analyze(responses.sub(r'"(output_index|content_index|sequence_number)":\d+,', "").exchange)
    assert analysis.reply.text == "Hello there, my friend."
    assert analysis.reply.usage == Usage(9, 6)


@pytest.mark.parametrize(
    ("text", "schema", "rules"),
    [('{"town": "Oslo"}', CITY, ["json.strict-schema"]), ("12", {"type": "integer", "minimum": 100}, [])],
)
def test_json_that_closes_on_the_last_allowed_token_is_held_to_its_schema(text, schema, rules):
    cut = sample(says={"text": text, "finish": "length"}, json=True, schema=schema, max_tokens=6)
    assert [finding.rule for finding in analyze(cut.exchange).findings] == rules


@pytest.mark.parametrize("api", APIS)
def test_a_client_may_leave_at_any_byte(api):
    case = calling(api) if api != "completions" else sample(api)
    body = case.exchange.response.body
    left = [case._with(body=body[:size]).having(ending="left") for size in range(1, len(body))]
    assert [rules for each in left if (rules := rules_broken(each))] == []


def test_a_call_that_vertex_streams_in_pieces_is_put_together():
    pieces = [
        piece("$.city", stringValue="Os"),
        piece("$.city", stringValue="lo"),
        piece("$.days[0]['from']", numberValue=1),
        piece("$.days[1]", nullValue="NULL_VALUE"),
        piece("$.wet", boolValue=False),
    ]
    analysis = analyze(vertex_call(*pieces, {}).exchange)
    assert analysis.findings == []
    assert [json.loads(call.arguments) for call in analysis.reply.calls] == [
        {"city": "Oslo", "days": [{"from": 1}, None], "wet": False}
    ]


def test_a_last_event_under_the_wrong_name_is_blamed_on_its_name():
    cut = sample("responses", says={"finish": "length"}, max_tokens=6).sub("response.incomplete", "response.completed")
    (finding,) = analyze(cut.exchange).findings
    assert finding.message.endswith(
        'expected "incomplete" to come in response.incomplete, got it in response.completed'
    )


def test_what_follows_from_a_fault_is_kept_apart_from_it():
    analysis = analyze(chat.frames(half).exchange)
    assert [finding.rule for finding in analysis.findings] == ["stream.cut"]
    assert "usage.missing" in [finding.rule for finding in analysis.consequences]
