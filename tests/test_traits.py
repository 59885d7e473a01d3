"""The traits of real clients: each is sent, and a server that mishandles one is told which."""

import gzip
import json

import pytest

from llmaccept.profiles.requests import plain_prompt, prompt_with, request_with
from llmaccept.profiles.trait import traits
from llmaccept.suite.runner.loading import CATALOGUE, read_features
from llmaccept.suite.runner.matrix import expand
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.prompt import Prompt
from tests.tools import ROOT, command, feature, forward, http, proxy, raw_server, refusal, run

FORMS = [
    pytest.param(api, form, id=f"{name}-{api.name}")
    for name, trait in traits().items()
    for api in APIS.values()
    if (form := trait.form_on(api)) and (api.templated or form.base == "question")
]


def served(folder, trait, url, api="chat", tags=""):
    own = feature(folder, f'Then a request with "{trait}" is served', f"@streamed {tags}")
    return run(folder, own, "--url", url, "--api", api)


def telling(done):
    others = [each for each in done.scenarios if each["outcome"] not in ("passed", "skipped")]
    return {(each["name"], each["outcome"], *each["rules"]) for each in others}


def test_the_catalogue_sends_each_trait_on_each_api_that_has_it():
    cases = [case for case in expand(read_features((str(CATALOGUE),)), list(APIS)) if "traits" in case.tags]
    sent = {f"{case.name.removeprefix('A request with ').removesuffix(' is served')}-{case.api}" for case in cases}
    assert sent == {each.id for each in FORMS}


@pytest.mark.parametrize(("api", "form"), FORMS)
def test_a_trait_changes_the_request_and_holds_its_words(api, form):
    def encoded(turns, settings):
        return api.encode_request(Prompt(**{"model": "m", "max_tokens": 2000, "turns": turns} | settings))

    begun = encoded(*prompt_with(form))
    requests = [request_with(form, api, begun, place) for place in (None, *range(form.places))]
    assert requests[0] != encoded(*plain_prompt(form.base)) or form.connection_uses > 1
    texts = {request.encoded_body().decode() for request in requests}
    assert len(texts) == 1 + form.places and not any("{words}" in text or "{image}" in text for text in texts)


def test_a_refusal_names_its_one_trait_and_a_rare_one_only_warns(tmp_path, open_mock):
    def picky(head, body):
        text = json.dumps(body.get("tools"))
        return refusal() if '"title"' in text else http(b"Oops", 500, "text/plain") if '"allOf"' in text else None

    with proxy(open_mock, picky) as url:
        done = run(tmp_path, ROOT / "features/tool_definitions.feature", "--url", url, "--api", "chat")
    assert {each[:2] for each in telling(done)} == {
        ("A request with titles and defaults in a schema is served", "failed"),
        ("A request with oneOf, allOf and const in a schema is served", "warning"),
    }
    assert all("trait.refused" in each for each in telling(done))


def test_a_trait_is_not_blamed_if_the_plain_request_fails_too(tmp_path, open_mock):
    with proxy(open_mock, lambda _, body: refusal(500) if "tools" in body else None) as url:
        (scenario,) = served(tmp_path, "forty tools", url).scenarios
    assert scenario["outcome"] == "failed" and "trait.refused" not in scenario["rules"]


def test_a_tool_that_is_dropped_without_a_word_is_found(tmp_path, open_mock):
    def functions_only(_, body):
        body["tools"] = [tool for tool in body.get("tools", ()) if tool["type"] == "function"]

    with proxy(open_mock, functions_only) as url:
        (scenario,) = served(tmp_path, "a free-form tool", url, "responses").scenarios
    assert (scenario["outcome"], scenario["rules"]) == ("failed", ["trait.dropped"])


@pytest.mark.parametrize(
    ("trait", "kept"),
    [
        ("two user turns in a row", lambda turns: turns[:1]),
        ("two user turns in a row", lambda turns: turns[-1:]),
        ("two system turns", lambda turns: turns[-2:]),
        ("sixty earlier turns", lambda turns: turns[:4] + turns[4:][-9:]),
    ],
)
def test_each_text_of_a_trait_must_arrive(tmp_path, open_mock, trait, kept):
    with proxy(open_mock, lambda _, body: body.update(messages=kept(body.get("messages", [])))) as url:
        assert "trait.dropped" in served(tmp_path, trait, url).scenarios[0]["rules"]


@pytest.mark.parametrize(
    ("answers", "rule"),
    [
        ([refusal(403)], "request.refused"),
        ([refusal(401)] * 2, "trait.refused"),
        ([http(b"", content_type="text/event-stream")] * 2, "trait.refused"),
    ],
)
def test_a_trait_is_blamed_for_whatever_happens_twice_but_not_once(tmp_path, open_mock, answers, rule):
    with proxy(open_mock, lambda _, body: answers.pop() if answers and "top_p" in body else None) as url:
        (scenario,) = served(tmp_path, "top-p sampling", url).scenarios
    assert (scenario["outcome"], scenario["rules"]) == ("failed", [rule])


def test_a_thread_that_is_ignored_is_found(tmp_path, open_mock):
    with proxy(open_mock, lambda _, body: body.pop("thread", None) and None) as url:
        assert served(tmp_path, "a thread", url, "messages").scenarios[0]["rules"] == ["trait.dropped"]


@pytest.mark.parametrize(
    ("tags", "status", "outcome"),
    [
        ("@if-offered", 400, "passed"),
        ("@if-offered", 500, "failed"),
        ("@if-offered", 429, "failed"),
        ("", 400, "failed"),
    ],
)
def test_what_a_vendor_refuses_may_be_refused_but_must_not_fail(tmp_path, open_mock, tags, status, outcome):
    def no_prefill(_, body):
        return refusal(status) if body.get("messages", [{}])[-1].get("role") == "assistant" else None

    with proxy(open_mock, no_prefill) as url:
        assert served(tmp_path, "the start of its answer", url, tags=tags).scenarios[0]["outcome"] == outcome


def test_an_endless_answer_to_a_request_without_a_limit_is_left_early(tmp_path, open_mock):
    def endless(_, body):
        if body and "max_tokens" not in body:
            body["messages"][0]["content"] = "Write 100000 words."

    with proxy(open_mock, endless) as url:
        done = served(tmp_path, "no token limit", url)
    assert done.scenarios[0]["outcome"] == "passed" and done.summary["tokens"] < 1000


def test_a_compressed_body_is_compressed_in_the_run_and_in_its_curl_command(tmp_path, open_mock):
    bodies = []

    def gateway(connection, head, body):
        if "content-encoding: gzip" in head.lower():
            bodies.append(json.loads(gzip.decompress(body)))
        forward(open_mock, connection, head, body)

    with raw_server(gateway) as url:
        assert served(tmp_path, "a body in gzip", url).returncode == 0
        (script,) = (tmp_path / "reports" / "allure-results").glob("*.txt")
        command(script, program=["sh"], cwd=tmp_path, env={"LLMACCEPT_URL": url})
    assert len(bodies) == 2 and bodies[0] == bodies[1]


def test_a_connection_is_really_used_again(tmp_path, open_mock):
    def answers_once(connection, head, body):
        if "connection: close" in head.lower() or not body:
            return forward(open_mock, connection, head, body)
        chunk = {"id": "1", "choices": [{"index": 0, "delta": {"content": "OK"}, "finish_reason": "stop"}]}
        stream = http(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode(), content_type="text/event-stream")
        connection.sendall(stream.replace(b"connection: close\r\n", b""))
        return connection.recv(1)

    with raw_server(answers_once) as url:
        assert "trait.refused" in served(tmp_path, "a connection that was used before", url).scenarios[0]["rules"]


def test_an_overflow_in_other_words_is_a_warning_and_is_sent_once(tmp_path, open_mock):
    long = []

    def vague(_, body):
        return long.append(1) or refusal() if len(str(body)) > 100_000 else None

    with proxy(open_mock, vague) as url:
        done = run(tmp_path, ROOT / "features/limits.feature", "--url", url, "--api", "chat")
    assert telling(done) == {("A prompt that is too long is refused", "warning", "error.too-long")} and len(long) == 1


def test_reasoning_that_is_dropped_on_its_way_back_is_found(tmp_path, open_mock):
    def forgetful(_, body):
        for message in body.get("messages", ()):
            message.pop("reasoning_content", None)

    with proxy(open_mock, forgetful) as url:
        done = run(tmp_path, ROOT / "features/reasoning.feature", "--url", url, "--api", "chat")
    assert telling(done) == {("Reasoning before a tool call reaches the model again", "warning")}


@pytest.mark.parametrize(
    ("wanted", "got", "outcome"),
    [
        ("007", "007", "passed"),
        ("007", 7, "failed"),
        (3, "3", "failed"),
        ("true", True, "failed"),
        ("a\nb", "a\\nb", "failed"),
        (" a", "a", "failed"),
        ("007", "008", "inconclusive"),
    ],
)
def test_a_converted_argument_fails_and_another_value_proves_nothing(tmp_path, wanted, got, outcome):
    schema = json.dumps({"type": "object", "properties": {"x": {"enum": [wanted]}}})
    steps = f"""
        Given the model must call the tool "save" with the schema {schema}
        And the mock calls "save" with {json.dumps({"x": got})}
        When I ask "Hi"
        Then the call's arguments arrive unchanged
    """
    assert run(tmp_path, feature(tmp_path, steps, "@once")).scenarios[0]["outcome"] == outcome


@pytest.mark.parametrize(
    ("counts", "outcome"),
    [
        ([(1300, 0), (20, 1280)], "passed"),
        ([(1300, 0), (1300, 1280)], "failed"),
        ([(1300, 0), (20, 0)], "failed"),
        ([(0, 1300), (0, 1300)], "failed"),
        ([(1300, 0), (1300, 0)], "inconclusive"),
    ],
)
def test_cached_tokens_must_add_up(tmp_path, open_mock, counts, outcome):
    counts = iter(counts)

    def counting(_, body):
        if "Cached" not in str(body):
            return None
        usage = dict(zip(("input_tokens", "cache_read_input_tokens"), next(counts), strict=True), output_tokens=1)
        message = {"id": "1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        return http(message | {"content": [{"type": "text", "text": "OK"}], "stop_reason": "end_turn"})

    own = feature(tmp_path, 'When I ask "Cached {1300 words}"\nAnd I ask again\nThen the cached tokens add up', "@once")
    with proxy(open_mock, counting) as url:
        assert run(tmp_path, own, "--url", url, "--api", "messages").scenarios[0]["outcome"] == outcome


def test_a_traits_name_may_be_typed_loosely(tmp_path, open_mock):
    assert served(tmp_path, "opencode’s Headers", open_mock).summary["counts"] == {"passed": 1}
