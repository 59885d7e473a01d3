"""What agents send survives decoding, what servers answer goes back as it came, and every kind of tool is judged."""

import json
from copy import deepcopy

import pytest
from msgspec.structs import replace

from llmaccept.mock.generation import Generation
from llmaccept.mock.model import input_tokens
from llmaccept.mock.request import Crowd, MockRequest
from llmaccept.mock.script import Script
from llmaccept.mock.settings import Settings
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS, find_route
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Exchange, Request, Response, Stamps
from llmaccept.wire.model.parts import Call, Opaque, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply, Usage
from llmaccept.wire.model.tools import Tool
from tests.bodies import BODIES, GEMINI, GRAMMAR
from tests.exchanges import CITY, OSLO, THOUGHT, WEATHER, Sample, calling, exchange_of, request_with, sample
from tests.tools import feature, http, proxy, run, write

CONTENT = ("messages", "input", "contents", "system", "instructions", "systemInstruction", "tools")
PATCH = Tool("patch", kind="custom")
SKY = Tool("sky", kind="namespace", members=[WEATHER, PATCH])
SEARCH = Tool("web_search", kind="provider", extra={"type": "web_search"})
FREE_FORM = Call("c1", "patch", "not {JSON", kind="custom")


def decoded(name, body=None):
    errors = Findings()
    prompt = APIS[name].decode_request(request_with(APIS[name], body or deepcopy(BODIES[name])), errors)
    assert errors.settled() == []
    return prompt


def content(body):
    return {name: value for name, value in body.get("request", body).items() if name in CONTENT}


def rules_broken(case):
    return [finding.rule for finding in analyze(case.exchange).findings]


@pytest.mark.parametrize("name", BODIES)
def test_the_model_alone_holds_every_message_part_tool_and_id(name):
    prompt = decoded(name)
    prompt.source = None
    assert content(APIS[name].encode_request(prompt).body) == content(BODIES[name])


@pytest.mark.parametrize(
    ("name", "turns"),
    [
        (
            "chat",
            "user:Text user:Image,Text,Document,Document,Opaque assistant:Reasoning,Call,Call"
            " tool:ToolResult,ToolResult system:Text user:Text",
        ),
        (
            "responses",
            "developer:Text developer:Text user:Image,Text,Document"
            " assistant:Reasoning,Text,Text,Text,Text,Opaque,Call,Call"
            " tool:ToolResult,ToolResult user:Text assistant:Opaque",
        ),
        (
            "messages",
            "user:Text,Image,Document assistant:Reasoning,Text,Opaque,Opaque,Call,Text user:ToolResult,Text user:Text"
            " system:Text",
        ),
        (
            "gemini",
            "user:Image,Text,Document assistant:Reasoning assistant:Reasoning assistant:Opaque,Call,Text"
            " tool:ToolResult user:Text",
        ),
    ],
)
def test_parts_are_known_for_what_they_are(name, turns):
    seen = [f"{turn.role}:{','.join(type(part).__name__ for part in turn.parts)}" for turn in decoded(name).turns]
    assert seen == turns.split()


@pytest.mark.parametrize("name", BODIES)
def test_a_changed_setting_replaces_the_sources_and_the_others_stay(name):
    api, prompt = APIS[name], decoded(name)
    assert api.encode_request(prompt).body == BODIES[name]
    prompt.max_tokens, prompt.json, prompt.schema = 77, True, CITY
    body = api.encode_request(prompt).body
    again = decoded(name, body)
    assert (again.max_tokens, again.schema) == (77, CITY)
    assert "0.5" in json.dumps(body) and "500" not in json.dumps(body).replace("20250305", "")


def changed(name, fields, **settings):
    prompt = decoded(name, BODIES[name] | fields)
    return APIS[name].encode_request(replace(prompt, **settings)).body


@pytest.mark.parametrize(
    ("thinking", "limit", "expected"),
    [
        ({"type": "enabled", "budget_tokens": 8000}, 2000, {"type": "enabled", "budget_tokens": 1999}),
        ({"type": "enabled", "budget_tokens": 8000}, 500, {"type": "adaptive"}),
        ({"type": "adaptive", "display": "omitted"}, 500, {"type": "adaptive", "display": "omitted"}),
    ],
)
def test_a_new_limit_keeps_the_reasoning_valid(thinking, limit, expected):
    assert changed("messages", {"thinking": thinking, "max_tokens": 9000}, max_tokens=limit)["thinking"] == expected


def test_a_change_leaves_no_field_that_contradicts_it():
    streamed = {"stream": True, "stream_options": {"include_usage": False}}
    assert changed("chat", streamed, stream=False).keys().isdisjoint(streamed)
    config = {"responseMimeType": "application/json", "responseSchema": {"type": "STRING"}}
    assert changed("gemini", {"generationConfig": config}, schema=CITY)["generationConfig"] == {
        "responseMimeType": "application/json",
        "responseJsonSchema": CITY,
    }


@pytest.mark.parametrize("name", BODIES)
def test_a_choice_names_a_tool_as_its_api_was_offered_it(name):
    prompt = Prompt(
        turns=[Turn("user", "Hi")], tools=[SKY], tool_choice="required", tool_names=["patch"], max_tokens=99
    )
    again = decoded(name, APIS[name].encode_request(prompt).body)
    assert again.tool_names == [again.offered_tools()[1][1].name]


def test_new_text_takes_the_place_of_an_empty_one_and_leaves_a_refusal():
    (turn,) = decoded("chat", {"messages": [{"role": "assistant", "content": ""}]}).turns
    turn.parts.append(Text("No.", refusal=True))
    turn.text = "Yes."
    (message,) = APIS["chat"].encode_request(Prompt(turns=[turn])).body["messages"]
    assert message == {"role": "assistant", "content": "Yes.", "refusal": "No."}


def test_a_setting_adds_to_a_list_of_names():
    included = changed("responses", {"include": ["reasoning.encrypted_content"]}, logprobs=0)["include"]
    assert included == ["reasoning.encrypted_content", "message.output_text.logprobs"]


def test_only_googles_own_names_are_respelt():
    part = {"text": "Hi", "part_metadata": {"mime_type": "mine"}}
    body = {"contents": [{"role": "user", "parts": [part]}], "generation_config": {"max_output_tokens": 5}}
    prompt = decoded("gemini", body)
    assert (prompt.max_tokens, APIS["gemini"].encode_request(prompt).body["contents"]) == (5, body["contents"])


def test_google_takes_one_object_for_a_list_of_one():
    prompt = decoded("gemini", {"contents": {"parts": {"text": "Hi"}}, "tools": GEMINI["tools"][0]})
    assert (prompt.last_message.text, [tool.name for tool in prompt.tools]) == ("Hi", ["weather"])


def sent_back(name, parts, stream):
    """The reply's own JSON, and the same part of the next request."""
    api, prompt = APIS[name], Prompt(model="m", turns=[Turn("user", "Hi")], tools=[WEATHER, PATCH], max_tokens=99)
    reply = Reply("r1", "m", [Choice(parts, "tool_calls")], Usage(9, 30))
    unstreamed, prompt.stream = api.encode_reply(prompt, reply), stream
    analysis = analyze(exchange_of(name, prompt, reply))
    assert analysis.findings == []
    return unstreamed, api.encode_request(Prompt(turns=[analysis.reply.first.as_turn()])).body


@pytest.mark.parametrize("stream", [False, True])
def test_a_reply_goes_back_in_its_order_and_with_its_ids(stream):
    def around(opaque):
        return [Text("One."), Reasoning("Hm", "c2ln"), OSLO, Opaque(opaque), Text("Two.")]

    reply, request = sent_back("responses", [*around({"type": "web_search_call", "id": "ws_1"}), FREE_FORM], stream)
    assert request["input"] == reply["output"] and all(item["id"] for item in request["input"])
    reply, request = sent_back("messages", around({"type": "server_tool_use", "id": "s1", "input": {}}), stream)
    assert request["messages"][0]["content"] == reply["content"]
    reply, request = sent_back("gemini", around({"executableCode": {"code": "1"}}), stream)
    assert request["contents"] == [reply["candidates"][0]["content"]]
    signed = Call("c2", "weather", OSLO.arguments, extra={"extra_content": {"google": {"thought_signature": "c2ln"}}})
    reply, request = sent_back("chat", [Reasoning("Hm."), Text("One."), FREE_FORM, signed], stream)
    assert request["messages"][0] | {"refusal": None} == reply["choices"][0]["message"]


@pytest.mark.parametrize("stream", [False, True])
def test_unknown_fields_of_a_call_go_back(stream):
    marked = replace(OSLO, extra={"mark": 1, "functionCall": {"mark": 2}})
    reply, request = sent_back("gemini", [marked, Opaque({"inlineData": {"data": "aW1n"}})], stream)
    assert request["contents"] == [reply["candidates"][0]["content"]]
    reply, request = sent_back("chat", [replace(OSLO, extra={"function": {"mark": 2}})], stream)
    assert request["messages"][0]["tool_calls"] == reply["choices"][0]["message"]["tool_calls"]


def test_a_signature_may_come_late_in_a_chat_call():
    case = calling().sub(r'"function":\{"arguments":"\}"', '"extra_content":{"sig":1},"function":{"arguments":"}"')
    assert analyze(case.exchange).reply.calls[0].extra == {"extra_content": {"sig": 1}}


def test_the_signatures_of_a_chat_stream_go_back():
    def detail(**fields):
        return f'"reasoning_details":[{json.dumps({"type": "reasoning.text", "index": 0, **fields})}]'

    case = sample().sub('"content":"Hello"', detail(text="Let ")).sub('"content":" there"', detail(text="me."))
    case = case.sub('"content":" my"', detail(signature="c2ln")).sub('"content":","', '"extra_content":{"sig":1}')
    assert analyze(case.exchange).reply.first.extra == {
        "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "Let me.", "signature": "c2ln"}],
        "extra_content": {"sig": 1},
    }


def test_a_signed_piece_of_a_gemini_stream_is_a_part_of_its_own():
    thoughts = analyze(sample("gemini", says={"thoughts": [THOUGHT]}).exchange).reply.first.thoughts
    assert thoughts == [Reasoning("Let me see"), Reasoning(".", "c2ln")]


def test_what_messages_streams_beside_tokens_goes_back_too():
    def delta(index, **fields):
        data = json.dumps({"type": "content_block_delta", "index": index, "delta": fields})
        return f"event: content_block_delta\ndata: {data}"

    parts = [Opaque({"type": "server_tool_use", "id": "s1", "input": {}}), Text("Rain")]
    reply = Reply("r1", "m", [Choice(parts, "stop")], Usage(9, 9))
    case = Sample(exchange_of("messages", Prompt(model="m", turns=[Turn("user", "Hi")], stream=True), reply))
    case = case.insert(4, delta(1, type="citations_delta", citation={"url": "u"}))
    case = case.insert(2, delta(0, type="input_json_delta", partial_json='{"query":"rain"}'))
    search, text = analyze(case.exchange).reply.first.parts
    assert (search.value["input"], text.extra["citations"]) == ({"query": "rain"}, [{"url": "u"}])


@pytest.mark.parametrize("other", [PATCH, SKY, SEARCH], ids=lambda tool: tool.kind)
def test_another_kind_of_tool_silences_no_rule(other):
    tools = {"tools": [WEATHER, other]}
    assert rules_broken(calling("responses", [Call("c", "nothing", "{}")], **tools)) == ["tools.invented"]
    assert rules_broken(sample("responses", tool_choice="required", tool_names=["weather"], **tools)) == [
        "tools.choice"
    ]
    assert rules_broken(sample("responses", says={"text": ""}, **tools)) == ["text.empty"]
    over_the_limit = sample("responses", usage=Usage(9, 500), **tools)
    assert rules_broken(over_the_limit) == ([] if other is SEARCH else ["limit.tokens"])


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("api", "call", "tools", "rules"),
    [
        ("chat", FREE_FORM, [PATCH], []),
        ("responses", FREE_FORM, [PATCH], []),
        ("responses", FREE_FORM, [replace(PATCH, extra={"format": GRAMMAR})], ["tools.strict-schema"]),
        ("chat", Call("c", "patch", "{}"), [PATCH], ["tools.head"]),
        ("responses", Call("c", "patch", "{}"), [PATCH], ["tools.head"]),
        ("responses", Call("c", "patch", "a </tool_call>", kind="custom"), [PATCH], ["text.markup"]),
        ("responses", Call("c", "weather", OSLO.arguments, namespace="sky"), [SKY], []),
        ("responses", Call("c", "weather", "{}", namespace="sky"), [SKY], ["tools.schema"]),
        ("responses", OSLO, [SKY], ["tools.invented"]),
        ("responses", Call("c", "weather", OSLO.arguments, namespace="sea"), [WEATHER], ["tools.invented"]),
        ("responses", Call("c", "weather", OSLO.arguments, namespace="weather"), [WEATHER], []),
        ("messages", Call("c", "patch", "+a", kind="custom", namespace="sky"), [SKY], []),
        ("gemini", Call("c", "patch", "+a", kind="custom", namespace="sky"), [SKY], []),
    ],
)
def test_custom_and_namespaced_calls_are_judged(api, call, tools, rules, stream):
    assert rules_broken(calling(api, [call], tools=tools, stream=stream)) == rules


def searching(searched, **settings):
    prompt = Prompt(model="m", turns=[Turn("user", "Hi")], tools=[WEATHER, SEARCH], **settings)
    parts = [Opaque({"type": "web_search_call", "id": "ws_1"})] * searched + [Text("Rain.")]
    return Sample(exchange_of("responses", prompt, Reply("r1", "m", [Choice(parts, "stop")], Usage(9, 9))))


@pytest.mark.parametrize(
    ("searched", "choice", "names", "rules"),
    [
        (True, "required", [], []),
        (True, "required", ["web_search"], []),
        (False, "required", [], ["tools.choice"]),
        (False, "required", ["web_search"], ["tools.choice"]),
        (True, "required", ["weather"], ["tools.choice"]),
        (True, "none", [], ["tools.forbidden"]),
    ],
)
def test_a_providers_call_is_held_to_the_choice(searched, choice, names, rules):
    assert rules_broken(searching(searched, tool_choice=choice, tool_names=names)) == rules


@pytest.mark.parametrize(
    ("check", "outcome"),
    [('calls "web_search"', "passed"), ('does not call "web_search"', "failed"), ("calls no tool", "failed")],
)
def test_steps_see_a_providers_call(tmp_path, open_mock, check, outcome):
    own = feature(tmp_path, f'When I ask "Hi"\nThen the reply {check}', "@once")
    answer = http(searching(True).exchange.response.body)
    with proxy(open_mock, lambda head, _: answer if head.startswith("POST") else None) as url:
        assert run(tmp_path, own, "--url", url, "--api", "responses").scenarios[0]["outcome"] == outcome


def test_steps_change_the_tools_of_a_replay_and_attach_to_a_follow_up(tmp_path, open_mock):
    write(tmp_path / "p.json", json.dumps({"input": "Hi", "tools": BODIES["responses"]["tools"]}))
    steps = """
        When I replay "p.json"
        And the tools are strict
        And the tool "sky.tide" is described as "High or low."
        And the model must call the tool "patch"
        And I attach an image
        And I follow up with "Go on."
        Then the reply calls "patch"
    """
    sent = []
    with proxy(open_mock, lambda _, body: sent.append(body)) as url:
        assert run(tmp_path, feature(tmp_path, steps, "@once"), "--url", url, "--api", "responses").returncode == 0
    _, patch, sky, _ = sent[-1]["tools"]
    assert (patch, sent[-1]["tool_choice"]) == (BODIES["responses"]["tools"][1], {"type": "custom", "name": "patch"})
    assert sky["tools"] == [{"type": "function", "name": "tide", "description": "High or low.", "strict": True}]
    assert [part["type"] for part in sent[-1]["input"][-1]["content"]] == ["input_text", "input_image"]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_custom_call_is_timed(api):
    exchange = calling(api, [FREE_FORM], tools=[PATCH]).exchange
    exchange.timing = Stamps(0, [(10**6, len(exchange.response.body))])
    assert len(analyze(exchange).timing.token_times_ns) == 3


@pytest.mark.parametrize(
    ("api", "fields", "rules"),
    [
        ("chat", {"metadata": {"a": "b"}, "tool_choice": "auto"}, ["tools.forbidden"]),
        ("chat", {"tools": "weather"}, []),
        ("chat", {"tools": [{"type": "plugin"}]}, []),
        ("chat", {"functions": [{"name": "weather"}]}, []),
        ("chat", {"messages": [{"role": "system", "content": "", "tools": [{"name": "weather"}]}] * 2}, []),
        ("chat", {"tools": "weather", "tool_choice": "none"}, ["tools.forbidden"]),
        ("responses", {"input": [{"type": "acme:more", "tools": ["weather"]}]}, []),
        (
            "responses",
            {"input": [{"type": "additional_tools", "tools": [{"type": "function", "name": "weather"}]}]},
            [],
        ),
        (
            "responses",
            {"input": [{"type": "additional_tools", "tools": [{"type": "function", "name": "time"}]}]},
            ["tools.invented"],
        ),
        ("messages", {"mcp_servers": [{"name": "sky"}]}, []),
        ("messages", {"tools": [{"type": "sky_toolset_20270101"}]}, []),
        ("gemini", {"tools": [{"computerUse": {}}]}, []),
        ("gemini", {"tools": [{"googleSearch": {}}]}, ["tools.invented"]),
    ],
)
def test_a_request_that_is_not_understood_may_offer_anything(api, fields, rules):
    case = calling(api, tools=[])
    assert rules_broken(case.asked(body=case.exchange.request.body | fields)) == rules


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("name", "question", "call"),
    [
        ("chat", None, ("patch", "custom")),
        ("responses", None, ("patch", "custom")),
        ("responses", "And the tide?", ("sky.tide", "function")),
        ("responses", "Too late?", ("late", "function")),
        ("messages", None, ("weather", "function")),
        ("gemini", None, ("weather", "function")),
        ("code-assist", None, ("weather", "function")),
    ],
)
def test_the_mock_answers_an_agent_with_the_call_that_it_asks_for(name, question, call, stream):
    api, prompt = APIS[name], decoded(name)
    prompt.stream, prompt.model = stream, "mock-inference"
    prompt.turns += [Turn("user", question)] if question else []
    request = MockRequest(api, request_with(api, api.encode_request(prompt).body, stream), Crowd(), 0)
    body = b"".join(data for data, _, _ in Generation(Settings(), Script()).prepare(request, None))
    analysis = analyze(Exchange(request.http, Response(200, [("content-type", request.content_type)], body)))
    assert (analysis.findings, [(each.full_name, each.kind) for each in analysis.reply.calls]) == ([], [call])
    assert call[1] == "function" or len(analysis.reply.calls[0].arguments) == 4  # as the grammar says


def test_the_mock_counts_every_kind_of_tool():
    counts = [input_tokens(Prompt(tools=tools)) for tools in ([], [PATCH], [SKY])]
    assert counts == sorted(set(counts))


@pytest.mark.parametrize("name", BODIES)
def test_a_scenario_goes_on_from_an_agents_request_without_changing_it(tmp_path, open_mock, name):
    write(tmp_path / "agent.json", json.dumps(BODIES[name]).replace("First.", "{mark}"))
    steps = 'When I replay "agent.json"\nAnd the tool returns "Done"\nThen the answer contains "Done"'
    sent = []
    with proxy(open_mock, lambda head, body: sent.append(body) if head.startswith("POST") else None) as url:
        done = run(tmp_path, feature(tmp_path, steps, "@streamed"), "--url", url, "--api", name)
    assert done.returncode == 0, done.output
    first, second = (body.get("request", body) for body in sent[-2:])
    field = next(name for name in ("messages", "input", "contents") if name in first)
    assert len(second[field]) > len(first[field])
    assert second | {field: second[field][: len(first[field])]} == first


def test_after_a_replay_its_limit_stays_and_a_setting_counts_even_with_the_same_value(tmp_path, open_mock):
    body = {
        "messages": [{"role": "user", "content": "Hi"}],
        "temperature": 0,
        "reasoning_effort": "high",
        "max_tokens": 50,
    }
    write(tmp_path / "p.json", json.dumps(body))
    steps = 'When I replay "p.json"\nAnd I follow up with "More"\nAnd the temperature is 0\nAnd I ask "Hello"'
    sent = []
    with proxy(open_mock, lambda _, body: sent.append(body)) as url:
        run(tmp_path, feature(tmp_path, steps, "@once"), "--url", url, "--api", "chat")
    settings = [(each["temperature"], each.get("reasoning_effort"), each["max_tokens"]) for each in sent[-2:]]
    assert settings == [(0, "high", 50), (0, None, 256)]


@pytest.mark.parametrize(
    ("method", "path", "route"),
    [
        ("POST", "/v1/responses/cancel", None),
        ("POST", "/v1/responses/resp_1/cancel", None),
        ("GET", "/v1/responses/resp_1?stream=true&starting_after=3", None),
        ("POST", "/v1/threads/thread_1/messages", None),
        ("GET", "/v1/chat/completions/chatcmpl-1/messages", None),
        ("POST", "/v1/fim/completions", None),
        ("POST", "/v1beta/models/m:predict", None),
        ("DELETE", "/v1/responses/resp_1", ("responses", "retrieve")),
        ("POST", "/v1/responses/input_tokens", ("responses", "count")),
        ("POST", "/conversations/v1/messages?beta=true", ("messages", "generate")),
        ("GET", "/models/llama/v1/models", ("chat", "models")),
        ("GET", "/v1/models/accounts/a/models/b", ("chat", "model")),
    ],
)
def test_a_route_is_known_or_not(method, path, route):
    found = find_route(Request(method, path))
    assert (found and (found.api.name, found.action)) == route
