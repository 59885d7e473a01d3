"""A run is accepted only for what it saw to work."""

import json
import time
from contextlib import contextmanager

import pytest

from llmaccept.verdict.history import History, with_night
from llmaccept.verdict.results import Result, Run, Stat
from llmaccept.verdict.verdict import run_verdict
from llmaccept.wire.model.prompt import Turn
from tests.exchanges import WEATHER, sample
from tests.test_faults import location
from tests.tools import ASK, KEY, command, feature, forward, http, mock, proxy, raw_server, refusal, run, write

CHAT = ("--api", "chat")
TOOL = 'Given the model must call the tool "get_time"\nWhen I ask "Hi"\nThen the reply calls "get_time"'
RAMBLES = " ".join(["and so on"] * 700)


def outcomes(done, name):
    return {each["outcome"] for each in done.scenarios if each["name"] == name}


def test_a_scenario_of_your_own_fails_where_the_server_refuses_it(tmp_path, open_mock):
    with proxy(open_mock, lambda _, body: refusal() if "tools" in body else None) as url:
        done = run(tmp_path, feature(tmp_path, TOOL), feature(tmp_path, ASK, name="b.feature"), "--url", url, *CHAT)
    assert (done.returncode, outcomes(done, "Mine")) == (1, {"failed"})
    assert 'set "per_api: {chat: {has: {tools: false}}}" or "per_api' in done.stdout


@pytest.mark.parametrize(
    ("steps", "settings"),
    [
        (TOOL, "has: {tools: false}"),
        (f"Given I use no key\n{ASK}", ""),
        ('Given the token limit is 2\nWhen I ask "Hello"\nThen the answer lacks "sorry"', ""),
    ],
)
def test_a_scenario_of_your_own_that_is_judged_nowhere_blocks_until_it_is_known(tmp_path, open_mock, steps, settings):
    target = write(tmp_path / "t.yaml", f"url: {open_mock}\n{settings}")
    own = [feature(tmp_path, steps), feature(tmp_path, ASK, name="b.feature"), "--target", target]
    (reason,) = run(tmp_path, *own).summary["reasons"]
    assert reason.startswith('1 scenario of your own could not be judged on any API: "Mine"')
    assert run(tmp_path, *own, "--tags", "@chat").returncode == 1
    run(tmp_path, *own)
    command("known", "--target", target, cwd=tmp_path)
    assert run(tmp_path, *own).returncode == 0


def test_a_narrowed_run_does_not_miss_a_scenario_for_another_api(tmp_path):
    own = [feature(tmp_path, TOOL), feature(tmp_path, ASK, name="b.feature")]
    assert run(tmp_path, *own, "--tags", "@completions").returncode == 0


def test_a_server_that_reasons_to_the_limit_and_never_answers_is_not_accepted(tmp_path):
    with mock("--script", write(tmp_path / "s.yaml", f"rate: 0\nrules: [{{reasoning: {RAMBLES}}}]")) as url:
        done = run(tmp_path, "features/replies.feature", "--tags", "@smoke", "--url", url, *CHAT)
    (reason,) = done.summary["reasons"]
    assert reason.startswith("No question got an answer or a call on chat unstreamed; chat streamed.")


def test_a_canned_sentence_is_not_accepted_though_every_setting_is_refused(tmp_path):
    def refuse_settings(_, body):
        return refusal() if body.keys() - {"model", "messages", "max_tokens", "stream", "stream_options"} else None

    script = write(tmp_path / "s.yaml", "rules: [{text: Thank you for asking.}]")
    with mock("--script", script) as upstream, proxy(upstream, refuse_settings) as url:
        done = run(tmp_path, "--url", url, *CHAT)
    assert done.returncode == 1 and outcomes(done, "An answer follows its question") == {"failed"}


def test_no_scenario_about_calls_passes_without_a_call(tmp_path):
    script = write(tmp_path / "s.yaml", f"rate: 0\nrules: [{{text: {RAMBLES}}}]")
    with mock("--script", script) as url:
        done = run(tmp_path, "--url", url, *CHAT)
    about_calls = [
        "The arguments of a strict tool fit its schema",
        "Tool calls stay clean under load",
        "Parallel calls can be switched off",
        "No tool is called when that is forbidden",
        "A stream does not fall silent while a long call is written",
    ]
    assert {outcome for name in about_calls for outcome in outcomes(done, name)} == {"inconclusive"}
    assert "No tool call with arguments was seen on chat" in done.output


@contextmanager
def two_servers(usual, script, is_odd):
    """A gateway that hands the odd requests to a mock with this script."""

    def gateway(connection, head, body):
        forward(odd if b'"messages"' in body and is_odd(body) else usual, connection, head, body)

    with mock("--script", script) as odd, raw_server(gateway) as url:
        yield url


@pytest.mark.parametrize(
    ("sign", "what"), [(b'"role":"tool"', "answers to a tool's result"), (b"image_url", "answers about an image")]
)
def test_a_kind_of_question_that_never_gets_an_answer_blocks_until_it_is_known(tmp_path, open_mock, sign, what):
    target, silent = write(tmp_path / "t.yaml", "apis: [chat]"), write(tmp_path / "s.yaml", "rules: [{text: ''}]")
    with two_servers(open_mock, silent, lambda body: sign in body and b"usage" in body) as url:
        done = run(tmp_path, "--target", target, "--url", url)
        assert done.returncode == 1 and f"No {what} were seen on chat streamed." in done.stdout
        command("known", "--target", target, cwd=tmp_path)
        assert f"{what} (none seen)" in run(tmp_path, "--target", target, "--url", url).stdout.split("Accepted,")[1]


def test_calls_that_the_model_chose_are_missed_every_night_until_that_is_known(tmp_path, open_mock):
    def never_chooses(_, body):
        if "tools" in body and body.get("tool_choice", "auto") == "auto":
            body["tool_choice"] = "none"

    target = ["--target", write(tmp_path / "t.yaml", "apis: [chat]")]
    with proxy(open_mock, never_chooses) as url:
        first = run(tmp_path, *target, "--url", url)
        assert first.returncode == 0 and "calls that the model chooses (none seen)" in first.stdout
        assert {each["verdict"] for each in first.summary["clients"]} == {"unjudged"}
        assert run(tmp_path, *target, "--url", open_mock).returncode == 0
        for narrowed in ([], ["--tags", "@tools"], []):
            (reason,) = run(tmp_path, *target, "--url", url, *narrowed).summary["reasons"]
            assert reason.startswith("The model chose no tool call with arguments on chat")
        command("known", *target, cwd=tmp_path)
        assert run(tmp_path, *target, "--url", url).returncode == 0


EMPTY_PROOFS = {
    "cut": [
        'the answer lacks "sorry"',
        'the answer does not match "sorry"',
        'the answer matches "^[a-z ]+$"',
        'the answer is "one two"',
        'the answer ends with "two"',
        "the answer has at most 3 words",
        'the response body lacks "sorry"',
        'the reply does not call "refund"',
        "the reply calls no tool",
        "the reply uses at most 3 output tokens",
        'in at least 1 of 1 replies, the answer lacks "sorry"',
    ],
    "empty": ['the answer lacks "sorry"', "the answer has at most 3 words", "the reply calls no tool"],
    "number": ["the answer is JSON"],
    "whole": ['the reasoning lacks "sorry"', "the reply makes at most 1 call"],
}
STAGES = {
    "cut": 'Given the mock answers "one two three sorry"\n    And the token limit is 2',
    "empty": 'Given the mock answers ""',
    "number": 'Given the mock answers "12 apples"\n    And the token limit is 1',
    "whole": 'Given the mock answers "one"',
}


def test_a_check_that_nothing_could_have_failed_is_inconclusive(tmp_path):
    scenarios = [
        f'  Scenario: {stage}, {check}\n    {STAGES[stage]}\n    When I ask "Hi"\n    Then {check}\n'
        for stage, checks in EMPTY_PROOFS.items()
        for check in checks
    ]
    done = run(tmp_path, write(tmp_path / "own.feature", "@once\nFeature: Empty\n" + "".join(scenarios)))
    assert [each["name"] for each in done.scenarios if each["outcome"] != "inconclusive"] == []
    assert len(done.scenarios) == len(scenarios)


def test_a_reply_that_proves_nothing_hides_no_failure_after_it(tmp_path):
    rules = f"rules: [{{match: {{text: Hi}}, times: 1, reasoning: {RAMBLES}}}, {{text: sorry}}]"
    with mock("--script", write(tmp_path / "s.yaml", rules)) as url:
        own = feature(tmp_path, 'When I ask "Hi" 2 times\nThen the answer lacks "sorry"', "@once")
        assert run(tmp_path, own, "--url", url).scenarios[0]["outcome"] == "failed"


def test_known_failures_name_their_rows_and_their_steps(tmp_path, open_mock):
    rows = "".join(f"      | w{n} |\n" for n in range(20))
    outline = (
        '@once\nFeature: F\n  Scenario Outline: Row\n    When I ask "<word> ok"\n    Then the answer contains "ok"\n'
    )
    own = write(
        tmp_path / "own.feature", f'{outline}    And the answer lacks "w7"\n    Examples:\n      | word |\n{rows}'
    )
    target = write(tmp_path / "t.yaml", "apis: [chat]")
    run(tmp_path, own, "--target", target, "--url", open_mock)
    command("known", "--target", target, cwd=tmp_path)
    assert run(tmp_path, own, "--target", target, "--url", open_mock).returncode == 0
    for text, counts in (("ok w7", {"failed": 19, "known": 1}), ("w7", {"failed": 20})):
        with mock("--script", write(tmp_path / "s.yaml", f"rules: [{{text: {text}}}]")) as url:
            assert run(tmp_path, own, "--target", target, "--url", url).summary["counts"] == counts


@pytest.mark.parametrize("header", ['"Authorization" is "Bearer ${TEAM_A}"', '"api-key" is "${TEAM_A}"'])
@pytest.mark.parametrize(("key", "outcome"), [("sk-revoked-0a1b2c3d", "failed"), (KEY, "passed")])
def test_a_scenario_with_a_key_of_its_own_sends_no_other(tmp_path, keyed_mock, header, key, outcome):
    own = feature(tmp_path, f"Given the request header {header}\n{ASK}", "@unstreamed")
    done = run(tmp_path, own, "--url", keyed_mock, env={"LLMACCEPT_API_KEY": KEY, "TEAM_A": key})
    assert list(done.outcomes.values()) == [outcome] * 5


@pytest.mark.parametrize(
    "check",
    [
        "the share of errors is under 1%",
        "the median time to first token is under 1500 ms",
        "at most 0 requests get status 429",
    ],
)
def test_a_refusal_that_was_waited_out_counts_against_a_budget(tmp_path, check):
    script = write(tmp_path / "s.yaml", "rules: [{match: {text: Hi}, times: 8, error: {status: 429, retry_after: 2}}]")
    with mock("--script", script) as url:
        own = feature(tmp_path, f'When 8 users ask "Hi" at once\nThen {check}', "@chat @streamed")
        assert run(tmp_path, own, "--url", url).scenarios[0]["outcome"] == "failed"


def test_a_reply_that_a_filter_ended_counts_against_a_budget(tmp_path):
    filtered = http(sample(stream=False).exchange.response.body.replace(b'"stop"', b'"content_filter"'))
    with mock() as upstream, proxy(upstream, lambda _, body: filtered if "Hi" in str(body) else None) as url:
        own = feature(tmp_path, 'When I ask "Hi" 2 times\nThen the share of errors is under 1%', "@chat @unstreamed")
        assert "100.0% of 2, such as this: a filter" in run(tmp_path, own, "--url", url).scenarios[0]["reason"]


def test_a_budget_that_is_set_and_not_judged_blocks(tmp_path, open_mock):
    steps = 'Given the token limit is 1\nWhen I ask "Hi"\nThen the time per token is within the budget "pace"'
    own = [feature(tmp_path, steps, "@chat @streamed @if-offered"), feature(tmp_path, ASK, name="b.feature")]
    assert run(tmp_path, *own, "--url", open_mock).returncode == 0
    done = run(tmp_path, *own, "--target", write(tmp_path / "t.yaml", f"url: {open_mock}\nbudgets: {{pace: 9 s}}"))
    assert done.returncode == 1 and "A budget is set, and was not judged" in done.stdout


def test_a_known_miss_leaves_the_next_budget_judged(tmp_path, open_mock):
    steps = 'When I ask "Hi"\nThen the time to first token is over 99 s\nAnd the total time is over 99 s'
    known = "known: [{scenario: Mine, step: the time to first token is over 99 s, reason: Too fast.}]"
    target = write(tmp_path / "t.yaml", f"url: {open_mock}\n{known}")
    (scenario,) = run(tmp_path, feature(tmp_path, steps, "@chat @streamed"), "--target", target).scenarios
    assert scenario["outcome"] == "failed" and "total time" in scenario["reason"]


@pytest.mark.parametrize(
    ("tonight", "reason"), [((380, 400), "8.0 times the usual"), ((45, 400), "lies between"), ((20, 52), "")]
)
def test_trends_compare_intervals_and_drop_no_night(tonight, reason):
    def night(started, low, high):
        stat = Stat(high, high, 10, uncertain=True, p50_between=(low, high))
        result = Result(feature="F", name="S", api="chat", stream=True, outcome="passed", quiet=True)
        result.latency = {"ttft_ms": stat}
        return Run(id=str(started), started=started, block_on_slowdown=True, results=[result])

    history = History()
    for started in range(3):
        history = with_night(history, night(started, 40, 50), True)
    reasons = run_verdict(night(9, *tonight), history.nights).reasons
    assert len(reasons) == bool(reason) and reason in "".join(reasons)


def test_one_request_that_a_step_sends_five_times_is_judged_five_times(tmp_path):
    steps = """
        from llmaccept.api import Turn, step

        @step("I send one request five times")
        def five(talk):
            talk.send_requests([talk.next.generation([Turn("user", "Hi")])] * 5)
    """
    write(tmp_path / "own" / "steps" / "five.py", steps)
    with mock(
        "--script", write(tmp_path / "s.yaml", "rules: [{match: {text: Hi}, times: 1, error: {status: 500}}]")
    ) as url:
        done = run(tmp_path, feature(tmp_path / "own", "When I send one request five times", "@once"), "--url", url)
    assert done.scenarios[0]["rules"] == ["request.refused"]


def test_the_conversation_goes_on_from_a_replayed_request(tmp_path, open_mock):
    body = sample(
        stream=False, question="Call weather", tools=[WEATHER], instructions=Turn("system", "Be brief.")
    ).exchange.request.body
    write(tmp_path / "p.json", json.dumps(body))
    steps = 'When I replay "p.json"\nAnd the tool returns "Rain"\nAnd I ask "Hello"\nThen the request succeeds'
    bodies = []
    with proxy(open_mock, lambda _, body: bodies.append(body)) as url:
        assert run(tmp_path, feature(tmp_path, steps, "@once"), "--url", url, *CHAT).returncode == 0
    with_result, anew = bodies[-2:]
    assert [each["role"] for each in with_result["messages"]] == ["system", "user", "assistant", "tool"]
    assert with_result["tools"] == body["tools"] and "tools" not in anew and len(anew["messages"]) == 1


def test_a_template_may_count_a_token_less_than_the_words_that_were_added(tmp_path, open_mock):
    def reformat(_, body):
        for message in body.get("messages", ()):
            message["content"] = message["content"].replace("brief. ", "brief ")

    with proxy(open_mock, reformat) as url:
        done = run(tmp_path, "features/replies.feature", "--tags", "@smoke", "--url", url, *CHAT)
    assert outcomes(done, "The system prompt reaches the model") == {"passed"}


@pytest.mark.parametrize(("buffer", "per_event", "outcome"), [(4096, 1, "failed"), (1, 8, "passed")])
def test_a_proxy_that_waits_for_a_full_buffer_fails_and_several_tokens_in_an_event_do_not(
    tmp_path, buffer, per_event, outcome
):
    class Buffered(bytearray):
        def sendall(self, data):
            self.extend(data)
            if len(self) >= buffer:
                self.connection.sendall(self)
                self.clear()

    def gateway(connection, head, body):
        rest = Buffered()
        rest.connection = connection
        forward(upstream, rest, head, body)
        connection.sendall(rest)

    script = write(tmp_path / "s.yaml", f"rate: 50\ntokens_per_event: {per_event}")
    with mock("--script", script) as upstream, raw_server(gateway) as url:
        done = run(tmp_path, location("Tokens arrive as they are generated"), "--url", url, *CHAT)
    assert [each["outcome"] for each in done.scenarios] == [outcome]


LEAVES = "Then the next request is served at once after 4 clients leave in mid-answer"


def test_a_client_that_leaves_inside_an_event_does_not_blame_the_server(tmp_path, open_mock):
    class ByLine:
        def __init__(self, connection):
            self.connection = connection

        def sendall(self, data):
            for line in data.splitlines(keepends=True):
                self.connection.sendall(line)
                time.sleep(0.2 * line.startswith(b"data:"))

    def gateway(connection, head, body):
        forward(open_mock, ByLine(connection) if b'"stream"' in body else connection, head, body)

    with raw_server(gateway) as url:
        done = run(tmp_path, feature(tmp_path, LEAVES, "@streamed"), "--url", url, *CHAT)
    assert (done.scenarios[0]["outcome"], done.scenarios[0]["rules"]) == ("passed", [])


def test_a_gateway_that_works_through_a_backlog_is_not_taken_for_one_that_generates_on(tmp_path, open_mock):
    busy_until = [0.0]

    def gateway(connection, head, body):
        if b"story" in body:
            busy_until[0] = time.monotonic() + 2.5
        else:
            time.sleep(max(0, busy_until[0] - time.monotonic()))
        forward(open_mock, connection, head, body)

    with raw_server(gateway) as url:
        done = run(tmp_path, feature(tmp_path, LEAVES, "@streamed"), "--url", url, *CHAT)
    assert done.scenarios[0]["outcome"] == "inconclusive" and "short of CPU" in done.scenarios[0]["reason"]


def test_a_known_failure_hides_no_later_check_and_the_verdict_names_what_it_kept_from_running(tmp_path):
    steps = 'When I ask "Hi"\nThen the answer contains "zebra"\nAnd the answer contains "hello"'
    own = [feature(tmp_path, steps, "@once"), "--target", write(tmp_path / "t.yaml", "apis: [chat]")]
    with mock("--script", write(tmp_path / "s.yaml", "rules: [{text: hello}]")) as url:
        run(tmp_path, *own, "--url", url)
        assert 'under "features"' in command("known", *own[1:], cwd=tmp_path).stdout
        assert "Accepted: t" in run(tmp_path, *own, "--url", url).stdout
    with mock("--script", write(tmp_path / "s.yaml", "rules: [{text: howdy}]")) as url:
        assert 'contains "hello"' in run(tmp_path, *own, "--url", url).scenarios[0]["reason"]
        feature(tmp_path, f"{steps}\n{ASK}", "@once")
        assert 'Accepted, without the rest of "Mine" on chat' in run(tmp_path, *own, "--url", url).stdout


def test_a_scenario_of_your_own_that_is_inconclusive_somewhere_is_named(tmp_path):
    with mock("--script", write(tmp_path / "s.yaml", "rules: [{match: {api: gemini}, text: ''}]")) as url:
        done = run(tmp_path, feature(tmp_path, 'When I ask "Hi"\nThen the answer lacks "sorry"'), "--url", url)
    assert "No question got an answer" in done.stdout and '"Mine" on gemini (inconclusive)' in done.stdout


def test_load_counts_an_empty_unstreamed_reply_as_an_error(tmp_path):
    with mock("--fault", "answer-dropped") as url:
        done = command("load", "--url", url, "--requests", 2, "--no-stream", cwd=tmp_path)
    assert done.returncode == 1 and "the reply holds no token" in done.stdout


def test_a_run_that_starts_another_history_says_that_it_compared_nothing(tmp_path, open_mock):
    own = [feature(tmp_path, ASK, "@once"), "--url", open_mock]
    said = ["Not compared" in run(tmp_path, *own, *more).stdout for more in ([], [], CHAT, CHAT)]
    assert said == [False, False, True, False]
