"""The habits of the vendors' own services, played by a proxy before the mock."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.tools import ASK, ROOT, command, feature, http, proxy, refusal, run, write

CALL = 'Given the model may call the tool "get_time"\nWhen I ask "Call get_time."\nThen the reply calls "get_time"'
REASON = 'Given I want reasoning\nWhen I ask "Hi"\nThen the reasoning is not empty'


def newer_models(head, body):
    if "/chat/" in head and "max_tokens" in body:
        return refusal(400, "Use 'max_completion_tokens' instead.")
    if "/chat/" in head and "tools" in body and body.get("reasoning_effort") != "none":
        return refusal(400, "Function tools with reasoning_effort are not supported.")
    if "thinking" in body and body["thinking"] != {"type": "adaptive", "display": "summarized"}:
        return refusal(400, 'Use "thinking.type.adaptive".')
    return None


@pytest.mark.parametrize("tags", ["", "@if-offered"])
@pytest.mark.parametrize(("api", "steps"), [("chat", CALL), ("messages", REASON)])
def test_a_wording_that_a_refusal_names_is_followed(tmp_path, open_mock, api, steps, tags):
    with proxy(open_mock, newer_models) as url:
        done = run(tmp_path, feature(tmp_path, steps, tags), "--url", url, "--api", api, "--jobs", 2)
    assert done.summary["counts"] == {"passed": 2} and "The server demanded" in done.stdout


def test_a_field_that_a_step_sets_is_not_reworded(tmp_path, open_mock):
    own = feature(tmp_path, f'Given the request field "max_tokens" is 20\n{ASK}')
    with proxy(open_mock, newer_models) as url:
        assert run(tmp_path, own, "--url", url, "--api", "chat").summary["counts"] == {"failed": 2}


def test_a_limit_that_is_too_large_demands_no_other_wording(tmp_path, open_mock):
    def small(_, body):
        too_large = refusal(400, "'max_tokens' or 'max_completion_tokens' is too large.")
        return too_large if body.get("max_tokens", 0) > 100 else None

    with proxy(open_mock, small) as url:
        assert run(tmp_path, feature(tmp_path, ASK), "--url", url, "--api", "chat").summary["counts"] == {"failed": 2}


def test_load_starts_again_in_the_newer_wording(tmp_path, open_mock):
    with proxy(open_mock, newer_models) as url:
        done = command("load", "--url", url, "--api", "chat", "--concurrency", 4, cwd=tmp_path)
    assert done.returncode == 0 and "20 requests on chat" in done.stdout and "with 0 errors" in done.stdout


def test_forced_calls_may_be_refused_but_not_ignored(tmp_path, open_mock):
    def tools(change):
        with proxy(open_mock, change) as url:
            arguments = ["--url", url, "--api", "chat", "--tags", "@unstreamed"]
            return run(tmp_path, ROOT / "features/tools.feature", *arguments, out=url[-5:])

    refusing = tools(lambda _, body: refusal() if body.get("tool_choice", "none") != "none" else None)
    assert refusing.returncode == 0 and "forced tool calls" in refusing.stdout
    assert (
        refusing.outcomes["A tool's result reaches the model, under the server's own call id", "chat", False]
        == "passed"
    )
    assert tools(lambda _, body: body.pop("tool_choice", None) and None).returncode == 1
    assert tools(lambda _, body: refusal() if body.get("tool_choice") == "required" else None).returncode == 1


DELAY = {
    "error": {"code": 429, "message": "Slow.", "status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "0.1s"}]}
}
OVERLOAD = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.mark.parametrize(("api", "busy"), [("gemini", http(DELAY, 429)), ("messages", http(OVERLOAD, 529))])
def test_each_vendors_way_of_asking_for_a_wait_is_followed(tmp_path, open_mock, api, busy):
    answers = [busy]
    with proxy(open_mock, lambda _, body: answers.pop() if answers and "Hello" in str(body) else None) as url:
        done = run(tmp_path, feature(tmp_path, ASK, "@once"), "--url", url, "--api", api)
    assert (done.returncode, done.summary["waits"]) == (0, 1)


def test_a_model_and_its_context_are_found_on_a_later_page(tmp_path, open_mock):
    def paged(head, _):
        if not head.startswith("GET /v1/models"):
            return None
        if "anthropic-version" not in head:
            return refusal()
        later = parse_qs(urlsplit(head.split()[1]).query) == {"after_id": ["other"]}
        name = "mock-inference" if later else "other"
        return http({"data": [{"id": name, "max_input_tokens": 900}], "has_more": not later, "last_id": name})

    own = feature(tmp_path, "When I list the models\nThen the model is listed\nGiven the context holds 901 tokens")
    target = write(tmp_path / "t.yaml", "model: mock-inference\napis: [messages]")
    with proxy(open_mock, paged) as url:
        done = run(tmp_path, own, "--url", url, "--target", target)
    assert {each["reason"] for each in done.scenarios} == {"the context holds only 900 tokens"}


def test_a_model_is_not_taken_for_the_only_one_because_it_is_alone_on_its_page(tmp_path, open_mock):
    def paged(head, _):
        name = "second" if "after_id=first" in head else "first"
        return http({"data": [{"id": name}], "has_more": name == "first", "last_id": name})

    with proxy(open_mock, paged) as url:
        assert "lists 2 models" in run(tmp_path, "--url", url).output


def test_a_web_page_sends_the_header_without_which_anthropic_gives_no_cors(tmp_path, open_mock):
    def guarded(head, _):
        return refusal() if "origin:" in head.lower() and "dangerous-direct-browser-access" not in head else None

    with proxy(open_mock, guarded) as url:
        done = run(tmp_path, ROOT / "features/browsers.feature", "--url", url, "--api", "messages")
    assert done.summary["counts"] == {"passed": 3}, json.dumps(done.scenarios)
