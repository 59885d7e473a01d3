"""Properties of every API's codecs. `--hypothesis-profile explore` tries many more examples, and new ones."""

from bisect import bisect_left
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaccept.mock.generation import Generation
from llmaccept.mock.request import Crowd, MockRequest
from llmaccept.mock.script import Script
from llmaccept.mock.settings import Settings
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import SavedExchange, Stamps, encode_exchange
from llmaccept.wire.model.parts import Call, Reasoning, Text, ToolResult
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply, Usage
from tests import strategies
from tests.bodies import BODIES
from tests.exchanges import exchange_of, request_with

every_api = pytest.mark.parametrize("api", APIS.values(), ids=list(APIS))
with_history = pytest.mark.parametrize("api", [APIS[name] for name in BODIES], ids=list(BODIES))


def essence(parts):
    """Without what an API adds. Neighbouring texts of one kind are one, as streams and Chat have them."""
    said = []
    for part in parts:
        if isinstance(part, Text | Reasoning):
            joins = said and said[-1][0] is type(part)
            said.append((type(part), (said.pop()[1] if joins else "") + part.text))
        elif isinstance(part, Call):
            said.append((Call, part.id, part.full_name, part.kind, part.input))
        elif isinstance(part, ToolResult):
            said.append((ToolResult, part.call_id, part.text))
        else:
            said.append((type(part), part.url))
    return said


def split_into_reads(exchange, data):
    ends = data.draw(strategies.read_ends(len(exchange.response.body)))
    exchange.timing = Stamps(0, [(1000 * number, end) for number, end in enumerate(ends, 1)])
    return ends


@every_api
@given(data=st.data())
def test_any_reply_in_any_reads_is_saved_and_decoded_equal_and_clean(api, data):
    reply, exchange = data.draw(strategies.exchanges(api))
    split_into_reads(exchange, data)
    saved = msgspec.json.decode(encode_exchange(exchange), type=SavedExchange).opened()
    analysis = analyze(saved)
    assert (saved, analysis.api, analysis.findings, analysis.reply.usage) == (exchange, api, [], reply.usage)
    decoded, sent = ([(essence(c.parts), c.finish, c.logprobs) for c in r.choices] for r in (analysis.reply, reply))
    assert decoded == sent


@with_history
@given(data=st.data())
def test_any_conversation_is_decoded_equal_and_encoded_again_the_same(api, data):
    prompt, errors = data.draw(strategies.prompts(api)), Findings()
    request = request_with(api, api.encode_request(prompt).body)
    decoded = api.decode_request(request, errors)
    assert (errors.settled(), decoded.system) == ([], prompt.system)
    assert [(t.role, essence(t.parts)) for t in decoded.turns] == [(t.role, essence(t.parts)) for t in prompt.turns]
    assert len(decoded.offered_tools()) == len(prompt.offered_tools())
    decoded.model, decoded.source = prompt.model, None
    assert api.encode_request(decoded).body == request.body


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
@given(data=st.data())
def test_a_token_has_the_time_of_the_read_that_completed_its_event(ending, data):
    reply = Reply("id", "m", [Choice([Text("one two three")], "stop")], Usage(5, 3))
    exchange = exchange_of("chat", Prompt(model="m", turns=[Turn("user", "Hi")], stream=True), reply)
    body = exchange.response.body = exchange.response.body.replace(b"\n", ending)
    ends = split_into_reads(exchange, data)
    event_ends = [body.index(ending * 2, body.index(word)) + 2 * len(ending) for word in (b"one", b"two", b"three")]
    assert analyze(exchange).timing.token_times_ns == [1000 * (bisect_left(ends, end) + 1) for end in event_ends]


@every_api
@given(data=st.data())
def test_any_response_can_be_analyzed_and_its_reply_sent_back(api, data):
    _, exchange = data.draw(strategies.exchanges(api))
    exchange.response.body = data.draw(strategies.damaged_body(exchange.response.body) | st.binary())
    exchange.response.status = data.draw(st.sampled_from([200, 200, 200, 400, 500]))
    split_into_reads(exchange, data)
    analysis = analyze(exchange)
    assert analysis.findings or analysis.reply.choices or analysis.refusal
    assert api.encode_request(Prompt(turns=[analysis.reply.first.as_turn()])).encoded_body()


@every_api
@given(data=st.data())
def test_any_request_can_be_encoded_again_and_the_mock_answers_or_refuses_it(api, data):
    sound = BODIES.get(api.name) or api.encode_request(Prompt(turns=[Turn("user", "Hi")], max_tokens=99)).body
    request = request_with(api, data.draw(strategies.damaged_json(sound)))
    prompt = api.decode_request(request, Findings())
    prompt.turns.append(Turn("user", "More."))
    assert b"More." in api.encode_request(prompt).encoded_body()
    with suppress(ApiError):
        writes = Generation(Settings(), Script()).prepare(MockRequest(api, request, Crowd(), 0), None)
        assert b"".join(written for written, _, _ in writes)


@every_api
@given(data=st.data())
def test_a_response_that_loses_its_end_is_never_clean(api, data):
    _, exchange = data.draw(strategies.exchanges(api))
    exchange.response.body = exchange.response.body[: data.draw(st.integers(0, len(exchange.response.body) - 1))]
    assert analyze(exchange).findings
