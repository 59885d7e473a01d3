"""Runs through a gateway: each fault that real ones have is caught, and what is fair passes."""

import json
import socket

import pytest

from tests import gateway as kinds
from tests.gateway import UPSTREAM_KEY, changing, changing_head, changing_prompt, editing, gateway, translating
from tests.test_faults import location
from tests.tools import ASK, allure_results, command, everything_written, feature, free_port, run, write

STATUS, WAIT = "The upstream gives status <status>", "The upstream gives status 429, and asks for a wait"
BREAKS, CACHED = "The upstream <fails> in mid-answer", "The client receives the count of cached tokens"

REASONING, SIGNATURE = "The client receives the upstream's reasoning", "The upstream receives its own signature back"
CONVERSATION = "The upstream receives a conversation, in order"
RESULTS = "The upstream receives earlier calls, and their results"
# fault: the gateway, the API, the scenario that catches it, and what it must say
FAULTS = {
    "lumps": (kinds.Lumpy, "chat", "Tokens are passed on at a model's pace", "lumps that hold tokens back"),
    "an invented finish": (kinds.InventingFinish, "chat", BREAKS, "cut stream: expected a failure, got status 200"),
    "a swallowed reset": (kinds.Swallowing, "messages", BREAKS, "broken connection: expected a failure"),
    "a renamed Retry-After": (kinds.RenamingRetryAfter, "messages", WAIT, "Retry-After: expected 2 s, got none"),
    "five tries": (kinds.Storming, "chat", WAIT, "tries: expected at most 4, got 5"),
    "an early retry": (kinds.Storming, "gemini", WAIT, "wait: expected 2 s"),
    "a 400 for a 500": (kinds.BlamingClient, "responses", STATUS, "status 500: expected 429 or a 5xx"),
    "the upstream's key": (kinds.ShowingKey, "chat", STATUS, "gateway.key-shown"),
    "running on": (kinds.RunningOn, "chat", "A client that leaves ends the upstream's request", "gateway.runs-on"),
    "a 500 after a reset": (kinds.Poisoned, "chat", BREAKS, "gateway.no-recovery"),
    "cached tokens twice": (editing(('"input_tokens":56', '"input_tokens":956')), "messages", CACHED, "arrived 1906"),
    "cached tokens left out": (editing(('"prompt_tokens":1006', '"prompt_tokens":106')), "chat", CACHED, "arrived 106"),
    "no cached count": (editing(("cachedContent", "other")), "gemini", CACHED, "cached tokens: sent 900, arrived 0"),
    "a filter as an end": (
        editing(("content_filter", "stop")),
        "chat",
        "The client learns that <what>",
        'finish reason: sent "refusal", arrived "stop"',
    ),
    "lost reasoning": (editing(("reasoning_content", "other")), "chat", REASONING, "reasoning: sent"),
    "a lost signature": (editing(("thoughtSignature", "other")), "gemini", SIGNATURE, "signature: sent"),
    "no request to reason": (
        changing(lambda body: body.pop("thinking", None)),
        "messages",
        "The upstream receives the request to reason",
        "request to reason: sent on, arrived off",
    ),
    "half a system prompt": (
        changing_prompt(kinds.drop_second_system_part),
        "gemini",
        "The upstream receives each part of a system prompt",
        'system prompt: sent "Answer in French."',
    ),
    "no tool schemas": (
        changing_prompt(kinds.drop_tool_schemas),
        "responses",
        "The upstream receives each tool, with its schema",
        "tool schemas: sent book_trip.required",
    ),
    "an image as text": (
        changing_prompt(kinds.image_as_text),
        "messages",
        "The upstream receives an image in a tool result",
        "arrived its base64 as text",
    ),
    "its key in a good reply": (kinds.ShowingBasicKey, "chat", "The upstream receives a request once", "key-shown"),
    "two requests for one": (kinds.AskingTwice, "chat", "The upstream receives a request once", "1 request, got 2"),
    "a question twice": (changing_prompt(kinds.repeat_question), "chat", CONVERSATION, "arrived 2 times"),
    "swapped results": (changing_prompt(kinds.swap_results), "chat", RESULTS, "arrived for another"),
    "swapped results without ids": (changing_prompt(kinds.swap_results), "gemini", RESULTS, "arrived for another"),
    "a reversed system prompt": (
        changing_prompt(kinds.reverse_system_parts),
        "messages",
        "The upstream receives each part of a system prompt",
        "arrived in another order",
    ),
    "an answer that starts over": (
        kinds.StartingOver,
        "chat",
        "The upstream fails in mid-answer, and then works",
        "answer after a retry: sent",
    ),
    "a wait in milliseconds": (
        changing_head(lambda status, headers: (status, headers | {"retry-after": "2000"})),
        "chat",
        WAIT,
        "expected 2 s, got 2000 s",
    ),
    "a ban on retries": (
        changing_head(lambda status, headers: (status, headers | {"x-should-retry": "false"})),
        "chat",
        WAIT,
        'got "x-should-retry: false"',
    ),
    "tokens held back": (kinds.Holding, "chat", "A token does not wait for later ones", "delay per token under 250"),
    "a cache that ignores settings": (kinds.Caching, "chat", "A high temperature gives varied answers", "not reach"),
}


def through(kind, folder, *arguments, env=None):
    port = free_port()
    with gateway(kind, port) as url:
        return run(folder, "--url", url, "--upstream", port, "--model", "mock-inference", *arguments, env=env)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_gateway_is_caught_with(fault, tmp_path):
    kind, api, scenario, words = FAULTS[fault]
    done = through(kind, tmp_path, location(scenario), "--api", api)
    assert done.returncode == 1 and words in done.output, done.output
    assert UPSTREAM_KEY not in done.output + everything_written(tmp_path)


def test_a_faithful_gateway_is_accepted_strictly(tmp_path):
    done = through(kinds.Faithful, tmp_path, "--strict", "--jobs", 3)
    assert done.returncode == 0, done.output
    own = [each for each in done.scenarios if "gateway" in each["feature"]]
    assert {each["outcome"] for each in own} == {"passed", "skipped"}
    assert {each["name"] for each in own} == {each["name"] for each in own if each["outcome"] == "passed"}
    assert {each["verdict"] for each in done.summary["clients"]} == {"works"}


@pytest.mark.parametrize("kind", [kinds.RetryingPolitely, kinds.CoolingDown])
def test_a_gateway_may_retry_and_cool_down(kind, tmp_path):
    done = through(
        kind, tmp_path, "features/gateway_failures.feature", "--api", "chat", "-t", "@unstreamed", "--strict"
    )
    assert done.returncode == 0 and set(done.outcomes.values()) == {"passed"}, done.output


@pytest.mark.parametrize("onto", ["messages", "gemini", "responses"])
def test_a_fair_translation_passes(onto, tmp_path):
    features = ["features/gateway_requests.feature", "features/sampling.feature"]
    done = through(translating(onto), tmp_path, *features, "--api", "chat", "-t", "@unstreamed and not @should")
    assert done.returncode == 0, done.output
    assert list(done.outcomes.values()).count("passed") > 15
    assert ("seeds (lacking upstream)" in done.output) == (onto != "gemini")


def test_a_lost_hint_only_warns(tmp_path):
    class Forgetful(changing_prompt(kinds.drop_extras)):
        def change_request(self, request):
            super().change_request(request)
            request.body.pop("top_k", None)

    done = through(Forgetful, tmp_path, "features/gateway_requests.feature", "--api", "messages")
    warned = {name for (name, _, _), outcome in done.outcomes.items() if outcome == "warning"}
    assert done.returncode == 0, done.output
    assert warned == {
        f"The upstream receives {what}" for what in ("the hint top_k", "a cache mark", "that a tool failed")
    }


@pytest.mark.parametrize(
    ("kind", "scenario", "words"),
    [
        (kinds.RetryingRefusals, STATUS, "tries after a 400"),
        (editing(("The script asks for this error.", "Error.")), STATUS, "error message: sent"),
        (changing_head(lambda status, headers: (503 if status == 429 else status, headers)), WAIT, "arrived 503"),
        (editing(), "The upstream receives the reasoning effort", ""),
        (
            changing(lambda body: body.update(reasoning_effort="high")),
            "The upstream receives the reasoning effort",
            'sent "low"',
        ),
    ],
)
def test_a_lesser_fault_only_warns(kind, scenario, words, tmp_path):
    done = through(kind, tmp_path, location(scenario), "--api", "chat", "-t", "@unstreamed")
    assert done.returncode == 0 and words in " ".join(each["reason"] for each in done.scenarios), done.output
    assert ("warning" in done.outcomes.values()) == bool(words)


def test_a_failure_that_the_script_did_not_cause_proves_nothing(tmp_path):
    steps = 'Given the mock has the fault "reset"\nAnd the request field "temperature" is "hot"\nWhen I ask "Hi"'
    done = through(
        kinds.Faithful, tmp_path, feature(tmp_path, f"{steps}\nThen the client sees the failure"), "--api", "chat"
    )
    assert done.returncode == 1 and set(done.outcomes.values()) == {"inconclusive"}, done.output


def test_a_count_after_several_requests_must_say_for_each(tmp_path):
    own = feature(tmp_path, 'When I ask "Hi" 5 times\nThen the upstream gets 1 request')
    assert 'end this step with "for each"' in through(kinds.Faithful, tmp_path, own, "--api", "chat").output


def test_a_guardrail_on_the_same_upstream_stops_the_run(tmp_path):
    done = through(kinds.Guarding, tmp_path, "--api", "chat")
    assert done.returncode == 2 and "other requests with the user's text" in done.output, done.output


def test_a_wrong_key_for_the_upstream_is_not_blamed_on_the_client(tmp_path):
    target = write(tmp_path / "t.yaml", "upstream_key_env: OTHER")
    done = through(kinds.Faithful, tmp_path, "--target", target, env={"OTHER": "sk-other-1234"})
    assert done.returncode == 2 and '"upstream_key_env" names' in done.output, done.output


def test_a_failure_has_both_exchanges_and_says_what_changed(tmp_path):
    dropping = changing(lambda body: body.pop("seed", None))
    done = through(dropping, tmp_path, location("A seed repeats an answer"), "--api", "chat", "-t", "@unstreamed")
    assert "The gateway changed this: seed: sent 7, arrived none." in done.output
    (result,) = [each for each in allure_results(tmp_path / "reports") if "seed" in each["name"]]
    files = [tmp_path / "reports/allure-results" / each["source"] for each in result["attachments"][:3]]
    client, upstream = (json.loads(file.read_text())["request"]["body"] for file in files if file.suffix == ".json")
    assert client == upstream | {"seed": 7}


def test_the_gateways_own_delay_is_a_figure_with_a_budget(tmp_path):
    budgets = "budgets: {gateway first token: 50 ms, gateway per token: 10 s}"
    target = write(tmp_path / "t.yaml", budgets)
    done = through(kinds.Delaying, tmp_path, location("The gateway's own delay"), "--api", "chat", "--target", target)
    (result,) = json.loads((tmp_path / "reports/results.json").read_text())["results"]
    first, each = (result["latency"][f"gateway_{name}_token_ms"] for name in ("first", "per"))
    assert done.returncode == 1 and (first["within_budget"], each["within_budget"]) == (False, True)
    assert (first["size"], each["size"]) == (10, 160) and first["p50"] > 80 and 20 < each["p50"] < first["p50"]


def test_a_budget_for_a_gateway_needs_one(tmp_path):
    target = write(tmp_path / "t.yaml", "url: 127.0.0.1:1\nbudgets: {gateway per token: 5 ms}")
    done = command("run", "--target", target, "--dry-run")
    assert done.returncode == 2 and "No scenario uses the budget" in done.output


def test_scripts_stay_apart_under_load_and_steps_see_the_upstream(tmp_path):
    steps = """
        Given the mock answers "<word>"
        When 8 users ask "Which word? Mail ada@example.com" 2 times each
        Then the answer is "<word>"
        And the upstream gets 1 request for each
        And the upstream's prompt contains "which word"
        And the upstream's prompt lacks "ada@example.com"
        And the upstream's request field "model" is "mock-inference"
        And the upstream's request field "user" does not exist
        And the upstream's request header "authorization" contains "Bearer"
        And the upstream's request header "x-llmaccept-script" does not exist
        Examples:
          | word  |
          | alpha |
          | beta  |
          | gamma |
    """
    own = write(tmp_path / "own.feature", f"Feature: Own\n@chat\nScenario Outline: <word>\n{steps}")

    def redact(body):
        for message in body.get("messages", ()):
            message["content"] = message["content"].replace("ada@example.com", "[mail]")

    assert through(changing(redact), tmp_path, own, "--jobs", 3, "--api", "chat").returncode == 0
    leaking = through(kinds.Faithful, tmp_path, own, "--api", "chat")
    assert leaking.returncode == 1 and 'expected a request without "ada@example.com"' in leaking.output


def test_a_cache_can_be_tested_and_a_script_that_was_never_reached_proves_nothing(tmp_path):
    cached = feature(
        tmp_path, f"{ASK}\nAnd the upstream gets 1 request\nWhen I ask again\nThen the upstream gets 0 requests"
    )
    assert through(kinds.Caching, tmp_path, cached, "--api", "chat", "-t", "@unstreamed").returncode == 0

    class Refusing(kinds.Faithful):
        async def handle(self, incoming):
            if b"Hello" in await incoming.read():
                return kinds.web.json_response({"error": {"message": "Down.", "type": "server_error"}}, status=503)
            return await super().handle(incoming)

    own = feature(tmp_path, 'Given the mock fails with status 503\nWhen I ask "Hello"\nThen the status is 503')
    done = through(Refusing, tmp_path, own, "--api", "chat")
    assert done.returncode == 1 and set(done.outcomes.values()) == {"inconclusive"}


def test_a_gateway_that_answers_from_elsewhere_stops_the_run(tmp_path, open_mock):
    done = run(tmp_path, "--url", open_mock, "--upstream", port := free_port())
    assert done.returncode == 2 and not done.scenarios
    assert (
        f'Nothing reaches the upstream. In the gateway, route the model "mock-inference" to port {port}' in done.output
    )


def test_a_gateway_that_asks_the_wrong_port_stops_the_run(tmp_path):
    target = write(tmp_path / "t.yaml", f"upstream: {free_port()}\nready_timeout: 1 s\nmodel: m")
    with gateway(kinds.Faithful, free_port()) as url:
        done = run(tmp_path, "--url", url, "--target", target)
    assert done.returncode == 2 and "Nothing reaches the upstream" in done.output, done.output


@pytest.mark.parametrize(
    ("setting", "status", "words"),
    [
        ("", 0, "Accepted"),
        ("upstream_models: [renamed]\nupstream_key_env: BEHIND", 0, "Accepted"),
        ("upstream_models: [other]", 2, '"upstream_models", list the model'),
        ("upstream_key_env: OTHER", 2, "API key not valid"),
    ],
)
def test_the_upstream_takes_the_models_and_the_key_that_the_target_names(tmp_path, setting, status, words):
    target, own = write(tmp_path / "t.yaml", f"apis: [chat]\n{setting}"), feature(tmp_path, ASK)
    renaming = changing(lambda body: body.update(model="renamed"))
    done = through(renaming, tmp_path, own, "--target", target, env={"BEHIND": UPSTREAM_KEY, "OTHER": "sk-other-1234"})
    assert done.returncode == status and words in done.output, done.output


def test_wrong_ways_to_name_an_upstream(tmp_path, open_mock):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        attempts = {
            "Address already in use": ["--url", open_mock, "--upstream", taken.getsockname()[1]],
            "The upstream is a port": ["--url", open_mock, "--upstream", "http://somewhere/v1"],
            "Name that with --url": ["--upstream", 9000],
            "Give --upstream PORT": ["--tags", "@gateway"],
        }
        for words, arguments in attempts.items():
            done = run(tmp_path, *arguments)
            assert done.returncode == 2 and words in done.output, done.output
