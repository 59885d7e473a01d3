"""Scenarios that share the server: how far they overlap, and that it changes no outcome."""

import asyncio
import json
import time

import pytest
from aiohttp import web

from llmaccept.suite.runner.overlap import served_at_once
from tests.gateway import Faithful, gateway
from tests.tools import allure_results, mock, run, write

ROWS = "Examples:\n| n |\n" + "".join(f"| {number} |\n" for number in range(24))


class Counting(Faithful):
    """Each answer takes a while. It turns requests away beyond `most` at once."""

    most, status = 1000, 429

    def __init__(self, url):
        self.upstream, self.open, self.peak, self.company = url, 0, 0, {}

    async def handle(self, incoming):
        body = (await incoming.read()).decode()
        if self.open >= self.most and "Question" in body:
            return web.json_response({"error": {"message": "Busy.", "type": "busy"}}, status=self.status)
        self.open += 1
        self.peak, self.company[body] = max(self.peak, self.open), self.open
        try:
            await asyncio.sleep(0.4)
        finally:
            self.open -= 1
        return await super().handle(incoming)


def through(kind, folder, url, text, *arguments):
    own, server = write(folder / "own.feature", f"@unstreamed\nFeature: Own\n{text}"), kind(url)
    with gateway(lambda _: server, 0) as address:
        return run(folder, own, "--url", address, "--api", "chat", *arguments), server


def outline(steps='When I ask "Question <n>"'):
    return f"Scenario Outline: Number <n>\n{steps}\nThen the request succeeds\n{ROWS}"


@pytest.mark.parametrize(
    ("times", "overlap"),
    [
        ([105] * 16, 16),
        ([140] * 16, 16),  # a batch is a little slower
        ([100, 200, 300, 400], 1),
        ([100] * 12 + [200] * 4, 12),
        ([400] * 4, 1),  # they take turns on one processor
        ([], 1),
    ],
)
def test_how_many_a_server_serves_at_once(times, overlap):
    assert served_at_once(100, times) == overlap


def test_scenarios_overlap_within_sixteen_requests_and_some_are_left_alone(tmp_path, open_mock):
    write(tmp_path / "steps/own.py", 'from llmaccept.api import step\n@step("I think")\ndef think(talk):\n    pass\n')
    crowds = "".join(f'Scenario: Crowd {n}\nWhen 12 users ask "Crowd" at once\n' for n in range(3))
    apart = '@alone\nScenario: Quiet\nWhen I ask "Hush"\nScenario: Own\nGiven I think\nWhen I ask "Mine"\n'
    done, server = through(Counting, tmp_path, open_mock, outline() + crowds + apart)
    assert done.returncode == 0 and "at once." in done.stderr and 12 <= server.peak <= 16, done.output
    assert [company for body, company in server.company.items() if "Hush" in body or "Mine" in body] == [1, 1]
    assert max(company for body, company in server.company.items() if "Question" in body) > 1


def test_a_rate_limit_that_the_run_hits_fails_nothing(tmp_path, open_mock):
    limited = type("Limited", (Counting,), {"most": 2})
    done, _ = through(limited, tmp_path, open_mock, outline(), "--jobs", 8)
    assert done.returncode == 0 and len(done.scenarios) == len(allure_results(tmp_path / "reports")) == 24, done.output


def test_a_failure_in_company_stands(tmp_path, open_mock):
    fragile = type("Fragile", (Counting,), {"most": 2, "status": 500})
    done, _ = through(fragile, tmp_path, open_mock, outline(), "--jobs", 8)
    assert done.returncode == 1 and "failed" in done.outcomes.values()


def test_what_is_inconclusive_in_company_is_tried_again_alone(tmp_path):
    script = "rules:\n  - {match: {text: Question}, times: 5, text: No.}"
    steps = 'Given the model may call the tool "get_time"\nWhen I ask "Question <n>: call get_time."\n'
    with mock("--script", write(tmp_path / "s.yaml", script)) as url:
        done, _ = through(Counting, tmp_path, url, outline(f"{steps}And the model chooses to call a tool"), "--jobs", 4)
    assert set(done.outcomes.values()) == {"passed"} and len(allure_results(tmp_path / "reports")) == 24


def test_a_server_with_one_slot_gets_one_scenario_at_a_time(tmp_path):
    with mock("--script", write(tmp_path / "s.yaml", "slots: 1\nfirst_token: 300 ms")) as url:
        done = run(tmp_path, "features/keys.feature", "features/sampling.feature", "--url", url, "--api", "chat")
    assert done.returncode == 0 and "at once" not in done.stderr


def test_a_model_that_does_not_reason_is_probed_with_few_tokens(tmp_path):
    with mock("--script", write(tmp_path / "s.yaml", f"rules: [{{text: {'word ' * 2000}}}]")) as url:
        done = run(tmp_path, "features/reasoning.feature", "--url", url, "--api", "chat")
    assert "reasoning (none shown)" in done.output
    assert json.loads((tmp_path / "reports/results.json").read_text())["probe_tokens"] < 1000


def test_a_quota_that_the_run_has_used_up_is_waited_for(tmp_path, open_mock):
    class Rationed(Counting):
        """Twenty requests in each span of five seconds."""

        async def handle(self, incoming):
            span = time.monotonic() // 5
            self.company[span] = self.company.get(span, 0) + 1
            if self.company[span] > 20:
                return web.json_response({"error": {"message": "Quota.", "type": "busy"}}, status=429)
            return await super().handle(incoming)

    done, _ = through(Rationed, tmp_path, open_mock, outline())
    assert done.returncode == 0 and list(done.outcomes.values()) == ["passed"] * 24, done.output
