"""The profiles: what they hold, whom a finding harms, and a user's own."""

import json

import pytest

from llmaccept.errors import CannotRun
from llmaccept.profiles.dress import addressed_by, dressed
from llmaccept.profiles.roster import FOLDER, Roster, built_in, whom_it_harms
from llmaccept.wire.analyze import analyze
from llmaccept.wire.model.exchange import encode_exchange
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.rules import RULES
from tests.clients.alterations import alterations, rehearse
from tests.clients.roster import CLIENTS
from tests.exchanges import LIMA, OSLO, WEATHER, calling, sample
from tests.test_rules import NEED_A_SCENARIO
from tests.tools import command, write

# They need a setting or a route that a tool job does not have, or a server's failure that no client can mend.
BEYOND_THE_JOB = (
    "http.unreachable http.timeout http.too-large http.retry-after cors. error.blames-server "
    "error.bad-request-accepted stream.lingers finish.cut-call finish.cap- limit. tools.strict-schema tools.choice "
    "tools.forbidden tools.unoffered tools.parallel json. text.markup-excused text.split-character text.echo logprobs. "
    "embeddings."
)


def harms(case):
    analysis = analyze(case.exchange)
    (finding,) = analysis.findings
    return whom_it_harms(analysis, finding)


def client(name, api):
    return next(each for each in Roster().find(name) if each.api.name == api)


def test_each_profile_is_of_the_pinned_client():
    pinned = {(real.id, real.version, api) for real in CLIENTS.values() for api in real.apis.split()}
    assert {(each.id, each.version, each.api.name) for each in built_in()} == pinned


def test_no_profile_holds_a_path_or_a_key():
    texts = [path.read_text("utf-8") for path in FOLDER.glob("*.yaml")]
    assert len(texts) == 15 and not [text for text in texts if "/tmp" in text or "dummy-key" in text]


def test_the_trials_break_each_rule_that_a_tool_job_can():
    places = {(each.api.name, stream) for each in built_in() for stream in (True, False)}
    exchanges = [e for place in places for each in alterations(*place).values() for e in rehearse(*place, each)[0]]
    broken = {finding.rule for exchange in exchanges for finding in analyze(exchange).findings}
    untried = RULES.keys() - broken - NEED_A_SCENARIO
    assert [rule for rule in untried if not rule.startswith(tuple(BEYOND_THE_JOB.split()))] == []


def test_each_must_that_was_tried_harms_some_client():
    tried = RULES.keys() - NEED_A_SCENARIO
    musts = [
        RULES[id] for id in tried if RULES[id].level == "must" and not id.startswith(tuple(BEYOND_THE_JOB.split()))
    ]
    assert [rule.id for rule in musts if all(each.harms_of(rule) == {"spares"} for each in built_in())] == []


def test_the_field_and_the_variant_decide_whom_a_finding_harms():
    responses, call = sample("responses"), calling()
    assert "codex" in harms(responses.sub('"cached_tokens":0,', ""))["breaks"]
    assert "codex" not in harms(responses.sub(r',"annotations":\[\]', "", 1))["breaks"]
    assert "vercel-ai" in harms(call.sub('"role":"assistant"', '"role":"model"'))["breaks"]
    assert "vercel-ai" not in harms(call.sub('"role":"assistant",', ""))["breaks"]


def test_an_agent_is_spared_what_only_unstreamed_replies_have():
    harmed = harms(sample("responses", stream=False).sub('"cached_tokens":0,', ""))
    assert "codex" not in harmed["breaks"] + harmed["degrades"]


def test_check_and_rules_say_whom_a_finding_harms(tmp_path):
    (tmp_path / "a.json").write_bytes(encode_exchange(sample().drop('"usage"').exchange))
    (finding,) = json.loads(command("check", "--json", tmp_path / "a.json").stdout)["findings"]
    assert "openai-python" in finding["degrades"] and "codex" not in finding["degrades"] + finding["breaks"]
    assert "degrades " in command("check", tmp_path / "a.json").stdout
    listed = {rule["rule"]: rule for rule in json.loads(command("rules", "--json").stdout)}
    assert listed["chat.role-repeated"]["breaks"] == ["openai-python"]


def test_a_long_conversation_gets_a_clients_marks_only_once():
    turns = [Turn("user", "Go.")]
    for _ in range(4):
        turns += [Turn("assistant", [OSLO, LIMA]), Turn("tool", [OSLO.result("Sun."), LIMA.result("Rain.")])]
    opencode = client("opencode", "messages")
    prompt = Prompt(model="m", turns=turns, tools=[WEATHER], stream=True, max_tokens=9)
    body = opencode.api.encode_request(dressed(prompt, opencode)).encoded_body()
    assert body.count(b"cache_control") == 3 and not OSLO.extra
    assert b"{reply}" not in body and b"{result}" not in body


@pytest.mark.parametrize("each", built_in(), ids=lambda each: f"{each.id}-{each.api.name}")
def test_a_dressed_request_keeps_what_the_scenario_set(each):
    turns = [Turn("user", "Where?"), Turn("assistant", [OSLO]), Turn("tool", [OSLO.result('In "Oslo".')])]
    prompt = Prompt(model="m", turns=turns, tools=[WEATHER], stream=True, max_tokens=9, temperature=0.0)
    prompt.system = "Be kind."
    request = addressed_by(each, each.api.encode_request(dressed(prompt, each)), set())
    sent = analyze(sample().having(request=request).exchange).prompt
    assert (sent.model, sent.max_tokens, sent.temperature, sent.tools[0].name) == ("m", 9, 0.0, "weather")
    assert all(text in sent.all_text() for text in ("Where?", "Be kind.", "Oslo"))
    assert "{re" not in sent.all_text()


def own(tmp_path, text, name="bot.yaml"):
    return Roster([write(tmp_path / name, text)]).find("bot")


def test_an_own_profile_adds_to_the_client_that_it_is_like(tmp_path):
    (bot,) = own(tmp_path, "like: OpenAI Python\napis: {chat: {breaks: [Usage.Missing], headers: {X-Team: a}}}")
    unmetered, repeated = analyze(sample().drop('"usage"').exchange), analyze(sample().twice('"role"').exchange)
    assert [bot.harm(each, each.findings[0]) for each in (unmetered, repeated)] == ["breaks", "breaks"]
    assert bot.manner.headers["x-team"] == "a" and "x-stainless-lang" in bot.manner.headers


def test_what_harms_any_client_harms_one_that_is_like_none(tmp_path):
    (bot,) = own(tmp_path, "apis: [chat]")
    repeated, endless = analyze(sample().twice('"role"').exchange), analyze(sample().drop("DONE").exchange)
    assert [bot.harm(each, each.findings[0]) for each in (repeated, endless)] == ["breaks", "spares"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name: Bot", 'needs "apis", or "like"'),
        ("like: codx", 'Did you mean "codex"'),
        ("like: codex\napis: {chat: {}}", "does not use the chat API"),
        ("apis: {chat: {traits: [a developper turn]}}", 'Did you mean "a developer turn"'),
        ("apis: {chat: {traits: [a deferred tool]}}", "chat API does not have a deferred tool"),
        ("apis: {chat: {breaks: [usage.gone]}}", 'no rule "usage.gone"'),
        ("apis: {completions: {}}", "cannot be judged on the completions API"),
        ("name: Codex\napis: {chat: {}}", 'a client "Codex" already'),
    ],
)
def test_a_bad_profile_names_its_file_and_its_cause(tmp_path, text, words):
    with pytest.raises(CannotRun, match=f"bot.yaml.*{words}"):
        own(tmp_path, text)
