"""The verdict for each client, and when it blocks."""

import json

import pytest

from tests.tools import command, everything_written, feature, http, mock, proxy, refusal, run, write

TURNS = ("--tags", "@each-client")


def verdicts(done, *apis):
    return {(e["client"], e["api"]): e["verdict"] for e in done.summary["clients"] if not apis or e["api"] in apis}


def broken(done):
    return {client for (client, _), verdict in verdicts(done).items() if verdict == "broken"}


def reason(done, client):
    return next(each["reason"] for each in done.summary["clients"] if each["client"] == client)


def refusing(words, switch=(True,)):
    return lambda head, body: refusal() if switch[0] and words in head + json.dumps(body) else None


def target(folder, url, more=""):
    return "--target", write(folder / "t.yaml", f"url: {url}\napis: [responses]\n{more}")


def test_every_client_works_on_the_sound_mock(tmp_path):
    done = run(tmp_path, "--tags", "@each-client or @traits", "--strict", "--jobs", 2)
    assert done.returncode == 0, done.output
    assert set(verdicts(done).values()) == {"works"} and len({client for client, _ in verdicts(done)}) == 15
    assert r"Claude\ Code\ 2.1=works" in (tmp_path / "reports/allure-results/environment.properties").read_text()
    for name in ("summary.html", "summary.md"):
        assert "All clients: works." in (tmp_path / "reports" / name).read_text()


def test_no_client_works_on_a_run_that_did_not_try_it(tmp_path, open_mock):
    for selection in (("--tags", "@smoke"), TURNS):
        done = run(tmp_path, "--url", open_mock, "--api", "messages", *selection)
        assert done.returncode == 0 and set(verdicts(done).values()) == {"unjudged"}
    done = run(tmp_path, "--url", open_mock, "--client", "codex", "--tags", "@smoke")
    assert done.returncode == 1 and "Codex 0.177 is unjudged. The run left out its tool turn" in done.output
    assert run(tmp_path, *target(tmp_path, open_mock, "clients: [codex]"), "--tags", "@smoke").returncode == 0


def test_a_broken_client_is_in_the_headline_and_blocks_only_when_named(tmp_path, open_mock):
    with proxy(open_mock, refusing('"type": "namespace"')) as url:
        done = run(tmp_path, "--url", url, "--api", "responses", "--tags", "@each-client or @traits")
        assert done.returncode == 0 and broken(done) == {"codex"}
        assert "Codex 0.177: broken. The server refuses a request with a namespace of tools." in done.output
        assert "Accepted, but not for Codex" in done.output
        assert run(tmp_path, "--url", url, "--client", "Codex", *TURNS).returncode == 1


def test_a_named_client_narrows_the_run_and_sends_its_opening_once(tmp_path, open_mock):
    sizes = []
    with proxy(
        open_mock, lambda _head, body: sizes.append(len(json.dumps(body)) * ("context_management" in body))
    ) as url:
        done = run(tmp_path, "--url", url, "--client", "claude-code", "--tags", "not @latency")
        assert done.returncode == 0 and verdicts(done)["claude-code", "messages"] == "works"
        assert {each["api"] for each in done.scenarios} == {"messages"} and len(done.scenarios) < 80
        assert sum(size > 40_000 for size in sizes) == 1
        sizes.clear()
        run(tmp_path, "--url", url, "--api", "messages", *TURNS)
    assert 0 < max(sizes) < 5000


def test_a_client_that_worked_blocks_until_its_cause_is_known(tmp_path, open_mock):
    switch = [False]
    with proxy(open_mock, refusing("x-codex-window-id", switch)) as url:
        arguments = (*target(tmp_path, url), "--jobs", 2)
        assert run(tmp_path, *arguments).returncode == 0
        switch[0] = True
        for _ in range(2):
            done = run(tmp_path, *arguments)
            assert done.returncode == 1 and "Broken clients: Codex 0.177" in done.output
        command("known", *arguments[:2], cwd=tmp_path)
        done = run(tmp_path, *arguments)
    assert done.returncode == 0 and broken(done) == {"codex"} and done.summary["full"], done.output


def test_the_targets_clients_make_a_full_night(tmp_path, open_mock):
    done = run(tmp_path, "--target", write(tmp_path / "t.yaml", f"url: {open_mock}\nclients: [codex]\n"))
    assert done.returncode == 0 and done.summary["full"] and list((tmp_path / "reports" / "history").glob("*.json"))


def test_a_missing_api_breaks_only_the_clients_that_have_no_other(tmp_path, open_mock):
    with proxy(open_mock, lambda head, _body: "/responses" in head and http({}, 404)) as url:
        done = run(tmp_path, "--url", url, "--tags", "@smoke", "--strict")
        assert done.returncode == 0 and "Accepted, but not for Codex, and without" in done.output
        done = run(tmp_path, "--url", url, "--client", "codex")
        assert done.returncode == 1 and "Codex 0.177 is broken. The server has no responses API." in done.output


@pytest.mark.parametrize(
    ("fault", "verdict", "words"),
    [
        ("tool-result-dropped", "broken", "the tool's result"),
        ("answer-dropped", "broken", "text.empty"),
        ("leaked-markup", "broken", "text.markup"),
        ("own-call-id-refused", "broken", "refuses its tool turn"),
        ("zero-usage", "degraded", "usage.zero"),
        ("fixed-input-tokens", "degraded", "usage.implausible"),
        ("system-prompt-dropped", "degraded", "drops a system prompt"),
        ("cut-stream", "broken", "stream.cut"),
        ("no-event-names", "degraded", "messages.event-name"),
        ("schema-ignored", "works", ""),
    ],
)
def test_a_fault_gives_claude_code_its_verdict(tmp_path, fault, verdict, words):
    done = run(tmp_path, "--fault", fault, "--client", "claude-code", "--tags", "@each-client or @traits")
    assert verdicts(done)["claude-code", "messages"] == verdict and words in reason(done, "claude-code"), done.output


def test_a_model_that_never_calls_leaves_its_clients_unjudged(tmp_path):
    with mock("--script", write(tmp_path / "s.yaml", "rules: [{text: I would rather not.}]")) as url:
        done = run(tmp_path, "--url", url, "--client", "gemini-cli", "--tags", "@each-client or @traits")
    assert done.returncode == 1 and "chose to make no call" in reason(done, "gemini-cli")


def test_one_call_written_as_text_breaks_no_client(tmp_path):
    once = """rules: [{match: {text: Call get_weather}, times: 1, text: '{"name": "get_weather", "arguments": {}}'}]"""
    with mock("--script", write(tmp_path / "s.yaml", once)) as url:
        done = run(tmp_path, "--url", url, "--client", "codex", "--tags", "@each-client or @traits")
    assert verdicts(done)["codex", "responses"] == "works"
    assert any("tools.as-text" in each["rules"] for each in done.scenarios)


def test_a_small_context_breaks_the_agents_alone(tmp_path):
    with mock("--context-size", 2048) as url:
        done = run(tmp_path, "--url", url, *TURNS)
    assert broken(done) == {"claude-code", "codex", "gemini-cli", "opencode"}
    assert "context is too small" in reason(done, "codex")


def test_a_server_that_wants_room_for_the_limit_too_breaks_an_agent(tmp_path, open_mock):
    with proxy(open_mock, lambda _head, body: body.get("max_tokens", 0) > 32_500 and refusal()) as url:
        done = run(tmp_path, "--target", write(tmp_path / "t.yaml", f"url: {url}\ncontext_size: 32768"), *TURNS)
    assert broken(done) == {"claude-code", "opencode"}


def test_a_client_does_not_adapt_as_the_run_does(tmp_path, open_mock):
    demand = refusal(message="Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with proxy(open_mock, lambda _head, body: "max_tokens" in body and demand) as url:
        assert broken(run(tmp_path, "--url", url, "--api", "chat", *TURNS)) == {"opencode"}


def test_a_scenario_can_be_a_client(tmp_path, open_mock):
    seen = []
    own = feature(tmp_path, 'Given I am claude code\nWhen I ask "Hello there"\nThen the answer is not empty')
    with proxy(open_mock, lambda head, body: seen.append((head, body))) as url:
        done = run(tmp_path, own, "--url", url)
    assert [key[1:] for key, outcome in done.outcomes.items() if outcome == "passed"] == [("messages", True)]
    head, body = seen[-1]
    assert "/v1/messages?beta=true" in head and "claude-cli/" in head
    assert [each["role"] for each in body["messages"]] == ["user", "system"] and "Hello there" in json.dumps(body)


def test_an_own_client_gets_a_verdict(tmp_path, open_mock):
    write(tmp_path / "bot.yaml", "name: Support Bot\napis: {responses: {headers: {x-team: a}, traits: [metadata]}}")
    settings = "profiles: [bot.yaml]\nclients: [bot]"
    for words, verdict in (("x-other", "works"), ("x-team", "broken"), ('"metadata"', "broken")):
        with proxy(open_mock, refusing(words)) as url:
            done = run(tmp_path, *target(tmp_path, url, settings), "--tags", "@each-client or @traits")
        assert (verdicts(done)["bot", "responses"], done.returncode) == (verdict, verdict == "broken"), done.output


def test_an_unknown_client_stops_the_run_before_any_request(tmp_path):
    done = command("run", "--client", "codx", "--dry-run", cwd=tmp_path)
    assert done.returncode == 2 and 'Did you mean "codex"' in done.output
    done = command("run", feature(tmp_path, 'Given I am "Bot"\nWhen I ask "Hi"'), "--dry-run", cwd=tmp_path)
    assert done.returncode == 2 and 'own.feature:4: There is no client "Bot"' in done.output


def test_a_tool_turn_that_never_ends_in_an_answer_proves_nothing(tmp_path, open_mock):
    with proxy(
        open_mock, lambda _head, body: body.update({"tool_choice": "required"} if body.get("tools") else {})
    ) as url:
        done = run(tmp_path, "--url", url, "--client", "codex", *TURNS)
    assert done.returncode == 1 and "never answered" in reason(done, "codex")


def test_a_cap_on_tools_or_a_503_for_one_client_breaks_it(tmp_path, open_mock):
    def picky(head, body):
        return refusal(503) if "opencode/" in head else len(body.get("tools", ())) > 11 and refusal()

    with proxy(open_mock, picky) as url:
        done = run(tmp_path, "--url", url, "--api", "messages", *TURNS)
    assert broken(done) == {"claude-code", "opencode"} and "its opening request" in reason(done, "claude-code")


def test_a_known_refusal_excuses_no_other_and_a_clients_cause_can_be_rerun(tmp_path, open_mock):
    with proxy(open_mock, refusing("codex_exec")) as url:
        arguments = (*target(tmp_path, url, "clients: [codex]\n"), *TURNS)
        assert run(tmp_path, *arguments).returncode == run(tmp_path, *arguments[:2], "--rerun-failed").returncode == 1
        command("known", *arguments[:2], cwd=tmp_path)
        assert run(tmp_path, *arguments).returncode == 0
    with proxy(open_mock, refusing("function_call_output")) as url:
        assert run(tmp_path, *arguments, "--url", url).returncode == 1


def test_an_own_clients_header_may_hold_a_variable_and_stays_hidden(tmp_path, open_mock):
    write(tmp_path / "bot.yaml", "apis:\n  responses: {headers: {x-team: '${TEAM}'}}\n  chat:")
    heads, secret = [], "Tn77Qq91Zx02Lm55"
    with proxy(open_mock, lambda head, _body: heads.append(head)) as url:
        run(tmp_path, *target(tmp_path, url, "profiles: [bot.yaml]"), "--client", "bot", *TURNS, env={"TEAM": secret})
    assert secret in heads[-1] and secret not in everything_written(tmp_path / "reports")
