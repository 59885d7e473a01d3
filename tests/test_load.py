"""Load as a library."""

import asyncio

import pytest

from llmaccept.client.endpoint import Endpoint
from llmaccept.load.budget import Budget
from llmaccept.load.figures import load_error
from llmaccept.load.measure import LoadResult, LoadSpec, measure
from llmaccept.load.profile import LoadProfile
from llmaccept.wire.model.exchange import Request

BUDGETS = (Budget.parse("total_ms", "1000 s", 95),)


def test_two_results_add_up_to_that_of_all_their_requests(open_mock):
    seen = []

    def part(model, count):
        request = Request("POST", "/v1/completions", body={"model": model, "prompt": "Hi", "stream": True})
        spec = LoadSpec(Endpoint(open_mock), [request] * count, LoadProfile(2), budgets=BUDGETS)
        return asyncio.run(measure(spec, lambda analysis, _error: seen.append(analysis)))

    parts = [part("mock-inference", 5), part("none", 2), part("mock-inference", 3)]
    total, at_once = sum(parts, LoadResult(BUDGETS)), LoadResult(BUDGETS)
    for analysis in seen:
        at_once.record(analysis, load_error(analysis))
    assert (total.tally.requests, total.tally.errors, total.good, total.within(BUDGETS[0])) == (10, 2, 8, True)
    assert {**vars(total.tally), "figures": 0} == {**vars(at_once.tally), "figures": 0}
    for name, values in total.tally.figures.items():
        other = at_once.tally.figures[name]
        assert (values.size, values.counts, values.bounds(95)) == (other.size, other.counts, other.bounds(95))
    assert total.seconds == parts[-1].ended - parts[0].started
    assert ([each.clean for each in parts], total.clean, parts[0].tally.requests) == ([True, False, True], False, 5)


def test_results_for_different_budgets_do_not_add_up():
    with pytest.raises(ValueError, match="different budgets"):
        LoadResult(BUDGETS) + LoadResult()


def test_a_budget_names_the_value_that_it_judges():
    budgets = [Budget("tokens_per_second", side, 1, 100) for side in ("at most", "at least")]
    assert [each.statistic for each in budgets] == ["worst", "p100"]


def test_a_load_test_refuses_a_budget_that_it_cannot_judge():
    with pytest.raises(ValueError, match="not errors"):
        LoadSpec(Endpoint(""), [], LoadProfile(), budgets=(Budget.parse("errors", "1%"),))
