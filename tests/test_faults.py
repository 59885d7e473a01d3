"""Each fault of the mock has its effect on the built-in suite, through the rule or the scenario named here."""

import re

import pytest

from llmaccept.mock.faults import FAULTS
from tests.tools import ASK, ROOT, feature, run

ANSWERED = "A question is answered"
SAME = "A stream gives the same reply"
# fault: the API to run, the scenario that catches it, the outcome, and the rule if one is the cause
EFFECTS = {
    "stall": ("chat", SAME, "failed", "http.timeout"),
    "reset": ("messages", ANSWERED, "failed", "http.broken"),
    "brief-stall": ("chat", ANSWERED, "failed", "http.broken"),
    "error-in-stream": ("responses", ANSWERED, "failed", "request.refused"),
    "cut-stream": ("gemini", SAME, "failed", "stream.cut"),
    "buffered-stream": ("responses", "Tokens arrive as they are generated", "failed", None),
    "lumpy-stream": ("chat", "Tokens arrive as they are generated", "failed", None),
    "html-error": ("chat", ANSWERED, "failed", "error.shape"),
    "429": ("chat", SAME, "failed", "request.refused"),
    "byte-by-byte": ("messages", "Accents and emoji come back as they were sent", "passed", None),
    "no-done": ("chat", SAME, "passed", "stream.done-marker"),
    "no-finish-reason": ("messages", ANSWERED, "failed", "finish.missing"),
    "unknown-finish-reason": ("completions", ANSWERED, "failed", "finish.unknown"),
    "no-role": ("chat", SAME, "failed", "chat.role"),
    "changing-id": ("responses", SAME, "failed", "stream.id"),
    "no-event-names": ("messages", SAME, "failed", "messages.event-name"),
    "no-output-index": ("responses", SAME, "failed", "shape.field"),
    "no-opening-event": ("responses", SAME, "failed", "responses.part"),
    "tool-index-reused": ("chat", "Parallel calls arrive apart, and both results are taken", "failed", "tools.index"),
    "wrong-content-type": ("code-assist", SAME, "failed", "http.content-type"),
    "wrong-usage-total": ("gemini", ANSWERED, "failed", "usage.sum"),
    "error-as-200": ("chat", ANSWERED, "failed", "error.status-200"),
    "zero-usage": ("messages", ANSWERED, "failed", "usage.zero"),
    "leaked-markup": ("messages", "The model can choose to call a tool", "failed", "text.markup"),
    "answer-dropped": ("chat", "An answer that ends by itself comes through", "failed", "text.empty"),
    "broken-arguments": ("chat", "The model can choose to call a tool", "failed", "tools.arguments"),
    "broken-characters": ("chat", "Accents and emoji come back as they were sent", "failed", "text.broken-character"),
    "cut-reported-whole": ("responses", "The token limit holds, and is reported", "failed", "finish.cap-unreported"),
    "limit-ignored": ("gemini", "The token limit holds, and is reported", "failed", "limit.tokens"),
    "stop-ignored": ("completions", "A stop sequence ends the answer, and is reported", "failed", "limit.stop"),
    "tool-choice-ignored": ("responses", "A required call is made, whatever the question", "failed", "tools.choice"),
    "schema-ignored": ("messages", "A schema is followed, whatever the question", "failed", "json.syntax"),
    "system-prompt-dropped": ("gemini", "The system prompt reaches the model", "failed", None),
    "history-dropped": ("chat", "Earlier answers reach the model", "failed", None),
    "tool-result-dropped": (
        "chat",
        "A tool's result reaches the model, under the server's own call id",
        "failed",
        None,
    ),
    "image-dropped": ("messages", "An image reaches the model", "failed", None),
    "prompt-truncated": ("completions", "A long prompt reaches the model whole", "failed", None),
    "previous-response-ignored": ("responses", "A chained request includes the turns before it", "failed", None),
    "canned-answer": ("chat", "An answer follows its question", "failed", None),
    "seed-ignored": ("chat", "A seed repeats an answer", "failed", None),
    "seed-zeroes-temperature": ("gemini", "Another seed gives another answer", "failed", None),
    "temperature-ignored": ("messages", "A high temperature gives varied answers", "failed", None),
    "own-call-id-refused": (
        "responses",
        "A tool's result reaches the model, under the server's own call id",
        "failed",
        "request.refused",
    ),
    "cut-call-crashes": ("chat", "A cut call in the history does not bring the server down", "failed", None),
    "stream-changes-arguments": ("messages", "Nested arguments arrive whole", "failed", "stream.differs"),
    "stream-drops-repeats": ("chat", "A stream keeps <what>", "failed", "stream.differs"),
    "text-lost-after-reasoning": (
        "messages",
        "Reasoning and the answer after it are the same streamed and not",
        "failed",
        "stream.differs",
    ),
    "reasoning-only-in-streams": ("messages", "Reasoning comes apart from the answer", "failed", None),
    "split-character": ("chat", "A limit that falls inside an emoji cuts both ways alike", "failed", "stream.differs"),
    "stop-reported-as-end": (
        "messages",
        "A stop sequence ends the answer, and is reported",
        "failed",
        "messages.stop-reason",
    ),
    "fixed-input-tokens": ("messages", "Usage counts the prompt", "failed", None),
    "cross-talk": ("chat", "No reply holds anything of another request", "failed", None),
    "markup-under-load": ("chat", "Tool calls stay clean under load", "failed", "text.markup"),
    "reasoning-mixed-under-load": ("chat", "Reasoning stays out of the answer under load", "failed", None),
    "json-broken-under-load": ("chat", "JSON stays valid when <users> users ask at once", "failed", "json.syntax"),
    "busy-after-leaving": ("chat", "A client that leaves frees the server", "failed", None),
    "buffered-with-tools": ("chat", "Tokens arrive as they are generated when tools are offered", "failed", None),
    "silent-tool-call": ("messages", "A stream does not fall silent while a long call is written", "failed", None),
    "lingering-connection": ("messages", "A stream ends promptly", "failed", "stream.lingers"),
    "key-unchecked-on-streams": ("gemini", "A request with <key> key is refused", "failed", "key.ignored"),
    "key-unchecked-on-models": ("chat", "An open model list opens nothing else on its route", "failed", None),
    "preflight-needs-key": ("chat", "A preflight request is let through without a key", "failed", "cors.preflight-key"),
    "slow": ("chat", "One user at a time", "passed", None),  # tests/test_nights.py shows it as a slowdown
}


def location(scenario):
    for path in (ROOT / "features").glob("*.feature"):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if re.fullmatch(rf"\s*Scenario( Outline)?: {re.escape(scenario)}", line):
                return f"features/{path.name}:{number}"
    raise LookupError(scenario)


def test_a_scenario_can_ask_for_a_fault_at_the_door(tmp_path):
    steps = 'Given the mock has the fault "key-unchecked-on-streams"\nAnd I use no key\n' + ASK
    assert run(tmp_path, feature(tmp_path, steps, "@chat @streamed")).returncode == 0


def test_every_fault_has_an_effect():
    assert EFFECTS.keys() == FAULTS.keys()


@pytest.mark.parametrize("fault", EFFECTS)
def test_the_effect_of(fault, tmp_path):
    api, scenario, outcome, rule = EFFECTS[fault]
    done = run(tmp_path, location(scenario), "--api", api, "--fault", fault)
    hit = [each for each in done.scenarios if each["outcome"] == outcome and (rule is None or rule in each["rules"])]
    assert hit, done.output
    assert done.returncode == (outcome == "failed")
    if outcome == "passed" and rule is None:
        assert not any(each["rules"] for each in done.scenarios)
